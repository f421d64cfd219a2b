use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Announcement, Code, Image, JobId, Keystroke, NamedKey, NewSession, Pane, PaneId, PaneUid,
    Progress, Timestamp,
};

/// Something that a person wants done. Pages, the REST API, commands and notifications all build an
/// `Action` and hand it to the same gate.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub kind: ActionKind,
    pub preconditions: Preconditions,
    /// If an action is repeated with the same id, it is done once, and the repeat gets the same
    /// answer.
    pub request_id: Option<String>,
}

/// What an action does. This type has no `Debug`, so that typed text can't slip into a log.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    Send(PaneId, Reply),
    /// Presses one key of the key bar.
    Key(PaneId, NamedKey),
    /// Presses keys as they are typed live.
    Keys(PaneId, Vec<Keystroke>),
    /// Answers the prompt that [`Preconditions::prompt_id`] names.
    Answer(PaneId, Answer),
    /// Closes the prompt with Escape, without answering.
    CancelPrompt(PaneId),
    /// Attaches an image to the next reply.
    Image(PaneId, Image),
    /// Stops an agent's turn.
    Interrupt(PaneId),
    /// Switches an agent to the one of [`Pane::modes`] that is named, or else to its next mode.
    SwitchMode(PaneId, Option<String>),
    /// Keeps a reply until it is due. The reply is stored on this machine, even if the pane is on
    /// another machine.
    Schedule(PaneId, crate::ReplyToSchedule),
    /// Cancels the scheduled reply with this id, or dismisses the reply if it has failed.
    Unschedule(PaneId, String),
    /// Sends a scheduled reply, if the pane is still ready for the reply.
    SendScheduled(PaneId, crate::DueReply),
    NewSession(NewSession, crate::StartOptions),
    /// Starts the [`crate::LostAgent`] with this id again.
    Restore(String),
    /// Like [`Self::Restore`], even if the agent can't be restored as it was.
    ForceRestore(String),
    /// Stops offering the [`crate::LostAgent`] with this id.
    Dismiss(String),
    RemoveWorktree(crate::Removal),
    /// Commits in the pane's repository.
    Commit(PaneId, crate::NewCommit),
    /// Pushes the pane's branch, if the repository still has this [`crate::Changes::version`].
    Push(PaneId, String),
    /// Undoes or redoes what a turn did to the files of the pane's checkout.
    Undo(PaneId, crate::Direction, crate::Undo),
    /// Replaces the pane's own tags.
    TagPane(PaneId, Vec<String>),
    /// Replaces a session's tags. The session is named as for [`Self::KillSession`].
    TagSession(String, Vec<String>),
    /// Sets the pane's progress bar. `None` removes the bar.
    Progress(PaneId, Option<Progress>),
    Notify(PaneId, Announcement),
    KillPane(PaneId),
    /// Kills the session with exactly this name. [`Preconditions::uid`] may name any of the
    /// session's panes.
    KillSession(String),
}

impl ActionKind {
    /// The pane that the action is for. A hub changes the id to the id that the member uses.
    pub fn pane_mut(&mut self) -> Option<&mut PaneId> {
        match self {
            Self::Send(id, _)
            | Self::Key(id, _)
            | Self::Keys(id, _)
            | Self::Answer(id, _)
            | Self::CancelPrompt(id)
            | Self::TagPane(id, _)
            | Self::Progress(id, _)
            | Self::Notify(id, _)
            | Self::Image(id, _)
            | Self::Commit(id, _)
            | Self::Push(id, _)
            | Self::Undo(id, ..)
            | Self::Interrupt(id)
            | Self::Schedule(id, _)
            | Self::Unschedule(id, _)
            | Self::SendScheduled(id, _)
            | Self::SwitchMode(id, _)
            | Self::KillPane(id) => Some(id),
            Self::NewSession(..) | Self::KillSession(_) | Self::TagSession(..) => None,
            Self::Restore(_)
            | Self::ForceRestore(_)
            | Self::Dismiss(_)
            | Self::RemoveWorktree(_) => None,
        }
    }
}

/// Free text for a pane.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Reply {
    pub text: String,
    /// Whether to press Enter after the text.
    #[serde(default = "yes")]
    pub enter: bool,
    /// What to do with unsent text in the pane. If this field is missing, unsent text makes the
    /// request fail with `draft_present`.
    #[serde(default)]
    pub draft: Option<DraftPolicy>,
    /// Whether to skip the checks for an open dialog and for unsent text.
    #[serde(default)]
    pub force: bool,
}

/// A retry is recognized by this hash. The hash leaves out `draft`, since the first try has used up
/// the draft.
impl Hash for Reply {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.text, self.enter, self.force).hash(state);
    }
}

fn yes() -> bool {
    true
}

/// What to do with text that has been typed in the pane but not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum DraftPolicy {
    Append,
    Replace,
}

/// An answer to a prompt.
#[derive(Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Answer {
    /// Indexes into the prompt's options, from 0.
    #[serde(default)]
    pub choices: Vec<usize>,
    /// The text of the answer, if the prompt or the chosen option takes text.
    #[serde(default)]
    pub text: Option<String>,
}

/// What the sender was looking at. The action is refused as `stale` if any of the given fields has
/// changed.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(as = Seen))]
pub struct Preconditions {
    /// The pane's `uid`. Checks that this is the same pane, on the same tmux server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub uid: Option<PaneUid>,
    /// The pane's `job`. Checks that the same program is in the foreground.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub job: Option<JobId>,
    /// The `id` of the prompt that must still be open. Null means that no prompt may be open.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub prompt_id: Option<Option<String>>,
    /// On a hub, the machine that a session is on, or is to start on. A `uid` names the machine
    /// too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

impl Preconditions {
    /// Everything that a page showing `pane` has seen.
    pub fn of(pane: &Pane) -> Self {
        Self {
            uid: Some(pane.uid.clone()),
            job: Some(pane.job.clone()),
            prompt_id: Some(pane.prompt.as_ref().map(|prompt| prompt.id.clone())),
            machine: None,
        }
    }
}

/// A record of who did what to which pane. The record never holds what was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LoggedAction {
    pub at: Timestamp,
    /// The name of the device, or `token`.
    pub who: String,
    /// The kind of action, such as `reply` or `kill pane`.
    pub what: String,
    /// The pane as `session:window.pane`, or the session.
    pub target: String,
    /// The code of the refusal. Null if the action was done.
    pub refused: Option<Code>,
}

/// Tells a null field apart from a missing field.
fn given<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(input).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_null_prompt_id_differs_from_none_given() {
        let read = |json| serde_json::from_str::<Preconditions>(json).unwrap().prompt_id;
        assert_eq!(read("{}"), None);
        assert_eq!(read(r#"{"promptId":null}"#), Some(None));
        assert_eq!(read(r#"{"promptId":"a"}"#), Some(Some("a".into())));
    }
}

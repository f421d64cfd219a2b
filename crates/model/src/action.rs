use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Announcement, Code, Image, JobId, Keystroke, NamedKey, NewSession, Pane, PaneId, PaneUid,
    Progress, Timestamp,
};

/// Something that a person wants done. Every way in builds one and hands it to the same gate.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub kind: ActionKind,
    pub preconditions: Preconditions,
    /// An action repeated with the same id is done once, and gets the same answer.
    pub request_id: Option<String>,
}

/// What an action does. It has no `Debug`, so that typed text can't slip into a log.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    Send(PaneId, Reply),
    /// One key of the key bar.
    Key(PaneId, NamedKey),
    /// Live typing.
    Keys(PaneId, Vec<Keystroke>),
    /// Answers the prompt that [`Preconditions::prompt_id`] names.
    Answer(PaneId, Answer),
    /// Leaves that prompt unanswered, with Escape.
    CancelPrompt(PaneId),
    /// Attaches an image to the next reply.
    Image(PaneId, Image),
    /// Stops an agent's turn.
    Interrupt(PaneId),
    /// Takes an agent to its next mode, such as planning.
    SwitchMode(PaneId),
    /// Keeps a reply until it is due. It stays on this machine, whichever has the pane.
    Schedule(PaneId, crate::ReplyToSchedule),
    /// Cancels a scheduled reply by its id, or dismisses one that failed.
    Unschedule(PaneId, String),
    /// Sends a scheduled reply, if the pane is still ready for it.
    SendScheduled(PaneId, crate::DueReply),
    NewSession(NewSession, crate::StartOptions),
    /// Starts the [`crate::LostAgent`] with this id again.
    Restore(String),
    /// The same, although it would not be the same agent.
    ForceRestore(String),
    /// Stops offering the [`crate::LostAgent`] with this id.
    Dismiss(String),
    RemoveWorktree(crate::Removal),
    /// Commits in the pane's repository.
    Commit(PaneId, crate::NewCommit),
    /// Pushes its branch, if the repository still has this [`crate::Changes::version`].
    Push(PaneId, String),
    /// Replaces the pane's own tags.
    TagPane(PaneId, Vec<String>),
    /// Replaces a session's tags. It is named as for [`Self::KillSession`].
    TagSession(String, Vec<String>),
    /// `None` removes it.
    Progress(PaneId, Option<Progress>),
    Notify(PaneId, Announcement),
    KillPane(PaneId),
    /// By exact name. [`Preconditions::uid`] may name any of its panes.
    KillSession(String),
}

impl ActionKind {
    /// The one pane that it acts on, for a hub to put in a member's own terms.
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
            | Self::Interrupt(id)
            | Self::Schedule(id, _)
            | Self::Unschedule(id, _)
            | Self::SendScheduled(id, _)
            | Self::SwitchMode(id)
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
    /// Whether to press Enter after it.
    #[serde(default = "yes")]
    pub enter: bool,
    /// What to do with a draft at the desk. Without it, a draft is a refusal.
    #[serde(default)]
    pub draft: Option<DraftPolicy>,
    /// Skips the dialog and draft checks.
    #[serde(default)]
    pub force: bool,
}

/// A retry is known by this hash. It leaves out `draft`, since the first try has used that draft up.
impl Hash for Reply {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.text, self.enter, self.force).hash(state);
    }
}

fn yes() -> bool {
    true
}

/// What becomes of text that stands unsent in the pane.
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
    /// Where the prompt or the chosen option takes text.
    #[serde(default)]
    pub text: Option<String>,
}

/// What the sender was looking at. The action is `stale` if a part that is given has changed.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(as = Seen))]
pub struct Preconditions {
    /// The same pane, on the same tmux server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub uid: Option<PaneUid>,
    /// The same foreground program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>))]
    pub job: Option<JobId>,
    /// The same showing of a prompt, or null for none.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub prompt_id: Option<Option<String>>,
    /// On a hub, the machine that a session is on, or is to start on. A `uid` says that too.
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

/// Who did what to which pane. It never holds what was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LoggedAction {
    pub at: Timestamp,
    /// The name of the device, or `token`.
    pub who: String,
    /// Such as `reply` or `kill pane`.
    pub what: String,
    /// The pane as `session:window.pane`, or the session.
    pub target: String,
    /// Null if it was done.
    pub refused: Option<Code>,
}

/// Keeps a null apart from a missing field.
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

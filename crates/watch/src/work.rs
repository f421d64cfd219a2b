//! The annotation that holds what an agent's transcript says.

use std::path::PathBuf;

use model::{JobId, Pane, Status, Timestamp, Todo, Turn, Usage};

use crate::{Inside, Secrets, redact};

/// What one run of an agent has done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// The pane's `job`. The other fields do not apply to a later job in the same pane.
    pub job: JobId,
    pub conversation: Option<String>,
    /// The transcript's file.
    pub path: Option<PathBuf>,
    /// The absolute paths of the edits that have no result yet, oldest first.
    pub pending_edits: Vec<String>,
    /// The absolute paths of the last files that the agent edited, each with the time of the edit.
    pub recent_edits: Vec<(String, Timestamp)>,
    /// Whether the agent asks before it acts, if the transcript says.
    pub asks_permission: Option<bool>,
    /// The agent's permission mode, if the transcript says.
    pub mode: Option<String>,
    /// The folder that the agent works in, if the transcript says.
    pub directory: Option<String>,
    /// A note for the user, set if the agent has dropped a turn that the transcript still has.
    pub dropped_note: Option<String>,
    /// Whether the agent has put the last request back in its input box, unanswered.
    pub is_request_returned: bool,
    pub inside: Inside,
    pub title: Option<String>,
    pub turn: Option<Turn>,
    pub usage: Usage,
    /// What this agent knows of its account's quota. Another pane may know something newer.
    pub quota: Option<crate::AccountQuota>,
    pub activity: Option<String>,
}

impl Work {
    pub fn mask(&mut self, secrets: &Secrets) {
        let of_turn = self.turn.iter_mut().flat_map(Turn::texts_mut);
        let others =
            [&mut self.title, &mut self.activity, &mut self.dropped_note].into_iter().flatten();
        self.inside.texts_mut().for_each(|text| redact::text(text, secrets));
        of_turn.chain(others).for_each(|text| redact::text(text, secrets));
    }

    /// The to-do list of the turn that `pane` is in. A new turn is on the screen before it is in the
    /// transcript, whose list is then still that of the turn before.
    pub fn todos(&self, pane: &Pane) -> &[Todo] {
        let has_ended = self.turn.as_ref().is_some_and(|turn| turn.ended_at.is_some());
        let is_in_next_turn = has_ended && pane.status.is_at_work() && !pane.paused;
        if is_in_next_turn { &[] } else { &self.inside.todos }
    }

    pub(crate) fn apply(&self, pane: &mut Pane) {
        pane.task = pane.tags.first().or(self.title.as_ref()).cloned();
        if let Some(directory) = &self.directory {
            pane.path.clone_from(directory);
        }
        pane.conversation.clone_from(&self.conversation);
        pane.last_turn.clone_from(&self.turn);
        pane.usage = Some(&self.usage).filter(|usage| **usage != Usage::default()).cloned();
        pane.activity = self.activity.clone().filter(|_| pane.status == Status::Running);
        // The question of the menu that opens at a usage limit does not name the limit.
        if let Some(turn) = self.turn.as_ref().filter(|_| pane.shows_limit_menu()) {
            pane.reason.clone_from(&turn.answer);
        }
        let step = Todo::step(self.todos(pane)).filter(|_| pane.status.is_at_work());
        pane.step = step.map(|(step, _)| step);
        self.inside.apply(pane);
        // A turn may be over before its pane was ever seen running.
        if let (Status::Done | Status::Failed, Some(turn)) = (pane.status, &self.turn) {
            pane.since = pane.since.max(turn.ended_at.unwrap_or_default().min(pane.updated_at));
        }
    }
}

#[cfg(test)]
mod tests {
    use model::TodoStatus;

    use super::*;

    #[test]
    fn a_new_turn_does_not_show_the_step_of_the_turn_before() {
        let todos = [TodoStatus::Done, TodoStatus::Running]
            .map(|status| Todo { text: "Tidy up".into(), status });
        for (ended_at, paused, step) in [
            (None, false, Some("step 2 of 2")),
            (Some(Timestamp(1)), true, Some("step 2 of 2")),
            (Some(Timestamp(1)), false, None),
        ] {
            let work = Work {
                turn: Some(Turn { ended_at, ..Turn::default() }),
                inside: Inside { todos: todos.to_vec(), ..Inside::default() },
                ..Work::default()
            };
            let mut pane = Pane { status: Status::Running, paused, ..Pane::default() };
            work.apply(&mut pane);
            assert_eq!(pane.step.as_deref(), step);
            assert_eq!(work.todos(&pane).is_empty(), step.is_none());
        }
    }
}

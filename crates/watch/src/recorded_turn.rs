//! The annotation that holds what the snapshots of a work tree say of a turn.

use model::{JobId, Pane, Timestamp, Turn};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedTurn {
    /// The pane's `job`. The other fields do not apply to a later job in the same pane.
    pub job: JobId,
    /// The turn's start in the agent's transcript. `None` for an agent that has no transcript.
    pub requested_at: Option<Timestamp>,
    /// The turn's files and times, if it has a record.
    pub turn: Option<Turn>,
    /// When the work tree last changed.
    pub changed_at: Timestamp,
}

impl RecordedTurn {
    /// Corrects the same turn as its transcript describes it.
    pub fn complete(&self, turn: &mut Turn) {
        turn.outdate_tests(self.changed_at);
        let Some(own) = &self.turn else { return };
        turn.notes.clone_from(&own.notes);
        if own.id.is_some() {
            (turn.id, turn.files, turn.undone) = (own.id.clone(), own.files.clone(), own.undone);
            (turn.unlisted, turn.accuracy, turn.committed) =
                (own.unlisted, own.accuracy, own.committed);
        }
    }

    /// `pane.last_turn` must be the transcript's.
    pub(crate) fn apply(&self, pane: &mut Pane) {
        match &mut pane.last_turn {
            Some(turn) if turn.started_at == self.requested_at => self.complete(turn),
            None if self.requested_at.is_none() && !pane.status.is_at_work() => {
                pane.last_turn = self.turn.clone().filter(Turn::has_receipt);
            }
            _ => {}
        }
    }
}

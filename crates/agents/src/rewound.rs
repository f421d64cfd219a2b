//! Remembers a rewind that only the screen has shown.
//!
//! Claude Code writes nothing at a rewind. It only puts the dropped request in its input box, which
//! the person may clear or edit long before the next request.

use model::Timestamp;
use transcript::{Follower, Transcript};
use watch::{PaneSnapshot, Work};

use crate::work;

/// The note about the rewind, and the time of the transcript's last line when it was seen.
#[derive(Default)]
pub struct Rewound(Option<(String, Option<Timestamp>)>);

impl Rewound {
    /// Whether the transcript's last turn has been dropped.
    pub fn has_dropped_last_turn(&self) -> bool {
        self.0.is_some()
    }

    /// Keeps the note in `work`, and the dropped turn out of the dashboard, until the transcript goes on.
    pub fn apply(&mut self, snapshot: &PaneSnapshot, follower: Option<&Follower>, work: &mut Work) {
        let follower = follower.filter(|own| matches!(own.transcript(), Transcript::Claude(_)));
        let Some(summary) = follower.map(Follower::summary) else { return };
        let seen = work.dropped_note.clone().filter(|note| note.starts_with(work::REWOUND));
        self.0 = (self.0.take())
            .filter(|(_, at)| *at == summary.active_at && !work::shows_answer(snapshot, summary));
        self.0 = seen.map(|note| (note, summary.active_at)).or(self.0.take());
        if let Some((note, _)) = &self.0 {
            (work.dropped_note, work.turn) = (Some(note.clone()), None);
        }
    }
}

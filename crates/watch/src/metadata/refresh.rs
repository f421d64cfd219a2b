//! Decides when a pane's repository and ports are read again. This module does no I/O.
//!
//! Only a change in the pane causes a refresh, so an idle pane costs nothing. Refreshes are
//! frequent after a new command starts, and back off while the same command keeps printing.

use std::time::Duration;

use tokio::time::Instant;

const SHORTEST_GAP: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(32);

/// A server may start to listen without printing anything. So a new job's ports are refreshed even
/// with no output, until the gap between refreshes has grown past this limit.
const SILENT_JOB_GAP: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refresh {
    Ports,
    /// The ports and the repository, which means running git.
    All,
}

#[derive(Default)]
pub struct RefreshSchedule {
    wanted: bool,
    follow_up: bool,
    last: Option<Instant>,
    gap: Duration,
}

impl RefreshSchedule {
    /// Notes that the screen has changed.
    pub fn note_activity(&mut self) {
        self.wanted = true;
    }

    /// Makes refreshes frequent again. Called when the job, the status or the directory has
    /// changed, or someone has opened the pane.
    pub fn restart(&mut self, running: bool) {
        (self.wanted, self.follow_up, self.gap) = (true, running, SHORTEST_GAP);
    }

    /// Returns the refresh that is due now, if any, and counts it as done.
    pub fn take(&mut self, now: Instant) -> Option<Refresh> {
        let follows_up = self.follow_up && self.gap <= SILENT_JOB_GAP;
        if !(self.wanted || follows_up) || self.last.is_some_and(|last| now < last + self.gap) {
            return None;
        }
        (self.last, self.gap) = (Some(now), (self.gap * 2).clamp(SHORTEST_GAP, LONGEST_GAP));
        Some(if std::mem::take(&mut self.wanted) { Refresh::All } else { Refresh::Ports })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looks(running: bool, printing: bool, kind: Refresh) -> Vec<u64> {
        let (start, mut refresh) = (Instant::now(), RefreshSchedule::default());
        refresh.restart(running);
        let look = |second: &u64| {
            if printing {
                refresh.note_activity();
            }
            refresh.take(start + Duration::from_secs(*second)) == Some(kind)
        };
        (0..100).filter(look).collect()
    }

    #[test]
    fn a_still_pane_is_left_alone_and_a_busy_one_is_looked_at_ever_less() {
        assert_eq!(looks(false, false, Refresh::All), [0]);
        assert!(looks(false, false, Refresh::Ports).is_empty());
        assert_eq!(looks(true, false, Refresh::All), [0]);
        assert_eq!(looks(true, false, Refresh::Ports), [2, 6, 14]);
        assert_eq!(looks(true, true, Refresh::All), [0, 2, 6, 14, 30, 62, 94]);
    }
}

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

    /// Makes refreshes frequent again. With `follow_up`, the first few need no activity.
    pub fn restart(&mut self, follow_up: bool) {
        (self.wanted, self.follow_up, self.gap) = (true, follow_up, SHORTEST_GAP);
    }

    /// Returns whether a refresh is due now, and if so counts it as done. Only the first refresh
    /// after a restart comes sooner than `least_gap` after the last.
    pub fn take(&mut self, now: Instant, least_gap: Duration) -> bool {
        let follows_up = self.follow_up && self.gap <= SILENT_JOB_GAP;
        let gap = if self.gap > SHORTEST_GAP { self.gap.max(least_gap) } else { self.gap };
        if !(self.wanted || follows_up) || self.last.is_some_and(|last| now < last + gap) {
            return false;
        }
        (self.last, self.gap) = (Some(now), (self.gap * 2).clamp(SHORTEST_GAP, LONGEST_GAP));
        self.wanted = false;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looks(follow_up: bool, printing: bool, least_gap: u64) -> Vec<u64> {
        let (start, mut refresh) = (Instant::now(), RefreshSchedule::default());
        refresh.restart(follow_up);
        let look = |second: &u64| {
            if printing {
                refresh.note_activity();
            }
            refresh.take(start + Duration::from_secs(*second), Duration::from_secs(least_gap))
        };
        (0..100).filter(look).collect()
    }

    #[test]
    fn a_still_pane_is_left_alone_and_a_busy_one_is_looked_at_ever_less() {
        assert_eq!(looks(false, false, 0), [0]);
        assert_eq!(looks(true, false, 0), [0, 2, 6, 14]);
        assert_eq!(looks(true, true, 0), [0, 2, 6, 14, 30, 62, 94]);
        assert_eq!(looks(false, true, 60), [0, 60]);
    }
}

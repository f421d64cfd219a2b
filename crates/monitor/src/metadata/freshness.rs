//! When a pane's repository and ports are looked at again. Pure.
//!
//! Only a change in the pane asks for a look, so an idle one costs nothing. Looks come quickly
//! after a new command, and ever more slowly while the same one keeps printing.

use std::time::Duration;

use tokio::time::Instant;

const SHORTEST_GAP: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(32);

/// A server may start to listen without a word, so a new job gets looks up to this gap unasked.
const UNASKED_GAP: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Ports,
    /// The repository too, which takes processes.
    Whole,
}

#[derive(Default)]
pub struct Freshness {
    wanted: bool,
    follow_up: bool,
    last: Option<Instant>,
    gap: Duration,
}

impl Freshness {
    /// The screen has changed.
    pub fn stir(&mut self) {
        self.wanted = true;
    }

    /// The job, the status or the directory has, or someone has opened the pane.
    pub fn restart(&mut self, running: bool) {
        (self.wanted, self.follow_up, self.gap) = (true, running, SHORTEST_GAP);
    }

    /// The look that is due now, which then counts as made.
    pub fn take(&mut self, now: Instant) -> Option<Look> {
        let follows_up = self.follow_up && self.gap <= UNASKED_GAP;
        if !(self.wanted || follows_up) || self.last.is_some_and(|last| now < last + self.gap) {
            return None;
        }
        (self.last, self.gap) = (Some(now), (self.gap * 2).clamp(SHORTEST_GAP, LONGEST_GAP));
        Some(if std::mem::take(&mut self.wanted) { Look::Whole } else { Look::Ports })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looks(running: bool, printing: bool, kind: Look) -> Vec<u64> {
        let (start, mut freshness) = (Instant::now(), Freshness::default());
        freshness.restart(running);
        let look = |second: &u64| {
            if printing {
                freshness.stir();
            }
            freshness.take(start + Duration::from_secs(*second)) == Some(kind)
        };
        (0..100).filter(look).collect()
    }

    #[test]
    fn a_still_pane_is_left_alone_and_a_busy_one_is_looked_at_ever_less() {
        assert_eq!(looks(false, false, Look::Whole), [0]);
        assert!(looks(false, false, Look::Ports).is_empty());
        assert_eq!(looks(true, false, Look::Whole), [0]);
        assert_eq!(looks(true, false, Look::Ports), [2, 6, 14]);
        assert_eq!(looks(true, true, Look::Whole), [0, 2, 6, 14, 30, 62, 94]);
    }
}

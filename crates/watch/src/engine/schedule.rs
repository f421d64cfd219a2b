//! Decides when each pane is captured next. This module does no I/O, and takes the time as an
//! argument.

use std::time::Duration;

use tokio::time::Instant;

/// A pane that someone is looking at is captured up to 30 times a second.
const VIEWED_GAP: Duration = Duration::from_millis(33);

/// The gap for a viewed pane when polling, where a capture may start `ps`.
const POLLED_GAP: Duration = Duration::from_millis(100);

/// Unviewed panes are captured in one batch, at most this often. A new prompt is still seen well
/// within 500 ms.
pub const BACKGROUND_GAP: Duration = Duration::from_millis(250);

/// inotify can fire, and a status file can change, before tmux has parsed the output. So the pane is
/// captured again after this delay.
const SETTLE: Duration = Duration::from_millis(60);

/// Output that has caused this many captures in a row, each soon after the last, is steady.
const STEADY_CAPTURES: u8 = 3;
const STEADY_GAP: Duration = BACKGROUND_GAP.saturating_mul(2);

/// What has a pane captured, besides the sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trigger {
    #[default]
    Output,
    /// A pause in its output. A command that prints line after line is not asking anything.
    Pause,
    /// A change to its agent's status file. A spinner only shows that the agent still works.
    StatusFile,
}

/// Why a pane is to be captured, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// An earlier capture or verdict may not have been final.
    Recheck,
    /// Polling saw a change.
    Polled,
    /// The pane's program wrote output.
    Output,
    /// The sweep saw a change, or steady output has paused.
    Changed,
    /// The status file of the pane's agent has changed.
    Reported,
    /// Someone is waiting for this pane, perhaps along with many other panes.
    Urgent,
    /// Someone is waiting for this pane alone, as an action does.
    Requested,
}

/// One pane's next capture.
#[derive(Debug, Default)]
pub struct Schedule {
    next: Option<(Instant, Cause)>,
    /// If the pane is viewed, new output may cause a capture from this time on.
    next_allowed: Option<Instant>,
    pub trigger: Trigger,
    /// How many captures in a row output has caused, and when the last one started.
    streak: Option<(u8, Instant)>,
}

impl Schedule {
    /// Asks for a capture at `time`, unless an earlier capture is planned already.
    pub fn plan(&mut self, time: Instant, cause: Cause) {
        let (known_time, known_cause) = self.next.unwrap_or((time, cause));
        self.next = Some((time.min(known_time), cause.max(known_cause)));
    }

    /// Notes new output, of which `cause` says how it was noticed.
    pub fn note_output(&mut self, now: Instant, cause: Cause) {
        if self.trigger == Trigger::Output {
            self.plan(now, cause);
        }
    }

    pub fn note_pause(&mut self, now: Instant) {
        if self.trigger == Trigger::Pause {
            self.streak = None;
            self.plan(now, Cause::Changed);
        }
    }

    pub fn has_steady_output(&self, now: Instant) -> bool {
        self.streak.is_some_and(|(count, last)| {
            count >= STEADY_CAPTURES && (self.trigger == Trigger::Pause || now < last + STEADY_GAP)
        })
    }

    /// When and why to capture the pane. `background` is the earliest time for the next batch of
    /// unviewed panes.
    pub fn due(&self, viewed: bool, background: Instant) -> Option<(Instant, Cause)> {
        let (time, cause) = self.next?;
        let earliest = match cause {
            Cause::Changed | Cause::Reported | Cause::Urgent | Cause::Requested => None,
            _ if viewed => self.next_allowed,
            _ => Some(background),
        };
        Some((time.max(earliest.unwrap_or(time)), cause))
    }

    /// Whether a capture is already planned because of new output.
    pub fn has_output(&self) -> bool {
        matches!(self.next, Some((_, Cause::Output | Cause::Polled)))
    }

    /// Notes that a capture starts now.
    pub fn start(&mut self, now: Instant) {
        if self.has_output() {
            let earlier = self.streak.filter(|(_, last)| now < *last + STEADY_GAP);
            self.streak = Some((earlier.map_or(1, |(count, _)| count.saturating_add(1)), now));
        }
        match self.next.take() {
            Some((_, Cause::Output)) => {
                self.next_allowed = Some(now + VIEWED_GAP);
                self.plan(now + SETTLE, Cause::Recheck);
            }
            Some((_, Cause::Polled)) => self.next_allowed = Some(now + POLLED_GAP),
            Some((_, Cause::Reported)) => self.plan(now + SETTLE, Cause::Recheck),
            _ => {}
        }
    }

    /// Plans a capture of a viewed pane at `time`, and stops new output from causing an earlier
    /// capture.
    pub fn hold(&mut self, time: Instant) {
        self.next_allowed = Some(time);
        self.plan(time, Cause::Recheck);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_is_captured_at_once_and_once_more_and_then_left_alone() {
        let (now, mut schedule) = (Instant::now(), Schedule::default());
        schedule.plan(now, Cause::Output);
        assert_eq!(schedule.due(true, now), Some((now, Cause::Output)));
        schedule.start(now);
        assert_eq!(schedule.due(true, now), Some((now + SETTLE, Cause::Recheck)));
        schedule.start(now + SETTLE);
        assert_eq!(schedule.due(true, now), None);
    }

    #[test]
    fn output_is_steady_only_while_it_comes_in_every_batch() {
        let (start, mut schedule) = (Instant::now(), Schedule::default());
        let is_steady = [0, 1, 2, 3, 9, 10, 11].map(|batch| {
            let now = start + BACKGROUND_GAP * batch;
            schedule.note_output(now, Cause::Polled);
            schedule.start(now);
            schedule.has_steady_output(now)
        });
        assert_eq!(is_steady, [false, false, true, true, false, false, true]);

        let later = start + BACKGROUND_GAP * 100;
        schedule.trigger = Trigger::Pause;
        schedule.note_output(later, Cause::Polled);
        assert!(schedule.has_steady_output(later) && schedule.due(false, later).is_none());
        schedule.note_pause(later);
        assert!(!schedule.has_steady_output(later) && schedule.due(false, later).is_some());
    }

    #[test]
    fn a_flood_waits_its_turn_and_a_person_does_not() {
        let (now, mut schedule) = (Instant::now(), Schedule::default());
        let batch = now + BACKGROUND_GAP;
        schedule.plan(now, Cause::Output);
        schedule.start(now);
        schedule.plan(now, Cause::Output);
        assert_eq!(schedule.due(true, batch), Some((now + VIEWED_GAP, Cause::Output)));
        assert_eq!(schedule.due(false, batch), Some((batch, Cause::Output)));
        schedule.plan(now, Cause::Urgent);
        assert_eq!(schedule.due(false, batch), Some((now, Cause::Urgent)));
    }
}

//! When each pane is captured next. Pure: the time comes in as an argument.

use std::time::Duration;

use tokio::time::Instant;

/// A pane that someone is looking at is captured up to 30 times a second.
const VIEWED_GAP: Duration = Duration::from_millis(33);

/// Without a signal, it is captured at this rate whether it changed or not.
const VIEWED_POLL: Duration = Duration::from_millis(100);

/// The other panes share one batch this often at most. It leaves a prompt well under 500 ms.
pub const BACKGROUND_GAP: Duration = Duration::from_millis(250);

/// The signal can beat tmux's parser, so a signalled pane is captured once more after this.
const SETTLE: Duration = Duration::from_millis(60);

/// Why a pane is to be captured, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// It is viewed, and there is no signal.
    Poll,
    /// An earlier capture or verdict may not have been final.
    Recheck,
    /// Its program wrote to it.
    Signal,
    /// The sweep saw a change, or someone is waiting for it.
    Urgent,
}

/// One pane's next capture.
#[derive(Debug, Default)]
pub struct Pace {
    next: Option<(Instant, Cause)>,
    /// A signal may be acted on from this moment, if the pane is viewed.
    rested: Option<Instant>,
}

impl Pace {
    /// Asks for a capture at `time`, unless one comes sooner.
    pub fn plan(&mut self, time: Instant, cause: Cause) {
        let (known_time, known_cause) = self.next.unwrap_or((time, cause));
        self.next = Some((time.min(known_time), cause.max(known_cause)));
    }

    /// When and why to capture, given when the next background batch may go.
    pub fn due(&self, viewed: bool, background: Instant) -> Option<(Instant, Cause)> {
        let (time, cause) = self.next?;
        let earliest = match cause {
            Cause::Urgent => None,
            _ if viewed => self.rested,
            _ => Some(background),
        };
        Some((time.max(earliest.unwrap_or(time)), cause))
    }

    /// Whether a capture is planned for this cause.
    pub fn is_planned(&self, cause: Cause) -> bool {
        self.next.is_some_and(|(_, planned)| planned == cause)
    }

    /// Notes that a capture starts now.
    pub fn start(&mut self, now: Instant) {
        if let Some((_, Cause::Signal)) = self.next.take() {
            self.rested = Some(now + VIEWED_GAP);
            self.plan(now + SETTLE, Cause::Recheck);
        }
    }

    /// Plans a capture of a viewed pane at `time`, and lets no signal bring one sooner.
    pub fn hold(&mut self, time: Instant) {
        self.rested = Some(time);
        self.plan(time, Cause::Recheck);
    }

    /// Plans the next look at a viewed pane for which no signal will come.
    pub fn poll(&mut self, now: Instant) {
        self.plan(now + VIEWED_POLL, Cause::Poll);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_is_captured_at_once_and_once_more_and_then_left_alone() {
        let (now, mut pace) = (Instant::now(), Pace::default());
        pace.plan(now, Cause::Signal);
        assert_eq!(pace.due(true, now), Some((now, Cause::Signal)));
        pace.start(now);
        assert_eq!(pace.due(true, now), Some((now + SETTLE, Cause::Recheck)));
        pace.start(now + SETTLE);
        assert_eq!(pace.due(true, now), None);
    }

    #[test]
    fn a_flood_waits_its_turn_and_a_person_does_not() {
        let (now, mut pace) = (Instant::now(), Pace::default());
        let batch = now + BACKGROUND_GAP;
        pace.plan(now, Cause::Signal);
        pace.start(now);
        pace.plan(now, Cause::Signal);
        assert_eq!(pace.due(true, batch), Some((now + VIEWED_GAP, Cause::Signal)));
        assert_eq!(pace.due(false, batch), Some((batch, Cause::Signal)));
        pace.plan(now, Cause::Urgent);
        assert_eq!(pace.due(false, batch), Some((now, Cause::Urgent)));
    }
}

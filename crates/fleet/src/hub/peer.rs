//! The hub's state for one member, and when to poll that member. Does no I/O.

use std::{fmt::Display, time::Duration};

use async_nats::Message;
use model::{PaneId, ServerMessage, Timestamp};
use tokio::time::Instant;

use super::replica::Update;
use crate::{
    MemberStatus,
    parts::{Reassembler, version_of},
    wire::{POLL_INTERVAL, Poll, Report, SILENCE_TIMEOUT},
};

/// A smaller difference between clocks is ignored, so that times don't jitter with the link's
/// delay.
const SKEW_TOLERANCE: Duration = Duration::from_secs(2);

/// A member's clock, as of its last report.
#[derive(Clone)]
pub struct Clock {
    pub run: String,
    said: Timestamp,
    heard: Instant,
}

impl Clock {
    /// The earliest time that the member's clock can show at `then`. The estimate is behind by
    /// however long the report took to arrive.
    pub fn at(&self, then: Instant) -> Timestamp {
        Timestamp(self.said.0 + then.duration_since(self.heard).as_millis() as u64)
    }
}

pub enum Received {
    Nothing,
    Update(Update, Clock),
    /// The message can't be used, for this reason.
    Invalid(String),
}

pub struct Peer {
    pub status: MemberStatus,
    reassembler: Reassembler,
    /// The run and number of the last report. `None` if our copy of the panes is incomplete.
    last_report: Option<(String, u64)>,
    /// Whether a full report has been requested since our copy became incomplete.
    resync_requested: bool,
    /// Our clock minus the member's, in milliseconds.
    skew: i64,
    /// The mark of the last poll that was answered, and the run that answered it.
    last_answer: Option<(u64, String)>,
    /// When two runs last answered the same poll.
    duplicated_at: Option<Instant>,
    view: Vec<PaneId>,
    /// [`Poll::mark`] is measured from this instant.
    epoch: Instant,
    received_at: Instant,
    poll_at: Instant,
}

impl Peer {
    pub fn new(name: &str) -> Self {
        let now = Instant::now();
        Self {
            status: MemberStatus { name: name.to_owned(), ..MemberStatus::default() },
            reassembler: Reassembler::default(),
            last_report: None,
            resync_requested: false,
            skew: 0,
            last_answer: None,
            duplicated_at: None,
            view: Vec::new(),
            epoch: now,
            received_at: now,
            poll_at: now,
        }
    }

    /// Makes the next poll due at once.
    pub fn poll_now(&mut self) {
        self.poll_at = self.epoch;
    }

    /// Sets which of the member's panes are being viewed, by their ids on the member.
    pub fn view(&mut self, view: Vec<PaneId>) {
        if std::mem::replace(&mut self.view, view) != self.view {
            self.poll_now();
        }
    }

    /// The poll that is due, if any.
    pub fn next_poll(&mut self, now: Instant) -> Option<Poll> {
        (now >= self.poll_at).then(|| {
            self.poll_at = now + POLL_INTERVAL;
            Poll {
                mark: now.duration_since(self.epoch).as_micros() as u64,
                whole: self.last_report.is_none(),
                view: self.view.clone(),
                round_trip_ms: self.status.round_trip_ms,
            }
        })
    }

    /// Marks a member that has been silent for too long as offline. Returns true only at that
    /// moment.
    pub fn times_out(&mut self, now: Instant) -> bool {
        let falls = self.status.online && now.duration_since(self.received_at) > SILENCE_TIMEOUT;
        if falls {
            self.go_offline();
        }
        falls
    }

    pub fn on_message(&mut self, message: &Message, now: Instant) -> Received {
        self.status.version = version_of(message);
        match self.reassembler.take(message) {
            Ok(Some(report)) if self.is_duplicated(&report, now) => self.reject(
                "is running twice with one invite; stop one of them, or give it an invite of its own",
            ),
            Ok(Some(report)) => self.follow(report, now, Timestamp::now()),
            // A part of a large report also shows that the member is alive.
            Ok(None) => {
                self.received_at = now;
                Received::Nothing
            }
            Err(why) => self.reject(why),
        }
    }

    /// Whether two machines use this member's name. No action may be sent then, since both machines
    /// would get it. A restart is not mistaken for a second machine, because a restarted member
    /// never answers a poll that its previous run answered.
    fn is_duplicated(&mut self, Report { mark, run, .. }: &Report, now: Instant) -> bool {
        let earlier = mark.and_then(|mark| self.last_answer.replace((mark, run.clone())));
        if earlier.is_some_and(|earlier| Some(earlier.0) == *mark && earlier.1 != *run) {
            self.duplicated_at = Some(now);
        }
        self.duplicated_at.is_some_and(|at| now.duration_since(at) < SILENCE_TIMEOUT)
    }

    fn reject(&mut self, why: impl Display) -> Received {
        let problem = format!("{} {why}", self.status.name);
        self.go_offline();
        self.status.problem = Some(problem.clone());
        Received::Invalid(problem)
    }

    fn go_offline(&mut self) {
        (self.status.online, self.status.round_trip_ms) = (false, None);
        (self.last_report, self.resync_requested) = (None, false);
    }

    fn follow(&mut self, report: Report, now: Instant, wall: Timestamp) -> Received {
        let Report { run, number, now: said, news, viewed, mark, restorable } = report;
        let since_epoch = now.duration_since(self.epoch);
        let round_trip = mark.map(|mark| since_epoch.saturating_sub(Duration::from_micros(mark)));
        let whole = matches!(news.first(), Some(ServerMessage::Hello { .. }));
        let next = self
            .last_report
            .take()
            .is_some_and(|last| last == (run.clone(), number.wrapping_sub(1)));

        // Only a quick answer says what the member's clock shows now. If the skew has changed, the
        // times that we already hold are wrong, and everything must be sent again.
        let skew = wall.0 as i64 - said.0 as i64;
        let clock_moved = round_trip.is_some_and(|time| time < SKEW_TOLERANCE)
            && Duration::from_millis(skew.abs_diff(self.skew)) > SKEW_TOLERANCE;
        if clock_moved {
            self.skew = skew;
        }
        // An answer to so old a poll was held up by a stall, and is out of date.
        let fresh = round_trip.is_none_or(|time| time < SILENCE_TIMEOUT);
        if !fresh || !(whole || next && !clock_moved) {
            if !std::mem::replace(&mut self.resync_requested, true) {
                self.poll_now();
            }
            return Received::Nothing;
        }

        (self.last_report, self.resync_requested) = (Some((run.clone(), number)), false);
        self.received_at = now;
        let status = &mut self.status;
        (status.online, status.seen_at, status.problem) = (true, Some(wall), None);
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
        status.round_trip_ms = round_trip.map(milliseconds).or(status.round_trip_ms);
        let news = Update { messages: news, viewed, restorable, skew: self.skew };
        Received::Update(news, Clock { run, said, heard: now })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: u64 = 3_600_000;
    const WALL: Timestamp = Timestamp(100 * HOUR);

    /// Gives `peer` a report that answers a recent poll. Returns the skew, if the report was
    /// accepted.
    fn on_message(
        peer: &mut Peer,
        run: &str,
        number: u64,
        whole: bool,
        said: Timestamp,
    ) -> Option<i64> {
        let hello = ServerMessage::Hello { build: String::new(), board: Default::default() };
        let (news, run) = (Vec::from_iter(whole.then_some(hello)), run.to_owned());
        let report = Report {
            run,
            number,
            now: said,
            news,
            viewed: Vec::new(),
            mark: Some(0),
            restorable: Default::default(),
        };
        match peer.follow(report, peer.epoch, WALL) {
            Received::Update(news, _) => Some(news.skew),
            _ => None,
        }
    }

    fn asks_for_whole(peer: &mut Peer) -> bool {
        peer.next_poll(peer.epoch).is_some_and(|poll| poll.whole)
    }

    #[test]
    fn after_a_gap_or_a_restart_nothing_counts_until_everything_has_come() {
        for (run, number) in [("a", 4), ("b", 3)] {
            let mut peer = Peer::new("devbox");
            assert!(asks_for_whole(&mut peer));
            assert!(on_message(&mut peer, "a", 1, true, WALL).is_some());
            assert!(on_message(&mut peer, "a", 2, false, WALL).is_some());
            assert!(on_message(&mut peer, run, number, false, WALL).is_none());
            assert!(asks_for_whole(&mut peer));
            assert!(on_message(&mut peer, run, number + 1, false, WALL).is_none());
            assert!(!asks_for_whole(&mut peer), "it asks once");
            assert!(on_message(&mut peer, run, number + 2, true, WALL).is_some());
        }
    }

    #[test]
    fn a_clock_that_is_wrong_or_gets_set_is_allowed_for() {
        let mut peer = Peer::new("devbox");
        assert_eq!(
            on_message(&mut peer, "a", 1, true, Timestamp(97 * HOUR)),
            Some(3 * HOUR as i64)
        );
        assert_eq!(on_message(&mut peer, "a", 2, false, WALL), None);
        assert_eq!(on_message(&mut peer, "a", 3, true, WALL), Some(0));
    }
}

//! What the hub knows of one member, and when to call it. It does no I/O.

use std::time::Duration;

use async_nats::Message;
use model::{PaneId, ServerMessage, Timestamp};
use monitor::News;
use tokio::time::Instant;

use crate::{
    MemberStatus,
    parts::{Inbox, version_of},
    wire::{CALL_INTERVAL, Call, Report, SILENCE},
};

/// Clocks that differ by less are taken to agree, so that ages don't move with the link's delay.
const SKEW_TOLERANCE: Duration = Duration::from_secs(2);

/// A member's clock, as of its last report.
#[derive(Clone)]
pub struct Clock {
    pub run: String,
    said: Timestamp,
    heard: Instant,
}

impl Clock {
    /// The earliest that it can show at `then`. It is behind by the time that the report took.
    pub fn at(&self, then: Instant) -> Timestamp {
        Timestamp(self.said.0 + then.duration_since(self.heard).as_millis() as u64)
    }
}

pub enum Heard {
    Nothing,
    News(News, Clock),
    /// It can't be understood, for this reason.
    Nonsense(String),
}

pub struct Peer {
    pub status: MemberStatus,
    inbox: Inbox,
    /// The run and number of the last report, while our copy of its panes is whole.
    in_step: Option<(String, u64)>,
    /// Whether everything has been asked for again, since our copy was last whole.
    asked_for_whole: bool,
    /// Our clock less its clock, in milliseconds.
    skew: i64,
    view: Vec<PaneId>,
    /// Marks count from here.
    epoch: Instant,
    heard_at: Instant,
    call_at: Instant,
}

impl Peer {
    pub fn new(name: &str) -> Self {
        let now = Instant::now();
        Self {
            status: MemberStatus { name: name.to_owned(), ..MemberStatus::default() },
            inbox: Inbox::default(),
            in_step: None,
            asked_for_whole: false,
            skew: 0,
            view: Vec::new(),
            epoch: now,
            heard_at: now,
            call_at: now,
        }
    }

    /// Has the next call go at once.
    pub fn hurry(&mut self) {
        self.call_at = self.epoch;
    }

    /// Notes which of its panes are open, by its own ids.
    pub fn view(&mut self, view: Vec<PaneId>) {
        if std::mem::replace(&mut self.view, view) != self.view {
            self.hurry();
        }
    }

    /// The call that is due, if any.
    pub fn next_call(&mut self, now: Instant) -> Option<Call> {
        (now >= self.call_at).then(|| {
            self.call_at = now + CALL_INTERVAL;
            Call {
                mark: now.duration_since(self.epoch).as_micros() as u64,
                whole: self.in_step.is_none(),
                view: self.view.clone(),
                round_trip_ms: self.status.round_trip_ms,
            }
        })
    }

    /// True once, when a member that was online has been silent for too long.
    pub fn falls_silent(&mut self, now: Instant) -> bool {
        let falls = self.status.online && now.duration_since(self.heard_at) > SILENCE;
        if falls {
            self.go_offline();
        }
        falls
    }

    pub fn hear(&mut self, message: &Message, now: Instant) -> Heard {
        self.status.version = version_of(message);
        match self.inbox.take(message) {
            Ok(Some(report)) => self.follow(report, now, Timestamp::now()),
            // Part of a large report is a sign of life too.
            Ok(None) => {
                self.heard_at = now;
                Heard::Nothing
            }
            Err(why) => {
                let problem = format!("{} {why}", self.status.name);
                self.go_offline();
                self.status.problem = Some(problem.clone());
                Heard::Nonsense(problem)
            }
        }
    }

    fn go_offline(&mut self) {
        (self.status.online, self.status.round_trip_ms) = (false, None);
        (self.in_step, self.asked_for_whole) = (None, false);
    }

    fn follow(&mut self, report: Report, now: Instant, wall: Timestamp) -> Heard {
        let Report { run, number, now: said, news, viewed, mark } = report;
        let since_epoch = now.duration_since(self.epoch);
        let round_trip = mark.map(|mark| since_epoch.saturating_sub(Duration::from_micros(mark)));
        let whole = matches!(news.first(), Some(ServerMessage::Hello { .. }));
        let next =
            self.in_step.take().is_some_and(|last| last == (run.clone(), number.wrapping_sub(1)));

        // Only a prompt answer says what its clock shows now. Times already taken in are then wrong.
        let skew = wall.0 as i64 - said.0 as i64;
        let clock_moved = round_trip.is_some_and(|time| time < SKEW_TOLERANCE)
            && Duration::from_millis(skew.abs_diff(self.skew)) > SKEW_TOLERANCE;
        if clock_moved {
            self.skew = skew;
        }
        // An answer to a call so old sat out a stall, and says nothing of the present.
        let fresh = round_trip.is_none_or(|time| time < SILENCE);
        if !fresh || !(whole || next && !clock_moved) {
            if !std::mem::replace(&mut self.asked_for_whole, true) {
                self.hurry();
            }
            return Heard::Nothing;
        }

        (self.in_step, self.asked_for_whole) = (Some((run.clone(), number)), false);
        self.heard_at = now;
        let status = &mut self.status;
        (status.online, status.seen_at, status.problem) = (true, Some(wall), None);
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
        status.round_trip_ms = round_trip.map(milliseconds).or(status.round_trip_ms);
        let news = News { messages: news, viewed, skew: self.skew };
        Heard::News(news, Clock { run, said, heard: now })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: u64 = 3_600_000;
    const WALL: Timestamp = Timestamp(100 * HOUR);

    /// Has `peer` hear a report that answers a call of just now. Gives the skew, if it was taken in.
    fn hear(peer: &mut Peer, run: &str, number: u64, whole: bool, said: Timestamp) -> Option<i64> {
        let hello = ServerMessage::Hello { build: String::new(), board: Default::default() };
        let (news, run) = (Vec::from_iter(whole.then_some(hello)), run.to_owned());
        let report = Report { run, number, now: said, news, viewed: Vec::new(), mark: Some(0) };
        match peer.follow(report, peer.epoch, WALL) {
            Heard::News(news, _) => Some(news.skew),
            _ => None,
        }
    }

    fn asks_for_whole(peer: &mut Peer) -> bool {
        peer.next_call(peer.epoch).is_some_and(|call| call.whole)
    }

    #[test]
    fn after_a_gap_or_a_restart_nothing_counts_until_everything_has_come() {
        for (run, number) in [("a", 4), ("b", 3)] {
            let mut peer = Peer::new("devbox");
            assert!(asks_for_whole(&mut peer));
            assert!(hear(&mut peer, "a", 1, true, WALL).is_some());
            assert!(hear(&mut peer, "a", 2, false, WALL).is_some());
            assert!(hear(&mut peer, run, number, false, WALL).is_none());
            assert!(asks_for_whole(&mut peer));
            assert!(hear(&mut peer, run, number + 1, false, WALL).is_none());
            assert!(!asks_for_whole(&mut peer), "it asks once");
            assert!(hear(&mut peer, run, number + 2, true, WALL).is_some());
        }
    }

    #[test]
    fn a_clock_that_is_wrong_or_gets_set_is_allowed_for() {
        let mut peer = Peer::new("devbox");
        assert_eq!(hear(&mut peer, "a", 1, true, Timestamp(97 * HOUR)), Some(3 * HOUR as i64));
        assert_eq!(hear(&mut peer, "a", 2, false, WALL), None);
        assert_eq!(hear(&mut peer, "a", 3, true, WALL), Some(0));
    }
}

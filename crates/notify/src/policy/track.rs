//! Turns what one pane does into events.

use std::time::Duration;

use model::{Pane, Status, Timestamp};

use super::{NEVER, Timing, after, event::Event, is_at_work, told::Ledger};
use crate::{Alert, Kind, alert::prompt_id};

/// A prompt that shows this soon after its pane does may be one that was there all along.
const ARRIVAL: Duration = Duration::from_secs(3);

/// How long all teammates must rest before their team counts as ended.
const TEAM_REST: Duration = Duration::from_secs(30);

/// How many of a pane's notices may wait their turn. Past that it is a flood, and the oldest goes.
const NOTICES: usize = 32;

pub struct Track {
    /// The last round that had the pane.
    pub round: u64,
    /// Of the pane's id.
    pub scope: String,
    arrived: Timestamp,
    /// Whether this round has it and the one before did not.
    returning: bool,
    /// Its status and its prompt's id. Absent if its first status is news.
    showing: Option<(Status, Option<String>)>,
    work_began: Option<Timestamp>,
    /// While it has teammates, whether any of them is at work.
    team: Option<bool>,
    team_rests_since: Timestamp,
    event: Option<Event>,
    /// The id of its last notice.
    noticed: Option<String>,
    notices: Vec<Event>,
}

impl Track {
    pub fn new(pane: &Pane, started: Timestamp, now: Timestamp) -> Self {
        // A prompt is news at any age. An outcome is only if we were there for it.
        let is_old = |time: Timestamp| time <= started || now.since(time) > ARRIVAL;
        Self {
            round: 0,
            scope: pane.id.scope().to_owned(),
            arrived: now,
            returning: true,
            showing: (is_old(pane.since) && !is_at_work(pane.status))
                .then_some((pane.status, None)),
            work_began: is_at_work(pane.status).then_some(pane.since.min(now)),
            team: None,
            team_rests_since: now,
            event: None,
            noticed: pane.notice.as_ref().filter(|it| is_old(it.time)).map(|it| it.id.clone()),
            notices: Vec::new(),
        }
    }

    pub fn attend(&mut self, round: u64, now: Timestamp) {
        self.returning = self.round == 0 || self.round + 1 != round;
        if self.returning {
            self.arrived = now;
        }
        self.round = round;
    }

    /// A lead is done only once its team has gone, or has rested for a while.
    pub fn follow_team(&mut self, team: Option<bool>, timing: &Timing, now: Timestamp) {
        let before = std::mem::replace(&mut self.team, team);
        if before == team {
            return;
        }
        self.team_rests_since = now;
        let wait = if team.is_some() { TEAM_REST } else { timing.delay };
        if let Some(event) = self.event.as_mut().filter(|event| event.awaits_team()) {
            event.due = after(now, wait);
        }
    }

    /// A notice was sent on purpose, so it is due at once.
    pub fn take_notice(&mut self, pane: &Pane, timing: &Timing, now: Timestamp) {
        self.notices.retain(|event| event.due != NEVER);
        if let Some(notice) =
            pane.notice.as_ref().filter(|it| Some(&it.id) != self.noticed.as_ref())
        {
            self.noticed = Some(notice.id.clone());
            let mut event =
                Event::new(Alert { kind: Kind::Notice, pane: pane.clone() }, now, timing, now);
            event.due = now;
            self.notices.push(event);
            self.notices.drain(..self.notices.len().saturating_sub(NOTICES));
        }
    }

    pub fn observe(&mut self, pane: &Pane, ledger: &mut Ledger, timing: &Timing, now: Timestamp) {
        let is_same = |(status, prompt): &(Status, Option<String>)| {
            *status == pane.status && prompt.as_deref() == prompt_id(pane)
        };
        if self.showing.as_ref().is_some_and(is_same) {
            if let Some(event) = &mut self.event {
                event.refresh(pane);
            }
            return;
        }
        let before = self.showing.replace((pane.status, prompt_id(pane).map(str::to_owned)));
        let was_answered = !self.returning && matches!(before, Some((Status::Waiting, _)));
        if was_answered || now.since(self.arrived) > ARRIVAL {
            ledger.forget(&pane.uid);
        }
        let began = match is_at_work(pane.status) {
            true => *self.work_began.get_or_insert(now),
            false => self.work_began.take().unwrap_or(now),
        };
        // A teammate's end is its lead's business, and its prompt may be shown on the lead's pane.
        let is_own = |kind: &Kind| match kind {
            _ if pane.lead().is_none() => true,
            Kind::Waiting => pane.prompt.is_some(),
            _ => *kind == Kind::Failed,
        };
        self.event = Kind::of(pane.status).filter(is_own).map(|kind| {
            let mut event = Event::new(Alert { kind, pane: pane.clone() }, began, timing, now);
            event.settled = ledger.recall(&event.alert);
            event.led_team = self.team.is_some();
            if event.awaits_team() {
                event.due = event.due.max(after(self.team_rests_since, TEAM_REST));
            }
            event
        });
    }

    /// Those that can fall due.
    pub fn events(&mut self) -> impl Iterator<Item = &mut Event> {
        let team_works = self.team == Some(true);
        let own = self.event.iter_mut().filter(move |event| !(team_works && event.awaits_team()));
        own.chain(&mut self.notices)
    }
}

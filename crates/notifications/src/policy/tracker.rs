//! Turns what one pane does into events.

use std::time::Duration;

use model::{Pane, Status, Timestamp};

use super::{NEVER, Timing, after, event::Event, is_at_work, sent::SentLog};
use crate::{Alert, Kind, alert::prompt_id};

/// A prompt that is detected this soon after its pane appears may have been open all along.
const DETECTION_DELAY: Duration = Duration::from_secs(3);

/// How long all teammates must be idle before their team counts as done.
const TEAM_IDLE: Duration = Duration::from_secs(30);

/// How many of a pane's notices may be queued. Beyond that, the oldest is dropped.
const NOTICES: usize = 32;

pub struct PaneTracker {
    /// The last round in which the pane existed.
    pub round: u64,
    /// The scope of the pane's id, which names its tmux server.
    pub scope: String,
    arrived: Timestamp,
    /// Whether the pane is in this round and was not in the one before.
    returning: bool,
    /// The pane's last status and prompt id. It is absent if the pane's first status should be
    /// notified.
    last_seen: Option<(Status, Option<String>)>,
    work_began: Option<Timestamp>,
    /// While it has teammates, whether any of them is at work.
    team: Option<bool>,
    team_idle_since: Timestamp,
    event: Option<Event>,
    /// The id of its last notice.
    last_notice: Option<String>,
    notices: Vec<Event>,
}

impl PaneTracker {
    pub fn new(pane: &Pane, started: Timestamp, now: Timestamp) -> Self {
        // A prompt is notified however old it is. A failure or completion is notified only if it
        // happened while we were watching.
        let is_old = |time: Timestamp| time <= started || now.since(time) > DETECTION_DELAY;
        Self {
            round: 0,
            scope: pane.id.scope().to_owned(),
            arrived: now,
            returning: true,
            last_seen: (is_old(pane.since) && !is_at_work(pane.status))
                .then_some((pane.status, None)),
            work_began: is_at_work(pane.status).then_some(pane.since.min(now)),
            team: None,
            team_idle_since: now,
            event: None,
            last_notice: pane.notice.as_ref().filter(|it| is_old(it.time)).map(|it| it.id.clone()),
            notices: Vec::new(),
        }
    }

    pub fn mark_present(&mut self, round: u64, now: Timestamp) {
        self.returning = self.round == 0 || self.round + 1 != round;
        if self.returning {
            self.arrived = now;
        }
        self.round = round;
    }

    /// A lead counts as done only once its teammates have gone, or have been idle for a while.
    pub fn follow_team(&mut self, team: Option<bool>, timing: &Timing, now: Timestamp) {
        let before = std::mem::replace(&mut self.team, team);
        if before == team {
            return;
        }
        self.team_idle_since = now;
        let wait = if team.is_some() { TEAM_IDLE } else { timing.delay };
        if let Some(event) = self.event.as_mut().filter(|event| event.awaits_team()) {
            event.due = after(now, wait);
        }
    }

    /// A notice was sent on purpose, so it is due at once.
    pub fn take_notice(&mut self, pane: &Pane, timing: &Timing, now: Timestamp) {
        self.notices.retain(|event| event.due != NEVER);
        if let Some(notice) =
            pane.notice.as_ref().filter(|it| Some(&it.id) != self.last_notice.as_ref())
        {
            self.last_notice = Some(notice.id.clone());
            let mut event =
                Event::new(Alert { kind: Kind::Notice, pane: pane.clone() }, now, timing, now);
            event.due = now;
            self.notices.push(event);
            self.notices.drain(..self.notices.len().saturating_sub(NOTICES));
        }
    }

    pub fn observe(
        &mut self,
        pane: &Pane,
        sent_log: &mut SentLog,
        timing: &Timing,
        now: Timestamp,
    ) {
        let is_same = |(status, prompt): &(Status, Option<String>)| {
            *status == pane.status && prompt.as_deref() == prompt_id(pane)
        };
        if self.last_seen.as_ref().is_some_and(is_same) {
            if let Some(event) = &mut self.event {
                event.refresh(pane);
            }
            return;
        }
        let before = self.last_seen.replace((pane.status, prompt_id(pane).map(str::to_owned)));
        let was_answered = !self.returning && matches!(before, Some((Status::Waiting, _)));
        if was_answered || now.since(self.arrived) > DETECTION_DELAY {
            sent_log.forget(&pane.uid);
        }
        let began = match is_at_work(pane.status) {
            true => *self.work_began.get_or_insert(now),
            false => self.work_began.take().unwrap_or(now),
        };
        // A teammate that is done is not notified, since its lead carries on. Nor is one that waits
        // with no prompt of its own, since the lead's pane shows that prompt.
        let is_own = |kind: &Kind| match kind {
            _ if pane.lead().is_none() => true,
            Kind::Waiting => pane.prompt.is_some(),
            _ => *kind == Kind::Failed,
        };
        self.event = Kind::of(pane.status).filter(is_own).map(|kind| {
            let mut event = Event::new(Alert { kind, pane: pane.clone() }, began, timing, now);
            event.settled = sent_log.recall(&event.alert);
            event.led_team = self.team.is_some();
            if event.awaits_team() {
                event.due = event.due.max(after(self.team_idle_since, TEAM_IDLE));
            }
            event
        });
    }

    /// The events that can become due. A lead's completion is left out while its team is working.
    pub fn events(&mut self) -> impl Iterator<Item = &mut Event> {
        let team_works = self.team == Some(true);
        let own = self.event.iter_mut().filter(move |event| !(team_works && event.awaits_team()));
        own.chain(&mut self.notices)
    }
}

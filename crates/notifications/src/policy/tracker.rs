//! Turns one pane's events into candidates for a notification.

use std::{sync::Arc, time::Duration};

use model::{Pane, Status, Timestamp};
use monitor::{Event, EventKind};

use super::{
    NEVER, Timing, after,
    candidate::{Candidate, EndedTurn},
    sent::SentLog,
};
use crate::{Alert, Kind, alert::prompt_id};

/// A prompt that is detected this soon after its pane appears may have been open all along.
const DETECTION_DELAY: Duration = Duration::from_secs(3);

/// How long all teammates must be idle before their team counts as done.
const TEAM_IDLE: Duration = Duration::from_secs(30);

/// How many of a pane's notices may be queued. Beyond that, the oldest is dropped.
const NOTICES: usize = 32;

pub struct PaneTracker {
    /// The pane as of its last event.
    pub pane: Arc<Pane>,
    /// Set while the pane is absent. The pane may come back, as when its machine was offline.
    pub gone_at: Option<Timestamp>,
    arrived: Timestamp,
    /// The status and the prompt's id that the last candidate was made for. `None` if the pane's
    /// first status should be notified.
    judged: Option<(Status, Option<String>)>,
    /// When the pane's current work began. Unlike the start time in a `TurnEnded` event, this time
    /// is kept while the pane is absent.
    work_began: Option<Timestamp>,
    /// While the pane has teammates, whether any of them is at work.
    team: Option<bool>,
    team_idle_since: Timestamp,
    candidate: Option<Candidate>,
    /// The last turn that has had its notification, or needed none.
    decided_turn: Option<EndedTurn>,
    /// The id of the pane's last notice.
    last_notice: Option<String>,
    notices: Vec<Candidate>,
}

impl PaneTracker {
    pub fn new(pane: &Arc<Pane>, started: Timestamp, now: Timestamp) -> Self {
        // A prompt is notified however old it is. A failure or completion is notified only if it
        // happened while we were watching.
        let is_old = |time: Timestamp| time <= started || now.since(time) > DETECTION_DELAY;
        let old_notice = pane.notice.as_ref().filter(|notice| is_old(notice.time));
        Self {
            pane: pane.clone(),
            gone_at: None,
            arrived: now,
            judged: (is_old(pane.since) && !pane.status.is_at_work())
                .then_some((pane.status, None)),
            work_began: pane.status.is_at_work().then_some(pane.since.min(now)),
            team: None,
            team_idle_since: now,
            candidate: None,
            decided_turn: None,
            last_notice: old_notice.map(|notice| notice.id.clone()),
            notices: Vec::new(),
        }
    }

    pub fn is_present(&self) -> bool {
        self.gone_at.is_none()
    }

    pub fn note_pane(&mut self, pane: &Arc<Pane>, kind: EventKind, now: Timestamp) {
        self.pane = pane.clone();
        if kind == EventKind::Gone {
            self.gone_at = Some(now);
        } else if self.gone_at.take().is_some() {
            self.arrived = now;
        }
    }

    pub fn apply(
        &mut self,
        event: &Event,
        sent_log: &mut SentLog,
        timing: &Timing,
        now: Timestamp,
    ) {
        let pane = &*event.pane;
        let is_judged = self.judged.as_ref().is_some_and(|(status, prompt)| {
            *status == pane.status && prompt.as_deref() == prompt_id(pane)
        });
        match event.kind {
            EventKind::Gone => return,
            EventKind::Appeared | EventKind::NoticePosted => self.take_notice(pane, timing, now),
            EventKind::PromptClosed | EventKind::TurnResumed => sent_log.forget(&pane.uid),
            EventKind::TurnEnded { started_at, .. } => {
                self.work_began = self.work_began.or(started_at)
            }
            _ => {}
        }
        let is_news = match event.kind {
            EventKind::TurnEnded { .. }
            | EventKind::PromptOpened
            | EventKind::OutcomeCleared
            | EventKind::TurnPaused
            | EventKind::TurnResumed => true,
            // If a prompt opens or the turn ends too, that event follows.
            EventKind::TurnStarted | EventKind::PromptClosed => pane.status == Status::Running,
            EventKind::Appeared => !is_judged,
            _ => false,
        };
        if is_news {
            self.judge(pane, sent_log, timing, now);
        } else if let Some(candidate) = self.candidate.as_mut().filter(|_| is_judged) {
            candidate.refresh(pane);
        }
    }

    /// A lead counts as done only once its teammates have gone, or have been idle for a while.
    pub fn follow_team(&mut self, team: Option<bool>, timing: &Timing, now: Timestamp) {
        let before = std::mem::replace(&mut self.team, team);
        if before == team {
            return;
        }
        self.team_idle_since = now;
        let wait = if team.is_some() { TEAM_IDLE } else { timing.delay };
        if let Some(candidate) = self.candidate.as_mut().filter(|candidate| candidate.awaits_team())
        {
            candidate.due = after(now, wait);
        }
    }

    /// A notice was sent on purpose, so it is due at once.
    fn take_notice(&mut self, pane: &Pane, timing: &Timing, now: Timestamp) {
        self.notices.retain(|candidate| candidate.due != NEVER);
        if let Some(notice) =
            pane.notice.as_ref().filter(|notice| Some(&notice.id) != self.last_notice.as_ref())
        {
            self.last_notice = Some(notice.id.clone());
            let mut candidate =
                Candidate::new(Alert { kind: Kind::Notice, pane: pane.clone() }, now, timing, now);
            candidate.due = now;
            self.notices.push(candidate);
            self.notices.drain(..self.notices.len().saturating_sub(NOTICES));
        }
    }

    /// Replaces the candidate with the candidate that the pane's status calls for, if any.
    fn judge(&mut self, pane: &Pane, sent_log: &mut SentLog, timing: &Timing, now: Timestamp) {
        self.judged = Some((pane.status, prompt_id(pane).map(str::to_owned)));
        if now.since(self.arrived) > DETECTION_DELAY {
            sent_log.forget(&pane.uid);
        }
        let began = match pane.status.is_at_work() {
            true => *self.work_began.get_or_insert(now),
            false => self.work_began.take().unwrap_or(now),
        };
        // A teammate that is done is not notified, since its lead carries on. Nor is a teammate
        // that waits with no prompt of its own, since the lead's pane shows that prompt.
        let is_own = |kind: &Kind| match kind {
            _ if pane.lead().is_none() => true,
            Kind::Waiting => pane.prompt.is_some(),
            _ => *kind == Kind::Failed,
        };
        let decided = self.candidate.as_ref().filter(|candidate| candidate.due == NEVER);
        let decided = decided.and_then(|candidate| EndedTurn::of(&candidate.alert.pane));
        self.decided_turn = decided.or(self.decided_turn.take());
        self.candidate = Kind::of(pane).filter(is_own).map(|kind| {
            let mut candidate =
                Candidate::new(Alert { kind, pane: pane.clone() }, began, timing, now);
            candidate.settled = sent_log.recall(&candidate.alert);
            candidate.earlier_turn.clone_from(&self.decided_turn);
            candidate.led_team = self.team.is_some();
            if candidate.awaits_team() {
                candidate.due = candidate.due.max(after(self.team_idle_since, TEAM_IDLE));
            }
            candidate
        });
    }

    /// The candidates that can become due. A lead's completion is left out while its team is
    /// working.
    pub fn candidates(&mut self) -> impl Iterator<Item = &mut Candidate> {
        let team_works = self.team == Some(true);
        let own = self
            .candidate
            .iter_mut()
            .filter(move |candidate| !(team_works && candidate.awaits_team()));
        own.chain(&mut self.notices)
    }
}

//! A notification that may be sent, and whether to send it to an audience now.

use std::{collections::BTreeSet, time::Duration};

use model::{Pane, Timestamp};

use super::{Context, NEVER, Timing, after};
use crate::{Alert, Audience, Kind};

/// A page that has shown the same thing for this long may have no one in front of it.
const UNATTENDED_AFTER: Duration = Duration::from_secs(120);

/// tmux does not report when a client switches panes, so a candidate that is held back is checked
/// this often.
const DESK_RECHECK: Duration = Duration::from_secs(5);

/// Input this shortly before something happened is taken to have caused it.
const CAUSE_WINDOW: Duration = Duration::from_secs(5);

pub struct Candidate {
    pub alert: Alert,
    pub at: Timestamp,
    /// When to decide about the candidate next.
    pub due: Timestamp,
    /// The audiences that have been notified, or never will be.
    pub settled: BTreeSet<Audience>,
    /// The audiences that had the pane on screen when the candidate was due.
    pub viewed: BTreeSet<Audience>,
    /// Whether the candidate has already waited for the rest of a burst.
    pub grouped: bool,
    pub led_team: bool,
    /// The last turn that was decided about before this candidate.
    pub earlier_turn: Option<EndedTurn>,
    work_began: Timestamp,
}

/// Tells one of an agent's ended turns from the next: when the turn ended, and its last lines.
#[derive(Clone, PartialEq)]
pub struct EndedTurn(Timestamp, Vec<String>);

impl EndedTurn {
    pub fn of(pane: &Pane) -> Option<Self> {
        let ended_at = pane.last_turn.as_ref()?.ended_at.filter(|_| !pane.status.is_at_work())?;
        Some(Self(ended_at, pane.preview.clone()))
    }
}

pub enum Decision {
    Send,
    Hold(Timestamp),
    Drop,
}

impl Candidate {
    pub fn new(alert: Alert, work_began: Timestamp, timing: &Timing, now: Timestamp) -> Self {
        Self {
            alert,
            at: now,
            due: after(now, timing.delay),
            settled: BTreeSet::new(),
            viewed: BTreeSet::new(),
            grouped: false,
            led_team: false,
            earlier_turn: None,
            work_began,
        }
    }

    /// Updates the candidate's copy of the pane. A screen may still be filling in, and a session
    /// may be renamed, while a candidate waits.
    pub fn refresh(&mut self, pane: &Pane) {
        if self.due != NEVER && self.alert.pane != *pane {
            self.alert.pane = pane.clone();
        }
    }

    pub fn awaits_team(&self) -> bool {
        self.led_team && self.due != NEVER && self.alert.kind == Kind::Done && !self.asks()
    }

    /// Whether the pane needs an answer. Any other candidate needs no notification once the pane
    /// has been seen.
    fn asks(&self) -> bool {
        self.alert.kind == Kind::Waiting || self.alert.pane.question
    }

    pub fn judge(
        &mut self,
        audience: &Audience,
        context: &impl Context,
        timing: &Timing,
        now: Timestamp,
    ) -> Decision {
        let Alert { kind, pane } = &self.alert;
        if !context.wants(audience, *kind, pane) || !self.matters(context, timing) {
            return Decision::Drop;
        }
        if *kind == Kind::Notice {
            return Decision::Send;
        }
        // After a menu or a command such as `/context`, the pane shows its last turn again.
        if self.earlier_turn.is_some()
            && self.earlier_turn == EndedTurn::of(pane)
            && self.at.since(self.work_began) < timing.long_work
        {
            return Decision::Drop;
        }
        if let Some(key) = context.last_key(pane) {
            let left = after(key, timing.desk_idle);
            if !self.asks() && left > self.at && self.at.since(key) <= CAUSE_WINDOW {
                return Decision::Drop;
            }
            if left > now {
                return Decision::Hold(left.min(after(now, DESK_RECHECK)));
            }
        }
        let unattended = after(self.at, UNATTENDED_AFTER);
        match context.is_viewing(audience, pane) {
            true if now < unattended => {
                self.viewed.insert(audience.clone());
                Decision::Hold(unattended)
            }
            false if !self.asks() && self.viewed.contains(audience) => Decision::Drop,
            _ => Decision::Send,
        }
    }

    fn matters(&self, context: &impl Context, timing: &Timing) -> bool {
        let started_here = |input| self.work_began.since(input) <= CAUSE_WINDOW;
        self.alert.kind != Kind::Done
            || self.asks()
            || self.led_team
            || self.at.since(self.work_began) >= timing.long_work
            || context.last_input(&self.alert.pane).is_some_and(started_here)
    }
}

//! One thing that happened, and whether an audience is to hear of it now.

use std::{collections::BTreeSet, time::Duration};

use model::{Pane, Timestamp};

use super::{NEVER, Scene, Timing, after};
use crate::{Alert, Audience, Kind};

/// A page that has shown the same thing for this long may have no one in front of it.
const UNATTENDED: Duration = Duration::from_secs(120);

/// tmux tells no one when a client turns to another pane, so a held event asks this often.
const DESK_RECHECK: Duration = Duration::from_secs(5);

/// Input this shortly before something happened is taken to have caused it.
const CAUSE: Duration = Duration::from_secs(5);

pub struct Event {
    pub alert: Alert,
    pub at: Timestamp,
    /// When it is next looked at.
    pub due: Timestamp,
    /// Those who have been told, or never will be.
    pub settled: BTreeSet<Audience>,
    /// Those who had the pane on screen when it was due.
    pub viewed: BTreeSet<Audience>,
    /// Whether it has waited for the rest of a burst already.
    pub gathered: bool,
    pub led_team: bool,
    work_began: Timestamp,
}

pub enum Verdict {
    Send,
    Hold(Timestamp),
    Drop,
}

impl Event {
    pub fn new(alert: Alert, work_began: Timestamp, timing: &Timing, now: Timestamp) -> Self {
        Self {
            alert,
            at: now,
            due: after(now, timing.delay),
            settled: BTreeSet::new(),
            viewed: BTreeSet::new(),
            gathered: false,
            led_team: false,
            work_began,
        }
    }

    /// A screen may still be filling in, and a session may be renamed, while an event waits.
    pub fn refresh(&mut self, pane: &Pane) {
        if self.due != NEVER && self.alert.pane != *pane {
            self.alert.pane = pane.clone();
        }
    }

    pub fn awaits_team(&self) -> bool {
        self.led_team && self.due != NEVER && self.alert.kind == Kind::Done && !self.asks()
    }

    /// Whether it wants an answer. Anything else has served its purpose once it is seen.
    fn asks(&self) -> bool {
        self.alert.kind == Kind::Waiting || self.alert.pane.question
    }

    pub fn judge(
        &mut self,
        audience: &Audience,
        scene: &impl Scene,
        timing: &Timing,
        now: Timestamp,
    ) -> Verdict {
        let Alert { kind, pane } = &self.alert;
        if !scene.wants(audience, *kind, pane) || !self.matters(scene, timing) {
            return Verdict::Drop;
        }
        if *kind == Kind::Notice {
            return Verdict::Send;
        }
        if let Some(key) = scene.last_key(pane) {
            let left = after(key, timing.desk_idle);
            if !self.asks() && left > self.at && self.at.since(key) <= CAUSE {
                return Verdict::Drop;
            }
            if left > now {
                return Verdict::Hold(left.min(after(now, DESK_RECHECK)));
            }
        }
        let unattended = after(self.at, UNATTENDED);
        match scene.is_viewing(audience, pane) {
            true if now < unattended => {
                self.viewed.insert(audience.clone());
                Verdict::Hold(unattended)
            }
            false if !self.asks() && self.viewed.contains(audience) => Verdict::Drop,
            _ => Verdict::Send,
        }
    }

    fn matters(&self, scene: &impl Scene, timing: &Timing) -> bool {
        let started_here = |input| self.work_began.since(input) <= CAUSE;
        self.alert.kind != Kind::Done
            || self.asks()
            || self.led_team
            || self.at.since(self.work_began) >= timing.long_work
            || scene.last_input(&self.alert.pane).is_some_and(started_here)
    }
}

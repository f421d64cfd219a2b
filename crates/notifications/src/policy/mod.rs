//! Decides who is notified of what, and when. It does no I/O: the time and the [`Context`] are
//! arguments.

mod event;
mod rate_limit;
mod sent;
mod tracker;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::Duration,
};

use clap::{Args, Command, FromArgMatches};
use model::{Pane, PaneId, PaneUid, Status, Timestamp};

pub use self::sent::SentPrompt;
use self::{
    event::{Decision, Event},
    rate_limit::{BURST, RateLimit},
    sent::SentLog,
    tracker::PaneTracker,
};
use crate::{Alert, Audience, Kind, config::seconds};

/// How long the first of a burst waits for the rest.
const BURST_WAIT: Duration = Duration::from_secs(1);

/// How many panes are remembered after their whole tmux server has gone, as when a machine is
/// offline.
const ABSENT_PANES: usize = 2000;

/// The times that a person can set.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Timing {
    /// How long a status must last before it is notified
    #[arg(long = "notify-delay", value_name = "SECONDS", value_parser = seconds, default_value = "2")]
    pub delay: Duration,
    /// How long a key pressed at the desk holds back its pane's notifications
    #[arg(long = "notify-desk-idle", value_name = "SECONDS", value_parser = seconds, default_value = "30")]
    pub desk_idle: Duration,
    /// Work that takes this long is notified when it is done
    #[arg(long = "notify-long-work", value_name = "SECONDS", value_parser = seconds, default_value = "30")]
    pub long_work: Duration,
}

impl Default for Timing {
    /// The defaults of the settings above.
    fn default() -> Self {
        let no_flags = Self::augment_args(Command::new("defaults")).get_matches_from(["defaults"]);
        Self::from_arg_matches(&no_flags).expect("every field has a default")
    }
}

/// What a decision depends on, besides the panes.
pub trait Context {
    fn audiences(&self) -> Vec<Audience>;
    /// False if the pane is muted, or the audience has switched that kind off.
    fn wants(&self, audience: &Audience, kind: Kind, pane: &Pane) -> bool;
    /// Whether the pane is on a screen of that audience.
    fn is_viewing(&self, audience: &Audience, pane: &Pane) -> bool;
    /// The time of the last key press in any tmux client whose active pane this is.
    fn last_key(&self, pane: &Pane) -> Option<Timestamp>;
    /// The last time that it was sent input through us.
    fn last_input(&self, pane: &Pane) -> Option<Timestamp>;
}

/// Remembers what each pane was doing, and who has been notified.
pub struct Policy {
    timing: Timing,
    started: Timestamp,
    trackers: HashMap<PaneUid, PaneTracker>,
    sent_log: SentLog,
    rate_limits: HashMap<Audience, RateLimit>,
    round: u64,
}

impl Policy {
    /// `sent` is what the previous run stored.
    pub fn new(timing: Timing, sent: BTreeMap<PaneUid, SentPrompt>, now: Timestamp) -> Self {
        let (trackers, rate_limits) = Default::default();
        Self { timing, started: now, trackers, sent_log: SentLog::new(sent), rate_limits, round: 0 }
    }

    /// Updates the policy with the current state of every pane.
    pub fn observe(&mut self, panes: &[&Pane], now: Timestamp) {
        self.round += 1;
        let teams = teams(panes);
        for &pane in panes {
            if !self.trackers.contains_key(&pane.uid) {
                self.trackers.insert(pane.uid.clone(), PaneTracker::new(pane, self.started, now));
            }
            if let Some(tracker) = self.trackers.get_mut(&pane.uid) {
                tracker.mark_present(self.round, now);
                tracker.follow_team(teams.get(&pane.id).copied(), &self.timing, now);
                tracker.take_notice(pane, &self.timing, now);
                tracker.observe(pane, &mut self.sent_log, &self.timing, now);
            }
        }
        self.forget_absent(panes);
    }

    /// A pane that goes while its tmux server has others has closed, and will not be back.
    fn forget_absent(&mut self, panes: &[&Pane]) {
        if self.trackers.len() > panes.len() {
            let servers: HashSet<&str> = panes.iter().map(|pane| pane.id.scope()).collect();
            let just_went = |tracker: &PaneTracker| tracker.round + 1 == self.round;
            self.trackers
                .retain(|_, tracker| !(just_went(tracker) && servers.contains(&*tracker.scope)));
        }
        if self.trackers.len() > panes.len() + 2 * ABSENT_PANES {
            let mut absent: Vec<_> =
                self.trackers.extract_if(|_, tracker| tracker.round != self.round).collect();
            absent.sort_by_key(|(_, tracker)| tracker.round);
            self.trackers.extend(absent.into_iter().rev().take(ABSENT_PANES));
        }
    }

    /// Makes the events that were held back for a viewer due again, after a delay in which a page
    /// that is only reconnecting can come back.
    pub fn viewers_changed(&mut self, now: Timestamp) {
        let soon = after(now, self.timing.delay);
        for event in open(&mut self.trackers, self.round).filter(|event| !event.viewed.is_empty()) {
            event.due = event.due.min(soon);
        }
    }

    /// When [`Self::decide`] next has anything to do.
    pub fn next_due(&mut self) -> Option<Timestamp> {
        open(&mut self.trackers, self.round).map(|event| event.due).min()
    }

    /// The panes whose last key [`Self::decide`] will ask its [`Context`] for.
    pub fn due(&mut self, now: Timestamp) -> Vec<PaneId> {
        self.group_burst(now);
        let due = open(&mut self.trackers, self.round).filter(|event| event.due <= now);
        let held = due.filter(|event| event.alert.kind != Kind::Notice);
        held.map(|event| event.alert.pane.id.clone()).collect()
    }

    /// The notifications to send now. One with several alerts is a merged burst.
    pub fn decide(
        &mut self,
        context: &impl Context,
        now: Timestamp,
    ) -> Vec<(Audience, Vec<Alert>)> {
        let mut due: Vec<_> =
            open(&mut self.trackers, self.round).filter(|event| event.due <= now).collect();
        due.sort_by_key(|event| (event.alert.kind, event.at, event.alert.pane.id.clone()));
        due.iter_mut().for_each(|event| event.due = NEVER);

        let (audiences, mut notifications) = (context.audiences(), Vec::new());
        self.rate_limits.retain(|audience, _| audiences.contains(audience));
        for audience in audiences {
            let rate_limit = self.rate_limits.entry(audience.clone()).or_default();
            let mut alerts = Vec::new();
            for event in due.iter_mut().filter(|event| !event.settled.contains(&audience)) {
                match (
                    event.judge(&audience, context, &self.timing, now),
                    rate_limit.busy_until(now),
                ) {
                    (Decision::Hold(until), _) | (Decision::Send, Some(until)) => {
                        event.due = event.due.min(until);
                        continue;
                    }
                    (Decision::Send, None) => alerts.push(event.alert.clone()),
                    (Decision::Drop, _) => {}
                }
                event.settled.insert(audience.clone());
                self.sent_log.record(event, now);
            }
            let packed = rate_limit.pack(alerts, now).into_iter();
            notifications.extend(packed.map(|alerts| (audience.clone(), alerts)));
        }
        notifications
    }

    /// The changes to store, so that no notification is repeated after a restart. `None` removes an
    /// entry.
    pub fn take_changes(&mut self) -> Vec<(PaneUid, Option<SentPrompt>)> {
        self.sent_log.take_changes()
    }

    /// If several events are about to be due, gives them all the same time, so that they are
    /// merged.
    fn group_burst(&mut self, now: Timestamp) {
        let near = |event: &&mut Event| !event.grouped && event.due <= after(now, BURST_WAIT);
        let burst: Vec<_> = open(&mut self.trackers, self.round).filter(near).collect();
        let last = burst.iter().map(|event| event.due).max().unwrap_or(now);
        if burst.len() >= BURST && burst.iter().any(|event| event.due <= now) {
            burst.into_iter().for_each(|event| (event.due, event.grouped) = (last, true));
        }
    }
}

/// The due time of an event that is finished for every audience.
const NEVER: Timestamp = Timestamp(u64::MAX);

/// The unfinished events of the panes that currently exist.
fn open(
    trackers: &mut HashMap<PaneUid, PaneTracker>,
    round: u64,
) -> impl Iterator<Item = &mut Event> {
    let present = trackers.values_mut().filter(move |tracker| tracker.round == round);
    present.flat_map(PaneTracker::events).filter(|event| event.due != NEVER)
}

/// For each lead that has teammates, whether any of them is at work.
fn teams<'a>(panes: &[&'a Pane]) -> HashMap<&'a PaneId, bool> {
    let mut teams = HashMap::new();
    for pane in panes {
        if let Some(lead) = pane.lead() {
            *teams.entry(lead).or_default() |= is_at_work(pane.status);
        }
        for teammate in pane.team.iter().flat_map(|team| &team.in_process) {
            *teams.entry(&pane.id).or_default() |= teammate.status.is_some_and(is_at_work);
        }
    }
    teams
}

fn is_at_work(status: Status) -> bool {
    matches!(status, Status::Running | Status::Waiting)
}

fn after(time: Timestamp, wait: Duration) -> Timestamp {
    Timestamp(time.0.saturating_add(wait.as_millis() as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_panes_are_forgotten_and_those_of_an_absent_machine_are_not() {
        let pane = |id: &str| -> Pane {
            let pane = serde_json::json!({
                "id": id, "uid": id, "job": "", "machine": "", "target": "", "session": "",
                "windowIndex": "0", "windowName": "", "paneIndex": "0", "command": "", "path": "",
                "active": true, "dead": false, "pid": 1, "title": "", "width": 80, "height": 24,
                "status": "idle", "reason": "", "since": Timestamp(0), "updatedAt": Timestamp(0),
                "tags": [], "question": false, "acceptsText": true, "preview": [],
            });
            serde_json::from_value(pane).unwrap()
        };
        let mut policy = Policy::new(Timing::default(), BTreeMap::new(), Timestamp(0));
        policy.observe(&[&pane("%1"), &pane("%2"), &pane("devbox/%1")], Timestamp(1));
        policy.observe(&[&pane("%1")], Timestamp(2));
        let kept: HashSet<&str> = policy.trackers.keys().map(PaneUid::as_str).collect();
        assert_eq!(kept, HashSet::from(["%1", "devbox/%1"]));
    }
}

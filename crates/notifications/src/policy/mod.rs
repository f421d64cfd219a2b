//! Decides who is notified of what, and when. Does no I/O: the time and the [`Context`] are
//! arguments.

mod candidate;
mod rate_limit;
mod sent;
mod tracker;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::Duration,
};

use clap::{Args, Command, FromArgMatches};
use model::{Pane, PaneId, PaneUid, Status, Timestamp};
use monitor::{Event, EventKind};

pub use self::sent::SentPrompt;
use self::{
    candidate::{Candidate, Decision},
    rate_limit::{BURST, RateLimit},
    sent::SentLog,
    tracker::PaneTracker,
};
use crate::{Alert, Audience, Kind, config::seconds};

/// How long the first candidate of a burst waits for the rest.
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
    /// The time of the last key press in any tmux client that has `pane` as its active pane.
    fn last_key(&self, pane: &Pane) -> Option<Timestamp>;
    /// When the pane was last sent input through the gate.
    fn last_input(&self, pane: &Pane) -> Option<Timestamp>;
}

/// Remembers what each pane was doing, and who has been notified.
pub struct Policy {
    timing: Timing,
    started: Timestamp,
    trackers: HashMap<PaneUid, PaneTracker>,
    sent_log: SentLog,
    rate_limits: HashMap<Audience, RateLimit>,
}

impl Policy {
    /// `sent` is what the previous run stored.
    pub fn new(timing: Timing, sent: BTreeMap<PaneUid, SentPrompt>, now: Timestamp) -> Self {
        let (trackers, rate_limits) = Default::default();
        Self { timing, started: now, trackers, sent_log: SentLog::new(sent), rate_limits }
    }

    /// Updates the policy with what has happened to the panes.
    pub fn apply(&mut self, events: &[Event], now: Timestamp) {
        let mut concerns_teams = false;
        for Event { pane, kind, .. } in events {
            let new = || PaneTracker::new(pane, self.started, now);
            let tracker = self.trackers.entry(pane.uid.clone()).or_insert_with(new);
            let is_in_team = pane.team.is_some() || tracker.pane.team.is_some();
            concerns_teams |= is_in_team && *kind != EventKind::ScreenChanged;
            tracker.note_pane(pane, *kind, now);
        }
        // A lead's completion depends on its teammates, so they are brought up to date first.
        if concerns_teams {
            let teams = teams(self.trackers.values().filter(|tracker| tracker.is_present()));
            for tracker in self.trackers.values_mut().filter(|tracker| tracker.is_present()) {
                tracker.follow_team(teams.get(&tracker.pane.id).copied(), &self.timing, now);
            }
        }
        for event in events {
            if let Some(tracker) = self.trackers.get_mut(&event.pane.uid) {
                tracker.apply(event, &mut self.sent_log, &self.timing, now);
            }
        }
        if events.iter().any(|event| event.kind == EventKind::Gone) {
            self.forget_absent(now);
        }
    }

    /// Forgets panes that won't be back. A pane that goes while its tmux server still has other
    /// panes has closed.
    fn forget_absent(&mut self, now: Timestamp) {
        let present = self.trackers.values().filter(|tracker| tracker.is_present());
        let servers: HashSet<String> =
            present.map(|tracker| tracker.pane.id.scope().into()).collect();
        self.trackers.retain(|_, tracker| {
            tracker.gone_at != Some(now) || !servers.contains(tracker.pane.id.scope())
        });
        if self.trackers.values().filter(|tracker| !tracker.is_present()).count() > 2 * ABSENT_PANES
        {
            let mut absent: Vec<_> =
                self.trackers.extract_if(|_, tracker| !tracker.is_present()).collect();
            absent.sort_by_key(|(_, tracker)| tracker.gone_at);
            self.trackers.extend(absent.into_iter().rev().take(ABSENT_PANES));
        }
    }

    /// Makes the candidates that were held back for a viewer due again, after a delay in which a
    /// page that is only reconnecting can come back.
    pub fn viewers_changed(&mut self, now: Timestamp) {
        let soon = after(now, self.timing.delay);
        for candidate in open(&mut self.trackers).filter(|candidate| !candidate.viewed.is_empty()) {
            candidate.due = candidate.due.min(soon);
        }
    }

    /// When [`Self::decide`] next has anything to do.
    pub fn next_due(&mut self) -> Option<Timestamp> {
        open(&mut self.trackers).map(|candidate| candidate.due).min()
    }

    /// The panes whose last key [`Self::decide`] will ask its [`Context`] for.
    pub fn due(&mut self, now: Timestamp) -> Vec<PaneId> {
        self.group_burst(now);
        let due = open(&mut self.trackers).filter(|candidate| candidate.due <= now);
        let held = due.filter(|candidate| candidate.alert.kind != Kind::Notice);
        held.map(|candidate| candidate.alert.pane.id.clone()).collect()
    }

    /// The notifications to send now. A notification with several alerts is a merged burst.
    pub fn decide(
        &mut self,
        context: &impl Context,
        now: Timestamp,
    ) -> Vec<(Audience, Vec<Alert>)> {
        let mut due: Vec<_> =
            open(&mut self.trackers).filter(|candidate| candidate.due <= now).collect();
        due.sort_by_key(|candidate| {
            (candidate.alert.kind, candidate.at, candidate.alert.pane.id.clone())
        });
        due.iter_mut().for_each(|candidate| candidate.due = NEVER);

        let (audiences, mut notifications) = (context.audiences(), Vec::new());
        self.rate_limits.retain(|audience, _| audiences.contains(audience));
        for audience in audiences {
            let rate_limit = self.rate_limits.entry(audience.clone()).or_default();
            let mut alerts = Vec::new();
            for candidate in
                due.iter_mut().filter(|candidate| !candidate.settled.contains(&audience))
            {
                match (
                    candidate.judge(&audience, context, &self.timing, now),
                    rate_limit.busy_until(now),
                ) {
                    (Decision::Hold(until), _) | (Decision::Send, Some(until)) => {
                        candidate.due = candidate.due.min(until);
                        continue;
                    }
                    (Decision::Send, None) => alerts.push(candidate.alert.clone()),
                    (Decision::Drop, _) => {}
                }
                candidate.settled.insert(audience.clone());
                self.sent_log.record(candidate, now);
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

    /// If several candidates are about to be due, gives them all the same time, so that they are
    /// merged.
    fn group_burst(&mut self, now: Timestamp) {
        let near = |candidate: &&mut Candidate| {
            !candidate.grouped && candidate.due <= after(now, BURST_WAIT)
        };
        let burst: Vec<_> = open(&mut self.trackers).filter(near).collect();
        let last = burst.iter().map(|candidate| candidate.due).max().unwrap_or(now);
        if burst.len() >= BURST && burst.iter().any(|candidate| candidate.due <= now) {
            burst
                .into_iter()
                .for_each(|candidate| (candidate.due, candidate.grouped) = (last, true));
        }
    }
}

/// The due time of a candidate that is finished for every audience.
const NEVER: Timestamp = Timestamp(u64::MAX);

/// The unfinished candidates of the panes that currently exist.
fn open(trackers: &mut HashMap<PaneUid, PaneTracker>) -> impl Iterator<Item = &mut Candidate> {
    let present = trackers.values_mut().filter(|tracker| tracker.is_present());
    present.flat_map(PaneTracker::candidates).filter(|candidate| candidate.due != NEVER)
}

/// For each lead that has teammates, whether any of them is at work.
fn teams<'a>(trackers: impl Iterator<Item = &'a PaneTracker>) -> HashMap<PaneId, bool> {
    let mut teams = HashMap::new();
    for pane in trackers.map(|tracker| &tracker.pane) {
        if let Some(lead) = pane.lead() {
            *teams.entry(lead.clone()).or_default() |= pane.status.is_at_work();
        }
        for teammate in pane.team.iter().flat_map(|team| &team.in_process) {
            *teams.entry(pane.id.clone()).or_default() |=
                teammate.status.is_some_and(Status::is_at_work);
        }
    }
    teams
}

fn after(time: Timestamp, wait: Duration) -> Timestamp {
    Timestamp(time.0.saturating_add(wait.as_millis() as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_panes_are_forgotten_and_those_of_an_absent_machine_are_not() {
        let event = |id: &str, kind| {
            let pane = Pane { id: id.parse().unwrap(), uid: id.into(), ..Pane::default() }.into();
            Event { number: 0, at: Timestamp(0), pane, kind }
        };
        let mut policy = Policy::new(Timing::default(), BTreeMap::new(), Timestamp(0));
        policy.apply(
            &["%1", "%2", "devbox/%1"].map(|id| event(id, EventKind::Appeared)),
            Timestamp(1),
        );
        policy.apply(&["%2", "devbox/%1"].map(|id| event(id, EventKind::Gone)), Timestamp(2));
        let kept: HashSet<&str> = policy.trackers.keys().map(PaneUid::as_str).collect();
        assert_eq!(kept, HashSet::from(["%1", "devbox/%1"]));
    }
}

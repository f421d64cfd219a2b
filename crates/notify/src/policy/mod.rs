//! Decides who is told what, and when. Pure: the clock and the world are arguments.

mod event;
mod pace;
mod told;
mod track;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::Duration,
};

use model::{Pane, PaneId, Status, Timestamp};

pub use self::told::Told;
use self::{
    event::{Event, Verdict},
    pace::{BURST, Pace},
    told::Ledger,
    track::Track,
};
use crate::{Alert, Audience, Kind};

/// How long the first of a burst waits for the rest.
const GATHER: Duration = Duration::from_secs(1);

/// How many panes are remembered that went with their whole server, as on a machine that is offline.
const ABSENT_PANES: usize = 2000;

/// The times that a person can set.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// How long a status must stand before it is told.
    pub delay: Duration,
    /// For how long after a key at the desk a pane counts as in use there.
    pub desk_idle: Duration,
    /// Work that takes this long is told when it is done.
    pub long_work: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self { delay: seconds(2), desk_idle: seconds(30), long_work: seconds(30) }
    }
}

/// What a decision depends on, besides the panes.
pub trait Scene {
    fn audiences(&self) -> Vec<Audience>;
    /// False if the pane is muted, or the audience has switched that kind off.
    fn wants(&self, audience: &Audience, kind: Kind, pane: &Pane) -> bool;
    /// Whether the pane is on a screen of that audience.
    fn is_viewing(&self, audience: &Audience, pane: &Pane) -> bool;
    /// The last key of any tmux client that has the pane in front.
    fn last_key(&self, pane: &Pane) -> Option<Timestamp>;
    /// The last time that it was sent input through us.
    fn last_input(&self, pane: &Pane) -> Option<Timestamp>;
}

/// The memory of what each pane was doing, and of who has been told.
pub struct Policy {
    timing: Timing,
    started: Timestamp,
    /// By uid.
    tracks: HashMap<String, Track>,
    ledger: Ledger,
    paces: HashMap<Audience, Pace>,
    round: u64,
}

impl Policy {
    /// `told` is what an earlier run left, by the panes' uids.
    pub fn new(timing: Timing, told: BTreeMap<String, Told>, now: Timestamp) -> Self {
        let (tracks, paces) = Default::default();
        Self { timing, started: now, tracks, ledger: Ledger::new(told), paces, round: 0 }
    }

    /// Takes in every pane as it is now.
    pub fn observe(&mut self, panes: &[&Pane], now: Timestamp) {
        self.round += 1;
        let teams = teams(panes);
        for &pane in panes {
            if !self.tracks.contains_key(&pane.uid) {
                self.tracks.insert(pane.uid.clone(), Track::new(pane, self.started, now));
            }
            if let Some(track) = self.tracks.get_mut(&pane.uid) {
                track.attend(self.round, now);
                track.follow_team(teams.get(&pane.id).copied(), &self.timing, now);
                track.take_notice(pane, &self.timing, now);
                track.observe(pane, &mut self.ledger, &self.timing, now);
            }
        }
        self.forget_absent(panes);
    }

    /// A pane that goes while its tmux server has others has closed, and will not be back.
    fn forget_absent(&mut self, panes: &[&Pane]) {
        if self.tracks.len() > panes.len() {
            let servers: HashSet<&str> = panes.iter().map(|pane| pane.id.scope()).collect();
            let just_went = |track: &Track| track.round + 1 == self.round;
            self.tracks.retain(|_, track| !(just_went(track) && servers.contains(&*track.scope)));
        }
        if self.tracks.len() > panes.len() + 2 * ABSENT_PANES {
            let mut absent: Vec<_> =
                self.tracks.extract_if(|_, track| track.round != self.round).collect();
            absent.sort_by_key(|(_, track)| track.round);
            self.tracks.extend(absent.into_iter().rev().take(ABSENT_PANES));
        }
    }

    /// Has whatever was held back for a viewer looked at again, once a reconnect is ruled out.
    pub fn viewers_changed(&mut self, now: Timestamp) {
        let soon = after(now, self.timing.delay);
        for event in open(&mut self.tracks, self.round).filter(|event| !event.viewed.is_empty()) {
            event.due = event.due.min(soon);
        }
    }

    /// When [`Self::decide`] next has anything to do.
    pub fn next_due(&mut self) -> Option<Timestamp> {
        open(&mut self.tracks, self.round).map(|event| event.due).min()
    }

    /// The panes whose last key [`Self::decide`] will ask its [`Scene`] for.
    pub fn due(&mut self, now: Timestamp) -> Vec<PaneId> {
        self.gather(now);
        let due = open(&mut self.tracks, self.round).filter(|event| event.due <= now);
        let held = due.filter(|event| event.alert.kind != Kind::Notice);
        held.map(|event| event.alert.pane.id.clone()).collect()
    }

    /// The notifications to send now. One with several alerts is a merged burst.
    pub fn decide(&mut self, scene: &impl Scene, now: Timestamp) -> Vec<(Audience, Vec<Alert>)> {
        let mut due: Vec<_> =
            open(&mut self.tracks, self.round).filter(|event| event.due <= now).collect();
        due.sort_by_key(|event| (event.alert.kind, event.at, event.alert.pane.id.clone()));
        due.iter_mut().for_each(|event| event.due = NEVER);

        let (audiences, mut notifications) = (scene.audiences(), Vec::new());
        self.paces.retain(|audience, _| audiences.contains(audience));
        for audience in audiences {
            let pace = self.paces.entry(audience.clone()).or_default();
            let mut alerts = Vec::new();
            for event in due.iter_mut().filter(|event| !event.settled.contains(&audience)) {
                match (event.judge(&audience, scene, &self.timing, now), pace.busy_until(now)) {
                    (Verdict::Hold(until), _) | (Verdict::Send, Some(until)) => {
                        event.due = event.due.min(until);
                        continue;
                    }
                    (Verdict::Send, None) => alerts.push(event.alert.clone()),
                    (Verdict::Drop, _) => {}
                }
                event.settled.insert(audience.clone());
                self.ledger.record(event, now);
            }
            let packed = pace.pack(alerts, now).into_iter();
            notifications.extend(packed.map(|alerts| (audience.clone(), alerts)));
        }
        notifications
    }

    /// What to store, or with `None` to remove, so that nothing repeats after a restart.
    pub fn take_changes(&mut self) -> Vec<(String, Option<Told>)> {
        self.ledger.take_changes()
    }

    /// If a burst is about to fall due, makes it do so at one moment.
    fn gather(&mut self, now: Timestamp) {
        let near = |event: &&mut Event| !event.gathered && event.due <= after(now, GATHER);
        let burst: Vec<_> = open(&mut self.tracks, self.round).filter(near).collect();
        let last = burst.iter().map(|event| event.due).max().unwrap_or(now);
        if burst.len() >= BURST && burst.iter().any(|event| event.due <= now) {
            burst.into_iter().for_each(|event| (event.due, event.gathered) = (last, true));
        }
    }
}

/// When an event is due that every audience is finished with.
const NEVER: Timestamp = Timestamp(u64::MAX);

/// The unfinished events of the panes that are there.
fn open(tracks: &mut HashMap<String, Track>, round: u64) -> impl Iterator<Item = &mut Event> {
    let present = tracks.values_mut().filter(move |track| track.round == round);
    present.flat_map(Track::events).filter(|event| event.due != NEVER)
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
        let kept: HashSet<&str> = policy.tracks.keys().map(String::as_str).collect();
        assert_eq!(kept, HashSet::from(["%1", "devbox/%1"]));
    }
}

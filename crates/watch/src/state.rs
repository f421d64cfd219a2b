//! Every visible pane of every machine, as it was last seen.

use std::{collections::BTreeMap, sync::Arc};

use detect::{Evidence, Verdict};
use model::{Board, Line, Machine, Output, Pane, PaneId, Timestamp};
use tmux::{PaneState, Place};

use crate::annotations::Annotated;

/// Every visible pane. A pane that has not changed keeps the same `Arc`.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// This machine's panes.
    pub panes: BTreeMap<PaneId, Arc<PaneSnapshot>>,
    /// On a hub, its members by name.
    pub remotes: BTreeMap<String, Arc<Remote>>,
    /// What is wrong with a tmux server or with the fleet. A tmux server's key is its scope.
    pub trouble: BTreeMap<String, String>,
    /// This machine's agents that can be restored, as a map from the agent's id to its session.
    pub restorable: BTreeMap<String, String>,
    /// This machine's name.
    machine: Arc<str>,
    pub(crate) annotated: Arc<BTreeMap<PaneId, Arc<Annotated>>>,
}

impl State {
    pub fn of(machine: &str) -> Self {
        Self { machine: machine.into(), ..Self::default() }
    }

    /// Every pane, of any machine.
    pub fn all(&self) -> impl Iterator<Item = &Pane> {
        let others = self.remotes.values().flat_map(|remote| remote.panes.values());
        self.panes.values().map(|snapshot| &snapshot.pane).chain(others.map(Arc::as_ref))
    }

    /// Which panes differ from those of an `old` state.
    pub fn differences_from<'a>(&'a self, old: &'a Self) -> Differences<'a> {
        static NONE: BTreeMap<PaneId, Arc<Pane>> = BTreeMap::new();
        let mut found = Differences::default();
        found.add(&old.panes, &self.panes, |snapshot| &snapshot.pane);
        for (_, left) in old.remotes.iter().filter(|(name, _)| !self.remotes.contains_key(*name)) {
            found.gone.extend(left.panes.keys());
        }
        for (name, new) in &self.remotes {
            let old = old.remotes.get(name);
            if old.is_none_or(|old| !Arc::ptr_eq(old, new)) {
                found.add(old.map_or(&NONE, |old| &old.panes), &new.panes, |pane| pane);
            }
        }
        found
    }

    /// The [`Remote::resyncs`] of a member's pane.
    pub(crate) fn resyncs(&self, pane: &Pane) -> Option<u64> {
        let remote = self.remotes.get(&pane.machine).filter(|_| !self.panes.contains_key(&pane.id));
        remote.map(|remote| remote.resyncs)
    }

    /// One pane, of any machine.
    pub fn pane(&self, id: &PaneId) -> Option<&Pane> {
        let remote = || self.remote(id)?.panes.get(id).map(Arc::as_ref);
        self.panes.get(id).map(|snapshot| &snapshot.pane).or_else(remote)
    }

    /// A pane's last lines in colour, while someone holds a [`crate::View`] of the pane.
    pub fn output(&self, id: &PaneId) -> Option<&Arc<Output>> {
        match self.panes.get(id) {
            Some(snapshot) => snapshot.output.as_ref(),
            None => self.remote(id).filter(|remote| remote.panes.contains_key(id))?.outputs.get(id),
        }
    }

    /// The most complete output of a pane that is available without asking tmux or another machine.
    pub fn last_output(&self, id: &PaneId) -> Option<Output> {
        if let Some(output) = self.output(id) {
            return Some(Output::clone(output));
        }
        let lines = match self.panes.get(id) {
            Some(snapshot) => snapshot.evidence.screen.rows.clone(),
            None => self.pane(id)?.preview.iter().map(|line| Line::plain(line)).collect(),
        };
        Some(Output { lines, ..Output::default() })
    }

    /// A pane's last lines as plain text, with any history that [`crate::Need::Tails`] fetched.
    pub fn tail(&self, id: &PaneId) -> Arc<str> {
        let fetched = self.panes.get(id).and_then(|snapshot| snapshot.tail.clone());
        fetched
            .unwrap_or_else(|| Line::join(&self.last_output(id).unwrap_or_default().lines).into())
    }

    /// See [`Board::restorable`].
    pub fn restorable_count(&self) -> usize {
        self.restorable.len()
            + self.remotes.values().map(|remote| remote.restorable.len()).sum::<usize>()
    }

    /// See [`Board::machines`].
    pub fn machines(&self) -> Vec<Machine> {
        let own = || Machine { name: self.machine.to_string(), online: true, seen_at: None };
        (!self.remotes.is_empty()).then(own).into_iter().chain(self.members().cloned()).collect()
    }

    pub fn members(&self) -> impl Iterator<Item = &Machine> {
        self.remotes.values().map(|remote| &remote.machine)
    }

    fn remote(&self, id: &PaneId) -> Option<&Remote> {
        self.remotes.get(id.split_machine()?.0).map(Arc::as_ref)
    }

    /// The part of the state that a page is sent.
    pub fn board(&self) -> Board {
        let mut panes: Vec<Pane> = self.all().cloned().collect();
        panes.sort_by(|a, b| a.id.cmp(&b.id));
        Board {
            now: Timestamp::now(),
            panes,
            trouble: self.trouble.values().cloned().collect(),
            machines: self.machines(),
            restorable: self.restorable_count(),
        }
    }
}

/// How the panes of two states differ.
#[derive(Default)]
pub struct Differences<'a> {
    pub gone: Vec<&'a PaneId>,
    /// The old and the new version of each pane that may have changed. A new pane has no old
    /// version.
    pub changed: Vec<(Option<&'a Pane>, &'a Pane)>,
}

impl<'a> Differences<'a> {
    fn add<T>(
        &mut self,
        old: &'a BTreeMap<PaneId, Arc<T>>,
        new: &'a BTreeMap<PaneId, Arc<T>>,
        pane: impl Fn(&T) -> &Pane,
    ) {
        self.gone.extend(old.keys().filter(|id| !new.contains_key(id)));
        for (id, new) in new {
            match old.get(id) {
                Some(old) if Arc::ptr_eq(old, new) => {}
                old => self.changed.push((old.map(|old| pane(old)), pane(new))),
            }
        }
    }
}

/// The hub's copy of another machine. The panes have the ids that the hub uses, such as
/// `devbox/%4`.
#[derive(Clone, Debug)]
pub struct Remote {
    pub machine: Machine,
    pub panes: BTreeMap<PaneId, Arc<Pane>>,
    /// The output of the panes that someone is viewing.
    pub outputs: BTreeMap<PaneId, Arc<Output>>,
    /// How many times the machine has sent all of its panes, as it does after a restart.
    pub resyncs: u64,
    /// The member's [`State::restorable`], without the sessions that the hub hides.
    pub restorable: BTreeMap<String, String>,
    /// The panes that the hub hides and the member does not. The member's answers may name these
    /// panes' folders and conversations, so the hub has to leave those out.
    pub hidden: BTreeMap<PaneId, HiddenPane>,
}

impl Remote {
    /// A machine that has reported nothing yet.
    pub fn new(machine: Machine) -> Self {
        let (panes, outputs, resyncs, restorable, hidden) = Default::default();
        Self { machine, panes, outputs, resyncs, restorable, hidden }
    }
}

#[derive(Clone, Debug)]
pub struct HiddenPane {
    pub folder: String,
    pub conversation: Option<String>,
}

/// One pane as it was last seen.
#[derive(Clone, Debug)]
pub struct PaneSnapshot {
    pub pane: Pane,
    pub state: PaneState,
    /// Each visible session that has the pane. The first is the session that [`Self::pane`] names.
    pub places: Vec<Place>,
    pub evidence: Evidence,
    pub verdict: Verdict,
    /// The pane's last lines in colour, while someone holds a [`crate::View`] of the pane.
    pub output: Option<Arc<Output>>,
    /// The pane's last lines as text, unless the pane has changed since the lines were fetched.
    pub(crate) tail: Option<Arc<str>>,
}

impl PaneSnapshot {
    /// The name under which [`disk`] reads the agent's transcript and settings, before their paths
    /// are known.
    pub fn agent_files(&self) -> String {
        format!("the files of the agent in {}", self.pane.id)
    }
}

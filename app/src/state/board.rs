//! Every pane, as signals: a change to one pane redraws one row.

use std::{
    cmp::max,
    collections::HashSet,
    mem,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use leptos::prelude::*;
use model::{Board, Machine, Pane, PaneId, PaneUid, Splice, Status, Timestamp, is_offline};

use crate::{browser::after, reactive::memo};

/// Past this many panes, counting and sorting them is put off by [`RECOUNT_DELAY`], and so is done
/// once for many changes.
const MANY_PANES: usize = 300;
const RECOUNT_DELAY: Duration = Duration::from_millis(250);

/// The signals of one pane, for as long as the pane exists.
#[derive(Clone)]
pub struct Entry {
    /// Tells this entry from an earlier entry with the same ids, as when a machine comes back
    /// online.
    pub key: usize,
    pub id: PaneId,
    pub uid: PaneUid,
    /// The pane, with `preview` and `updated_at` left blank. Those two are in `activity`.
    pub pane: ArcRwSignal<Pane>,
    pub activity: ArcRwSignal<Activity>,
    pub gone: ArcRwSignal<bool>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// The part of a pane that changes with every line of output.
#[derive(PartialEq)]
pub struct Activity {
    pub at: Timestamp,
    pub preview: Vec<String>,
}

impl Activity {
    fn take_from(pane: &mut Pane) -> Self {
        Self { at: mem::take(&mut pane.updated_at), preview: mem::take(&mut pane.preview) }
    }
}

impl Entry {
    fn new(mut pane: Pane) -> Self {
        static NEXT_KEY: AtomicUsize = AtomicUsize::new(0);
        Self {
            key: NEXT_KEY.fetch_add(1, Ordering::Relaxed),
            id: pane.id.clone(),
            uid: pane.uid.clone(),
            activity: ArcRwSignal::new(Activity::take_from(&mut pane)),
            pane: ArcRwSignal::new(pane),
            gone: ArcRwSignal::new(false),
        }
    }

    fn refresh(&self, mut pane: Pane) {
        let activity = Activity::take_from(&mut pane);
        if *self.activity.read_untracked() != activity {
            self.activity.set(activity);
        }
        if *self.pane.read_untracked() != pane {
            self.pane.set(pane);
        }
    }
}

/// A [`Board`] that is kept up to date.
#[derive(Clone, Copy)]
pub struct LiveBoard {
    /// The panes, in the order of their ids.
    pub entries: RwSignal<Vec<Entry>>,
    /// False while `entries` has only the panes that the first page showed.
    pub is_whole: RwSignal<bool>,
    pub trouble: RwSignal<Vec<String>>,
    pub machines: RwSignal<Vec<Machine>>,
    pub restorable: RwSignal<usize>,
    /// The server's clock, to within a tick.
    pub now: RwSignal<Timestamp>,
    /// How many panes have each status, in the order of [`Status::ALL`].
    counts: Memo<[usize; 5]>,
    /// The labels that several agents share.
    namesakes: Memo<HashSet<String>>,
    /// Fires when the panes are to be counted and sorted again.
    pub recount: Trigger,
    recount_due: StoredValue<bool>,
}

impl LiveBoard {
    pub fn new(board: Board, is_whole: bool) -> Self {
        let entries = RwSignal::new(board.panes.into_iter().map(Entry::new).collect::<Vec<_>>());
        let recount = Trigger::new();
        let counts = memo(move || {
            recount.track();
            let status = |entry: &Entry| entry.pane.with_untracked(counted);
            let all: Vec<_> = entries.read_untracked().iter().filter_map(status).collect();
            Status::ALL.map(|status| all.iter().filter(|other| **other == status).count())
        });
        let namesakes = memo(move || {
            recount.track();
            let label = |entry: &Entry| entry.pane.with_untracked(agent_label);
            let (entries, mut once) = (entries.read_untracked(), HashSet::new());
            entries.iter().filter_map(label).filter(|label| !once.insert(label.clone())).collect()
        });
        Self {
            namesakes,
            entries,
            is_whole: RwSignal::new(is_whole),
            trouble: RwSignal::new(board.trouble),
            machines: RwSignal::new(board.machines),
            restorable: RwSignal::new(board.restorable),
            now: RwSignal::new(board.now),
            counts,
            recount,
            recount_due: StoredValue::new(false),
        }
    }

    pub fn count(self, status: Status) -> usize {
        Status::ALL
            .iter()
            .position(|other| *other == status)
            .map_or(0, |index| self.counts.get()[index])
    }

    /// Whether another agent's row would read the same.
    pub fn has_namesake(self, pane: &Pane) -> bool {
        agent_label(pane).is_some_and(|label| self.namesakes.read().contains(&label))
    }

    pub fn find(self, id: &PaneId) -> Option<Entry> {
        let entries = self.entries.read();
        Some(entries[position(&entries, id).ok()?].clone())
    }

    /// The name of the pane's machine, if that is offline.
    pub fn offline_machine_of(self, id: &PaneId) -> Option<String> {
        let (name, _) = id.split_machine()?;
        is_offline(&self.machines.read(), name).then(|| name.to_owned())
    }

    /// Applies a whole new board. Panes that are still there keep their entries, and so their DOM.
    pub fn replace(self, board: Board) {
        self.now.update(|now| *now = max(*now, board.now));
        self.trouble.set(board.trouble);
        self.machines.set(board.machines);
        self.restorable.set(board.restorable);
        let mut kept = vec![false; self.entries.read().len()];
        for pane in &board.panes {
            _ = position(&self.entries.read(), &pane.id).map(|index| kept[index] = true);
        }
        for (entry, _) in self.entries.get().iter().zip(kept).filter(|(_, kept)| !kept) {
            self.remove(&entry.id);
        }
        board.panes.into_iter().for_each(|pane| self.put(pane));
        if !self.is_whole.get_untracked() {
            self.is_whole.set(true);
        }
    }

    /// Adds a new pane, or updates a changed pane.
    pub fn put(self, pane: Pane) {
        match self.find(&pane.id).filter(|entry| entry.uid == pane.uid) {
            Some(entry) => entry.refresh(pane),
            None => {
                self.remove(&pane.id);
                let mut entries = self.entries.write();
                let (Ok(index) | Err(index)) = position(&entries, &pane.id);
                entries.insert(index, Entry::new(pane));
            }
        }
        self.note_change();
    }

    pub fn remove(self, id: &PaneId) {
        let found = position(&self.entries.read(), id);
        if let Ok(index) = found {
            self.entries.write().remove(index).gone.set(true);
            self.note_change();
        }
    }

    pub fn record_activity(self, id: &PaneId, at: Timestamp, preview: Splice<String>) {
        if let Some(entry) = self.find(id) {
            let mut activity = entry.activity.write();
            activity.at = at;
            preview.apply(&mut activity.preview);
        }
    }

    fn note_change(self) {
        if self.entries.read().len() <= MANY_PANES {
            self.recount.notify();
        } else if !mem::replace(&mut *self.recount_due.write_value(), true) {
            let recount = move || {
                self.recount_due.set_value(false);
                self.recount.notify();
            };
            after(RECOUNT_DELAY, recount);
        }
    }
}

fn agent_label(pane: &Pane) -> Option<String> {
    let branch = pane.git.as_ref().map_or("", |git| &git.branch);
    Some([pane.agent.as_deref()?, &pane.machine, pane.name(), pane.place(), branch].join("\n"))
}

fn position(entries: &[Entry], id: &PaneId) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.id.cmp(id))
}

/// The status that a pane is counted under. A team has one row, and so only its lead is counted.
fn counted(pane: &Pane) -> Option<Status> {
    pane.lead().is_none().then(|| pane.team_status())
}

//! Every pane, as signals: a change to one pane redraws one card.

use std::{cmp::max, mem, time::Duration};

use leptos::prelude::*;
use model::{Board, Machine, Pane, PaneId, Splice, Status, Timestamp};

/// Past this many panes, counting and sorting them is put off by [`TALLY_DELAY`], and so is done
/// once for many changes.
const MANY_PANES: usize = 300;
const TALLY_DELAY: Duration = Duration::from_millis(250);

/// One pane, for as long as it lives.
#[derive(Clone)]
pub struct Entry {
    pub id: PaneId,
    pub uid: String,
    /// Its `preview` and `updated_at` are blank here: see `activity`.
    pub pane: ArcRwSignal<Pane>,
    pub activity: ArcRwSignal<Activity>,
    pub gone: ArcRwSignal<bool>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.pane == other.pane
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
        Self {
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
    /// In the order of their ids.
    pub entries: RwSignal<Vec<Entry>>,
    pub trouble: RwSignal<Vec<String>>,
    pub machines: RwSignal<Vec<Machine>>,
    /// The server's clock, to within a tick.
    pub now: RwSignal<Timestamp>,
    /// How many panes have each status, in the order of [`Status::ALL`].
    counts: Memo<[usize; 5]>,
    /// Fires when the panes are to be counted and sorted again.
    pub tally: Trigger,
    tally_due: StoredValue<bool>,
    /// Fires after any change that can move a card.
    pub changed: Trigger,
}

impl LiveBoard {
    pub fn new(board: Board) -> Self {
        let entries = RwSignal::new(board.panes.into_iter().map(Entry::new).collect::<Vec<_>>());
        let tally = Trigger::new();
        let counts = Memo::new(move |_| {
            tally.track();
            let status = |entry: &Entry| entry.pane.with_untracked(counted);
            let all: Vec<_> = entries.read_untracked().iter().filter_map(status).collect();
            Status::ALL.map(|status| all.iter().filter(|other| **other == status).count())
        });
        Self {
            entries,
            trouble: RwSignal::new(board.trouble),
            machines: RwSignal::new(board.machines),
            now: RwSignal::new(board.now),
            counts,
            tally,
            tally_due: StoredValue::new(false),
            changed: Trigger::new(),
        }
    }

    pub fn count(self, status: Status) -> usize {
        Status::ALL.iter().position(|it| *it == status).map_or(0, |index| self.counts.get()[index])
    }

    pub fn find(self, id: &PaneId) -> Option<Entry> {
        let entries = self.entries.read();
        Some(entries[position(&entries, id).ok()?].clone())
    }

    /// Takes in a whole board. Panes that are still there keep their entries, and so their DOM.
    pub fn replace(self, board: Board) {
        self.now.update(|now| *now = max(*now, board.now));
        self.trouble.set(board.trouble);
        self.machines.set(board.machines);
        let mut kept = vec![false; self.entries.read().len()];
        for pane in &board.panes {
            _ = position(&self.entries.read(), &pane.id).map(|index| kept[index] = true);
        }
        for (entry, _) in self.entries.get().iter().zip(kept).filter(|(_, kept)| !kept) {
            self.remove(&entry.id);
        }
        board.panes.into_iter().for_each(|pane| self.put(pane));
    }

    /// Takes in a new or changed pane.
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
        self.changed.notify();
        if self.entries.read().len() <= MANY_PANES {
            self.tally.notify();
        } else if !mem::replace(&mut *self.tally_due.write_value(), true) {
            let tally = move || {
                self.tally_due.set_value(false);
                self.tally.notify();
            };
            set_timeout(tally, TALLY_DELAY);
        }
    }
}

fn position(entries: &[Entry], id: &PaneId) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.id.cmp(id))
}

/// A team counts once, as its card does.
fn counted(pane: &Pane) -> Option<Status> {
    pane.lead().is_none().then(|| pane.standing())
}

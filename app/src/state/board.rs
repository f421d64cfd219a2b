//! Every pane, as signals: a change to one pane redraws one card.

use std::{cmp::max, mem};

use leptos::prelude::*;
use model::{Board, Pane, PaneId, Splice, Status, Timestamp};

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

    fn is(&self, pane: &Pane) -> bool {
        self.id == pane.id && self.uid == pane.uid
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
    pub entries: RwSignal<Vec<Entry>>,
    pub trouble: RwSignal<Vec<String>>,
    /// The server's clock, to within a tick.
    pub now: RwSignal<Timestamp>,
    /// How many panes have each status, in the order of [`Status::ALL`].
    counts: Memo<[usize; 5]>,
    /// Fires after any change that can move a card.
    pub changed: Trigger,
}

impl LiveBoard {
    pub fn new(board: Board) -> Self {
        let entries = RwSignal::new(board.panes.into_iter().map(Entry::new).collect::<Vec<_>>());
        let counts = Memo::new(move |_| {
            let all: Vec<_> = entries.read().iter().map(|entry| entry.pane.read().status).collect();
            Status::ALL.map(|status| all.iter().filter(|other| **other == status).count())
        });
        Self {
            entries,
            trouble: RwSignal::new(board.trouble),
            now: RwSignal::new(board.now),
            counts,
            changed: Trigger::new(),
        }
    }

    pub fn count(self, status: Status) -> usize {
        Status::ALL.iter().position(|it| *it == status).map_or(0, |index| self.counts.get()[index])
    }

    pub fn find(self, id: &PaneId) -> Option<Entry> {
        self.entries.read().iter().find(|entry| entry.id == *id).cloned()
    }

    /// Takes in a whole board. Panes that are still there keep their entries, and so their DOM.
    pub fn replace(self, board: Board) {
        self.now.update(|now| *now = max(*now, board.now));
        self.trouble.set(board.trouble);
        self.drop_where(&|entry| !board.panes.iter().any(|pane| entry.is(pane)));
        board.panes.into_iter().for_each(|pane| self.put(pane));
    }

    /// Takes in a new or changed pane.
    pub fn put(self, pane: Pane) {
        match self.find(&pane.id).filter(|entry| entry.is(&pane)) {
            Some(entry) => entry.refresh(pane),
            None => {
                self.remove(&pane.id);
                self.entries.write().push(Entry::new(pane));
            }
        }
        self.changed.notify();
    }

    pub fn remove(self, id: &PaneId) {
        self.drop_where(&|entry| entry.id == *id);
    }

    pub fn record_activity(self, id: &PaneId, at: Timestamp, preview: Splice<String>) {
        if let Some(entry) = self.find(id) {
            let mut activity = entry.activity.write();
            activity.at = at;
            preview.apply(&mut activity.preview);
        }
    }

    fn drop_where(self, is_gone: &dyn Fn(&Entry) -> bool) {
        for entry in self.entries.write().extract_if(.., |entry| is_gone(entry)) {
            entry.gone.set(true);
        }
        self.changed.notify();
    }
}

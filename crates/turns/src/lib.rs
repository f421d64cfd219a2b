//! Knows what each of an agent's turns changed, from snapshots of its work tree, and undoes it.
//!
//! `recorder` decides when snapshots are taken, and `checkout` keeps them with a record of each
//! turn. `reading` and `undo` answer the person.

mod checkout;
mod reading;
mod receipt;
mod record;
mod recorder;
mod requests;
mod sweep;
mod undo;
mod wording;

use std::{collections::HashMap, sync::Arc};

use agents::Transcripts;
use model::PaneId;
use parking_lot::Mutex;
use tokio::sync::Notify;
use watch::Watcher;

pub use crate::{reading::FoundTurn, recorder::Request};

/// The turns of this machine's agents. Clones share them.
#[derive(Clone)]
pub struct Turns {
    watcher: Watcher,
    transcripts: Transcripts,
    /// The recorder of each pane that has had an agent.
    recorders: Arc<Mutex<HashMap<PaneId, recorder::Mailbox>>>,
    requests: requests::Requests,
    /// Wakes the task that keeps the snapshots within their size.
    has_grown: Arc<Notify>,
}

impl Turns {
    pub fn new(watcher: Watcher, transcripts: Transcripts) -> Self {
        Self {
            watcher,
            transcripts,
            recorders: Arc::default(),
            requests: Default::default(),
            has_grown: Arc::default(),
        }
    }

    /// Starts recording turns, and deleting the snapshots that are past their limits.
    pub fn start(&self) {
        watch::supervise(sweep::Sweep(self.clone()));
        if self.watcher.config().snapshots.is_some() {
            watch::supervise(recorder::Boundaries::new(self.clone()));
        }
    }
}

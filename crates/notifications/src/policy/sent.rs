//! Records who has been notified of each open prompt, in a form that survives a restart.

use std::collections::{BTreeMap, BTreeSet};

use model::{PaneUid, Timestamp};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use crate::{Alert, Audience};

/// The most entries that are kept, which is far more than the prompts that are ever open at once.
/// Older entries are for panes that have closed.
const KEPT: usize = 1000;

/// One pane's entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentPrompt {
    /// A hash of the prompt's text, since the prompt's id changes with a restart.
    pub(crate) prompt: String,
    pub(crate) audiences: BTreeSet<Audience>,
    at: Timestamp,
}

pub struct SentLog {
    entries: BTreeMap<PaneUid, SentPrompt>,
    changed: BTreeSet<PaneUid>,
}

impl SentLog {
    pub fn new(entries: BTreeMap<PaneUid, SentPrompt>) -> Self {
        Self { entries, changed: BTreeSet::new() }
    }

    pub fn recall(&self, alert: &Alert) -> BTreeSet<Audience> {
        let same = |sent: &&SentPrompt| alert.lasts() && sent.prompt == alert.fingerprint();
        let sent = self.entries.get(&alert.pane.uid).filter(same);
        sent.map(|sent| sent.audiences.clone()).unwrap_or_default()
    }

    /// Only prompts and pauses are recorded, because a failure or completion from before the server started is
    /// never notified.
    pub fn record(&mut self, candidate: &Candidate, now: Timestamp) {
        let Alert { pane, .. } = &candidate.alert;
        if !candidate.alert.lasts() {
            return;
        }
        let sent = SentPrompt {
            prompt: candidate.alert.fingerprint(),
            audiences: candidate.settled.clone(),
            at: now,
        };
        self.entries.insert(pane.uid.clone(), sent);
        self.changed.insert(pane.uid.clone());
        if self.entries.len() > KEPT
            && let Some((oldest, _)) = self.entries.iter().min_by_key(|(_, sent)| sent.at)
        {
            self.forget(&oldest.clone());
        }
    }

    pub fn forget(&mut self, uid: &PaneUid) {
        self.changed.extend(self.entries.remove_entry(uid).map(|(uid, _)| uid));
    }

    pub fn take_changes(&mut self) -> Vec<(PaneUid, Option<SentPrompt>)> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.map(|uid| (uid.clone(), self.entries.get(&uid).cloned())).collect()
    }
}

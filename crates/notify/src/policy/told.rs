//! Who has been told of each open prompt, in a form that outlasts the prompt's id.

use std::collections::{BTreeMap, BTreeSet};

use model::{Pane, Timestamp};
use serde::{Deserialize, Serialize};

use super::event::Event;
use crate::{Alert, Audience, Kind, digest};

/// Far more than the prompts that stand open at once. The rest are of panes that have closed.
const KEPT: usize = 1000;

/// One pane's entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Told {
    /// A hash of the prompt's text, since its id changes with a restart.
    prompt: String,
    audiences: BTreeSet<Audience>,
    at: Timestamp,
}

pub struct Ledger {
    /// By uid.
    entries: BTreeMap<String, Told>,
    changed: BTreeSet<String>,
}

impl Ledger {
    pub fn new(entries: BTreeMap<String, Told>) -> Self {
        Self { entries, changed: BTreeSet::new() }
    }

    pub fn recall(&self, Alert { kind, pane, .. }: &Alert) -> BTreeSet<Audience> {
        let same = |told: &&Told| *kind == Kind::Waiting && told.prompt == fingerprint(pane);
        let told = self.entries.get(&pane.uid).filter(same);
        told.map(|told| told.audiences.clone()).unwrap_or_default()
    }

    /// Only prompts are kept: an outcome from before a start is never told.
    pub fn record(&mut self, event: &Event, now: Timestamp) {
        let Alert { kind: Kind::Waiting, pane, .. } = &event.alert else { return };
        let told = Told { prompt: fingerprint(pane), audiences: event.settled.clone(), at: now };
        self.entries.insert(pane.uid.clone(), told);
        self.changed.insert(pane.uid.clone());
        if self.entries.len() > KEPT
            && let Some((oldest, _)) = self.entries.iter().min_by_key(|(_, told)| told.at)
        {
            self.forget(&oldest.clone());
        }
    }

    pub fn forget(&mut self, uid: &str) {
        self.changed.extend(self.entries.remove_entry(uid).map(|(uid, _)| uid));
    }

    pub fn take_changes(&mut self) -> Vec<(String, Option<Told>)> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.map(|uid| (uid.clone(), self.entries.get(&uid).cloned())).collect()
    }
}

/// The same wherever the lines break, so that a resize makes no new prompt.
fn fingerprint(pane: &Pane) -> String {
    let mut text = pane.job.clone();
    if let Some(prompt) = &pane.prompt {
        text.extend([&prompt.question].into_iter().chain(&prompt.detail).map(String::as_str));
    }
    text.retain(|c| !c.is_whitespace());
    digest(&text)
}

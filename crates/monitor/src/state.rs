use std::{collections::BTreeMap, sync::Arc};

use detect::{Evidence, Verdict};
use model::{Board, Line, Output, Pane, PaneId, Timestamp};
use tmux::{PaneState, Place};

/// Every visible pane. A pane that has not changed keeps the same `Arc`.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub panes: BTreeMap<PaneId, Arc<Sight>>,
    /// What is wrong with a tmux server, by its scope.
    pub trouble: BTreeMap<String, String>,
}

impl State {
    /// Every pane.
    pub fn all(&self) -> impl Iterator<Item = &Pane> {
        self.panes.values().map(|sight| &sight.pane)
    }

    /// What a page is sent of it.
    pub fn board(&self) -> Board {
        Board {
            now: Timestamp::now(),
            panes: self.all().cloned().collect(),
            trouble: self.trouble.values().cloned().collect(),
        }
    }
}

/// One pane as it was last seen.
#[derive(Clone, Debug)]
pub struct Sight {
    pub pane: Pane,
    pub state: PaneState,
    /// Each visible session that has it. The first is the one that [`Self::pane`] names.
    pub places: Vec<Place>,
    pub evidence: Evidence,
    pub verdict: Verdict,
    /// Its last lines in colour, while someone has a [`crate::View`] of it.
    pub output: Option<Arc<Output>>,
    /// Its last lines as text, unless it has changed since they were fetched.
    pub(crate) tail: Option<Arc<str>>,
}

impl Sight {
    /// Its last lines as plain text; only its screen, if history has not been fetched.
    pub fn tail(&self) -> Arc<str> {
        self.tail.clone().unwrap_or_else(|| Line::join(&self.evidence.screen.rows).into())
    }

    /// The best output that there is without asking tmux.
    pub fn last_output(&self) -> Output {
        match &self.output {
            Some(output) => Output::clone(output),
            None => Output { lines: self.evidence.screen.rows.clone(), ..Output::default() },
        }
    }
}

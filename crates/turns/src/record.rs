//! What is stored about a checkout's turns.

use std::path::PathBuf;

use git::snapshot::{Taken, TurnTrees};
use model::{JobId, Pane, PaneUid, Timestamp};
use serde::{Deserialize, Serialize};
use store::Stored;

/// The turns of one checkout, on every pane.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Records {
    pub root: PathBuf,
    /// Oldest first.
    pub ended: Vec<Ended>,
    pub open: Vec<Open>,
    /// The latest snapshots that differ from each other, oldest first. A turn whose start is
    /// noticed late falls back on one of them.
    pub recent: Vec<Taken>,
}

impl Stored for Records {
    const FILE: &str = "turns.json";
    const VERSION: u32 = 1;
}

/// Whose turn it is, and when it began.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Beginning {
    pub pane: PaneUid,
    pub job: JobId,
    pub conversation: Option<String>,
    /// The agent for a person, such as `Codex in api`.
    pub agent: String,
    /// The earliest time at which the turn can have begun.
    pub at: Timestamp,
    /// The start of the turn in the agent's transcript.
    pub requested_at: Option<Timestamp>,
}

impl Beginning {
    /// Whether the turn was in this pane, or is of the conversation that the pane has resumed.
    pub fn is_of(&self, pane: &Pane) -> bool {
        self.pane == pane.uid || self.is_of_conversation(pane)
    }

    /// Like [`Self::is_of`], but not for an earlier agent in the same pane.
    pub fn is_of_agent(&self, pane: &Pane) -> bool {
        self.is_of_job(pane) || self.is_of_conversation(pane)
    }

    pub fn is_of_job(&self, pane: &Pane) -> bool {
        self.pane == pane.uid && self.job == pane.job
    }

    fn is_of_conversation(&self, pane: &Pane) -> bool {
        self.conversation.is_some() && self.conversation == pane.conversation
    }
}

/// A turn that is under way.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    pub began: Beginning,
    /// `None` if no snapshot can stand for the start. `doubts` then says why.
    pub start: Option<Taken>,
    /// Sentences that say why the turn's changes won't be known exactly.
    pub doubts: Vec<String>,
    /// When another turn first began without this one's agent in sight, as after a pane has closed
    /// while no server was running.
    pub gone_by: Option<Timestamp>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ended {
    /// Also names the folder of the turn's [`crate::receipt::Receipt`].
    pub id: String,
    pub began: Beginning,
    pub ended_at: Timestamp,
    /// When the turn ended, or was last undone or redone. It is kept for some days after that.
    pub used_at: Timestamp,
    /// `None` if the turn has no snapshots.
    pub trees: Option<TurnTrees>,
    pub has_changes: bool,
}

impl Ended {
    /// Whether this is the turn that starts at `time` in its agent's transcript.
    pub fn has_request(&self, time: Timestamp) -> bool {
        match self.began.requested_at {
            Some(known) => known == time,
            None => (self.began.at..=self.ended_at).contains(&time),
        }
    }
}

impl Records {
    /// The snapshots that the open turns start from.
    pub fn starts(&self) -> impl Iterator<Item = &Taken> {
        self.open.iter().flat_map(|open| &open.start)
    }

    /// The turn that the agent in `pane` is in.
    pub fn open_in(&self, pane: &Pane) -> Option<&Open> {
        self.open.iter().find(|open| open.began.is_of_job(pane))
    }

    /// The turns that a pane's page offers, oldest first.
    pub fn ended_of<'a>(&'a self, pane: &Pane) -> impl DoubleEndedIterator<Item = &'a Ended> {
        self.ended.iter().filter(|ended| ended.began.is_of(pane))
    }

    /// The turn that starts at `requested_at` in the transcript of the pane's agent.
    pub fn requested(&self, pane: &Pane, requested_at: Timestamp) -> Option<&Ended> {
        self.ended_of(pane).rfind(|ended| ended.has_request(requested_at))
    }
}

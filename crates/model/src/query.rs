//! Reads that go beyond a [`crate::Pane`]. Answers are plain data, and name no pane.

use serde::{Deserialize, Serialize};

use crate::{
    Changes, Code, Comparison, Completions, Conversation, CurrentConversation, Diff, DiffPage,
    PageCursor, PaneId, Places, Refusal, Scope,
    files::{File, FilePage, Folder},
    start::{OwnWorktrees, PastConversations, Restorable},
};

/// Something that a person wants to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Query {
    Conversation(PaneId, PageCursor),
    Explanation(PaneId),
    /// For a reply that is being scheduled. It is refused where none could be sent.
    CurrentConversation(PaneId),
    /// Tells a member that its hub keeps a reply for this pane. It is repeated while that is so.
    ReplyExpected(PaneId),
    /// For a word of a reply: the agent's commands after `/`, and files after `@`.
    Completions(PaneId, String),
    LastTurnHasChanges(PaneId),
    /// After skipping this many files.
    Changes(PaneId, Comparison, usize),
    /// The files that a commit can be made of, each once, after skipping this many.
    CommitChoice(PaneId, usize),
    Diff(PaneId, Comparison, DiffPage),
    File(PaneId, FilePage),
    /// A folder of the pane's repository, after skipping this many names.
    Folder(PaneId, String, usize),
    /// Of every pane on this one's tmux server.
    DeskUse(PaneId),
    /// Where and what a session can start. `folder` is the one to list, or else the home folder.
    Places {
        /// `None` for this one.
        machine: Option<String>,
        folder: Option<String>,
    },
    /// The conversations in `folder` whose title or first request has every word of `search`.
    PastConversations {
        machine: Option<String>,
        folder: String,
        search: String,
    },
    Restorable {
        machine: Option<String>,
    },
    OwnWorktrees {
        machine: Option<String>,
    },
}

impl Query {
    /// The pane that it is about, for a hub to put in a member's own terms.
    pub fn pane_mut(&mut self) -> Option<&mut PaneId> {
        match self {
            Self::Conversation(id, _) | Self::Changes(id, ..) | Self::Diff(id, ..) => Some(id),
            Self::DeskUse(id) | Self::Explanation(id) | Self::ReplyExpected(id) => Some(id),
            Self::CurrentConversation(id) | Self::Completions(id, _) => Some(id),
            Self::CommitChoice(id, _) | Self::LastTurnHasChanges(id) => Some(id),
            Self::File(id, _) | Self::Folder(id, ..) => Some(id),
            Self::Places { .. } => None,
            Self::PastConversations { .. }
            | Self::Restorable { .. }
            | Self::OwnWorktrees { .. } => None,
        }
    }

    /// The pane whose agent's last turn the answer depends on.
    pub fn last_turn_of(&self) -> Option<&PaneId> {
        match self {
            Self::LastTurnHasChanges(id) => Some(id),
            Self::Changes(id, comparison, _)
            | Self::Diff(id, comparison, _)
            | Self::File(id, FilePage { side: Some((_, comparison, _)), .. }) => {
                (comparison.scope == Scope::Turn).then_some(id)
            }
            _ => None,
        }
    }
}

/// The panes that a tmux client has in front: each one's number, and the milliseconds since that
/// client's last key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeskUse(pub Vec<(u32, u64)>);

/// Whether the agent edited a file or made a commit in its last turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastTurnHasChanges(pub bool);

/// Only says that the question has arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyExpected;

/// Why a pane has its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// Names and values, in the order to read them in.
    pub facts: Vec<(String, String)>,
    /// The text of a fixture of its screen.
    pub recording: String,
}

macro_rules! query_results {
    ($($kind:ident),*) => {
        /// The answer to the [`Query`] of the same name. `try_into` takes it out.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub enum QueryResult {
            $($kind($kind)),*
        }

        $(impl TryFrom<QueryResult> for $kind {
            type Error = Refusal;

            fn try_from(result: QueryResult) -> Result<Self, Refusal> {
                match result {
                    QueryResult::$kind(found) => Ok(found),
                    _ => Err(Code::BadRequest.because("the answer was to another question")),
                }
            }
        })*
    };
}

query_results!(
    Completions,
    CurrentConversation,
    Conversation,
    Changes,
    Diff,
    File,
    Folder,
    DeskUse,
    Explanation,
    LastTurnHasChanges,
    Places,
    PastConversations,
    ReplyExpected,
    Restorable,
    OwnWorktrees
);

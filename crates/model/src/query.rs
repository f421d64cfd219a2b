//! Queries for data that a [`crate::Pane`] does not hold. The answers are plain data, and contain
//! no pane ids.

use serde::{Deserialize, Serialize};

use crate::{
    Area, Changes, Code, Comparison, Completions, Conversation, ConversationImage,
    CurrentConversation, Diff, DiffPage, Direction, PageCursor, PaneId, Places, Refusal, Scope,
    UndoChoice, UndoPreview,
    files::{File, FilePage, Folder},
    start::{OwnWorktrees, PastConversations, Restorable},
};

/// Something that a person wants to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Query {
    Conversation(PaneId, PageCursor),
    /// The conversation of the pane's subagent with this id. The answer is a `Conversation`.
    Subagent(PaneId, String, PageCursor),
    /// An image in the transcript. The answer is a `File`.
    ConversationImage(PaneId, ConversationImage),
    Explanation(PaneId),
    /// The agent's current conversation, for a reply that is being scheduled. Refused if no reply
    /// could be sent to the pane.
    CurrentConversation(PaneId),
    /// Tells a member that its hub keeps a scheduled reply for this pane. The hub repeats the query
    /// for as long as it keeps the reply.
    ReplyExpected(PaneId),
    /// Completions for a word of a reply: the agent's commands after `/`, and files after `@`.
    Completions(PaneId, String),
    LastTurnHasChanges(PaneId),
    /// The changed files, after skipping this many files.
    Changes(PaneId, Comparison, usize),
    /// Where this file is in the list of changed files.
    PositionOfChange(PaneId, Comparison, String, Option<Area>),
    /// The files that can be committed, each listed once, after skipping this many files.
    CommitChoice(PaneId, usize),
    Diff(PaneId, Comparison, DiffPage),
    /// What undoing or redoing the turn with this id would do. Without an id, the last turn is meant.
    UndoPreview(PaneId, Direction, Option<String>, UndoChoice),
    File(PaneId, FilePage),
    /// A folder of the pane's repository, after skipping this many names.
    Folder(PaneId, String, usize),
    /// The use at the desk of every pane on this pane's tmux server.
    DeskUse(PaneId),
    /// Where a session can start, and with which launchers. `folder` is the folder to list, and
    /// defaults to the home folder.
    Places {
        /// `None` for this machine.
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
    /// The pane that the query is about. A hub changes the id to the id that the member uses.
    pub fn pane_mut(&mut self) -> Option<&mut PaneId> {
        match self {
            Self::Conversation(id, _) | Self::Changes(id, ..) | Self::Diff(id, ..) => Some(id),
            Self::DeskUse(id) | Self::Explanation(id) | Self::ReplyExpected(id) => Some(id),
            Self::CurrentConversation(id) | Self::Completions(id, _) => Some(id),
            Self::CommitChoice(id, _) | Self::LastTurnHasChanges(id) => Some(id),
            Self::UndoPreview(id, ..) | Self::ConversationImage(id, _) => Some(id),
            Self::File(id, _) | Self::Folder(id, ..) | Self::Subagent(id, ..) => Some(id),
            Self::PositionOfChange(id, ..) => Some(id),
            Self::Places { .. } => None,
            Self::PastConversations { .. }
            | Self::Restorable { .. }
            | Self::OwnWorktrees { .. } => None,
        }
    }

    /// The query's pane, if the answer depends on the last turn of that pane's agent.
    pub fn last_turn_of(&self) -> Option<&PaneId> {
        match self {
            Self::LastTurnHasChanges(id) | Self::UndoPreview(id, ..) => Some(id),
            Self::Conversation(id, _) | Self::Subagent(id, ..) => Some(id),
            Self::Changes(id, comparison, _)
            | Self::PositionOfChange(id, comparison, ..)
            | Self::Diff(id, comparison, _)
            | Self::File(id, FilePage { side: Some((_, comparison, _)), .. }) => {
                (comparison.scope == Scope::Turn).then_some(id)
            }
            _ => None,
        }
    }
}

/// The panes that a tmux client is showing. Each entry has the pane's number, and the milliseconds
/// since the last key press in that client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeskUse(pub Vec<(u32, u64)>);

/// Whether the agent changed a file or made a commit in its last turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastTurnHasChanges(pub bool);

/// How many changed files come before a file. `None` if that file has not changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PositionOfChange(pub Option<usize>);

/// The answer to [`Query::ReplyExpected`], which only confirms that the query has arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyExpected;

/// Why a pane has its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// Names and values, in reading order.
    pub facts: Vec<(String, String)>,
    /// The pane's screen, in the text format of a detection fixture.
    pub recording: String,
}

macro_rules! query_results {
    ($($kind:ident),*) => {
        /// The answer to the [`Query`] of the same name. Use `try_into` to get the inner value.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        #[allow(clippy::large_enum_variant, reason = "a result is unwrapped at once, and never stored")]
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
    PositionOfChange,
    ReplyExpected,
    Restorable,
    OwnWorktrees,
    UndoPreview
);

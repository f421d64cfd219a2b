//! Everything that crosses the wire between the server, its pages and scripts.
//!
//! This crate is compiled into the browser's wasm as well, so it holds plain data and little else.

mod action;
mod address;
mod agent;
mod caller;
mod changes;
pub mod code;
mod commit;
mod completion;
mod conversation;
pub mod files;
mod id;
mod image;
mod inside;
mod key;
pub mod limits;
mod live;
mod machine;
mod metadata;
mod pane;
mod prompt;
mod query;
mod quota;
mod refusal;
mod scheduled;
#[cfg(feature = "schema")]
mod schema;
mod session_name;
mod splice;
mod start;
pub mod steps;
mod team;
mod text;
mod time;
mod uid;
mod undo;
pub mod view;
mod words;
mod work;

pub use action::{Action, ActionKind, Answer, DraftPolicy, LoggedAction, Preconditions, Reply};
pub use address::{Address, Addresses, Reach};
pub use agent::{Abilities, AgentSummary, UNNAMED_MODE};
pub use caller::{Caller, Device, PairingCode, Rights};
pub use changes::{
    Area, Change, ChangedFile, Changes, Commit, Comparison, Diff, DiffPage, FILES_PER_COMMIT_FORM,
    FILES_PER_PAGE, PushTarget, Scope,
};
pub use commit::{ChosenFile, GitCommand, GitRun, NewCommit, RunState};
pub use completion::{Completion, Completions};
pub use conversation::{
    AnsweredQuestion, CallStatus, Conversation, ConversationImage, FirstMessage, InputFormat,
    Message, PageCursor, Role, Tone, ToolCall,
};
pub use id::PaneId;
pub use image::Image;
pub use inside::{Subagent, SubagentStatus, Todo, TodoStatus};
pub use key::{Key, Keystroke, NamedKey};
pub use live::{Board, ClientMessage, Cursor, Output, ServerMessage};
pub use machine::{Machine, is_offline};
pub use metadata::{Announcement, Event, EventKind, Git, Notice, Progress};
pub use pane::{Pane, Status};
pub use prompt::Collision;
pub use prompt::{Choice, ChoiceRole, Prompt, PromptKind};
pub use query::{
    DeskUse, Explanation, LastTurnHasChanges, PositionOfChange, Query, QueryResult, ReplyExpected,
};
#[cfg(not(target_arch = "wasm32"))]
pub use quota::Account;
pub use quota::{QuotaReading, QuotaWindow};
pub use refusal::{Code, Refusal};
pub use scheduled::{
    AddressedReply, CurrentConversation, DueReply, ReplyToSchedule, ScheduledReply,
};
pub use session_name::{folder_in_session_name, session_label};
pub use splice::Splice;
pub use start::{
    Launcher, LauncherChoices, LostAgent, NewSession, OwnWorktree, OwnWorktrees, PastConversation,
    PastConversations, Places, Removal, Repository, Restorable, StartMode, StartOptions,
    TaskChoices, TaskPlace, Worktree,
};
pub use team::{Team, Teammate};
pub use text::{Color, Line, Span, Style};
pub use time::Timestamp;
pub use uid::{JobId, PaneUid};
pub use undo::{
    Direction, FileEffect, LeftFile, ListedTurn, TurnHeading, Undo, UndoChoice, UndoPreview,
};
pub use words::{age, ago, counted, letters, readable};
pub use work::{
    Accuracy, EditedFile, FailedCall, TestRun, Turn, TurnOutcome, TurnState, Undone, Usage,
    UsageLimit,
};

/// Lets serde leave a default value off the wire.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// `items` in their order, without duplicates. Takes quadratic time, so use it for short lists.
pub fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

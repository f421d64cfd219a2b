//! Starting, resuming and restoring sessions, and tidying them up.

mod form;
mod restore;
mod start;
mod tidy;

pub use self::{
    form::{TaskForm, list_conversations, read_task_form},
    restore::{RestoreAgents, list_restorable},
    start::{ANOTHER_FOLDER, StartSession, chosen_launcher, place},
    tidy::{KillSessions, RemoveWorktree, SessionSummary, list_sessions, list_worktrees},
};

/// Checks that these functions have the `request` argument, which their forms fill in by
/// themselves.
const _: [&str; 4] = [
    super::field!(StartSession.request),
    super::field!(KillSessions.request),
    super::field!(RemoveWorktree.request),
    super::field!(RestoreAgents.request),
];

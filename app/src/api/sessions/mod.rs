//! Starting, resuming and restoring sessions, and tidying them up.

mod restore;
mod start;
mod tidy;

pub use self::{
    restore::{RestoreAgents, list_restorable},
    start::{
        EXISTING_BRANCH, FolderListing, NEW_BRANCH, StartSession, list_conversations, list_folder,
    },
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

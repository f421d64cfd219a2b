//! The places that agents work in: tmux sessions, git repositories and worktrees.
//!
//! | Module | Job |
//! |---|---|
//! | [`sessions`] | Starts, tags and kills sessions |
//! | [`restore`] | Remembers how each agent was started, and starts it again after tmux has gone |
//! | [`resume`] | Lists a folder's past conversations, and keeps one from being opened twice |
//! | [`worktrees`] | Makes, lists and removes worktrees |
//! | [`review`] | Reads a repository's changes and files |
//! | [`commit`] | Commits and pushes |
//! | [`grants`] | Tries the folders in use that macOS guards |
//! | [`records`] | The file that `restore` keeps |

pub mod commit;
pub mod grants;
mod launch_error;
pub mod records;
pub mod restore;
pub mod resume;
pub mod review;
pub mod sessions;
pub mod worktrees;

//! Reads a repository without running any of its code, takes snapshots of its work tree, and adds
//! and removes its worktrees.
//!
//! A repository's own config can name programs that even `git status` starts. An agent may have
//! unpacked the repository a moment ago, and merely showing the agent's pane must not run those
//! programs.

mod branch;
pub mod changes;
mod command;
pub mod files;
mod operation;
mod output;
pub mod plan;
mod push;
mod repository;
pub mod snapshot;
mod summary;
pub mod worktree;

pub use crate::repository::{Repository, digest, with_timeout};
pub use crate::summary::{main_work_tree, root, summary};

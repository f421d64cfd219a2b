//! `worktrees.json`, which lists the worktrees that we have made and so may remove.

use std::path::{Path, PathBuf};

use model::{Code, Refusal};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use watch::Watcher;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WorktreesFile {
    pub worktrees: Vec<Entry>,
}

impl Stored for WorktreesFile {
    const FILE: &str = "worktrees.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    pub branch: String,
    /// The branch that the worktree started from. By default, that is the branch of the folder in
    /// which the worktree was asked for.
    pub base: Option<String>,
}

pub fn store(watcher: &Watcher) -> Store<WorktreesFile> {
    Store::new(&watcher.config().state_folder)
}

/// Finds the worktree that we made at `path`.
pub async fn find(watcher: &Watcher, path: &str) -> Result<Entry, Refusal> {
    let path = match watcher.config().folders().resolve(path).await {
        Err(stalled) if stalled.code == Code::Storage => return Err(stalled),
        path => path.ok(),
    };
    let stored = store(watcher).read()?;
    match stored.worktrees.iter().find(|entry| Some(&entry.path) == path.as_ref()) {
        Some(entry) if entry.exists().await? => Ok(entry.clone()),
        _ => Err(Code::NotFound.because("New task has made no worktree there")),
    }
}

/// Removes a worktree from the file. A failure is only logged, since the worktree itself is gone.
pub fn forget(watcher: &Watcher, path: &Path) {
    let forgotten = store(watcher).update(|made| made.worktrees.retain(|entry| entry.path != path));
    _ = forgotten.inspect_err(|error| tracing::warn!("{error}"));
}

impl Entry {
    pub async fn exists(&self) -> Result<bool, Refusal> {
        // In a worktree, `.git` is a file. In a repository that has taken the worktree's place,
        // `.git` is a folder.
        disk::grants::require(&self.path).await?;
        disk::look_at(&self.path, |path| path.join(".git").is_file()).await
    }
}

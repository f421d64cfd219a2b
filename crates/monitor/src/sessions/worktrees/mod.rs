//! The worktrees that New session has made.

mod finished;
mod lock;
mod plan;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use git::worktree;
use model::{Code, Refusal, Repository, Worktree};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tokio::time::timeout;

pub use self::{
    finished::{Users, check_finished, list, version_of},
    lock::{hold, lock_for_removal},
    plan::Plan,
};
use super::agents_where;
use crate::Monitor;

/// What git gets of a request's 10 s.
const GIT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct WorktreesFile {
    worktrees: Vec<Entry>,
}

impl Stored for WorktreesFile {
    const FILE: &str = "worktrees.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    branch: String,
    /// The branch that was checked out where it was asked for.
    base: Option<String>,
}

fn store(monitor: &Monitor) -> Store<WorktreesFile> {
    Store::new(&monitor.0.config.state_folder)
}

/// The worktrees that a session in the checkout at `root` could have instead.
pub async fn offer(monitor: &Monitor, root: &Path) -> Option<Repository> {
    let read = async {
        let remote = worktree::remote_branches(root, "agent-*");
        tokio::try_join!(worktree::list(root), worktree::branches(root), remote)
    };
    let (checkouts, branches, remote) = timeout(GIT_TIMEOUT, read).await.ok()?.ok()?;
    // Without a commit there is no branch, and nothing to check out.
    branches.first()?;
    let describe = |checkout: &worktree::Worktree| {
        Some(Worktree {
            branch: checkout.branch.clone()?,
            path: monitor.0.config.folders().shorten(&checkout.path),
            agents: agents_where(monitor, |folder| folder.starts_with(&checkout.path)),
        })
    };
    let is_free = |name: &String| {
        !branches.contains(name) && !remote.iter().any(|it| Path::new(it).ends_with(name))
    };
    let mut others = Vec::new();
    for checkout in checkouts.iter().skip(1) {
        if checkout.path != root && disk::look_at(&checkout.path, Path::is_dir).await == Ok(true) {
            others.extend(describe(checkout));
        }
    }
    Some(Repository {
        branch: checkouts.iter().find(|it| it.path == root).and_then(|it| it.branch.clone()),
        free_branch: (1..).map(|number| format!("agent-{number}")).find(is_free)?,
        worktrees: others,
    })
}

/// The worktree of ours at `path`.
pub async fn find(monitor: &Monitor, path: &str) -> Result<Entry, Refusal> {
    let path = match monitor.0.config.folders().resolve(path).await {
        Err(stalled) if stalled.code == Code::Storage => return Err(stalled),
        path => path.ok(),
    };
    let stored = store(monitor).read()?;
    match stored.worktrees.iter().find(|entry| Some(&entry.path) == path.as_ref()) {
        Some(entry) if entry.exists().await? => Ok(entry.clone()),
        _ => Err(Code::NotFound.because("New session has made no worktree there")),
    }
}

/// A failure is only logged, since the worktree is gone.
pub fn forget(monitor: &Monitor, path: &Path) {
    let forgotten = store(monitor).update(|made| made.worktrees.retain(|it| it.path != path));
    _ = forgotten.inspect_err(|error| tracing::warn!("{error}"));
}

impl Entry {
    async fn exists(&self) -> Result<bool, Refusal> {
        // In a worktree `.git` is a file. A repository that has taken its place has a folder.
        disk::look_at(&self.path, |path| path.join(".git").is_file()).await
    }
}

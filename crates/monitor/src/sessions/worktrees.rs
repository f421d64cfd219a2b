//! Makes worktrees for new sessions, remembers them, and removes those that are finished with.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::future::join_all;
use git::worktree;
use model::{Code, OwnWorktree, OwnWorktrees, Refusal, Repository, Worktree};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tmux::Listed;
use tokio::time::timeout;

use super::{agents_where, all_panes, records};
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
struct Entry {
    path: PathBuf,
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
    let others = checkouts.iter().skip(1).filter(|it| it.path != root && it.path.is_dir());
    Some(Repository {
        branch: checkouts.iter().find(|it| it.path == root).and_then(|it| it.branch.clone()),
        free_branch: (1..).map(|number| format!("agent-{number}")).find(is_free)?,
        worktrees: others.filter_map(describe).collect(),
    })
}

/// Where a session that asks for a branch will be. Nothing has been made yet.
pub struct Plan {
    root: PathBuf,
    entry: Entry,
    pub exists: bool,
    /// The folder that was asked for, relative to its checkout.
    inner: PathBuf,
}

impl Plan {
    pub async fn new(folder: &Path, branch: &str) -> Result<Self, Refusal> {
        let refuse = |why: String| Code::BadRequest.because(why);
        let root = git::root(folder).ok_or_else(|| {
            refuse("a worktree needs a folder that is in a git repository".into())
        })?;
        worktree::check_branch(&root, branch).await?;
        let checkouts = worktree::list(&root).await?;
        let main = checkouts.first().ok_or_else(|| refuse("git lists no checkout there".into()))?;
        let existing = checkouts.iter().find(|it| it.branch.as_deref() == Some(branch));
        let path = match existing {
            Some(it) if it == main => {
                return Err(refuse(format!(
                    "{branch} is the branch of the main checkout; name another"
                )));
            }
            Some(it) if it.is_being_made => {
                return Err(
                    Code::Stale.because("git is still making that worktree; try again in a moment")
                );
            }
            Some(it) if !it.path.is_dir() => {
                return Err(refuse(format!(
                    "the worktree {} is missing; run `git worktree prune`",
                    it.path.display()
                )));
            }
            Some(it) => it.path.clone(),
            None => worktree::free_path(&main.path, branch),
        };
        let base = checkouts.iter().find(|it| it.path == root).and_then(|it| it.branch.clone());
        let inner = folder.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
        Ok(Self {
            entry: Entry { path, branch: branch.to_owned(), base },
            exists: existing.is_some(),
            root,
            inner,
        })
    }

    /// The folder in the worktree that matches the one asked for, or else its top.
    pub fn folder(&self) -> PathBuf {
        let inner: PathBuf = self.entry.path.join(&self.inner).components().collect();
        if inner.is_dir() || !self.entry.path.exists() { inner } else { self.entry.path.clone() }
    }

    /// Makes the worktree. git goes on if it is too slow, since stopping it would leave half of one.
    pub async fn make(&self, monitor: &Monitor) -> Result<(), Refusal> {
        let (root, entry, store) = (self.root.clone(), self.entry.clone(), store(monitor));
        store.read()?;
        let make = tokio::spawn(async move {
            worktree::add(&root, &entry.path, &entry.branch, entry.base.as_deref()).await?;
            let remember = |WorktreesFile { worktrees }: &mut WorktreesFile| {
                worktrees.retain(|known| known.path != entry.path);
                worktrees.push(entry);
            };
            store.update(remember).map_err(|error| {
                Code::Unconfirmed.because(format!("the worktree was made, but {error}"))
            })
        });
        let slow = || {
            Code::Unconfirmed.because("git is still making the worktree, and no session was started; start it again in a moment")
        };
        timeout(GIT_TIMEOUT, make).await.ok().and_then(Result::ok).ok_or_else(slow)?
    }
}

/// The worktrees that we have made on this machine, and that are still there.
pub async fn list(monitor: &Monitor) -> Result<OwnWorktrees, Refusal> {
    let entries = existing(monitor)?;
    let panes = if entries.is_empty() { Vec::new() } else { all_panes(monitor).await? };
    let obstacles =
        join_all(entries.iter().map(|entry| check_finished(monitor, entry, &panes))).await;
    let describe = |(entry, checked): (Entry, Result<(), Refusal>)| OwnWorktree {
        machine: None,
        path: monitor.0.config.folders().shorten(&entry.path),
        folder: entry.path.to_string_lossy().into_owned(),
        branch: entry.branch,
        obstacle: checked.err().map(|refusal| refusal.error),
    };
    let is_hidden = |entry: &Entry| {
        let mut inside =
            panes.iter().filter(|row| Path::new(&row.state.path).starts_with(&entry.path));
        inside.any(|row| !monitor.shows_session(&row.place.session))
    };
    let shown = entries.into_iter().zip(obstacles).filter(|(entry, _)| !is_hidden(entry));
    Ok(OwnWorktrees { worktrees: shown.map(describe).collect(), problems: Vec::new() })
}

/// The worktree of ours at `path`, if it may be removed.
pub async fn removable(monitor: &Monitor, path: &str) -> Result<PathBuf, Refusal> {
    let path = monitor.0.config.folders().resolve(path).ok();
    let entry = existing(monitor)?.into_iter().find(|entry| Some(&entry.path) == path.as_ref());
    let entry =
        entry.ok_or_else(|| Code::NotFound.because("New session has made no worktree there"))?;
    let checked = check_finished(monitor, &entry, &all_panes(monitor).await?).await;
    checked.map_err(|refusal| refusal.code.because(format!("the worktree was kept: {refusal}")))?;
    Ok(entry.path)
}

/// Removes a [`removable`] worktree. git goes on if the action's time is up.
pub async fn remove(monitor: &Monitor, path: PathBuf) -> Result<(), Refusal> {
    let store = store(monitor);
    let remove = tokio::spawn(async move {
        worktree::remove(&path).await?;
        let forgotten = store.update(|made| made.worktrees.retain(|entry| entry.path != path));
        _ = forgotten.inspect_err(|error| tracing::warn!("{error}"));
        Ok(())
    });
    let slow = || Code::Unconfirmed.because("git is still removing the worktree");
    timeout(GIT_TIMEOUT, remove).await.ok().and_then(Result::ok).ok_or_else(slow)?
}

fn existing(monitor: &Monitor) -> Result<Vec<Entry>, Refusal> {
    let mut entries = store(monitor).read()?.worktrees.clone();
    // In a worktree `.git` is a file. A repository that has taken its place has a folder.
    entries.retain(|entry| entry.path.join(".git").is_file());
    Ok(entries)
}

/// Refuses a worktree that is in use, or has work that no other branch has.
async fn check_finished(
    monitor: &Monitor,
    Entry { path, base, .. }: &Entry,
    panes: &[Listed],
) -> Result<(), Refusal> {
    let kept = |why: &str| Err(Code::Stale.because(why));
    if panes.iter().any(|row| Path::new(&row.state.path).starts_with(path)) {
        return kept("a pane is open in it");
    }
    if records::read(monitor)?
        .iter()
        .any(|it| it.is_offered(monitor) && it.folder.starts_with(path))
    {
        return kept("an agent in it is waiting to be restored");
    }
    let check = async {
        if !worktree::is_clean(path).await? {
            return kept("it has changes that are not committed");
        }
        let checkouts = worktree::list(path).await?;
        let own = checkouts.iter().find(|it| it.path == *path).and_then(|it| it.branch.as_ref());
        let main = checkouts.first().and_then(|it| it.branch.as_ref());
        let targets: Vec<&String> =
            base.iter().chain(main).filter(|branch| Some(*branch) != own).collect();
        for branch in &targets {
            if worktree::is_merged(path, branch).await {
                return Ok(());
            }
        }
        kept(&format!(
            "it is not merged into {}",
            targets.first().map_or("another branch", |it| it.as_str())
        ))
    };
    timeout(GIT_TIMEOUT, check).await.unwrap_or_else(|_| kept("git took too long to check it"))
}

//! Finds or makes the worktree for a new session.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use git::worktree;
use launch::user_shell;
use model::{Code, Refusal};
use tokio::time::timeout;
use watch::Watcher;

use super::{
    GIT_TIMEOUT,
    file::{Entry, WorktreesFile, store},
};

/// How long the user's shell gets to report its environment, which git needs to find the programs
/// of its filters.
const SHELL_TIMEOUT: Duration = Duration::from_secs(20);

/// Where a session that asks for a branch will be. Nothing has been made yet.
pub struct Plan {
    root: PathBuf,
    entry: Entry,
    pub exists: bool,
    /// The folder that was asked for, relative to its checkout.
    inner: PathBuf,
}

impl Plan {
    /// With a `base`, the branch must be new.
    pub async fn new(folder: &Path, branch: &str, base: Option<&str>) -> Result<Self, Refusal> {
        let refuse = |why: String| Code::BadRequest.because(why);
        disk::grants::require(folder).await?;
        let root = git::root(folder).await?.ok_or_else(|| {
            refuse("a worktree needs a folder that is in a git repository".into())
        })?;
        worktree::check_branch(&root, branch).await?;
        if let Some(base) = base {
            worktree::check_new_branch(&root, branch, base).await?;
        }
        let checkouts = worktree::list(&root).await?;
        let main = checkouts.first().ok_or_else(|| refuse("git lists no checkout there".into()))?;
        let existing = checkouts.iter().find(|checkout| checkout.branch.as_deref() == Some(branch));
        let path = match existing {
            // Another request has just made the worktree.
            Some(_) if base.is_some() => return Err(worktree::taken(branch)),
            Some(found) if found == main => {
                return Err(refuse(format!(
                    "{branch} is the branch of the main checkout; name another"
                )));
            }
            Some(found) if found.is_being_made => {
                return Err(
                    Code::Stale.because("git is still making that worktree; try again in a moment")
                );
            }
            Some(found) if !disk::look_at(&found.path, Path::is_dir).await? => {
                return Err(refuse(format!(
                    "the worktree {} is missing; run `git worktree prune`",
                    found.path.display()
                )));
            }
            Some(found) => found.path.clone(),
            None => {
                let branch = branch.to_owned();
                disk::look_at(&main.path, move |main| worktree::free_path(main, &branch)).await?
            }
        };
        let own = checkouts
            .iter()
            .find(|checkout| checkout.path == root)
            .and_then(|checkout| checkout.branch.clone());
        let base = base.map_or(own, |base| (base != "HEAD").then(|| base.to_owned()));
        let inner = folder.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
        Ok(Self {
            entry: Entry { path, branch: branch.to_owned(), base },
            exists: existing.is_some(),
            root,
            inner,
        })
    }

    /// The folder in the worktree that corresponds to the folder that was asked for.
    pub fn inner_folder(&self) -> PathBuf {
        self.entry.path.join(&self.inner).components().collect()
    }

    /// Returns [`Self::inner_folder`] if the branch has that folder, or else the worktree's top
    /// folder.
    pub async fn folder(&self) -> Result<PathBuf, Refusal> {
        let inner = self.inner_folder();
        Ok(if disk::look_at(&inner, Path::is_dir).await? { inner } else { self.entry.path.clone() })
    }

    /// Makes the worktree. If git is too slow it is left running, since stopping git would leave
    /// half a worktree.
    pub async fn make(&self, watcher: &Watcher) -> Result<(), Refusal> {
        let (root, entry, store) = (self.root.clone(), self.entry.clone(), store(watcher));
        store.read()?;
        let scratch = watcher.config().scratch("shell")?;
        let make = tokio::spawn(async move {
            let mut environment = None;
            if worktree::has_filters(&root).await {
                let found = user_shell::environment(&scratch, &root, SHELL_TIMEOUT).await;
                environment = Some(found.map_err(|error| {
                    Code::Storage.because(format!("git's filters need your shell's PATH: {error}"))
                })?);
            }
            let Entry { path, branch, base } = &entry;
            worktree::add(&root, path, branch, base.as_deref(), environment.as_ref()).await?;
            let remember = |WorktreesFile { worktrees }: &mut WorktreesFile| {
                worktrees.retain(|known| known.path != entry.path);
                worktrees.push(entry);
            };
            store.update(remember).map_err(|error| {
                Code::Unconfirmed.because(format!("the worktree was made, but {error}"))
            })
        });
        let slow = || {
            Code::Unconfirmed.because("git is still making the worktree, and no session was started; start one in it in a moment")
        };
        timeout(GIT_TIMEOUT, make).await.ok().and_then(Result::ok).ok_or_else(slow)?
    }
}

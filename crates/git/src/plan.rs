//! Checks a commit or a push against what a person saw, and says what git must be told.
//!
//! This module runs neither the commit nor the push. Both start hooks, so they run in a tmux
//! window.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use model::{Area, Change, Code, NewCommit, Refusal};

pub use crate::push::Destination;
use crate::{
    Repository,
    changes::{Entry, Range, add_versions},
};

#[derive(Clone, PartialEq)]
pub enum Plan {
    Commit {
        /// The paths to commit, including the old paths of renamed files.
        paths: BTreeSet<PathBuf>,
        /// The paths among `paths` that git does not track yet.
        untracked: BTreeSet<PathBuf>,
        /// The old paths among `paths` that have only changed their case, on a disk that ignores
        /// case. Such a path still seems to be there.
        recased: BTreeSet<PathBuf>,
    },
    Push {
        branch: String,
        to: Destination,
        set_upstream: bool,
    },
}

impl Plan {
    /// The refspec of a push. It has the full names on both sides, so that no setting can turn it
    /// into a forced push.
    pub fn refspec(&self) -> Option<String> {
        let Self::Push { branch, to, .. } = self else { return None };
        Some(format!("refs/heads/{branch}:{}", to.reference))
    }
}

impl Repository {
    pub async fn plan_commit(&self, commit: &NewCommit) -> Result<Plan, Refusal> {
        if let Some(obstacle) = self.commit_obstacle().await? {
            return Err(Code::Stale.because(format!(
                "{obstacle}, so the commit could end up on no branch; nothing was done"
            )));
        }
        self.check_version(&commit.version).await?;
        let chosen: HashMap<&str, &str> =
            commit.files.iter().map(|file| (&*file.path, &*file.version)).collect();
        let (mut entries, mut swept_along) = (Vec::new(), None);
        Range::uncommitted(self)
            .each_entry(|entry| {
                let mut folders = Path::new(&entry.file.path).ancestors().filter_map(Path::to_str);
                if chosen.contains_key(&*entry.file.path) {
                    entries.push(entry);
                } else if entry.file.area != Area::Untracked
                    && folders.any(|folder| chosen.contains_key(folder))
                {
                    swept_along = Some(entry.file.path);
                }
            })
            .await?;
        let entries = add_versions(self, entries).await?;
        let current: HashMap<&str, &str> =
            entries.iter().map(|entry| (&*entry.file.path, &*entry.file.version)).collect();
        if let Some(file) =
            commit.files.iter().find(|file| current.get(&*file.path) != Some(&&*file.version))
        {
            return Err(stale(&format!("{} has changed", file.path)));
        }
        if let Some(path) = swept_along {
            return Err(Code::BadRequest.because(format!(
                "{path} is in a folder that replaces a chosen file, so it must be chosen too"
            )));
        }
        let ignores_case = self.ask(&["config", "--bool", "core.ignoreCase"]).await;
        let recased = match ignores_case.as_deref() {
            Some("true") => recased_paths(&entries),
            _ => BTreeSet::new(),
        };
        let (root, exempt) = (self.root.clone(), recased.clone());
        let checked = move || {
            let check = |entry| check_committable(&root, entry, &exempt);
            entries.iter().try_for_each(check)?;
            Ok::<_, Refusal>(entries)
        };
        let entries = disk::read(&self.root, checked).await??;
        let untracked = entries.iter().filter(|entry| entry.file.area == Area::Untracked);
        Ok(Plan::Commit {
            untracked: untracked.map(|entry| entry.paths[0].clone()).collect(),
            paths: entries.into_iter().flat_map(|entry| entry.paths).collect(),
            recased,
        })
    }

    pub async fn plan_push(&self, version: &str) -> Result<Plan, Refusal> {
        self.check_version(version).await?;
        let Some(branch) = self.branch.clone().filter(|_| self.head.is_some()) else {
            return Err(Code::BadRequest.because("no branch with a commit is checked out"));
        };
        let no_remote = || Code::BadRequest.because("the repository has no remote for this branch");
        Ok(Plan::Push {
            to: self.destination().await?.ok_or_else(no_remote)?,
            set_upstream: self.ask(&["config", &format!("branch.{branch}.merge")]).await.is_none(),
            branch,
        })
    }

    async fn check_version(&self, version: &str) -> Result<(), Refusal> {
        // The version of a turn's list goes on to name the turn.
        let (version, _) = version.split_once('.').unwrap_or((version, ""));
        match self.version(self.destination().await.ok().flatten().as_ref()) == version {
            true => Ok(()),
            false => Err(stale("the branch, its last commit or its remote is another now")),
        }
    }
}

/// The path that a deleted or renamed file has left.
fn removed_path(Entry { file, paths, .. }: &Entry) -> Option<&PathBuf> {
    if file.change == Change::Deleted { paths.first() } else { paths.get(1) }
}

/// The removed paths that another of the `entries` has in another case.
fn recased_paths(entries: &[Entry]) -> BTreeSet<PathBuf> {
    let folded = |path: &PathBuf| path.to_string_lossy().to_lowercase();
    let present = entries.iter().filter(|entry| entry.file.change != Change::Deleted);
    let present: HashMap<String, &PathBuf> =
        present.map(|entry| (folded(&entry.paths[0]), &entry.paths[0])).collect();
    let is_recased = |old: &&PathBuf| present.get(&folded(old)).is_some_and(|new| new != old);
    entries.iter().filter_map(removed_path).filter(is_recased).cloned().collect()
}

/// Refuses a file for which git would commit something other than its diff shows. Blocks the
/// thread.
fn check_committable(
    root: &Path,
    entry: &Entry,
    recased: &BTreeSet<PathBuf>,
) -> Result<(), Refusal> {
    let (file, removed) =
        (&entry.file, removed_path(entry).filter(|path| !recased.contains(*path)));
    // git would also find a removed file behind a link that has replaced the file's folder.
    let found = |path: &PathBuf| Some((path.clone(), root.join(path).symlink_metadata().ok()?));
    let why = match removed.and_then(found) {
        Some((path, facts)) if facts.is_dir() => format!("{} has become a folder", path.display()),
        Some((path, _)) => format!("{} is listed as removed but is still there", path.display()),
        None if file.change == Change::Conflicted => format!("{} has a conflict", file.path),
        None if file.path.ends_with('/') => format!("{} is a repository of its own", file.path),
        None => return Ok(()),
    };
    Err(Code::BadRequest.because(format!("{why}; leave it out, or commit it in a terminal")))
}

fn stale(what: &str) -> Refusal {
    Code::Stale.because(format!("{what}, so nothing was done; look again"))
}

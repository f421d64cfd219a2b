//! Works out what a scope compares the work tree with.

use std::{
    collections::HashSet,
    ffi::OsString,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use model::{Area, Comparison, Refusal, Scope, Timestamp};

use crate::{
    Repository,
    command::Git,
    output::failed,
    snapshot::{Snapshots, TurnTrees},
};

/// What is known of a turn's changes.
#[derive(Clone)]
pub enum Turn {
    Recorded(Snapshots, Box<TurnTrees>),
    Guessed(Guess),
}

/// What an agent's transcript says of a turn that has no snapshots.
#[derive(Clone)]
pub struct Guess {
    pub started_at: Timestamp,
    /// The absolute paths of the files that the turn edited.
    pub files: Vec<PathBuf>,
    pub committed: bool,
}

pub struct Range<'a> {
    pub(super) repository: &'a Repository,
    /// The commit or tree that the work tree is compared with. If this is `None`, the index is
    /// compared with the head, and the work tree with the index.
    pub(super) start: Option<String>,
    /// Limits the comparison to these paths. `None` means all paths.
    pub(super) only: Option<HashSet<PathBuf>>,
    /// If this is set, two snapshots are compared, and the work tree is not.
    pub(super) recorded: Option<(Snapshots, TurnTrees)>,
    pub(super) base: Option<String>,
    /// The commits after `first_commit`, up to `last_commit`, are listed. Without `last_commit`,
    /// none are.
    pub(super) first_commit: Option<String>,
    pub(super) last_commit: Option<String>,
}

impl<'a> Range<'a> {
    pub(crate) fn uncommitted(repository: &'a Repository) -> Self {
        Self {
            repository,
            start: None,
            only: None,
            recorded: None,
            base: None,
            first_commit: None,
            last_commit: None,
        }
    }

    pub(super) async fn of(
        repository: &'a Repository,
        comparison: &Comparison,
        turn: Option<Turn>,
    ) -> Result<Self, Refusal> {
        let plain = Self::uncommitted(repository);
        match (comparison.scope, turn) {
            (Scope::Uncommitted, _) => Ok(plain),
            (Scope::Turn, None) => Ok(Self { only: Some(HashSet::new()), ..plain }),
            (Scope::Turn, Some(Turn::Guessed(turn))) => Self::guessed(repository, turn).await,
            (Scope::Turn, Some(Turn::Recorded(snapshots, trees))) => {
                let [first_commit, last_commit] = trees.heads.clone();
                let last_commit = last_commit.filter(|last| Some(last) != first_commit.as_ref());
                Ok(Self { recorded: Some((snapshots, *trees)), first_commit, last_commit, ..plain })
            }
            (Scope::Branch, _) => {
                let base = match &comparison.base {
                    Some(name) => Some(repository.named_base(name).await?),
                    None => repository.find_base().await,
                };
                let (base, first_commit) = base.map(|base| (base.name, base.commit)).unzip();
                let start =
                    or_nothing(repository, first_commit.clone().or(repository.head.clone()));
                Ok(Self {
                    start: Some(start.await?),
                    base,
                    first_commit,
                    last_commit: repository.head.clone(),
                    ..plain
                })
            }
        }
    }

    async fn guessed(repository: &'a Repository, turn: Guess) -> Result<Self, Refusal> {
        // Commits are dated to the second. A commit in the turn's first second belongs to the turn
        // only if the turn is known to have committed.
        let second = (turn.started_at.0 / 1000).saturating_sub(turn.committed.into());
        let before = format!("--min-age={second}");
        let first_commit =
            repository.ask(&["rev-list", "-1", "--first-parent", &before, "HEAD", "--"]).await;
        let start = or_nothing(repository, first_commit.clone()).await?;
        let mut only = HashSet::new();
        for path in turn.files {
            only.extend(within(&repository.root, path).await);
        }
        if let Some(head) = repository.head.as_ref().filter(|_| turn.committed) {
            let mut paths =
                repository.start(&["diff-tree", "-r", "--name-only", "-z", &start, head])?;
            while let Some(path) = paths.next(0).await? {
                only.insert(OsString::from_vec(path).into());
            }
        }
        let last_commit = repository.head.clone().filter(|_| turn.committed);
        let (start, only) = (Some(start), Some(only));
        Ok(Self { start, only, first_commit, last_commit, ..Self::uncommitted(repository) })
    }

    /// A range that compares each whole file with the last commit, as committing the file would.
    pub(super) async fn as_committed(&self) -> Result<Range<'a>, Refusal> {
        let start = or_nothing(self.repository, self.repository.head.clone()).await?;
        Ok(Self { start: Some(start), ..Self::uncommitted(self.repository) })
    }

    /// The `git diff` that shows the tracked files of `area`.
    pub(super) async fn diff(&self, area: Area) -> Result<Git, Refusal> {
        if let Some((snapshots, trees)) = &self.recorded {
            return Ok(snapshots.diff(trees));
        }
        Ok(self.repository.diff().await?.args(self.sides(area)))
    }

    /// The arguments that tell `git diff` what to compare for `area`.
    pub(super) fn sides(&self, area: Area) -> impl Iterator<Item = &str> {
        (area == Area::Staged).then_some("--cached").into_iter().chain(self.start.as_deref())
    }
}

/// Returns `commit`, or the empty tree if there is no commit.
async fn or_nothing(repository: &Repository, commit: Option<String>) -> Result<String, Refusal> {
    match commit {
        Some(commit) => Ok(commit),
        None => {
            let tree = repository.ask(&["hash-object", "-t", "tree", "--stdin"]).await;
            tree.ok_or_else(|| failed("it gave no name for the empty tree"))
        }
    }
}

/// Makes an absolute path relative to `root`. An agent may have reached the repository through a
/// link.
pub async fn within(root: &Path, path: PathBuf) -> Option<PathBuf> {
    if let Ok(inside) = path.strip_prefix(root) {
        return Some(inside.to_owned());
    }
    let (root, folder) = (root.to_owned(), path.parent()?.to_owned());
    let through_link = move || {
        let top =
            path.ancestors().find(|above| above.canonicalize().is_ok_and(|real| real == root))?;
        Some(path.strip_prefix(top).ok()?.to_owned())
    };
    disk::look(folder, through_link).await.ok()?
}

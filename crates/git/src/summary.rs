//! A repository's branch, and whether it has changes.

use std::path::{Path, PathBuf};

use model::Refusal;

use crate::{command::Git, output::text};

/// The shortest abbreviation of a hash that git uses.
const SHORT_HASH: usize = 7;

/// The top of the work tree that `folder` is in. Starts no process.
pub async fn root(folder: &Path) -> Result<Option<PathBuf>, Refusal> {
    disk::look_at(folder, |folder| {
        let mut above = folder.ancestors().filter(|folder| folder.is_absolute());
        above.find(|folder| folder.join(".git").exists()).map(Path::to_owned)
    })
    .await
}

/// If `root` is an added worktree, returns the repository's main work tree. Otherwise returns
/// `root`. Starts no process.
pub async fn main_work_tree(root: &Path) -> Result<PathBuf, Refusal> {
    disk::look_at(root, |root| {
        let link = std::fs::read_to_string(root.join(".git")).unwrap_or_default();
        let own = link.trim_end().strip_prefix("gitdir: ").map(|folder| root.join(folder));
        // A worktree's git folder is `worktrees/NAME` inside the repository's git folder.
        let shared =
            own.as_deref().and_then(Path::parent).filter(|parent| parent.ends_with("worktrees"));
        match shared.and_then(|folder| folder.parent()?.canonicalize().ok()) {
            Some(folder) if folder.ends_with(".git") => folder.parent().unwrap_or(root).to_owned(),
            bare => bare.unwrap_or_else(|| root.to_owned()),
        }
    })
    .await
}

/// Returns the branch (or the commit, if HEAD is detached), and whether any file is changed, staged
/// or untracked.
pub async fn summary(root: &Path) -> Option<(String, bool)> {
    let git = Git::without_filters(root, &[], "status").await.ok()?.must_succeed();
    let flags = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-unormal"];
    let (mut output, mut headers, mut is_dirty) =
        (git.args(flags).start().ok()?, Vec::new(), false);
    while let Some(line) = output.next(b'\n').await.ok()? {
        match line.strip_prefix(b"# ") {
            Some(header) => headers.push(text(header)),
            None => is_dirty = true,
        }
    }
    let header = |name: &str| headers.iter().find_map(|line| line.strip_prefix(name));
    let branch = match header("branch.head ")? {
        "(detached)" => header("branch.oid ")?.get(..SHORT_HASH)?,
        branch => branch,
    };
    Some((branch.to_owned(), is_dirty))
}

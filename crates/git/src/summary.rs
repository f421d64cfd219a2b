//! A repository's branch, and whether it has changes.

use std::path::{Path, PathBuf};

use model::Refusal;

/// The shortest abbreviation of a hash that git uses.
const SHORT_HASH: usize = 7;

/// The top of the work tree that `folder` is in. It starts no process.
pub async fn root(folder: &Path) -> Result<Option<PathBuf>, Refusal> {
    disk::look_at(folder, |folder| {
        let mut above = folder.ancestors().filter(|folder| folder.is_absolute());
        above.find(|folder| folder.join(".git").exists()).map(Path::to_owned)
    })
    .await
}

/// The work tree that `root` was added to as a worktree, or else `root`. It starts no process.
pub async fn main_work_tree(root: &Path) -> Result<PathBuf, Refusal> {
    disk::look_at(root, |root| {
        let link = std::fs::read_to_string(root.join(".git")).unwrap_or_default();
        let own = link.trim_end().strip_prefix("gitdir: ").map(|folder| root.join(folder));
        // A worktree's own folder is `worktrees/NAME` in the repository's.
        let shared = own.as_deref().and_then(Path::parent).filter(|it| it.ends_with("worktrees"));
        match shared.and_then(|folder| folder.parent()?.canonicalize().ok()) {
            Some(folder) if folder.ends_with(".git") => folder.parent().unwrap_or(root).to_owned(),
            bare => bare.unwrap_or_else(|| root.to_owned()),
        }
    })
    .await
}

/// The branch, or else the commit, and whether anything is changed, staged or untracked.
pub async fn summary(root: &Path) -> Option<(String, bool)> {
    let mut git = crate::command(root, "status").await.ok()?;
    git.args(["--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-unormal"]);
    let output = git.output().await.ok().filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let header = |name: &str| text.lines().find_map(|line| line.strip_prefix(name));
    let branch = match header("# branch.head ")? {
        "(detached)" => header("# branch.oid ")?.get(..SHORT_HASH)?,
        branch => branch,
    };
    Some((branch.to_owned(), text.lines().any(|line| !line.starts_with('#'))))
}

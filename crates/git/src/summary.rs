//! A repository's branch, and whether it has changes.

use std::path::{Path, PathBuf};

/// As much of a hash as git shows at least.
const SHORT_HASH: usize = 7;

/// The top of the work tree that `folder` is in. It starts no process.
pub fn root(folder: &Path) -> Option<PathBuf> {
    let mut above = folder.ancestors().filter(|folder| folder.is_absolute());
    above.find(|folder| folder.join(".git").exists()).map(Path::to_owned)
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

//! A repository's worktrees. The caller puts a time limit on each call.

mod add;
mod remove;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use model::{Code, Refusal};

pub use self::{
    add::{add, has_filters},
    remove::{check_removable, is_merged, remove},
};
pub use crate::command::Environment;
use crate::command::Git;

/// The reason that git gives for a worktree's lock while the worktree's files are being written.
const BEING_MADE: &str = "initializing";

/// A folder's name ends with the branch's, and must stay under the file system's limit.
const BRANCH_BYTES: usize = 100;

/// One checkout of a repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    pub path: PathBuf,
    /// `None` if the worktree has no branch checked out.
    pub branch: Option<String>,
    pub is_locked: bool,
    pub is_being_made: bool,
}

/// The checkouts of the repository at `root`. The main checkout is first.
pub async fn list(root: &Path) -> Result<Vec<Worktree>, Refusal> {
    let listed = run(root, "worktree", ["list", "--porcelain"]).await?;
    let read = |entry: &str| {
        let field = |name| entry.lines().find_map(|line| line.strip_prefix(name));
        Some(Worktree {
            path: field("worktree ")?.into(),
            branch: field("branch refs/heads/").map(str::to_owned),
            is_locked: field("locked").is_some(),
            is_being_made: field("locked ") == Some(BEING_MADE),
        })
    };
    Ok(listed.split("\n\n").filter_map(read).collect())
}

/// The names of the repository's local branches.
pub async fn branches(root: &Path) -> Result<Vec<String>, Refusal> {
    let listed = run(root, "for-each-ref", ["--format=%(refname:strip=2)", "refs/heads"]).await?;
    Ok(listed.lines().map(str::to_owned).collect())
}

/// The full names of the remotes' branches that match `pattern`, such as `agent-*`.
pub async fn remote_branches(root: &Path, pattern: &str) -> Result<Vec<String>, Refusal> {
    let pattern = format!("refs/remotes/*/{pattern}");
    let listed = run(root, "for-each-ref", ["--format=%(refname)", &pattern]).await?;
    Ok(listed.lines().map(str::to_owned).collect())
}

/// Refuses a name that git would not take for a branch, or would read as something else.
pub async fn check_branch(root: &Path, branch: &str) -> Result<(), Refusal> {
    let is_special = branch.starts_with(['-', '+'])
        || branch.starts_with("refs/")
        || ["HEAD", "@"].contains(&branch);
    let full = format!("refs/heads/{branch}");
    if is_special
        || branch.len() > BRANCH_BYTES
        || run(root, "check-ref-format", [full]).await.is_err()
    {
        return Err(Code::BadRequest.because(format!(
            "that can't be a branch's name; use up to {BRANCH_BYTES} letters, digits, - and /, as in fix-cart"
        )));
    }
    Ok(())
}

/// Refuses a `branch` that exists, here or on a remote, and a `base` that does not.
pub async fn check_new_branch(root: &Path, branch: &str, base: &str) -> Result<(), Refusal> {
    let (local, remote) = (branches(root).await?, remote_branches(root, branch).await?);
    let has = |name: &str| local.iter().any(|known| known == name);
    match () {
        () if has(branch) || !remote.is_empty() => Err(taken(branch)),
        () if base == "HEAD" || has(base) => Ok(()),
        () => Err(Code::BadRequest.because(format!("there is no branch {base} to start from"))),
    }
}

pub fn taken(branch: &str) -> Refusal {
    Code::Stale.because(format!("a branch named {branch} already exists; choose another name"))
}

/// A path that is not taken, beside the `main` checkout: `shop-fix-cart` for `fix/cart` in `shop`.
/// Blocks the thread.
pub fn free_path(main: &Path, branch: &str) -> PathBuf {
    let repository = main.file_name().unwrap_or_default().to_string_lossy();
    let branch = branch.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let name = format!("{}-{branch}", repository.trim_end_matches(".git"));
    let (mut path, mut number) = (main.with_file_name(&name), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = main.with_file_name(format!("{name}-{number}"));
    }
    path
}

async fn run(
    folder: &Path,
    subcommand: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>> + Send,
) -> Result<String, Refusal> {
    Git::without_filters(folder, &[], subcommand).await?.args(arguments).must_succeed().text().await
}

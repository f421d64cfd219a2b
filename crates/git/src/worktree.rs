//! A repository's worktrees. The caller puts a time limit on each call.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use model::{Code, Refusal};

/// A folder's name ends with the branch's, and must stay under the file system's limit.
const BRANCH_BYTES: usize = 100;

/// One checkout of a repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    pub path: PathBuf,
    /// `None` if it has no branch checked out.
    pub branch: Option<String>,
    /// git locks a worktree while it writes its files.
    pub is_being_made: bool,
}

/// The checkouts of the repository at `root`. The main one is first.
pub async fn list(root: &Path) -> Result<Vec<Worktree>, Refusal> {
    let listed = run(root, "worktree", ["list", "--porcelain"]).await?;
    let read = |entry: &str| {
        let field = |name| entry.lines().find_map(|line| line.strip_prefix(name));
        Some(Worktree {
            path: field("worktree ")?.into(),
            branch: field("branch refs/heads/").map(str::to_owned),
            is_being_made: field("locked ") == Some("initializing"),
        })
    };
    Ok(listed.split("\n\n").filter_map(read).collect())
}

/// The names of its local branches.
pub async fn branches(root: &Path) -> Result<Vec<String>, Refusal> {
    let listed = run(root, "for-each-ref", ["--format=%(refname:strip=2)", "refs/heads"]).await?;
    Ok(listed.lines().map(str::to_owned).collect())
}

/// The whole names of the remotes' branches that match `pattern`, such as `agent-*`.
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

/// A path that is not taken, beside the `main` checkout: `shop-fix-cart` for `fix/cart` in `shop`.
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

/// Checks `branch` out at `path`. If there is no such branch, it follows the one of that name on a
/// remote, as with `git switch`. Otherwise it is made from `base`, or from what `root` has checked out.
pub async fn add(
    root: &Path,
    path: &Path,
    branch: &str,
    base: Option<&str>,
) -> Result<(), Refusal> {
    let (path, name) = (path.as_os_str(), OsStr::new(branch));
    let mut arguments = ["add", "--quiet"].map(OsStr::new).to_vec();
    let remote = remote_branches(root, branch).await?;
    if branches(root).await?.iter().any(|known| known == branch) {
        arguments.extend([OsStr::new("--"), path, name]);
    } else if let Some(first) = remote.first() {
        let origin = remote.iter().find(|it| it.starts_with("refs/remotes/origin/"));
        arguments.extend(["--track", "-b", branch, "--"].map(OsStr::new));
        arguments.extend([path, OsStr::new(origin.unwrap_or(first))]);
    } else {
        if run(root, "rev-parse", ["--verify", "HEAD"]).await.is_err() {
            return Err(
                Code::BadRequest.because("a worktree needs a commit to start from; make one first")
            );
        }
        // The base is named, so that the branch's reflog says where it came from.
        let base = OsStr::new(base.unwrap_or("HEAD"));
        arguments.extend([
            OsStr::new("--no-track"),
            OsStr::new("-b"),
            name,
            OsStr::new("--"),
            path,
            base,
        ]);
    }
    run(root, "worktree", arguments).await.map(drop)
}

/// Whether nothing in it is changed, staged or untracked.
pub async fn is_clean(path: &Path) -> Result<bool, Refusal> {
    Ok(run(path, "status", ["--porcelain", "-unormal"]).await?.is_empty())
}

/// Whether the branch `base` has every commit of the worktree at `path`.
pub async fn is_merged(path: &Path, base: &str) -> bool {
    let base = format!("refs/heads/{base}");
    run(path, "merge-base", ["--is-ancestor", "HEAD", &base]).await.is_ok()
}

/// Deletes a worktree's folder, and keeps its branch. git itself refuses one that has changes.
pub async fn remove(path: &Path) -> Result<(), Refusal> {
    run(path, "worktree", [OsStr::new("remove"), OsStr::new("--"), path.as_os_str()])
        .await
        .map(drop)
}

async fn run(
    folder: &Path,
    subcommand: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>> + Send,
) -> Result<String, Refusal> {
    let failed = |error| Code::Storage.because(format!("git failed: {error}"));
    let mut git = crate::command(folder, subcommand).await.map_err(failed)?;
    let output = git.args(arguments).output().await.map_err(failed)?;
    if !output.status.success() {
        let error = String::from_utf8_lossy(&output.stderr);
        let reason = error.lines().find_map(|line| line.strip_prefix("fatal: "));
        return Err(
            Code::BadRequest.because(format!("git refused: {}", reason.unwrap_or(error.trim())))
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

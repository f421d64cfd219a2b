//! Makes a worktree. A person has asked for that, so the files go through the repository's filters,
//! such as Git LFS and git-crypt, as they would at the desk. No hook runs.

use std::{ffi::OsStr, os::unix::fs::symlink, path::Path, process::Stdio, time::Duration};

use model::{Code, Refusal};
use tokio::{process::Command, time::sleep};

use super::{BEING_MADE, Environment, branches, remote_branches, run};
use crate::{Repository, command::Git, output::failed};

/// git-crypt looks for its keys under this name in each checkout's git folder.
const GIT_CRYPT: &str = "git-crypt";

/// git counts whole seconds, and does not trust a file that is as new as the index.
const TIME_STEP: Duration = Duration::from_millis(1020);

/// Whether git's settings name any filter, so that [`add`] needs an [`Environment`].
pub async fn has_filters(root: &Path) -> bool {
    !filters(root).await.is_empty()
}

/// Checks `branch` out at `path`. If there is no such local branch, a new branch follows the remote
/// branch of that name, as with `git switch`. If no remote has one either, the branch is made from
/// `base`, or from what `root` has checked out.
///
/// If the files can't be written, neither the worktree nor a new branch is left.
pub async fn add(
    root: &Path,
    path: &Path,
    branch: &str,
    base: Option<&str>,
    environment: Option<&Environment>,
) -> Result<(), Refusal> {
    let is_new = !branches(root).await?.iter().any(|known| known == branch);
    let remote = remote_branches(root, branch).await?;
    let origin = remote.iter().find(|name| name.starts_with("refs/remotes/origin/"));
    let (flags, start): (&[&str], &str) = match origin.or(remote.first()) {
        _ if !is_new => (&[], branch),
        Some(remote) => (&["--track", "-b", branch], remote),
        None if run(root, "rev-parse", ["--verify", "HEAD"]).await.is_err() => {
            return Err(
                Code::BadRequest.because("a worktree needs a commit to start from; make one first")
            );
        }
        // The base is named, so that the branch's reflog says where it came from.
        None => (&["--no-track", "-b", branch], base.unwrap_or("HEAD")),
    };
    let on_path = async |words: &[&str], after: &[&str]| {
        let (words, after) = (words.iter().map(OsStr::new), after.iter().map(OsStr::new));
        let all: Vec<_> = words.chain([OsStr::new("--"), path.as_os_str()]).chain(after).collect();
        run(root, "worktree", all).await.map(drop)
    };
    on_path(&[&["add", "--quiet", "--no-checkout"], flags].concat(), &[start]).await?;
    on_path(&["lock", "--reason", BEING_MADE], &[]).await?;
    let written = write_files(root, path, environment).await;
    on_path(&["unlock"], &[]).await?;
    if written.is_err() {
        on_path(&["remove", "--force"], &[]).await?;
        if is_new {
            run(root, "branch", ["-D", "--", branch]).await?;
        }
    }
    written
}

async fn write_files(
    root: &Path,
    path: &Path,
    environment: Option<&Environment>,
) -> Result<(), Refusal> {
    let worktree = Repository::required(path).await?;
    let shared = path.join(worktree.path(&["--git-common-dir"]).await?);
    let (keys, link) = (shared.join(GIT_CRYPT), worktree.git_folder.join(GIT_CRYPT));
    disk::look(path, move || if keys.is_dir() { symlink(keys, link) } else { Ok(()) })
        .await?
        .map_err(failed)?;
    let mut settings = Vec::new();
    for (name, command) in filters(root).await {
        // A filter whose program is missing is switched off. The other checkouts can't run it
        // either.
        if !is_installed(path, &command, environment).await {
            let keys = ["process", "smudge", "clean", "required"];
            settings.extend(keys.map(|key| format!("filter.{name}.{key}=")));
        }
    }
    let git =
        |subcommand| Git::with_filters(path, &settings, environment, subcommand).must_succeed();
    git("reset").args(["--hard", "--quiet", "--no-recurse-submodules"]).text().await?;
    // We read status without filters, so a filtered file whose time git distrusts would look
    // changed. A later `git status` with filters makes git trust those times.
    if environment.is_some() && crate::summary(path).await.is_some_and(|(_, is_dirty)| is_dirty) {
        sleep(TIME_STEP).await;
        git("status").args(["--porcelain"]).text().await?;
    }
    Ok(())
}

/// The name of each filter that is run for a checkout, with its command.
async fn filters(root: &Path) -> Vec<(String, String)> {
    let query = ["--null", "--get-regexp", r"^filter\..*\.(process|smudge)$"];
    let listed = Git::new(root, "config").args(query).text().await;
    let filter = |entry: &str| {
        let (key, command) = entry.split_once('\n')?;
        Some((key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned(), command.to_owned()))
    };
    listed.unwrap_or_default().split('\0').filter_map(filter).collect()
}

/// Whether a filter's program is installed. A program counts as missing only if it has a plain name
/// and the user's shell can't find it.
async fn is_installed(path: &Path, command: &str, environment: Option<&Environment>) -> bool {
    let program = command.split(' ').next().unwrap_or_default();
    let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let Some(environment) = environment.filter(|_| is_plain) else { return true };
    let mut lookup = Command::new("/bin/sh");
    lookup.args(["-c", r#"cd "$1" && command -v "$0""#, program]).arg(path);
    lookup.env_clear().envs(environment).stdin(Stdio::null());
    lookup.output().await.is_ok_and(|output| output.status.success())
}

//! Reads a repository without running any of its code, and adds and removes its worktrees.
//!
//! A repository's own config can name programs that even `git status` starts. An agent may have
//! unpacked it a moment ago, and merely showing its pane must not run them.

mod branch;
pub mod changes;
pub mod files;
mod operation;
mod output;
pub mod plan;
mod push;
mod repository;
mod summary;
pub mod worktree;

use std::{env, ffi::OsString, io, os::unix::ffi::OsStringExt, path::Path, process::Stdio};

use tokio::process::Command;

pub use crate::repository::{Repository, with_timeout};
pub use crate::summary::{main_work_tree, root, summary};

const SWITCHED_OFF: &[&str] = &[
    // Empty, because an older git would take `false` for a program's name.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    // Otherwise `git diff` would lock the index, even with `--no-optional-locks`.
    "diff.autoRefreshIndex=false",
];

/// To look inside a submodule, git would use that one's config, with filters of its own.
const SHALLOW_SUBMODULES: &str = "--ignore-submodules=dirty";

/// `git SUBCOMMAND` in `folder`, for the caller to add arguments to and to put a time limit on.
///
/// Filters, fsmonitor, external diff, textconv, hooks, fetching and optional locks are off, and
/// paths are literal. It runs `git config` once, to learn the names of the filters.
async fn command(folder: &Path, subcommand: &str) -> io::Result<Command> {
    command_with(folder, &[], subcommand).await
}

/// The same, with `settings` that override ours.
async fn command_with(folder: &Path, settings: &[&str], subcommand: &str) -> io::Result<Command> {
    let mut list = base(folder);
    list.args(["config", "--null", "--name-only", "--get-regexp", r"^filter\."]);
    let filters = list.output().await?;
    // 1 means that there are none.
    if !matches!(filters.status.code(), Some(0 | 1)) {
        return Err(io::Error::other(String::from_utf8_lossy(&filters.stderr).trim().to_owned()));
    }
    let mut git = base(folder);
    for key in filters.stdout.split(|&byte| byte == 0).filter(|key| !key.is_empty()) {
        if key.contains(&b'=') {
            return Err(io::Error::other("a filter with `=` in its name can't be switched off"));
        }
        // An empty value means no program for `clean`, `smudge` and `process`, and false for
        // `required`.
        git.arg("-c").arg(OsString::from_vec([key, b"="].concat()));
    }
    git.args(settings.iter().flat_map(|setting| ["-c", setting])).arg(subcommand);
    match subcommand {
        "status" => git.arg(SHALLOW_SUBMODULES),
        "diff" | "diff-files" | "diff-index" | "log" | "show" => {
            git.args(["--no-ext-diff", "--no-textconv", "--submodule=short", SHALLOW_SUBMODULES])
        }
        _ => &mut git,
    };
    Ok(git)
}

fn base(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A variable such as GIT_DIR would point every pane at the same repository.
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        git.env_remove(name);
    }
    // A partial clone fetches what it lacks, through a program that its config may name.
    git.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
    git.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs", "-C"]).arg(folder);
    git.args(SWITCHED_OFF.iter().flat_map(|setting| ["-c", setting]));
    git.stdin(Stdio::null()).kill_on_drop(true);
    git
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A repository and a submodule that name a program wherever they can, each with a changed file.
    const BOOBY_TRAPS: &str = r#"
        fill() {
            git init -q && echo one > file && echo '* filter=a.b diff=d' > .gitattributes
            git add . 2>/dev/null && git -c user.name=t -c user.email=t@t commit -qm first
        }
        arm() {
            for key in "filter.$1.clean" diff.d.textconv diff.external core.fsmonitor; do
                git config "$key" "touch $HOME/ran-$key; cat"
            done
            git config "filter.$1.required" true
            echo "* filter=$1 diff=d" > .git/info/attributes
            mkdir -p .git/hooks
            printf '#!/bin/sh\ntouch "$HOME/ran-hook"\n' > .git/hooks/post-index-change
            chmod +x .git/hooks/post-index-change
            echo two > file
        }
        mkdir -p outer/inner && cd outer/inner && fill && cd .. && fill
        arm a.b && cd inner && arm other
    "#;

    #[tokio::test]
    async fn status_and_diff_see_a_change_and_run_nothing_that_the_repository_names() {
        let home = tempfile::tempdir().unwrap();
        let shell = |script: &str| {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-ec", script]).current_dir(&home).env("HOME", home.path());
            assert!(shell.stdin(Stdio::null()).output().unwrap().status.success(), "{script}");
        };
        let ran = || {
            let names = fs::read_dir(&home).unwrap().map(|entry| entry.unwrap().file_name());
            names.filter(|name| name != "outer").collect::<Vec<_>>()
        };
        shell(BOOBY_TRAPS);
        for (subcommand, flag, expected) in [("status", "-s", " M file"), ("diff", "-p", "+two")] {
            let mut git = command(&home.path().join("outer"), subcommand).await.unwrap();
            let output = git.arg(flag).output().await.unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{output:?}");
        }
        assert_eq!(ran(), [] as [OsString; 0]);
        shell("git -C outer status");
        assert!(ran().len() >= 3, "plain git runs them: {:?}", ran());
    }
}

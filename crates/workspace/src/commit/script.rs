//! The folder through which the server talks to `run.sh` in its window. Once git has started, the
//! folder stays until some server has seen how git ended.

use std::{
    collections::BTreeSet,
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use git::plan::Plan;
use launch::{Shell, user_shell};
use model::Refusal;
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tokio::net::unix::pipe;
use watch::{Config, unwritable};

use super::runs::Run;

/// What marks the address of a pull request on GitHub, GitLab, Bitbucket, Gitea and their like.
const LINK_WORDS: [&str; 3] = ["/pull", "merge_request", "/compare/"];

/// How often the folder is looked at while git is awaited.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

const PARENT: &str = "git";

/// A script that has not been started after this long was left by a server that died.
const ABANDONED: Duration = Duration::from_secs(60);

/// Notes the window's terminal, moves to the pane's folder, and goes on through the user's shell.
const PRELUDE: &str = r#"tty >"${2%/*}/tty" && cd "$0"; exec "$@""#;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct RunFile {
    run: Option<Run>,
}

impl Stored for RunFile {
    const FILE: &str = "run.json";
    const VERSION: u32 = 1;
}

/// One run of `run.sh`. Dropping a `Script` that has not been started deletes its folder, which
/// ends the script.
pub struct Script {
    folder: PathBuf,
    is_started: bool,
}

/// What a script is to do.
pub struct Orders<'a> {
    pub repository: &'a Path,
    pub plan: &'a Plan,
    pub message: &'a str,
    /// The `PATH` of the pane's agent, which includes any tools that the person activated before
    /// starting the agent.
    pub agents_path: &'a str,
}

impl Script {
    pub async fn write(config: &Config, orders: Orders<'_>) -> Result<Self, Refusal> {
        let folder = tempfile::Builder::new().prefix("run-").tempdir_in(config.scratch(PARENT)?);
        let script = Self { folder: folder.map_err(unwritable)?.keep(), is_started: false };
        script.write_files(&orders).map_err(unwritable)?;
        user_shell::make_pipe(&script.folder.join("alive")).await.map_err(unwritable)?;
        Ok(script)
    }

    fn write_files(&self, orders: &Orders) -> io::Result<()> {
        let (mark, repository) = (self.mark(), orders.repository.to_string_lossy());
        let mut values = vec![("repository", &*repository), ("agents_path", orders.agents_path)];
        let mut arguments = vec!["set".to_owned(), "--".to_owned()];
        match orders.plan {
            Plan::Commit { paths, untracked, recased } => {
                fs::write(self.folder.join("message"), orders.message)?;
                fs::write(self.folder.join("paths"), pathspecs(paths))?;
                fs::write(self.folder.join("untracked"), pathspecs(untracked))?;
                fs::write(self.folder.join("recased"), pathspecs(recased))?;
                fs::write(self.folder.join("not-recased"), pathspecs(&(paths - recased)))?;
                values.extend([("command", "commit"), ("mark", &mark)]);
            }
            Plan::Push { to, set_upstream, .. } => {
                arguments.extend(set_upstream.then(|| "--set-upstream".to_owned()));
                arguments.extend(["--".to_owned(), to.remote.clone()]);
                arguments.extend(orders.plan.refspec());
                values.extend([("command", "push"), ("configured_remote", &to.configured)]);
            }
        }
        let set = |(name, value): (&str, &str)| {
            format!("{name}={}\n", Shell::Posix.line(&[value.into()]))
        };
        let values: String = values.into_iter().map(set).collect();
        let script =
            format!("{values}{}\n{}", Shell::Posix.line(&arguments), include_str!("run.sh"));
        user_shell::wrap(&self.folder, &script)
    }

    /// The scripts that earlier servers started, and that no server has seen end.
    pub fn left_behind(config: &Config) -> Vec<(Self, Run)> {
        let folders =
            fs::read_dir(config.state_folder.join(PARENT)).into_iter().flatten().flatten();
        let adopt = |entry: fs::DirEntry| {
            let run = Store::<RunFile>::new(&entry.path()).read().ok()?.run.clone();
            let is_abandoned = entry.metadata().ok()?.modified().ok()?.elapsed().ok()? > ABANDONED;
            let script = Self { folder: entry.path(), is_started: run.is_some() || !is_abandoned };
            Some((script, run?))
        };
        folders.filter_map(adopt).collect()
    }

    /// The command that runs the script. The user's shell starts in `folder`.
    pub fn program(&self, folder: &str) -> [String; 6] {
        let start = self.folder.join(user_shell::START).to_string_lossy().into_owned();
        ["/bin/sh", "-c", PRELUDE, folder, "/bin/sh", &start].map(str::to_owned)
    }

    /// The text that marks this script's commit in the reflog.
    pub fn mark(&self) -> String {
        format!("commit (Agent Monitor {})", self.folder.file_name().unwrap_or_default().display())
    }

    /// Whether the script is waiting for [`Self::start`].
    pub fn is_ready(&self) -> bool {
        self.folder.join("ready").exists()
    }

    pub fn start(&mut self, run: &Run) -> Result<(), Refusal> {
        Store::new(&self.folder).update(|file: &mut RunFile| file.run = Some(run.clone()))?;
        fs::write(self.folder.join("go"), "").map_err(unwritable)?;
        self.is_started = true;
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        let has_reader = || pipe::OpenOptions::new().open_sender(self.folder.join("alive")).is_ok();
        self.read("status").ends_with('\n') || !has_reader()
    }

    /// Whether git said that it succeeded.
    pub fn succeeded(&self) -> bool {
        self.read("status") == "0\n"
    }

    /// What a push printed.
    pub fn output(&self) -> String {
        self.read("output")
    }

    pub fn delete(mut self) {
        self.is_started = false;
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        if !self.is_started {
            _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// Writes paths as pathspecs that are each marked as literal. `--literal-pathspecs` is not used,
/// because the hooks would inherit it.
fn pathspecs(paths: &BTreeSet<PathBuf>) -> Vec<u8> {
    paths
        .iter()
        .flat_map(|path| [b":(literal)", path.as_os_str().as_bytes(), b"\0"].concat())
        .collect()
}

/// Whether git's output says that the remote accepted `refspec`, or had it already.
pub fn was_pushed(output: &str, refspec: &str) -> bool {
    [' ', '*', '='].iter().any(|flag| output.contains(&format!("{flag}\t{refspec}\t")))
}

pub fn pull_request_link(output: &str) -> Option<String> {
    let said = output.split(['\n', '\r']).filter_map(|line| line.strip_prefix("remote:"));
    let mut words = said.flat_map(|line| line.split(|c: char| c.is_whitespace() || c.is_control()));
    let is_web = |word: &str| word.starts_with("https://") || word.starts_with("http://");
    words
        .find(|word| is_web(word) && LINK_WORDS.iter().any(|mark| word.contains(mark)))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_remotes_link_for_a_pull_request_is_taken() {
        let output = "hook: https://a.example/pull/1\n\
            remote: See https://a.example/security/dependabot\n\
            remote:   https://a.example/shop/pull/new/topic  \x1b[K\nTo a.example:shop\n";
        assert_eq!(
            super::pull_request_link(output).unwrap(),
            "https://a.example/shop/pull/new/topic"
        );
        assert_eq!(super::pull_request_link("remote: javascript:a//pull"), None);
    }
}

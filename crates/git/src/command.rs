//! The one way to run git. The caller puts a time limit on each command.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs::File,
    io::{Seek, Write},
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use model::Refusal;
use process_wrap::tokio::{CommandWrap, ProcessSession};
use tokio::process::Command;

use crate::output::{Expected, Output, failed, text};

/// The variables of the user's shell, whose `PATH` has the filters' programs.
pub type Environment = BTreeMap<OsString, OsString>;

const NO_HOOKS: &str = "core.hooksPath=/dev/null";

const SWITCHED_OFF: &[&str] = &[
    // The value is empty, because an older git would take `false` for a program's name.
    "core.fsmonitor=",
    NO_HOOKS,
    "log.showSignature=false",
    // Otherwise `git diff` would lock the index, even with `--no-optional-locks`.
    "diff.autoRefreshIndex=false",
];

/// To look inside a submodule, git would use the submodule's config, which has its own filters.
const SHALLOW_SUBMODULES: &str = "--ignore-submodules=dirty";

/// A git command that has not started yet.
#[must_use]
pub struct Git {
    command: Command,
    subcommand: String,
    expected: Expected,
    has_own_session: bool,
}

impl Git {
    /// A command that reads no file of the work tree, and so can't run a filter.
    ///
    /// fsmonitor, hooks, fetching and optional locks are off, and paths are literal.
    pub fn new(folder: &Path, subcommand: &str) -> Self {
        Self::of(restricted(folder), subcommand)
    }

    /// Like [`Self::new`], for a command that may read the work tree. Filters, external diff and
    /// textconv are off too. `settings` override ours.
    ///
    /// Runs `git config` once, to learn the names of the filters.
    pub async fn without_filters(
        folder: &Path,
        settings: &[&str],
        subcommand: &str,
    ) -> Result<Self, Refusal> {
        let list = ["--null", "--name-only", "--get-regexp", r"^filter\."];
        let mut filters = Self::new(folder, "config").args(list).start()?;
        let mut command = restricted(folder);
        while let Some(key) = filters.next(0).await? {
            if key.contains(&b'=') {
                return Err(failed("a filter with `=` in its name can't be switched off"));
            }
            // An empty value means no program for `clean`, `smudge` and `process`, and false for
            // `required`.
            command.arg("-c").arg(OsString::from_vec([&key[..], b"="].concat()));
        }
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let flags: &[&str] = match subcommand {
            "status" => &[SHALLOW_SUBMODULES],
            "diff" | "diff-files" | "diff-index" | "log" | "show" => {
                &["--no-ext-diff", "--no-textconv", "--submodule=short", SHALLOW_SUBMODULES]
            }
            _ => &[],
        };
        Ok(Self::of(command, subcommand).args(flags))
    }

    /// A command that runs the repository's filters, as git would at the desk, but no hooks. Use it
    /// only for an action that a person has asked for. It runs on when its caller gives up.
    pub fn with_filters(
        folder: &Path,
        settings: &[String],
        environment: Option<&Environment>,
        subcommand: &str,
    ) -> Self {
        let mut command = Command::new("git");
        if let Some(environment) = environment {
            command.env_clear().envs(environment);
        }
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        command.arg("-C").arg(folder).args(["-c", NO_HOOKS]);
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        // In a session of its own, no filter can ask for a password on the server's terminal.
        Self { has_own_session: true, ..Self::of(command, subcommand) }
    }

    fn of(mut command: Command, subcommand: &str) -> Self {
        command.arg(subcommand).env("LC_ALL", "C");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (subcommand, expected) = (subcommand.to_owned(), Expected::Answer);
        Self { command, subcommand, expected, has_own_session: false }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Adds settings of the form `name=value`, which outrank those of the repository.
    pub fn settings(mut self, settings: &[&str]) -> Self {
        let pairs = settings.iter().filter_map(|setting| setting.split_once('='));
        for (index, (name, value)) in pairs.enumerate() {
            self.command.env(format!("GIT_CONFIG_KEY_{index}"), name);
            self.command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        self.env("GIT_CONFIG_COUNT", settings.len().to_string())
    }

    /// Gives git `bytes` on its standard input. They come from a file, so that neither side waits
    /// for the other.
    pub fn input(self, bytes: &[u8]) -> Result<Self, Refusal> {
        let mut file = tempfile::tempfile().map_err(failed)?;
        file.write_all(bytes).map_err(failed)?;
        self.input_file(file)
    }

    pub fn input_file(mut self, mut file: File) -> Result<Self, Refusal> {
        file.rewind().map_err(failed)?;
        self.command.stdin(file);
        Ok(self)
    }

    /// See [`Expected::Success`].
    pub fn must_succeed(self) -> Self {
        Self { expected: Expected::Success, ..self }
    }

    /// Starts git, for the caller to read a long answer one record at a time.
    pub fn start(self) -> Result<Output, Refusal> {
        let mut command = CommandWrap::from(self.command);
        if self.has_own_session {
            command.wrap(ProcessSession);
        }
        Output::spawn(command, self.subcommand, self.expected)
    }

    /// Runs git, and returns the whole of a short answer.
    pub async fn text(self) -> Result<String, Refusal> {
        Ok(text(&self.start()?.bytes(u64::MAX).await?))
    }

    /// Runs git with `-z`, and returns the paths that it lists.
    pub async fn paths(self) -> Result<Vec<PathBuf>, Refusal> {
        let (mut output, mut paths) = (self.args(["-z"]).start()?, Vec::new());
        while let Some(path) = output.next(0).await? {
            paths.push(OsString::from_vec(path).into());
        }
        Ok(paths)
    }

    /// Runs git, and returns the first line of a short answer. `None` if git failed or was silent.
    pub async fn first_line(self) -> Option<String> {
        let answer = self.text().await.ok()?;
        answer.split('\n').next().filter(|line| !line.is_empty()).map(str::to_owned)
    }
}

/// `git` in `folder`, before its subcommand. The process is killed when its [`Output`] is dropped.
fn restricted(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A variable such as GIT_DIR would point every pane at the same repository.
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        git.env_remove(name);
    }
    // A partial clone fetches missing objects through a program that its config may name.
    git.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1");
    git.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs", "-C"]).arg(folder);
    git.args(SWITCHED_OFF.iter().flat_map(|setting| ["-c", setting])).kill_on_drop(true);
    git
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A repository and a submodule, each with a changed file, that name a program wherever git
    /// lets them.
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
            let git = Git::without_filters(&home.path().join("outer"), &[], subcommand).await;
            let output = git.unwrap().args([flag]).text().await.unwrap();
            assert!(output.contains(expected), "{output:?}");
        }
        assert_eq!(ran(), [] as [OsString; 0]);
        shell("git -C outer status");
        assert!(ran().len() >= 3, "plain git runs them: {:?}", ran());
    }

    #[tokio::test]
    async fn a_failure_gives_gits_reason_even_after_many_warnings() {
        let folder = tempfile::tempdir().unwrap();
        let exiting = |status: u8| {
            let script =
                format!("alias.noisy=!seq 50000 >&2; echo fatal: no luck >&2; exit {status}");
            Git::with_filters(folder.path(), &[script], None, "noisy")
        };
        let (refused, failed) = (model::Code::BadRequest, model::Code::Storage);
        assert_eq!(exiting(1).text().await, Ok(String::new()));
        assert_eq!(exiting(2).text().await, Err(failed.because("git failed: no luck")));
        let must_succeed = exiting(1).must_succeed().text().await;
        assert_eq!(must_succeed, Err(refused.because("git refused: no luck")));
    }
}

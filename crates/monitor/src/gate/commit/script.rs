//! The folder through which we talk to `run.sh` in its window.

use std::{
    collections::BTreeSet,
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use git::plan::Plan;
use tempfile::TempDir;

/// What marks the address of a pull request on GitHub, GitLab, Bitbucket, Gitea and their like.
const LINK_WORDS: [&str; 3] = ["/pull", "merge_request", "/compare/"];

/// The folder is deleted when this is dropped. A script that has not been started then ends.
pub struct Script {
    folder: TempDir,
    /// The command that runs it.
    pub program: Vec<String>,
}

impl Script {
    pub fn write(state: &Path, repository: &Path, plan: &Plan, message: &str) -> io::Result<Self> {
        let parent = std::path::absolute(state.join("git"))?;
        store::create_private_folder(&parent)?;
        let folder = tempfile::tempdir_in(parent)?;
        let (shared, script) = (folder.path(), folder.path().join("run.sh"));
        fs::write(&script, include_str!("run.sh"))?;
        let mut program = vec!["/bin/sh".to_owned()];
        program.extend([&*script, shared, repository].map(|it| it.to_string_lossy().into_owned()));
        match plan {
            Plan::Commit { paths, untracked } => {
                fs::write(shared.join("message"), message)?;
                fs::write(shared.join("paths"), pathspecs(paths))?;
                fs::write(shared.join("untracked"), pathspecs(untracked))?;
                program.push("commit".to_owned());
            }
            Plan::Push { remote, refspec, set_upstream } => {
                let flag = set_upstream.then_some("--set-upstream");
                let words = ["push"].into_iter().chain(flag).chain(["--", remote, refspec]);
                program.extend(words.map(str::to_owned));
            }
        }
        Ok(Self { folder, program })
    }

    /// Whether it waits for [`Self::start`].
    pub fn is_ready(&self) -> bool {
        self.folder.path().join("ready").exists()
    }

    pub fn start(&self) -> io::Result<()> {
        fs::write(self.folder.path().join("go"), "")
    }

    /// Whether git succeeded, once it has ended.
    pub fn succeeded(&self) -> Option<bool> {
        Some(self.read("status").strip_suffix('\n')? == "0")
    }

    /// What a push printed.
    pub fn output(&self) -> String {
        self.read("output")
    }

    fn read(&self, name: &str) -> String {
        let bytes = fs::read(self.folder.path().join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Each is marked as literal. `--literal-pathspecs` would be handed down to the hooks as well.
fn pathspecs(paths: &BTreeSet<PathBuf>) -> Vec<u8> {
    paths.iter().flat_map(|it| [b":(literal)", it.as_os_str().as_bytes(), b"\0"].concat()).collect()
}

/// Whether the remote was heard to take `refspec`, or to have it already.
pub fn was_pushed(output: &str, refspec: &str) -> bool {
    [' ', '*', '='].iter().any(|flag| output.contains(&format!("{flag}\t{refspec}\t")))
}

pub fn pull_request_link(output: &str) -> Option<String> {
    let said = output.split(['\n', '\r']).filter_map(|line| line.strip_prefix("remote:"));
    let mut words = said.flat_map(|line| line.split(|c: char| c.is_whitespace() || c.is_control()));
    let is_web = |word: &str| word.starts_with("https://") || word.starts_with("http://");
    words
        .find(|it| is_web(it) && LINK_WORDS.iter().any(|mark| it.contains(mark)))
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

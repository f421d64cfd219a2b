use std::{path::PathBuf, process::Command};

use git::{Repository, changes::Turn};
use model::{Changes, Comparison, Scope};
use tempfile::TempDir;

/// A repository, in a home folder of its own.
pub struct Shop(TempDir);

impl Shop {
    pub fn new(script: &str) -> Self {
        let shop = Self(tempfile::tempdir().expect("a temporary folder"));
        std::fs::create_dir(shop.root()).expect("the repository's folder");
        shop.sh(&format!("git init -q; git symbolic-ref HEAD refs/heads/main; {script}"));
        shop
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().canonicalize().expect("the folder is there").join("shop")
    }

    /// Runs a script in the repository. In the script, `save` commits everything.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let script = format!(
            "save() {{ git add -A; git commit -q --allow-empty -m \"${{1-work}}\"; }}\n{script}"
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).current_dir(self.root()).env("HOME", self.0.path());
        shell.envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"].map(|name| (name, "t")));
        let output = shell.output().expect("sh starts");
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub async fn open(&self) -> Repository {
        Repository::required(self.root()).await.expect("it is a repository")
    }

    pub async fn changes(&self, scope: Scope, turn: Option<Turn>) -> Changes {
        self.open()
            .await
            .changes(&Comparison { scope, ..Comparison::default() }, turn, 0)
            .await
            .expect("git answers")
    }
}

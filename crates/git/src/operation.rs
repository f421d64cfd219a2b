//! Finds an operation that git has not finished, such as a rebase, and finds where a commit went.

use model::Refusal;

use crate::Repository;

/// The file that git keeps in a checkout's git folder while each operation is unfinished.
/// `git status` reads the same files.
const OPERATIONS: [(&str, &str); 8] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply/applying", "`git am`"),
    ("rebase-apply", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("sequencer", "a cherry-pick or a revert"),
    ("BISECT_LOG", "a bisection"),
];

impl Repository {
    /// Describes the unfinished operation, such as `a rebase is in progress`.
    pub(crate) async fn operation(&self) -> Result<Option<String>, Refusal> {
        let (mut found, has_reftable) = disk::look_at(&self.git_folder, |folder| {
            let found = OPERATIONS.into_iter().find(|(file, _)| folder.join(file).exists());
            (found, folder.join("reftable").exists())
        })
        .await?;
        // In a repository that uses reftable, these names are references and not files.
        for operation in OPERATIONS.into_iter().filter(|(name, _)| name.ends_with("_HEAD")) {
            if has_reftable && found.is_none() && self.commit(operation.0).await.is_some() {
                found = Some(operation);
            }
        }
        Ok(found.map(|(_, name)| format!("{name} is in progress")))
    }

    /// Why a new commit could be lost, if it could: an abort or the next checkout would leave it on
    /// no branch.
    pub(crate) async fn commit_obstacle(&self) -> Result<Option<String>, Refusal> {
        let detached = || self.branch.is_none().then(|| "HEAD is detached".to_owned());
        Ok(self.operation().await?.or_else(detached))
    }

    /// The references whose reflog has an entry with `mark`: first the branches by name, then
    /// `HEAD`.
    pub async fn marked_in_reflog(&self, mark: &str) -> Vec<String> {
        let mut names = Vec::new();
        let pattern = format!("--grep-reflog={mark}");
        for references in ["--branches", "HEAD"] {
            let arguments = ["log", "-g", "-F", &pattern, "--format=%gD", references, "--"];
            let entries = self.lines(&arguments).await.unwrap_or_default();
            let name = |entry: &String| {
                Some(entry.trim_start_matches("refs/heads/").rsplit_once("@{")?.0.to_owned())
            };
            names.extend(entries.iter().filter_map(name));
        }
        names
    }
}

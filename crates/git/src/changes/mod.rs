//! A repository's changed files and their diffs, a page at a time.
//!
//! A diff is made only of a file that git lists as changed, so no path can lead out of the
//! repository or to a file that git ignores.

mod diff;
mod entries;
mod one_file;
mod pager;
mod range;
mod version;

use std::{collections::HashSet, path::Path, time::Duration};

use model::{
    ChangedFile, Changes, Comparison, FILES_PER_COMMIT_FORM, FILES_PER_PAGE, Refusal, Scope,
};
use tokio::time::timeout;

pub use self::{
    diff::File,
    range::{Guess, Range, Turn, within},
};
pub(crate) use self::{entries::Entry, version::add_versions};
use crate::{Repository, output::text, push::Destination};

/// The time limit for counting lines and checking submodules. The list is still useful without
/// them.
const EXTRAS_TIMEOUT: Duration = Duration::from_millis(2400);

impl Repository {
    /// The changed files after the first `from`. `turn` is the agent's last turn, if there is one.
    pub async fn changes(
        &self,
        comparison: &Comparison,
        turn: Option<Turn>,
        from: usize,
    ) -> Result<Changes, Refusal> {
        let range = Range::of(self, comparison, turn).await?;
        let (mut page, mut total) = (Vec::new(), 0_usize);
        range
            .each_entry(|entry| {
                if total >= from && page.len() < FILES_PER_PAGE {
                    page.push(entry);
                }
                total += 1;
            })
            .await?;
        let mut page = range.with_versions(page).await?;
        let (_, dirty_submodules) = tokio::join!(
            timeout(EXTRAS_TIMEOUT, Box::pin(range.count_lines(&mut page, total))),
            timeout(EXTRAS_TIMEOUT, Box::pin(self.dirty_submodules())),
        );

        let destination = self.destination().await;
        let push = match &destination {
            Ok(Some(destination)) => self.push_target(destination).await,
            _ => None,
        };
        let (commits, more_commits) = match &range.last_commit {
            Some(last) => {
                match self.commits(range.first_commit.as_deref(), last, push.as_ref()).await {
                    // The repository may have dropped a turn's commits since.
                    Err(_) if range.recorded.is_some() => Default::default(),
                    commits => commits?,
                }
            }
            None => Default::default(),
        };
        let is_branch = comparison.scope == Scope::Branch;
        Ok(Changes {
            more: from.saturating_add(page.len()) < total,
            files: page.into_iter().map(|entry| entry.file).collect(),
            total,
            base: range.base,
            bases: if is_branch { self.other_branches().await? } else { Vec::new() },
            commits,
            more_commits,
            dirty_submodules: dirty_submodules.ok().flatten().unwrap_or_default(),
            push,
            ..self.describe(destination).await?
        })
    }

    /// Every file of a turn, with its line counts.
    pub async fn files_of(&self, turn: Turn) -> Result<Vec<ChangedFile>, Refusal> {
        let comparison = Comparison { scope: Scope::Turn, ..Comparison::default() };
        let (range, mut entries) = (Range::of(self, &comparison, Some(turn)).await?, Vec::new());
        range.each_entry(|entry| entries.push(entry)).await?;
        let total = entries.len();
        range.count_lines(&mut entries, total).await?;
        Ok(entries.into_iter().map(|entry| entry.file).collect())
    }

    /// The files that a commit can be made of, after the first `from`. Each file is listed once,
    /// with the lines that committing it would add and remove.
    pub async fn commit_choice(&self, from: usize) -> Result<Changes, Refusal> {
        let (range, mut page, mut seen) = (Range::uncommitted(self), Vec::new(), HashSet::new());
        range
            .each_entry(|entry| {
                let is_first = seen.insert(entry.paths[0].clone());
                if is_first && seen.len() > from && page.len() < FILES_PER_COMMIT_FORM {
                    page.push(entry);
                }
            })
            .await?;
        let (mut page, whole) = (add_versions(self, page).await?, range.as_committed().await?);
        _ = timeout(EXTRAS_TIMEOUT, Box::pin(whole.count_lines(&mut page, seen.len()))).await;
        Ok(Changes {
            more: from.saturating_add(page.len()) < seen.len(),
            files: page.into_iter().map(|entry| entry.file).collect(),
            total: seen.len(),
            ..self.describe(self.destination().await).await?
        })
    }

    /// Fills in the fields of [`Changes`] that describe the repository itself.
    async fn describe(
        &self,
        destination: Result<Option<Destination>, Refusal>,
    ) -> Result<Changes, Refusal> {
        Ok(Changes {
            root: Some(self.root.display().to_string()),
            branch: self.branch.clone(),
            version: self.version(destination.as_ref().ok().and_then(Option::as_ref)),
            commit_obstacle: self.commit_obstacle().await?,
            push_obstacle: destination.err().map(|refusal| refusal.error),
            ..Changes::default()
        })
    }

    /// The submodules that have changes. git runs in each submodule separately, so that the
    /// submodule's own filters are switched off.
    async fn dirty_submodules(&self) -> Option<Vec<String>> {
        disk::look_at(&self.root.join(".gitmodules"), Path::symlink_metadata).await.ok()?.ok()?;
        let (mut index, mut dirty) = (self.start(&["ls-files", "-z", "--stage"]).ok()?, Vec::new());
        while let Some(record) = index.next(0).await.ok()? {
            let Some(entry) = record.strip_prefix(b"160000 ").map(text) else { continue };
            let (_, path) = entry.split_once('\t')?;
            let folder = self.root.join(path);
            if Self::of(&folder)
                .await
                .is_ok_and(|found| found.is_some_and(|inner| inner.root == folder))
                && crate::summary(&folder).await.is_some_and(|(_, is_dirty)| is_dirty)
            {
                dirty.push(path.to_owned());
            }
        }
        dirty.dedup();
        Some(dirty)
    }
}

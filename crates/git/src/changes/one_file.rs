//! Finds one changed file, where possible without looking at the rest of the work tree.

use std::path::Path;

use model::{Area, Change, Code, Comparison, DiffPage, Refusal};

use super::{Entry, File, Range, Turn, diff::context_flag, entries::RAW};
use crate::{Repository, output::Output};

impl Repository {
    /// Finds the file that is listed as `path`. Without `area`, uses the last area that lists the
    /// file.
    pub async fn changed_file(
        &self,
        comparison: &Comparison,
        turn: Option<Turn>,
        path: &str,
        area: Option<Area>,
    ) -> Result<File<'_>, Refusal> {
        let range = Range::of(self, comparison, turn).await?;
        let entry = range.find(path, area).await?;
        range.into_file(entry, None).await
    }

    /// Like [`Self::changed_file`], for a caller that goes on to [`File::diff`] with this `page`.
    pub async fn file_to_diff(
        &self,
        comparison: &Comparison,
        turn: Option<Turn>,
        page: &DiffPage,
    ) -> Result<File<'_>, Refusal> {
        let range = Range::of(self, comparison, turn).await?;
        let (entry, patch) = match range.modified_with_patch(page).await? {
            Some((entry, patch)) => (entry, Some(patch)),
            None => (range.find(&page.path, page.area).await?, None),
        };
        range.into_file(entry, patch).await
    }

    /// How many files come before the file that [`Self::changed_file`] would find.
    pub async fn position_of(
        &self,
        comparison: &Comparison,
        turn: Option<Turn>,
        path: &str,
        area: Option<Area>,
    ) -> Result<Option<usize>, Refusal> {
        let range = Range::of(self, comparison, turn).await?;
        Ok(range.last_listed(path, area, None).await?.map(|(index, _)| index))
    }
}

impl<'a> Range<'a> {
    async fn into_file(self, entry: Entry, patch: Option<Output>) -> Result<File<'a>, Refusal> {
        let entry = self.with_versions(vec![entry]).await?.remove(0);
        Ok(File { range: self, entry, patch })
    }

    async fn find(&self, path: &str, area: Option<Area>) -> Result<Entry, Refusal> {
        let missing =
            || Code::NotFound.because("that is not a changed file of the pane's repository");
        if let Some(only) = self.pathspec(path).await? {
            let (_, entry) = self.last_listed(path, area, Some(only)).await?.ok_or_else(missing)?;
            // Only the whole list shows whether a file that came or went was renamed.
            let may_be_renamed = entry.file.area != Area::Untracked
                && matches!(entry.file.change, Change::Added | Change::Deleted);
            if !may_be_renamed {
                return Ok(entry);
            }
        }
        Ok(self.last_listed(path, area, None).await?.ok_or_else(missing)?.1)
    }

    async fn last_listed(
        &self,
        path: &str,
        area: Option<Area>,
        only: Option<&Path>,
    ) -> Result<Option<(usize, Entry)>, Refusal> {
        let (mut found, mut index) = (None, 0);
        self.each_entry_under(only, |entry| {
            if entry.file.path == path && area.is_none_or(|area| area == entry.file.area) {
                found = Some((index, entry));
            }
            index += 1;
        })
        .await?;
        Ok(found)
    }

    /// `path`, if git would say the same of that path alone as it does in the whole list. Asked for
    /// a path, git follows a link to a folder, and may look into another repository.
    async fn pathspec<'p>(&self, path: &'p str) -> Result<Option<&'p Path>, Refusal> {
        let is_exact = !path.is_empty()
            && !path.contains(char::REPLACEMENT_CHARACTER)
            && self.repository.relative(path).as_deref() == Some(path);
        // A turn's list may have a file only because it has the file's old name.
        let is_named = self.only.as_ref().is_none_or(|only| only.contains(Path::new(path)));
        if !(is_exact && is_named) || self.recorded.is_some() {
            return Ok(None);
        }
        let (root, own) = (&self.repository.root, Path::new(path).to_owned());
        let leads_elsewhere = disk::look_at(root, move |root| {
            let mut folders = own.ancestors().skip(1).filter(|folder| *folder != "");
            folders.any(|folder| {
                let folder = root.join(folder);
                folder.is_symlink() || folder.join(".git").symlink_metadata().is_ok()
            })
        });
        Ok((!leads_elsewhere.await?).then_some(Path::new(path)))
    }

    /// The usual case, a tracked file that was edited, takes one run of git and so one reading of
    /// the index. Returns the file, and that run at the start of the patch.
    async fn modified_with_patch(
        &self,
        page: &DiffPage,
    ) -> Result<Option<(Entry, Output)>, Refusal> {
        let area = match page.area {
            None | Some(Area::Changed) => Area::Changed,
            Some(Area::Staged) if self.start.is_none() => Area::Staged,
            Some(_) => return Ok(None),
        };
        let Some(path) = self.pathspec(&page.path).await? else { return Ok(None) };
        let git = self.repository.diff_with_touched_files().await?.args(self.sides(area));
        let git = git.args(self.conflicts_once(area));
        let mut output = git.args([context_flag(page)]).args(RAW).args([path]).start()?;
        let entry = Entry::read(&mut output, area)
            .await?
            .filter(|entry| entry.file.path == page.path && entry.file.change == Change::Modified);
        // An empty record ends the list. A file that was only touched is listed, and has no patch.
        let has_patch = entry.is_some()
            && output.next(0).await?.is_some_and(|record| record.is_empty())
            && output.has_more().await?
            && self.conflicts(Some(path)).await?.is_empty();
        Ok(entry.filter(|_| has_patch).map(|entry| (entry, output)))
    }
}

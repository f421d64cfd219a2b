//! Reads the changed files from `git diff --raw`, and their line counts from `--numstat`.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use model::{Area, Change, ChangedFile, FILES_PER_PAGE, Refusal};

use super::Range;
use crate::{
    command::Git,
    output::{Output, failed, text},
};

pub(super) const RAW: [&str; 4] = ["--raw", "--no-abbrev", "-z", "--"];

const FEW_PATHS: usize = 64;

pub struct Entry {
    pub file: ChangedFile,
    /// The file's exact path, followed by its old path if it was renamed.
    pub paths: Vec<PathBuf>,
    /// The modes before and after the change, as git writes them. Empty for an untracked file.
    pub modes: [String; 2],
    pub objects: [String; 2],
}

impl Entry {
    fn new(area: Area, change: Change, path: &[u8], from: Option<&[u8]>) -> Self {
        let paths =
            [path].into_iter().chain(from).map(|bytes| OsStr::from_bytes(bytes).into()).collect();
        let (path, from, version) = (text(path), from.map(text), String::new());
        let file = ChangedFile { path, area, change, from, added: None, removed: None, version };
        Self { file, paths, modes: Default::default(), objects: Default::default() }
    }

    /// Reads the next record, `:MODE MODE OBJECT OBJECT LETTER`, and the one or two paths after it.
    pub(super) async fn read(output: &mut Output, area: Area) -> Result<Option<Self>, Refusal> {
        let Some(record) = output.next(0).await? else { return Ok(None) };
        let (record, unreadable) = (text(&record), || failed("its list of changes can't be read"));
        let fields: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old, new, letter] = fields[..] else { return Err(unreadable()) };
        let change = match letter.as_bytes().first() {
            Some(b'A') => Change::Added,
            Some(b'D') => Change::Deleted,
            Some(b'R') => Change::Renamed,
            Some(b'U') => Change::Conflicted,
            _ => Change::Modified,
        };
        let from = if change == Change::Renamed { output.next(0).await? } else { None };
        let path = output.next(0).await?.ok_or_else(unreadable)?;
        Ok(Some(Self {
            modes: [old_mode, new_mode].map(str::to_owned),
            objects: [old, new].map(str::to_owned),
            ..Self::new(area, change, &path, from.as_deref())
        }))
    }
}

impl Range<'_> {
    /// Calls `take` with each changed file: first the staged, then the changed, then the untracked.
    /// The files of two snapshots come in the order of their paths.
    pub(crate) async fn each_entry(&self, take: impl FnMut(Entry)) -> Result<(), Refusal> {
        self.each_entry_under(None, take).await
    }

    /// Like [`Self::each_entry`]. With `pathspec`, git looks at no other part of the work tree.
    pub(super) async fn each_entry_under(
        &self,
        pathspec: Option<&Path>,
        mut take: impl FnMut(Entry),
    ) -> Result<(), Refusal> {
        if let Some((snapshots, trees)) = &self.recorded {
            let untracked = snapshots.untracked_in(trees)?;
            let mut output = snapshots.diff(trees).args(RAW).start()?;
            while let Some(mut entry) = Entry::read(&mut output, Area::Changed).await? {
                if entry.paths.iter().any(|path| untracked.contains(path)) {
                    entry.file.area = Area::Untracked;
                }
                take(entry);
            }
            return Ok(());
        }
        let mut offer = |entry: Entry| {
            if self.has(&entry) {
                take(entry);
            }
        };
        // Each run of git needs a while before it prints, so all are started first.
        let mut untracked = self.list_files(&["-o", "--exclude-standard"], pathspec)?;
        let mut lists = Vec::new();
        for area in [Area::Staged, Area::Changed] {
            if area == Area::Staged && self.start.is_some() {
                continue;
            }
            let git = self.diff(area).await?.args(self.conflicts_once(area));
            lists.push((area, git.args(RAW).args(pathspec).start()?));
        }
        let conflicts = self.conflicts(pathspec).await?;
        for (area, mut output) in lists {
            while let Some(mut entry) = Entry::read(&mut output, area).await? {
                if conflicts.contains(&entry.file.path) {
                    entry.file.change = Change::Conflicted;
                }
                if (area, entry.file.change) != (Area::Staged, Change::Conflicted) {
                    offer(entry);
                }
            }
        }
        while let Some(path) = untracked.next(0).await? {
            offer(Entry::new(Area::Untracked, Change::Added, &path, None));
        }
        Ok(())
    }

    /// Without this flag, a conflict is listed once more, as a change from our side.
    pub(super) fn conflicts_once(&self, area: Area) -> Option<&str> {
        (area == Area::Changed && self.start.is_none()).then_some("-0")
    }

    fn has(&self, entry: &Entry) -> bool {
        self.only.as_ref().is_none_or(|only| entry.paths.iter().any(|path| only.contains(path)))
    }

    fn list_files(&self, flags: &[&str], pathspec: Option<&Path>) -> Result<Output, Refusal> {
        let git = Git::new(&self.repository.root, "ls-files").args(flags);
        git.args(["-z", "--"]).args(pathspec).start()
    }

    /// The files that have a conflict. When git compares with a commit, it lists such a file like
    /// any other change.
    pub(super) async fn conflicts(
        &self,
        pathspec: Option<&Path>,
    ) -> Result<HashSet<String>, Refusal> {
        let mut paths = HashSet::new();
        if self.start.is_some() {
            let mut unmerged = self.list_files(&["--unmerged"], pathspec)?;
            while let Some(record) = unmerged.next(0).await? {
                paths.extend(text(&record).split_once('\t').map(|(_, path)| path.to_owned()));
            }
        }
        Ok(paths)
    }

    /// `total` is how many files have changed in all.
    pub(super) async fn count_lines(
        &self,
        entries: &mut [Entry],
        total: usize,
    ) -> Result<(), Refusal> {
        // git compares each file with each named path. So naming the paths pays only for a few, or
        // to spare git the lines of many other files.
        let most_named = if total <= FILES_PER_PAGE { FEW_PATHS } else { FILES_PER_PAGE };
        // When git compares with a commit, one diff covers every tracked file.
        let group = |entry: &Entry| match entry.file.area {
            _ if self.recorded.is_some() => Area::Changed,
            Area::Staged if self.start.is_some() => Area::Changed,
            area => area,
        };
        let groups: Vec<_> = entries.chunk_by_mut(|a, b| group(a) == group(b)).collect();
        for entries in groups {
            let area = group(&entries[0]);
            if area == Area::Untracked {
                continue;
            }
            let git = self.diff(area).await?.args(["--numstat", "-z", "--"]);
            let paths = entries.iter().flat_map(|entry| &entry.paths);
            let mut output = git.args(paths.filter(|_| entries.len() <= most_named)).start()?;
            let mut files: HashMap<&[u8], &mut ChangedFile> = (entries.iter_mut())
                .map(|Entry { file, paths, .. }| (paths[0].as_os_str().as_bytes(), file))
                .collect();
            while let Some(record) = output.next(0).await? {
                let mut fields = record.splitn(3, |&byte| byte == b'\t');
                let mut number = || str::from_utf8(fields.next()?).ok()?.parse().ok();
                let lines: (Option<u32>, Option<u32>) = (number(), number());
                let mut path = fields.next().unwrap_or_default().to_vec();
                // A renamed file's two paths follow as records of their own.
                if path.is_empty() && output.next(0).await?.is_some() {
                    path = output.next(0).await?.unwrap_or_default();
                }
                if let Some(file) = files.get_mut(&*path) {
                    (file.added, file.removed) = lines;
                }
            }
        }
        Ok(())
    }
}

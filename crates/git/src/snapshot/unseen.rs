//! Tells a file that a turn added or deleted from one that only entered or left the snapshots.
//!
//! A snapshot lacks ignored files and inner repositories. If a turn brings such a file into view,
//! the work tree may have its only copy, and an undo must not delete it.

use std::{collections::HashSet, fs, path::PathBuf};

use model::Refusal;

use super::{
    Differences, FileState, Omission, Snapshot, Snapshots, Taken,
    compare::read_entries,
    disk_file::{self, DiskFile, Kind},
    plan::Contents,
    scratch,
    take::{ignored_entries, is_ignore_file},
    unwritable,
};
use crate::{Repository, command::Git, output::text};

impl Snapshots {
    /// What changed from `start` to `end`, which has just been taken.
    pub async fn changes_between(
        &self,
        repository: &Repository,
        start: &Taken,
        end: &Taken,
    ) -> Result<Differences, Refusal> {
        let mut changes = self.differences(&start.snapshot, &end.snapshot).await?;
        for inner in self.inner_repositories(&start.snapshot)? {
            changes.retain(|path, _| *path == inner || !path.starts_with(&inner));
        }
        self.read_newly_ignored(&mut changes, start, end).await?;
        let mut unseen = self.older_than(start, &changes).await?;
        if changes.keys().any(|path| is_ignore_file(path)) {
            unseen.extend(self.ignored_at(repository, &start.snapshot, &changes).await?);
        }
        for path in unseen {
            let ignored = FileState::Omitted(Omission::Ignored, 0);
            changes.entry(path).and_modify(|[before, _]| *before = ignored);
        }
        Ok(changes)
    }

    /// Gives the files that `end` lacks only because git now ignores them their true state.
    async fn read_newly_ignored(
        &self,
        changes: &mut Differences,
        start: &Taken,
        end: &Taken,
    ) -> Result<(), Refusal> {
        let mut files = self.look_where_missing(changes, 1).await?;
        files.retain(|(_, file)| {
            let is_there = file.can_be_stored() || matches!(file.kind, Kind::Omitted(_));
            is_there && file.changed_at.earliest <= end.at
        });
        for (path, _) in files.extract_if(.., |(_, file)| file.changed_at.latest < start.started_at)
        {
            changes.remove(&path);
        }
        if files.is_empty() {
            return Ok(());
        }
        let stored = files.iter().filter(|(_, file)| file.can_be_stored());
        self.check_size(stored.clone().map(|(_, file)| file.size).sum())?;
        let mut objects =
            self.hash(stored.map(|(path, file)| (path, file)), Contents::Stored).await?;
        for (path, file) in files {
            let state = match file.kind {
                Kind::Omitted(why) => Some(FileState::Omitted(why, file.stamp)),
                _ => FileState::on_disk(&file, objects.remove(&path)),
            };
            changes.entry(path).and_modify(|both| both[1] = state.unwrap_or(FileState::Missing));
        }
        changes.retain(|_, [before, after]| before != after);
        Ok(())
    }

    /// The new files among `changes` that were created before `start`, and that it has under no
    /// name.
    async fn older_than(
        &self,
        start: &Taken,
        changes: &Differences,
    ) -> Result<Vec<PathBuf>, Refusal> {
        let replaced: HashSet<_> = changes.values().flat_map(|both| both[0].object()).collect();
        let mut files = self.look_where_missing(changes, 0).await?;
        files.retain(|(path, file)| {
            let is_known = changes[path][1].object().is_none_or(|new| replaced.contains(new));
            file.can_be_stored() && file.created_by < start.started_at && !is_known
        });
        if !files.is_empty() {
            let inodes = self.inodes_in(start).await?;
            files.retain(|(_, file)| !inodes.contains(&(file.inode as u32)));
        }
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    /// Looks at the files that one side of `changes` lacks.
    async fn look_where_missing(
        &self,
        changes: &Differences,
        side: usize,
    ) -> Result<Vec<(PathBuf, DiskFile)>, Refusal> {
        let missing = changes.iter().filter(|(_, both)| both[side] == FileState::Missing);
        let paths: Vec<PathBuf> = missing.map(|(path, _)| path.clone()).collect();
        let files = disk_file::look(&self.root, &paths).await?;
        Ok(paths.into_iter().zip(files).collect())
    }

    /// The inodes of a snapshot's files. git keeps 32 bits of each.
    async fn inodes_in(&self, taken: &Taken) -> Result<HashSet<u32>, Refusal> {
        let git = self.git("ls-files").env("GIT_INDEX_FILE", self.folder.join(&taken.index));
        let (mut output, mut inodes) = (git.args(["--debug"]).start()?, HashSet::new());
        // A tab in a file's name is escaped.
        while let Some(line) = output.next(b'\n').await? {
            inodes
                .extend(text(&line).split_once("\tino: ").and_then(|(_, n)| n.parse::<u32>().ok()));
        }
        Ok(inodes)
    }

    /// The new files among `changes` that the rules in `snapshot` ignore. Such a file may replace
    /// one that was there all along, as after `sed -i`.
    async fn ignored_at(
        &self,
        repository: &Repository,
        snapshot: &Snapshot,
        changes: &Differences,
    ) -> Result<Vec<PathBuf>, Refusal> {
        let folder = scratch()?;
        let (rules, index) = (folder.path().join("rules"), folder.path().join("index"));
        fs::create_dir(&rules).map_err(unwritable)?;
        let listed = self.git("ls-tree").args(["-r", "-z", &snapshot.tree]).start()?;
        let mut files = read_entries(listed, 2, is_ignore_file).await?;
        files.retain(|_, [mode, _]| mode.starts_with("100"));
        let lost =
            self.copy_borrowed(files.values().map(|[_, object]| &**object).collect()).await?;
        files.retain(|_, [_, object]| !lost.contains(object));
        let mut blobs = self.blobs(files.values().map(|[_, object]| &**object))?;
        for path in files.keys().map(|path| rules.join(path)) {
            let contents = blobs.next().await?;
            fs::create_dir_all(path.parent().unwrap_or(&rules)).map_err(unwritable)?;
            fs::write(path, contents).map_err(unwritable)?;
        }

        let new = changes.iter().filter(|(_, [before, _])| *before == FileState::Missing);
        let new = self.amend(None, new.map(|(path, [_, after])| (path, after))).await?;
        self.git("read-tree").env("GIT_INDEX_FILE", &index).args([new.tree]).text().await?;
        let git = Git::new(&rules, "ls-files").env("GIT_DIR", &repository.git_folder);
        ignored_entries(git.env("GIT_WORK_TREE", &rules).env("GIT_INDEX_FILE", index)).await
    }
}

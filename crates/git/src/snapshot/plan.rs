//! Works out what undoing or redoing some turns would do to the files as they are now.
//!
//! Nothing records that a turn has been undone. The files themselves show that, so a half-finished
//! undo can be finished or taken back.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use model::{Direction, Refusal, Undone};

use super::{
    FileState, Omission, Snapshots, TurnTrees,
    compare::read_entries,
    disk_file::{self, DiskFile, Looker},
    path_list, scratch,
};

/// What becomes of a file's contents once they are hashed.
#[derive(PartialEq)]
pub(super) enum Contents {
    Stored,
    Dropped,
}

/// The files of some turns: what each turn did to them, and what they are now.
pub struct Survey {
    root: PathBuf,
    files: BTreeMap<PathBuf, Surveyed>,
}

struct Surveyed {
    /// Each turn's change, oldest first.
    changes: Vec<[FileState; 2]>,
    /// `None` for what no snapshot can hold.
    now: Option<FileState>,
    on_disk: DiskFile,
}

#[derive(Debug, Default, Hash)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// The files that are already as they should be.
    pub done: Vec<PathBuf>,
    pub left: Vec<(PathBuf, Obstacle)>,
}

/// A change to one file. What it replaces is in a snapshot.
#[derive(Clone, Debug, Hash)]
pub struct Step {
    pub path: PathBuf,
    pub from: FileState,
    pub to: FileState,
    /// The file's stamp from before it was read.
    pub(super) stamp: u64,
}

/// Why a file is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Obstacle {
    ChangedSince,
    /// A folder has the file's name, or a file or link has the name of one of its folders.
    InTheWay,
    Omitted(Omission),
}

impl Snapshots {
    /// Reads the wanted files of `turns`, which are given oldest first.
    pub async fn survey(
        &self,
        turns: &[&TurnTrees],
        only: Option<&BTreeSet<PathBuf>>,
    ) -> Result<Survey, Refusal> {
        let mut changes: BTreeMap<PathBuf, Vec<_>> = BTreeMap::new();
        for turn in turns {
            for (path, both) in self.differences(&turn.before, &turn.after).await? {
                if only.is_none_or(|only| only.contains(&path)) {
                    changes.entry(path).or_default().push(both);
                }
            }
        }
        let on_disk = disk_file::look(&self.root, changes.keys()).await?;
        let mut objects = self.hash(changes.keys().zip(&on_disk), Contents::Dropped).await?;
        let files = changes.into_iter().zip(on_disk).map(|((path, changes), on_disk)| {
            let now = FileState::on_disk(&on_disk, objects.remove(&path));
            (path, Surveyed { changes, now, on_disk })
        });
        Ok(Survey { root: self.root.clone(), files: files.collect() })
    }

    /// The hash of each of `paths` that a snapshot could hold, as the file is now.
    pub(crate) async fn objects_now(
        &self,
        paths: impl Iterator<Item = &PathBuf> + Clone,
    ) -> Result<BTreeMap<PathBuf, String>, Refusal> {
        let on_disk = disk_file::look(&self.root, paths.clone()).await?;
        self.hash(paths.zip(&on_disk), Contents::Dropped).await
    }

    pub(super) async fn hash(
        &self,
        files: impl Iterator<Item = (&PathBuf, &DiskFile)>,
        contents: Contents,
    ) -> Result<BTreeMap<PathBuf, String>, Refusal> {
        let list = path_list(files.filter(|(_, file)| file.can_be_stored()).map(|(path, _)| path));
        let folder = scratch()?;
        let git =
            |subcommand| self.git(subcommand).env("GIT_INDEX_FILE", folder.path().join("index"));
        let only_hash = (contents == Contents::Dropped).then_some("--info-only");
        let update = git("update-index").args(only_hash);
        update.args(["--add", "--remove", "-z", "--stdin"]).input(&list)?.text().await?;
        let entries = read_entries(git("ls-files").args(["--stage", "-z"]).start()?, 1, |_| true);
        Ok(entries.await?.into_iter().map(|(path, [_, object])| (path, object)).collect())
    }
}

impl Survey {
    /// How far the files are as they were before the turns.
    pub fn undone(&self) -> Option<Undone> {
        let is_at =
            |file: &Surveyed, direction| file.step(direction).is_ok_and(|(now, to)| now == to);
        // Several turns may have left a file as they found it.
        let changed = || {
            let files = self.files.values();
            files.filter(|file| !(is_at(file, Direction::Undo) && is_at(file, Direction::Redo)))
        };
        match changed().filter(|file| is_at(file, Direction::Undo)).count() {
            0 => None,
            count if count == changed().count() => Some(Undone::Wholly),
            _ => Some(Undone::Partly),
        }
    }

    pub async fn plan(&self, direction: Direction) -> Result<Plan, Refusal> {
        let mut plan = Plan::default();
        for (path, file) in &self.files {
            match file.step(direction) {
                Ok((from, to)) if from == to => plan.done.push(path.clone()),
                Ok((from, to)) => plan.steps.push(Step {
                    path: path.clone(),
                    from: from.clone(),
                    to: to.clone(),
                    stamp: file.on_disk.stamp,
                }),
                Err(obstacle) => plan.left.push((path.clone(), obstacle)),
            }
        }
        let root = self.root.clone();
        disk::read(&self.root, move || {
            let deleted = plan.steps.iter().filter(|step| step.to == FileState::Missing);
            let deleted: BTreeSet<PathBuf> = deleted.map(|step| step.path.clone()).collect();
            let mut looker = Looker::new(&root);
            let blocked = plan.steps.extract_if(.., |step| {
                step.from == FileState::Missing
                    && is_blocked(&root, &mut looker, &step.path, &deleted)
            });
            plan.left.extend(blocked.map(|step| (step.path, Obstacle::InTheWay)));
            plan
        })
        .await
    }
}

impl Surveyed {
    /// What the file is and should become, if the turns alone lead from the one to the other.
    fn step(&self, direction: Direction) -> Result<(&FileState, &FileState), Obstacle> {
        if let Some(why) = self.changes.iter().flatten().find_map(FileState::omission) {
            return Err(Obstacle::Omitted(why));
        }
        let mut moves: Vec<_> =
            self.changes.iter().map(|[before, after]| (before, after)).collect();
        if direction == Direction::Undo {
            moves = moves.into_iter().rev().map(|(before, after)| (after, before)).collect();
        }
        let now = self.now.as_ref().ok_or(Obstacle::ChangedSince)?;
        let mut reached = vec![now];
        for (from, to) in &moves {
            if reached.contains(from) {
                reached.push(to);
            }
        }
        let target = moves.last().map(|(_, to)| *to).filter(|to| reached.contains(to));
        target.map(|target| (now, target)).ok_or(Obstacle::ChangedSince)
    }
}

/// Whether a file can't be made at `path`, even once the files in `deleted` are gone.
fn is_blocked(root: &Path, looker: &mut Looker, path: &Path, deleted: &BTreeSet<PathBuf>) -> bool {
    if let Some(gap) = looker.folder_of(path).gap {
        return !deleted.contains(&gap) && root.join(gap).symlink_metadata().is_ok();
    }
    let inside = walkdir::WalkDir::new(root.join(path)).follow_root_links(false);
    inside
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .any(|entry| entry.path().strip_prefix(root).is_ok_and(|file| !deleted.contains(file)))
}

//! Looks at the files of a work tree, without following a link.

use std::{
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use model::{Refusal, Timestamp};
use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

use super::{FILE_BYTES, Omission};

/// How many files are looked at within one time limit of the disk.
const BATCH: usize = 5000;

/// The kernel dates files by a clock that is up to this many milliseconds behind.
const CLOCK_TICK: u64 = 10;

/// When a file changed, as closely as its disk tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangeTime {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

/// What is at one path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DiskFile {
    pub kind: Kind,
    pub size: u64,
    /// For a missing file, this is when its folder last changed.
    pub changed_at: ChangeTime,
    /// Changes whenever the file does.
    pub stamp: u64,
    /// The latest time at which the file can have been created. A move keeps this and the inode.
    pub created_by: Timestamp,
    pub inode: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Missing,
    /// With its permission bits.
    File(u32),
    Link,
    Folder,
    /// A pipe, a socket or a device.
    Special,
    Omitted(Omission),
}

impl DiskFile {
    pub fn can_be_stored(&self) -> bool {
        matches!(self.kind, Kind::File(_) | Kind::Link)
    }
}

/// Looks at each of `paths`. Sorted paths are the quickest.
pub async fn look<'a>(
    root: &Path,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<Vec<DiskFile>, Refusal> {
    let (paths, mut found) = (Vec::from_iter(paths), Vec::new());
    for batch in paths.chunks(BATCH) {
        let batch: Vec<PathBuf> = batch.iter().copied().cloned().collect();
        let mut looker = Looker::new(root);
        let read = move || batch.iter().map(|path| looker.look(path)).collect::<Vec<_>>();
        found.extend(disk::read(root, read).await?);
    }
    Ok(found)
}

/// Remembers the last folder that it has been through. Its methods block the thread.
pub struct Looker {
    root: PathBuf,
    last: Option<(PathBuf, Reached)>,
}

/// How far the way to a folder leads through real folders.
#[derive(Clone)]
pub struct Reached {
    /// The first part of the way that is not a folder, if there is one.
    pub gap: Option<PathBuf>,
    /// When the last folder on the way changed.
    pub changed_at: ChangeTime,
}

impl Looker {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), last: None }
    }

    pub fn look(&mut self, path: &Path) -> DiskFile {
        let (folder, whole) = (self.folder_of(path), self.root.join(path));
        let Some(facts) = folder.gap.is_none().then(|| whole.symlink_metadata().ok()).flatten()
        else {
            return DiskFile { changed_at: folder.changed_at, ..DiskFile::default() };
        };
        let kind = match facts.file_type() {
            kind if kind.is_symlink() => Kind::Link,
            kind if kind.is_dir() => Kind::Folder,
            kind if !kind.is_file() => Kind::Special,
            _ if facts.len() > FILE_BYTES => Kind::Omitted(Omission::TooLarge),
            _ if facts.mode() & 0o444 != 0o444 && access(&whole, Access::READ_OK).is_err() => {
                Kind::Omitted(Omission::Unreadable)
            }
            _ => Kind::File(facts.mode() & 0o7777),
        };
        let nanoseconds = facts.ctime() as u64 * 1_000_000_000 + facts.ctime_nsec() as u64;
        let stamp = nanoseconds ^ facts.ino().rotate_left(20) ^ facts.len().rotate_left(40);
        // Not every disk records when a file was created.
        let created = facts.created().or_else(|_| facts.modified()).ok();
        let created = created.and_then(|at| at.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        DiskFile {
            kind,
            size: facts.len(),
            changed_at: changed_at(&facts),
            stamp,
            created_by: file_time(created).latest,
            inode: facts.ino(),
        }
    }

    pub fn folder_of(&mut self, path: &Path) -> Reached {
        let folder = path.parent().unwrap_or(Path::new(""));
        if let Some((_, reached)) = self.last.as_ref().filter(|(last, _)| last == folder) {
            return reached.clone();
        }
        let top = self.root.metadata().map(|facts| changed_at(&facts)).unwrap_or_default();
        let (mut reached, mut way) = (Reached { gap: None, changed_at: top }, PathBuf::new());
        for part in folder {
            way.push(part);
            match self.root.join(&way).symlink_metadata() {
                Ok(facts) if facts.is_dir() => reached.changed_at = changed_at(&facts),
                _ => {
                    reached.gap = Some(way);
                    break;
                }
            }
        }
        self.last = Some((folder.to_owned(), reached.clone()));
        reached
    }
}

fn changed_at(facts: &Metadata) -> ChangeTime {
    file_time(Duration::new(facts.ctime() as u64, facts.ctime_nsec() as u32))
}

fn file_time(since_1970: Duration) -> ChangeTime {
    let earliest = since_1970.as_millis() as u64;
    // Some disks keep only every second or every other second.
    let error = if since_1970.subsec_nanos() == 0 { 2000 } else { CLOCK_TICK };
    ChangeTime { earliest: Timestamp(earliest), latest: Timestamp(earliest + error) }
}

//! Hashes the state of a file in the work tree, so that a commit is refused if the file has changed
//! since it was shown.

use std::{io::Read, os::unix::fs::MetadataExt, path::Path};

use model::{Change, Refusal};

use super::{Entry, Range};
use crate::{Repository, command::Git, files, repository::digest};

/// A larger file is identified by its size and time, since reading all such files would make a list
/// too slow.
const READ_BYTES: u64 = 256 * 1024;

pub const SUBMODULE: &str = "160000";

impl Range<'_> {
    /// A file of a turn has the version that it has in the work tree for as long as it stays as the
    /// turn left it, so that it can be committed from the turn's list.
    pub(super) async fn with_versions(&self, entries: Vec<Entry>) -> Result<Vec<Entry>, Refusal> {
        let mut entries = add_versions(self.repository, entries).await?;
        if let Some((snapshots, _)) = &self.recorded {
            let now = snapshots.objects_now(entries.iter().map(|entry| &entry.paths[0])).await?;
            for Entry { file, paths, objects, .. } in &mut entries {
                let after = Some(&objects[1]).filter(|_| file.change != Change::Deleted);
                if now.get(&paths[0]) != after {
                    file.version = digest(&objects);
                }
            }
        }
        Ok(entries)
    }
}

pub async fn add_versions(
    repository: &Repository,
    mut entries: Vec<Entry>,
) -> Result<Vec<Entry>, Refusal> {
    let root = repository.root.clone();
    let read = disk::read(&repository.root, move || {
        for entry in &mut entries {
            entry.file.version = version(&root, &entry.paths[0]);
        }
        entries
    });
    let mut entries = read.await?;
    for Entry { file, modes, .. } in &mut entries {
        if modes[1] == SUBMODULE {
            let head = Git::new(&repository.root.join(&file.path), "rev-parse").args(["HEAD"]);
            file.version = digest(head.first_line().await);
        }
    }
    Ok(entries)
}

fn version(root: &Path, path: &Path) -> String {
    let contents = || {
        let file = files::open(root, path).ok()?;
        let (facts, mut bytes) = (file.metadata().ok()?, Vec::new());
        let is_large = facts.len() > READ_BYTES;
        if !is_large {
            file.take(READ_BYTES).read_to_end(&mut bytes).ok()?;
        }
        let time = is_large.then(|| (facts.ctime(), facts.ctime_nsec()));
        Some((facts.mode() & 0o100, facts.len(), time, bytes))
    };
    digest((contents(), root.join(path).read_link().ok()))
}

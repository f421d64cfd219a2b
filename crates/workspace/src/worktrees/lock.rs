//! Keeps a worktree from being removed while a session starts in it. The lock is on the worktree's
//! folder, so it also works between two servers.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use model::{Code, Refusal};
use watch::Watcher;

use super::file::store;

/// Takes a shared lock on each of our worktrees that contains `folder`, until the result is
/// dropped.
pub async fn hold(watcher: &Watcher, folder: &Path) -> Result<Vec<File>, Refusal> {
    let mut held = Vec::new();
    // If the file can't be read, no worktree can be removed either.
    let stored = store(watcher).read().unwrap_or_default();
    for entry in &stored.worktrees {
        if folder.starts_with(&entry.path) {
            held.extend(
                lock(&entry.path, File::try_lock_shared, "that worktree is being removed").await?,
            );
        }
    }
    Ok(held)
}

pub async fn lock_for_removal(path: &Path) -> Result<Option<File>, Refusal> {
    lock(path, File::try_lock, "a session is being started in it, or it is being removed").await
}

/// Locks a folder. A folder that is gone, or whose file system has no locks, counts as free.
async fn lock(
    path: &Path,
    take: fn(&File) -> Result<(), TryLockError>,
    if_taken: &'static str,
) -> Result<Option<File>, Refusal> {
    disk::look_at(path, move |path| {
        let folder = File::open(path).ok();
        match folder.as_ref().map(take) {
            Some(Err(TryLockError::WouldBlock)) => Err(Code::Stale.because(if_taken)),
            _ => Ok(folder),
        }
    })
    .await?
}

//! The folder in which one checkout's snapshots and turns are kept.

use std::{
    fs::{File, TryLockError},
    ops::Deref,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use git::{
    Repository,
    snapshot::{Snapshots, Taken},
};
use model::{Code, Pane, Refusal};
use sha2::{Digest, Sha256};
use store::Store;
use tokio::time::{Instant, sleep, timeout};
use watch::{Config, unwritable};

use crate::{receipt::Receipt, record::Records};

/// The first snapshot reads every file.
const SNAPSHOT_TIMEOUT: Duration = Duration::from_secs(120);

const LOCK_RETRY: Duration = Duration::from_millis(3);

/// A turn's start is noticed well within this time.
const RECENT: Duration = Duration::from_secs(30);

pub struct Checkout {
    pub root: PathBuf,
    pub snapshots: Snapshots,
    pub folder: PathBuf,
    records: Store<Records>,
}

/// The folder that has a folder for each checkout.
pub fn folder_of_all(config: &Config) -> PathBuf {
    let folder = config.state_folder.join("snapshots");
    std::path::absolute(&folder).unwrap_or(folder)
}

pub fn folders(config: &Config) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder_of_all(config)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

impl Checkout {
    /// The checkout that a pane is in. `None` if it gets no snapshots.
    pub async fn of(config: &Config, pane: &Pane) -> Option<Self> {
        config.snapshots?;
        let folder = Path::new(&pane.path);
        // On a Mac, a mere look at a guarded folder could open a dialog at the desk.
        disk::grants::require(folder).await.ok()?;
        // A home folder that is a repository has every private file among its untracked ones.
        let root = git::root(folder).await.ok()?.filter(|root| !config.home.starts_with(root))?;
        Some(Self::at(config, &root))
    }

    /// The checkout at `root`, even if that is no longer a repository.
    pub fn at(config: &Config, root: &Path) -> Self {
        Self::new(config, root, folder_of_all(config).join(name_for(root)))
    }

    /// Every checkout that has snapshots.
    pub fn all(config: &Config) -> impl Iterator<Item = Self> {
        folders(config).into_iter().flat_map(|folder| Self::in_folder(config, folder))
    }

    /// The checkout whose snapshots are in `folder`.
    pub fn in_folder(config: &Config, folder: PathBuf) -> Result<Self, Refusal> {
        let records = Store::<Records>::new(&folder).read()?;
        Ok(Self::new(config, &records.root, folder))
    }

    fn new(config: &Config, root: &Path, folder: PathBuf) -> Self {
        let size_limit = config.snapshots.map_or(0, |limits| limits.bytes);
        let snapshots =
            Snapshots::new(root, &folder.join("git"), size_limit).without(&config.state_folder);
        Self { root: root.to_owned(), snapshots, records: Store::new(&folder), folder }
    }

    pub fn records(&self) -> Result<Arc<Records>, Refusal> {
        Ok(self.records.read()?)
    }

    pub fn receipts_folder(&self) -> PathBuf {
        self.folder.join("receipts")
    }

    pub fn receipt(&self, id: &str) -> Store<Receipt> {
        Store::new(&self.receipts_folder().join(id))
    }

    /// Waits until no other task or server is changing the folder.
    pub async fn lock(self) -> Result<Locked, Refusal> {
        let path = self.folder.join("lock");
        loop {
            store::create_private_folder(&self.folder).map_err(unwritable)?;
            let file = File::create(&path).map_err(unwritable)?;
            let inode =
                |facts: std::io::Result<std::fs::Metadata>| facts.ok().map(|facts| facts.ino());
            match file.try_lock() {
                // The last holder may have deleted the whole folder.
                Ok(()) if inode(file.metadata()) != inode(path.metadata()) => {}
                Ok(()) => return Ok(Locked { checkout: self, _lock: file }),
                Err(TryLockError::WouldBlock) => sleep(LOCK_RETRY).await,
                Err(TryLockError::Error(error)) => return Err(unwritable(error)),
            }
        }
    }
}

/// The name must stay the same from one release to the next.
fn name_for(root: &Path) -> String {
    hex::encode(&Sha256::digest(root.as_os_str().as_encoded_bytes())[..8])
}

pub struct Locked {
    checkout: Checkout,
    _lock: File,
}

impl Deref for Locked {
    type Target = Checkout;

    fn deref(&self) -> &Checkout {
        &self.checkout
    }
}

impl Locked {
    pub fn update<R>(&self, change: impl FnOnce(&mut Records) -> R) -> Result<R, Refusal> {
        Ok(self.records.update(|records| {
            records.root.clone_from(&self.root);
            change(records)
        })?)
    }

    /// Takes a snapshot, and adds it to the recent ones.
    pub async fn take(&self) -> Result<(Repository, Taken), Refusal> {
        let started = Instant::now();
        let records = self.records()?;
        let starts = Vec::from_iter(records.starts());
        let work = Box::pin(self.snapshots.take(&starts));
        let slow = |_| Code::TooLarge.because("reading its files took too long");
        let (repository, taken) = timeout(SNAPSHOT_TIMEOUT, work).await.map_err(slow).flatten()?;
        self.update(|Records { recent, .. }| {
            let is_same =
                |last: &Taken| (&last.snapshot, &last.head) == (&taken.snapshot, &taken.head);
            if !recent.last().is_some_and(is_same) {
                // The newest of the older ones stays, since it stood until the next was taken.
                let older = recent.iter().filter(|old| taken.at.since(old.at) > RECENT).count();
                recent.drain(..older.saturating_sub(1));
                recent.push(taken.clone());
            }
        })?;
        tracing::debug!(microseconds = started.elapsed().as_micros(), "took a snapshot");
        Ok((repository, taken))
    }
}

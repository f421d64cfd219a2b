//! The small state files that survive a restart.
//!
//! Each file is JSON with a format version, is readable only by its owner, and is replaced in one
//! step, so that a crash leaves either the old file or the new file. The server and the commands
//! share the files: a change is made under a lock, and a reader notices another process's change. A
//! file that can't be read is reported and never overwritten.
//!
//! A write waits for that lock and for the disk. Async code may still write, because a write first
//! hands the worker thread's other tasks to another thread.

use std::{
    fs::{self, DirBuilder, File, Metadata, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::Arc,
    thread::sleep,
    time::{Duration, Instant},
};

use model::{Code, Refusal};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::task::block_in_place;

/// How long to wait for the lock. A process that holds the lock for longer has been stopped, or its
/// disk is gone.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_RETRY: Duration = Duration::from_millis(5);

/// The contents of one state file.
pub trait Stored: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    /// The file's name in the state folder.
    const FILE: &str;
    /// The format that this program writes, which is also the newest format that the program reads.
    const VERSION: u32;

    /// Changes a file's JSON from format `version` to the next format. An older file goes through
    /// each step as it is read, and is written in the newest format at its next change.
    ///
    /// A format that only adds fields with defaults needs no step.
    fn migrate(_file: &mut Value, _version: u32) {}
}

/// Why a state file could not be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("can't use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is damaged ({cause}); it was left as it is, so repair it or move it away", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("{} has format {version}, from a newer Agent Monitor; upgrade this one", path.display())]
    Newer { path: PathBuf, version: u32 },
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Code::Storage.because(error.to_string())
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    data: T,
}

/// A file's inode, size and change time, which show whether it has been written again.
type Stamp = (u64, u64, i64, i64);

fn stamp(file: &Metadata) -> Stamp {
    (file.ino(), file.size(), file.ctime(), file.ctime_nsec())
}

/// One state file. A file that does not exist yet reads as `T::default()`.
#[derive(Debug)]
pub struct Store<T> {
    folder: PathBuf,
    path: PathBuf,
    cache: Mutex<Option<(Stamp, Arc<T>)>>,
}

impl<T: Stored> Store<T> {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), path: folder.join(T::FILE), cache: Mutex::default() }
    }

    /// What the file holds now. If the file has not changed since the last read, this costs one
    /// `stat`.
    pub fn read(&self) -> Result<Arc<T>, Error> {
        let now = match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Arc::default()),
            file => stamp(&file.map_err(|cause| self.io(cause))?),
        };
        let mut cache = self.cache.lock();
        if let Some((_, data)) = cache.as_ref().filter(|(then, _)| *then == now) {
            return Ok(data.clone());
        }
        let data = Arc::new(self.parse(&fs::read(&self.path).map_err(|cause| self.io(cause))?)?);
        *cache = Some((now, data.clone()));
        Ok(data)
    }

    /// Applies `change` to the file's current contents, and writes the result if it differs.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        self.update_within(LOCK_TIMEOUT, change)
    }

    /// Like [`Self::update`], but fails at once if the lock is taken. Use this for a change that
    /// can be made later.
    pub fn try_update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        self.update_within(Duration::ZERO, change)
    }

    /// Rewrites a file of an older format in the current format, so that older releases leave the
    /// file alone.
    pub fn upgrade(&self) -> Result<(), Error> {
        let stored =
            fs::read(&self.path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if stored.is_none_or(|Versioned { version, data: () }| version >= T::VERSION) {
            return Ok(());
        }
        let _lock = lock(&self.folder, Duration::ZERO).map_err(|cause| self.io(cause))?;
        self.write(T::clone(&*self.read()?)).map_err(|cause| self.io(cause))
    }

    fn update_within<R>(
        &self,
        lock_timeout: Duration,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error> {
        block_in_place(|| {
            let lock = lock(&self.folder, lock_timeout).map_err(|cause| self.io(cause))?;
            // Two quick writes can share a stamp, so the cache may hold the older write. A change
            // must never build on that.
            self.forget();
            let old = self.read()?;
            let mut new = T::clone(&old);
            let result = change(&mut new);
            if new != *old {
                self.write(new).and_then(|()| lock.sync_all()).map_err(|cause| self.io(cause))?;
                self.forget();
            }
            Ok(result)
        })
    }

    fn forget(&self) {
        self.cache.lock().take();
    }

    fn parse(&self, bytes: &[u8]) -> Result<T, Error> {
        let damaged = |cause| Error::Damaged { path: self.path.clone(), cause };
        let Versioned { version, data: () } = serde_json::from_slice(bytes).map_err(damaged)?;
        if version > T::VERSION {
            return Err(Error::Newer { path: self.path.clone(), version });
        }
        if version == T::VERSION {
            return serde_json::from_slice(bytes)
                .map(|file: Versioned<T>| file.data)
                .map_err(damaged);
        }
        let mut file = serde_json::from_slice(bytes).map_err(damaged)?;
        (version..T::VERSION).for_each(|step| T::migrate(&mut file, step));
        serde_json::from_value(file).map(|file: Versioned<T>| file.data).map_err(damaged)
    }

    fn write(&self, data: T) -> io::Result<()> {
        replace(&self.path, &serde_json::to_vec_pretty(&Versioned { version: T::VERSION, data })?)
    }

    fn io(&self, cause: io::Error) -> Error {
        Error::Io { path: self.path.clone(), cause }
    }
}

/// Locks a folder until the result is dropped. A lock on the file itself would be lost when the
/// file is replaced.
fn lock(folder: &Path, timeout: Duration) -> io::Result<File> {
    create_private_folder(folder)?;
    let (folder, deadline) = (File::open(folder)?, Instant::now() + timeout);
    loop {
        match folder.try_lock() {
            Ok(()) => return Ok(folder),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(LOCK_RETRY),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::other("another process is keeping its folder locked"));
            }
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// Like [`replace`], for a file in a private folder that another process may be writing too.
pub fn replace_locked(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    block_in_place(|| {
        let _lock = lock(folder, LOCK_TIMEOUT)?;
        replace(&folder.join(name), contents)
    })
}

/// Writes a file that only its owner can read, in one step. A failed write leaves no partial file.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // The temporary file always has the same name, so that crashes leave no pile of leftovers.
    let partial = path.with_added_extension("partial");
    let write = || {
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&partial)?;
        file.write_all(contents)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    // On a full disk, the part that was written would take the room that other files need.
    block_in_place(write).inspect_err(|_| _ = fs::remove_file(&partial))
}

/// Makes `folder`, if it is missing, so that only its owner can enter it.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Counter {
        count: u32,
    }

    impl Stored for Counter {
        const FILE: &str = "counter.json";
        const VERSION: u32 = 1;
    }

    #[test]
    fn no_update_is_lost_between_writers() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let store = Store::<Counter>::new(folder.path());
                    (0..10).for_each(|_| store.update(|counter| counter.count += 1).unwrap());
                });
            }
        });
        assert_eq!(Store::<Counter>::new(folder.path()).read().unwrap().count, 40);
        assert_eq!(fs::metadata(folder.path().join(Counter::FILE)).unwrap().mode() & 0o777, 0o600);
    }

    /// Format 1 called the field `n`, and format 2 counted in tens.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Migrated {
        count: u64,
    }

    impl Stored for Migrated {
        const FILE: &str = "counter.json";
        const VERSION: u32 = 3;

        fn migrate(file: &mut Value, version: u32) {
            file["count"] = match version {
                1 => file["n"].take(),
                _ => (file["count"].as_u64().unwrap() * 10).into(),
            };
        }
    }

    #[test]
    fn an_older_file_goes_through_each_later_migration_and_is_rewritten_only_by_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(Migrated::FILE);
        let read = || Store::<Migrated>::new(folder.path()).read().unwrap().count;
        for contents in [r#"{"version":1,"n":4}"#, r#"{"version":2,"count":4}"#] {
            fs::write(&path, contents).unwrap();
            assert_eq!(read(), 40);
            assert_eq!(fs::read_to_string(&path).unwrap(), contents);
            Store::new(folder.path()).update(|file: &mut Migrated| file.count += 1).unwrap();
            assert_eq!(read(), 41);
        }
    }

    #[test]
    fn a_damaged_or_newer_file_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(Counter::FILE);
        for (contents, cause) in
            [("", "damaged"), (r#"{"version":1,"co"#, "damaged"), (r#"{"version":2}"#, "newer")]
        {
            fs::write(&path, contents).unwrap();
            let error = Store::<Counter>::new(folder.path()).update(|counter| counter.count = 1);
            assert!(error.unwrap_err().to_string().contains(cause), "{contents}");
            assert_eq!(fs::read_to_string(&path).unwrap(), contents);
        }
    }
}

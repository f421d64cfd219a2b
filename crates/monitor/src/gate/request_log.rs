//! Remembers on disk which requests were carried out, so that none runs again after a restart.
//!
//! Each request has a small file, which is made before the action starts, and so also keeps a
//! second server from running the request. The file is not flushed, since a machine that crashes
//! loses its panes too.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use model::{Code, PaneId, Refusal};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// How many answers are kept. A retry comes within seconds, and no one makes this many requests in
/// that time.
pub const REMEMBERED: usize = 4096;

pub type Answer = Result<Option<PaneId>, Refusal>;

/// The device, and its request's id.
pub type Key = (Option<String>, String);

/// The oldest files are deleted once in this many requests.
const PRUNE_EVERY: usize = 256;

#[derive(Serialize, Deserialize)]
struct Entry {
    /// A short hash that reveals a different action under the same id. The hash is too short for
    /// testing guesses at a password.
    check: u16,
    /// Absent until the action has succeeded.
    done: Option<Done>,
}

#[derive(Serialize, Deserialize)]
struct Done {
    pane: Option<PaneId>,
}

#[derive(Default)]
pub struct RequestLog {
    folder: PathBuf,
    claims: AtomicUsize,
}

impl RequestLog {
    pub fn new(state_folder: &Path) -> Self {
        // The number in the folder's name is the version of the files' format.
        Self { folder: state_folder.join("requests-1"), claims: AtomicUsize::new(0) }
    }

    /// Claims a request, or returns the request's earlier answer. If the claim can't be written, as
    /// on a full disk, the request still runs.
    pub fn claim(&self, key: &Key, check: u16) -> Option<Answer> {
        if self.claims.fetch_add(1, Ordering::Relaxed).is_multiple_of(PRUNE_EVERY) {
            _ = store::create_private_folder(&self.folder).and_then(|()| self.prune());
        }
        let path = self.path(key);
        match File::create_new(&path) {
            Ok(file) => write(file, &Entry { check, done: None }),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Some(match serde_json::from_slice(&fs::read(path).unwrap_or_default()) {
                    Ok(Entry { check: earlier, .. }) if earlier != check => Err(other_action()),
                    Ok(Entry { done: Some(Done { pane }), .. }) => Ok(pane),
                    _ => Err(Code::Unconfirmed.because(
                        "this was begun before the server restarted, so it was not done again; look at the pane",
                    )),
                });
            }
            Err(error) => tracing::warn!("a restart will forget this request: {error}"),
        }
        None
    }

    pub fn record(&self, key: &Key, check: u16, answer: &Answer) {
        match answer {
            // The entry only grows, so it is never seen empty.
            Ok(pane) => {
                let entry = Entry { check, done: Some(Done { pane: pane.clone() }) };
                _ = File::options()
                    .write(true)
                    .open(self.path(key))
                    .map(|file| write(file, &entry));
            }
            Err(refusal) if refusal.code == Code::Unconfirmed => {}
            // Nothing was done, so the request may be tried again.
            Err(_) => _ = fs::remove_file(self.path(key)),
        }
    }

    fn path(&self, (device, request): &Key) -> PathBuf {
        let name = format!("{} {request}", device.as_deref().unwrap_or_default());
        self.folder.join(hex::encode(&Sha256::digest(name)[..16]))
    }

    fn prune(&self) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.flatten().collect();
        if let Some(excess @ 1..) = files.len().checked_sub(REMEMBERED) {
            files.sort_by_cached_key(|file| {
                file.metadata().and_then(|metadata| metadata.modified()).ok()
            });
            files[..excess].iter().for_each(|file| _ = fs::remove_file(file.path()));
        }
        Ok(())
    }
}

fn write(mut file: File, entry: &Entry) {
    _ = file.write_all(&serde_json::to_vec(entry).unwrap_or_default());
}

pub fn other_action() -> Refusal {
    Code::BadRequest.because("that requestId was used for another action; make a new one")
}

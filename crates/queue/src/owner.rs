//! Tells whether the server that accepted a message is still running.
//!
//! Each such server holds the lock on a file of its own. The kernel releases the lock however the
//! server ends.

use std::fs::{self, File, TryLockError};

use model::Refusal;
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use watch::{Config, unwritable};

const FOLDER: &str = "servers";

/// This server's name and locked file. Both are made when the server accepts its first message.
#[derive(Default)]
pub struct Owner(Mutex<Option<(String, NamedTempFile)>>);

impl Owner {
    /// The name that this server puts in the messages that it accepts.
    pub fn name(&self, config: &Config) -> Result<String, Refusal> {
        let mut own = self.0.lock();
        if let Some((name, _)) = &*own {
            return Ok(name.clone());
        }
        let folder = config.scratch(FOLDER)?;
        for file in fs::read_dir(&folder).map_err(unwritable)?.flatten() {
            if !is_locked(File::open(file.path())) {
                _ = fs::remove_file(file.path());
            }
        }
        let file = NamedTempFile::with_prefix_in("server-", folder).map_err(unwritable)?;
        // Where files can't be locked, every server may send every message. That is safe too, since
        // a message is sent at most once.
        _ = file.as_file().lock();
        let name = file.path().file_name().unwrap_or_default().display().to_string();
        Ok(own.insert((name, file)).0.clone())
    }

    /// Whether `name` belongs to another server that is still running.
    pub fn is_another_running(&self, config: &Config, name: &str) -> bool {
        self.0.lock().as_ref().is_none_or(|(own, _)| own != name)
            && is_locked(File::open(config.state_folder.join(FOLDER).join(name)))
    }
}

fn is_locked(file: std::io::Result<File>) -> bool {
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

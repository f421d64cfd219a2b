//! Tells whether the server that took a message is still running.
//!
//! That server holds the lock on a file of its own, which the kernel releases however it ends.

use std::fs::{self, File, TryLockError};

use model::Refusal;
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use watch::{Config, unwritable};

const FOLDER: &str = "servers";

/// This server's locked file, once it has taken a message.
#[derive(Default)]
pub struct Owner(Mutex<Option<(String, NamedTempFile)>>);

impl Owner {
    /// The name that this server puts in the messages that it takes.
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
        // Where files can't be locked, every server takes up every message, which is safe too.
        _ = file.as_file().lock();
        let name = file.path().file_name().unwrap_or_default().display().to_string();
        Ok(own.insert((name, file)).0.clone())
    }

    /// Whether `name` is that of another server, which is still running.
    pub fn is_another_running(&self, config: &Config, name: &str) -> bool {
        self.0.lock().as_ref().is_none_or(|(own, _)| own != name)
            && is_locked(File::open(config.state_folder.join(FOLDER).join(name)))
    }
}

fn is_locked(file: std::io::Result<File>) -> bool {
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

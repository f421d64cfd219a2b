//! Opens an agent's SQLite store, so that nothing is written to the store or created beside it.

use std::{
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, OpenFlags};

/// With a write-ahead log, a reader waits only while the agent recovers the log or closes the
/// store.
const BUSY_WAIT: Duration = Duration::from_millis(250);

/// Opens the store at `path` with one read transaction, which lasts as long as the
/// connection. A reader does not hold up the agent's writes.
pub fn open(path: &Path) -> io::Result<Connection> {
    // SQLite looks for the log beside the file that a link leads to.
    let path = path.canonicalize()?;
    let size_of = |suffix: &str| {
        let mut name = path.clone().into_os_string();
        name.push(suffix);
        PathBuf::from(name).metadata().ok().map(|file| file.len())
    };
    // Even a read-only connection creates a missing log, and writes to the log's index. Without a
    // log no agent has the store open, and the main file has everything.
    let access = match (size_of("-wal"), size_of("-shm")) {
        (None, _) | (Some(0), None) => "immutable=1",
        _ => "readonly_shm=1",
    };
    let escaped: String =
        path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connect = || {
        let store = Connection::open_with_flags(format!("file:{escaped}?{access}"), flags)?;
        store.busy_timeout(BUSY_WAIT)?;
        store.execute_batch("PRAGMA temp_store = MEMORY; BEGIN")?;
        Ok::<_, rusqlite::Error>(store)
    };
    connect().map_err(io::Error::other)
}

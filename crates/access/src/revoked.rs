//! Signs a device out when `access.json` can't be written, as on a full disk. The mark is an empty
//! file, which needs no room and no lock. The mark counts as part of `access.json` until that file
//! is next written.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

const PREFIX: &str = "revoked-";

pub fn mark(folder: &Path, id: &str) -> io::Result<()> {
    File::create(folder.join(format!("{PREFIX}{id}")))?;
    File::open(folder)?.sync_all()
}

pub fn ids(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.filter_map(|name| Some(name.to_str()?.strip_prefix(PREFIX)?.to_owned())).collect()
}

pub fn unmark(folder: &Path, id: &str) {
    _ = fs::remove_file(folder.join(format!("{PREFIX}{id}")));
}

//! Compresses the files and writes `assets.rs`, the expression that embeds them.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    path::Path,
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

#[derive(Hash)]
pub struct File {
    pub name: String,
    pub contents: Vec<u8>,
    /// Whether the file is also served at the root, under a URL that never changes.
    pub at_root: bool,
}

pub fn write(out: &Path, files: &[File]) -> Result<()> {
    // The best compression takes seconds, which only a release is worth.
    let (gzip_level, brotli_level) = if crate::is_release() { (9, 11) } else { (1, 0) };
    let mut entries = String::new();
    for (index, File { name, contents, at_root }) in files.iter().enumerate() {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(gzip_level));
        gzip.write_all(contents)?;
        let mut brotli = brotli::CompressorWriter::new(Vec::new(), 0, brotli_level, 22);
        brotli.write_all(contents)?;

        entries += &format!("server::Asset {{ name: {name:?}, at_root: {at_root}, ");
        for (field, bytes) in [("gzip", gzip.finish()?), ("brotli", brotli.into_inner())] {
            let path = out.join(format!("{index}.{field}"));
            fs::write(&path, bytes)?;
            entries += &format!("{field}: include_bytes!({path:?}), ");
        }
        entries += "},\n";
    }
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let build = format!("{:016x}", hasher.finish());
    Ok(fs::write(
        out.join("assets.rs"),
        format!("server::Assets {{ build: {build:?}, files: &[{entries}] }}"),
    )?)
}

//! Builds the browser's half and embeds it, so that plain `cargo build` gives a whole program.

mod embed;
mod styles;
mod wasm;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::embed::File;

/// What the wasm, the stylesheet and the public files are made from.
const SOURCES: [&str; 7] =
    ["app", "crates/model", "frontend", "style", "Cargo.lock", "Cargo.toml", "Leptos.toml"];

fn main() -> Result<()> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rerun-if-env-changed=LEPTOS_SITE_ROOT");
    println!("cargo::rerun-if-env-changed=RELEASE_WASM");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = vec![File {
        name: "agent-monitor.css".to_owned(),
        contents: styles::build()?.into(),
        at_root: false,
    }];
    for (name, contents) in read_folder("frontend/public")? {
        files.push(File { name, contents, at_root: true });
    }
    // cargo-leptos builds the wasm itself, and the server then serves it from cargo-leptos's
    // folder.
    if env::var_os("LEPTOS_SITE_ROOT").is_none() {
        for (name, contents) in read_folder(wasm::build(&out)?)? {
            files.push(File { name, contents, at_root: false });
        }
    }
    embed::write(&out, &files)
}

/// Whether the browser's half is built as for a release. `scripts/test` asks for that in a debug
/// build.
fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
        || env::var_os("RELEASE_WASM").is_some()
}

/// Every file under `folder` by its relative path, in order, except hidden files.
fn read_folder(folder: impl AsRef<Path>) -> Result<Vec<(String, Vec<u8>)>> {
    let folder = folder.as_ref();
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("can't read {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        if entry.path().is_dir() {
            let inner = read_folder(entry.path())?.into_iter();
            files.extend(inner.map(|(path, contents)| (format!("{name}/{path}"), contents)));
        } else {
            files.push((name, fs::read(entry.path())?));
        }
    }
    files.sort();
    Ok(files)
}

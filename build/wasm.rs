//! Compiles `frontend` to wasm with a nested cargo, and makes its JavaScript bindings.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::{Bindgen, Output};

use crate::snip;

const TARGET: &str = "wasm32-unknown-unknown";

/// Returns the folder that holds the result.
pub fn build(out: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).exists(),
        "Rust's wasm target is missing; add it with `rustup target add {TARGET}`"
    );

    // The outer build holds the lock on its own folder. This one, beside `debug` and `release`,
    // is shared by every profile and by clippy.
    let target_dir =
        out.ancestors().nth(4).context("OUT_DIR is not in a target folder")?.join("wasm");
    let profile = if crate::is_release() { "wasm-release" } else { "wasm-dev" };
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--package",
            "frontend",
            "--target",
            TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&target_dir)
        // These are meant for the outer build: the host's flags, and clippy.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the wasm did not build");

    let package = out.join("pkg");
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    let built = target_dir.join(TARGET).join(profile).join("frontend.wasm");
    let module = if crate::is_release() { snip::lazy_hydration(&built)? } else { fs::read(built)? };
    let mut bindings = Bindgen::new()
        .input_bytes("agent-monitor", module)
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate_output()?;
    let script = shorten_imports(&mut bindings);
    bindings.emit(&package)?;
    fs::write(package.join("agent-monitor.js"), script)?;
    Ok(package)
}

/// Numbers the wasm's imports, and returns the script to match. Their names end in hashes, which
/// don't compress.
fn shorten_imports(bindings: &mut Output) -> String {
    let mut script = bindings.js().to_owned();
    for (number, import) in bindings.wasm_mut().imports.iter_mut().enumerate() {
        if import.name.starts_with("__wbg_") {
            let short = format!("__wbg{number}");
            script = script.replace(&std::mem::replace(&mut import.name, short), &import.name);
        }
    }
    script
}

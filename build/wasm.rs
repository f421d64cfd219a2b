//! Compiles `frontend` to wasm with a nested cargo, splits it for a release, and makes its JavaScript
//! bindings.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, anyhow, ensure};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// Builds the wasm and its bindings, and returns the folder that holds them.
pub fn build(out: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).exists(),
        "Rust's wasm target is missing; add it with `rustup target add {TARGET}`"
    );

    // The outer build holds the lock on its own folder. The wasm's folder, beside `debug` and
    // `release`, is shared by every profile and by clippy.
    let target_dir =
        out.ancestors().nth(4).context("OUT_DIR is not in a target folder")?.join("wasm");
    let profile = if crate::is_release() { "wasm-release" } else { "wasm-dev" };
    // Hydration needs the server and the wasm to agree on `erase_components`. `cargo install --git`
    // reads no `.cargo/config.toml`.
    let is_erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    if !is_erased {
        println!(
            "cargo::warning=pages will load more slowly; docs/install.md has the flag that was missing"
        );
    }
    // With this mangling, the linker orders the functions in a way that compresses better.
    let flags = [
        (is_erased, "--cfg=erase_components"),
        (crate::is_release(), "-Csymbol-mangling-version=v0"),
    ];
    let flags = Vec::from_iter(flags.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| *flag));
    // Splitting needs the linker's relocations.
    let splitting = ["--features", "split", "--", "-Clink-arg=--emit-relocs"];
    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--package",
            "frontend",
            "--target",
            TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&target_dir)
        .args(if crate::is_release() { &splitting[..] } else { &[] })
        // The outer build's flags are for the host, and its wrapper may be clippy.
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the wasm did not build");

    let package = out.join("pkg");
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    let mut wasm = fs::read(target_dir.join(TARGET).join(profile).join("frontend.wasm"))?;
    if crate::is_release() {
        wasm = split(&wasm, out, &package)?;
    }
    Bindgen::new()
        .input_bytes("agent-monitor", wasm)
        .web(true)?
        // The chunks call the main file through its function table.
        .keep_lld_exports(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&package)?;
    Ok(package)
}

/// Writes a file in `package` for each chunk of `app`, and for what chunks share. Returns the rest.
fn split(wasm: &[u8], out: &Path, package: &Path) -> Result<Vec<u8>> {
    let main = out.join("main.wasm");
    let mut options = wasm_split_cli_support::Options::new(wasm);
    (options.output_dir, options.main_out_path) = (package, &main);
    (options.link_name, options.main_module) = ("./chunks.js", "./agent-monitor.js");
    let split = wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;
    // wasm-bindgen drops the functions' names from the main file only.
    for chunk in split.split_modules {
        let mut config = walrus::ModuleConfig::new();
        config.generate_name_section(false).generate_producers_section(false);
        config.parse_file(&chunk)?.emit_wasm_file(&chunk)?;
    }
    Ok(fs::read(main)?)
}

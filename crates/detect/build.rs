//! Lists the files in `profiles/`, so that a new agent needs no change to the code.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=profiles");
    let mut entries = Vec::new();
    for file in fs::read_dir("profiles")? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".toml") {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/profiles/{name}")"#);
            entries.push(format!("({name:?}, include_str!({path}))"));
        }
    }
    entries.sort();
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("profiles.rs"), format!("&[{}]", entries.join(", ")))
}

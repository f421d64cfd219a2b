//! Loads the user's changes to the detection rules.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result};
use detect::Rules;

pub fn load(config_folder: &Path) -> Result<Rules> {
    let path = config_folder.join("rules.toml");
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Rules::builtin()),
        read => {
            let text = read.with_context(|| format!("can't read {}", path.display()))?;
            Ok(Rules::with_overrides(&path.to_string_lossy(), &text)?)
        }
    }
}

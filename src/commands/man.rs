//! `agent-monitor man`

use std::{fs, path::Path};

use anyhow::{Context, Result};
use clap::Command;

pub fn run(command: Command, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .with_context(|| format!("can't write in {}", folder.display()))
}

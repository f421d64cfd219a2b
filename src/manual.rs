//! `agent-monitor completions` and `man`, both made from the arguments' own help.

use std::{
    fs,
    io::{Write, stdout},
    path::Path,
};

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

pub fn completions(mut command: Command, shell: Shell) -> Result<()> {
    // Not straight to stdout, where the generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    // For bash it spells the hyphen in our name in two ways, and then completes no subcommand.
    let script = String::from_utf8(script)?.replace("agent__subcmd__monitor", "agent__monitor");
    Ok(stdout().write_all(script.as_bytes())?)
}

pub fn pages(command: Command, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .with_context(|| format!("can't write in {}", folder.display()))
}

//! `agent-monitor completions`

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

pub fn run(mut command: Command, shell: Shell) -> Result<()> {
    // The generator would panic if it wrote straight to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    // For bash, the generator spells the hyphen in our name in two ways, and the script then
    // completes no subcommand.
    let script = String::from_utf8(script)?.replace("agent__subcmd__monitor", "agent__monitor");
    Ok(stdout().write_all(script.as_bytes())?)
}

//! `agent-monitor shell-init`

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;

#[derive(clap::Args)]
#[command(after_help = "Add to ~/.bashrc:    eval \"$(agent-monitor shell-init bash)\"
Add to ~/.zshrc:     eval \"$(agent-monitor shell-init zsh)\"
Add to config.fish:  agent-monitor shell-init fish | source")]
pub struct Arguments {
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn run(Arguments { shell }: Arguments) -> Result<()> {
    let script = match shell {
        Shell::Bash => include_str!("init.bash"),
        Shell::Zsh => include_str!("init.zsh"),
        Shell::Fish => include_str!("init.fish"),
    };
    Ok(io::stdout().write_all(script.as_bytes())?)
}

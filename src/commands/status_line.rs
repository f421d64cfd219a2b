//! `agent-monitor status-line`

use std::io::{Write, stdout};

use anyhow::{Context, Result};

use crate::{claude_settings::ClaudeSettings, folders::Folders};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    change: Change,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Add it to settings.json in CLAUDE_CONFIG_DIR or ~/.claude. Your own status line keeps working
    Add,
    /// Take it out again
    Remove,
}

pub fn run(Arguments { change }: Arguments) -> Result<()> {
    let settings = ClaudeSettings::find(&Folders::find()?)
        .context("Claude Code has no folder here; run it once, or correct CLAUDE_CONFIG_DIR")?;
    let said = match change {
        Change::Add if settings.add_status_line()? => {
            "The quota shows after Claude Code's next answer. Added the status line to"
        }
        Change::Add => "The status line is already in",
        Change::Remove if settings.remove_status_line()? => "Removed the status line from",
        Change::Remove => "The status line is not in",
    };
    Ok(writeln!(stdout(), "{said} {}", settings.file.display())?)
}

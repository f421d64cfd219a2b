//! `agent-monitor token`

use std::io::{Write, stdout};

use anyhow::Result;

use crate::{control, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Replace the token, and sign out every device that came in by it
    Rotate,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let access = control::access(settings).await?;
    let token = match arguments.command {
        Some(Command::Rotate) => access.rotate_token()?,
        None => access.token()?,
    };
    Ok(writeln!(stdout(), "{token}")?)
}

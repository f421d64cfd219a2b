//! `agent-monitor devices`

use std::io::{Write, stdout};

use anyhow::Result;
use model::{Device, Rights, Timestamp};

use crate::{control, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Sign a device out, at once
    Revoke {
        /// As `agent-monitor devices` lists it
        id: String,
    },
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let access = control::access(settings).await?;
    match arguments.command {
        Some(Command::Revoke { id }) => {
            access.revoke(&id, None)?;
            Ok(writeln!(stdout(), "Device {id} is signed out.")?)
        }
        None => list(&access.devices()?),
    }
}

fn list(devices: &[Device]) -> Result<()> {
    let mut out = stdout().lock();
    if devices.is_empty() {
        return Ok(writeln!(out, "No device is signed in. `agent-monitor pair` adds one.")?);
    }
    let day =
        |time: Timestamp| String::from(time).chars().take("2026-05-03".len()).collect::<String>();
    writeln!(out, "{:8}  {:9}  {:10}  {:10}  NAME", "ID", "RIGHTS", "PAIRED", "LAST SEEN")?;
    for Device { id, name, rights, paired_at, seen_at } in devices {
        let rights = if *rights == Rights::Full { "full" } else { "read-only" };
        writeln!(out, "{id:8}  {rights:9}  {}  {}  {name}", day(*paired_at), day(*seen_at))?;
    }
    Ok(())
}

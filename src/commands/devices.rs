//! `agent-monitor devices`

use std::io::{Write, stdout};

use access::Access;
use anyhow::Result;
use model::{Device, Rights, Timestamp, ago};

use crate::{control, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Also list each device's lock, who paired it, and when it was last seen to the minute
    #[arg(long, short)]
    long: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Sign a device out, at once
    Revoke {
        /// As `agent-monitor devices` lists it
        id: String,
        /// Also sign out the devices that it paired, and those that they paired
        #[arg(long)]
        paired_too: bool,
    },
    /// Give a device another name
    Rename {
        /// As `agent-monitor devices` lists it
        id: String,
        name: String,
    },
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let access = control::access(settings).await?;
    match arguments.command {
        Some(Command::Revoke { id, paired_too }) => revoke(&access, &id, paired_too),
        Some(Command::Rename { id, name }) => {
            access.rename(&id, &name, None)?;
            Ok(writeln!(stdout(), "Device {id} is now {}.", name.trim())?)
        }
        None => list(&access.devices()?, arguments.long),
    }
}

fn revoke(access: &Access, id: &str, paired_too: bool) -> Result<()> {
    let (others, mut out) = (access.revoke(id, paired_too, None)?, stdout().lock());
    writeln!(out, "Device {id} is signed out.")?;
    for Device { id, name, .. } in others {
        writeln!(out, "So is {id}, {name}.")?;
    }
    let came_through = |device: &Device| device.paired_through.iter().any(|other| other == id);
    for Device { id, name, .. } in access.devices()?.into_iter().filter(came_through) {
        writeln!(out, "It let in {name}, which stays: `agent-monitor devices revoke {id}`")?;
    }
    Ok(())
}

fn list(devices: &[Device], long: bool) -> Result<()> {
    let mut out = stdout().lock();
    if devices.is_empty() {
        return Ok(writeln!(out, "No device is signed in. `agent-monitor pair` adds one.")?);
    }
    let day =
        |time: Timestamp| String::from(time).chars().take("2026-05-03".len()).collect::<String>();
    let lock = if long { "LOCK  " } else { "" };
    writeln!(out, "ID        RIGHTS     PAIRED      LAST SEEN   {lock}NAME")?;
    for device @ Device { id, name, rights, paired_at, seen_at, has_lock, .. } in devices {
        let rights = if *rights == Rights::Full { "full" } else { "read-only" };
        write!(out, "{id:8}  {rights:9}  {}  ", day(*paired_at))?;
        if long {
            let lock = if *has_lock { "on" } else { "off" };
            let by = device.origin().map(|by| format!(", paired by {by}")).unwrap_or_default();
            writeln!(out, "{:10}  {lock:4}  {name}{by}", ago(Timestamp::now(), *seen_at))?;
        } else {
            writeln!(out, "{}  {name}", day(*seen_at))?;
        }
    }
    Ok(())
}

//! `agent-monitor wait`

use std::{
    io::{Write, stdout},
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use model::{Pane, PaneId, Refusal, Status};
use tokio::time::{sleep, timeout};

use crate::{
    panes::{Panes, pane_id},
    settings::Settings,
};

/// How long to wait before trying again, so that a server that is stopping can close its socket.
const RETRY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Arguments {
    /// A pane's id, such as %4
    #[arg(value_parser = pane_id)]
    pane: PaneId,
    /// Any of waiting, running, failed, done and idle, separated by commas
    #[arg(long = "for", value_name = "STATUS", value_delimiter = ',', required = true)]
    statuses: Vec<Status>,
    /// Fail after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let panes = Panes::open(settings).await?;
    let mut pane = panes.follow(&arguments.pane, &[]).await?;
    let reached = until(settings, panes, &mut pane, &arguments.statuses);
    match timeout(arguments.timeout.unwrap_or(Duration::MAX), reached).await {
        Ok(reached) => reached?,
        Err(_) => bail!("timed out; {} was last seen {}", pane.id, pane.status),
    }
    Ok(writeln!(stdout(), "{}", pane.status)?)
}

async fn until(
    settings: &Settings,
    mut panes: Panes,
    pane: &mut Pane,
    statuses: &[Status],
) -> Result<()> {
    while !statuses.contains(&pane.status) {
        match panes.follow(&pane.id, statuses).await {
            Ok(now) => {
                ensure!(now.uid == pane.uid, "tmux has restarted, and {} is gone", pane.id);
                *pane = now;
            }
            Err(error) if error.is::<Refusal>() => return Err(error),
            // The server has stopped or is restarting.
            Err(_) => {
                sleep(RETRY).await;
                panes = Panes::open(settings).await?;
            }
        }
    }
    Ok(())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.ok_or("give a number of seconds, such as 30")
}

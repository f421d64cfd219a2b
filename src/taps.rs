//! Both ends of the pipes that `terminal_events` opens: the command that tmux starts for each
//! pane, and the server's socket that it reports to.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use monitor::{Heard, Monitor};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::{UnixListener, UnixStream},
    time::sleep,
};

use crate::control;

const SOCKET: &str = "events.sock";

/// An error such as too many open files would come again at once.
const AFTER_ERROR: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    socket: PathBuf,
    pane: String,
}

pub fn relay(Arguments { socket, pane }: &Arguments) -> Result<()> {
    Ok(tap::relay(socket, pane)?)
}

/// Opens the socket, and gives the shell command that reports to it, but for the pane's id.
pub fn listen(state: &Path) -> Result<(UnixListener, String)> {
    let listener = control::listen_on(state, SOCKET)?;
    let words = [env::current_exe()?, "tap".into(), state.join("run").join(SOCKET)];
    let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
    Ok((listener, shlex::try_join(words.context("a path is not UTF-8")?)?))
}

pub async fn serve(listener: UnixListener, monitor: Monitor) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => _ = tokio::spawn(pass_on(stream, monitor.clone())),
            Err(_) => sleep(AFTER_ERROR).await,
        }
    }
}

async fn pass_on(stream: UnixStream, monitor: Monitor) -> Option<()> {
    let mut lines = BufReader::new(stream).lines();
    let pane = lines.next_line().await.ok()??.parse().ok()?;
    monitor.hear(&pane, Heard::Opened);
    while let Ok(Some(line)) = lines.next_line().await {
        if let Ok(sequence) = serde_json::from_str(&line) {
            monitor.hear(&pane, Heard::Sequence(sequence));
        }
    }
    monitor.hear(&pane, Heard::Closed);
    Some(())
}

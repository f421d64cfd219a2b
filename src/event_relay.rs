//! Keeps the relay process for `terminal_events` running, and passes its events to the monitor.

use std::{
    env, io,
    os::{
        fd::OwnedFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use monitor::Monitor;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    time::sleep,
};

use crate::control;

const SOCKET: &str = "events.sock";

const RESTART_DELAY: Duration = Duration::from_secs(1);

/// Holds the relay's socket, which stays open when the relay is restarted.
pub struct EventRelay {
    listener: UnixListener,
    /// This program's path, as it was at start-up. After an upgrade, the system no longer reports
    /// the path correctly.
    program: PathBuf,
}

impl EventRelay {
    /// Opens the socket. Also returns the shell command that passes a pane's pipe to the relay. The
    /// caller must append the pane's id.
    pub fn listen(state: &Path) -> Result<(Self, String)> {
        let relay =
            Self { listener: control::listen_on(state, SOCKET)?, program: env::current_exe()? };
        let words = [relay.program.clone(), "tap".into(), state.join("run").join(SOCKET)];
        let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
        Ok((relay, shlex::try_join(words.context("a path is not UTF-8")?)?))
    }

    pub async fn serve(self, monitor: Monitor) {
        loop {
            if let Err(error) = self.run_relay(&monitor).await {
                return tracing::warn!("terminal events are off: {error}");
            }
            sleep(RESTART_DELAY).await;
        }
    }

    async fn run_relay(&self, monitor: &Monitor) -> io::Result<()> {
        let (ours, theirs) = UnixStream::pair()?;
        // In its own process group, the relay is not stopped by Ctrl-Z at the server's terminal.
        let mut relay = Command::new(&self.program)
            .arg("tap-relay")
            .process_group(0)
            .stdin(OwnedFd::from(self.listener.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .spawn()?;
        ours.set_nonblocking(true)?;
        let mut lines = BufReader::new(tokio::net::UnixStream::from_std(ours)?).lines();
        while let Some(line) = lines.next_line().await? {
            if let Ok((pane, event)) = serde_json::from_str(&line) {
                monitor.on_pipe_event(&pane, event);
            }
        }
        relay.wait().await.map(drop)
    }
}

//! The processes behind `terminal_events`: the command that tmux starts for each pane, and the
//! relay that the server keeps running.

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

#[derive(clap::Args)]
pub struct Arguments {
    socket: PathBuf,
    pane: String,
}

pub fn hand_over(Arguments { socket, pane }: &Arguments) -> Result<()> {
    Ok(tap::hand_over(socket, pane)?)
}

/// The relay's socket, which stays open from one relay to the next.
pub struct Taps {
    listener: UnixListener,
    /// As it was at start-up. Once it is upgraded, the system no longer says where it is.
    program: PathBuf,
}

impl Taps {
    /// Also gives the shell command that hands a pipe over, but for the pane's id.
    pub fn listen(state: &Path) -> Result<(Self, String)> {
        let taps =
            Self { listener: control::listen_on(state, SOCKET)?, program: env::current_exe()? };
        let words = [taps.program.clone(), "tap".into(), state.join("run").join(SOCKET)];
        let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
        Ok((taps, shlex::try_join(words.context("a path is not UTF-8")?)?))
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
        // A group of its own, which Ctrl-Z at the server's terminal does not stop.
        let mut relay = Command::new(&self.program)
            .arg("tap-relay")
            .process_group(0)
            .stdin(OwnedFd::from(self.listener.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .spawn()?;
        ours.set_nonblocking(true)?;
        let mut lines = BufReader::new(tokio::net::UnixStream::from_std(ours)?).lines();
        while let Some(line) = lines.next_line().await? {
            if let Ok((pane, heard)) = serde_json::from_str(&line) {
                monitor.hear(&pane, heard);
            }
        }
        relay.wait().await.map(drop)
    }
}

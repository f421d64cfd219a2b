//! `agent-monitor tap`, which tmux runs for each pane when `terminal_events` is on.

use std::path::PathBuf;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Arguments {
    socket: PathBuf,
    pane: String,
}

pub fn run(Arguments { socket, pane }: &Arguments) -> Result<()> {
    Ok(terminal_events::hand_over(socket, pane)?)
}

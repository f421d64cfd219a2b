//! The `agent-monitor` command. Each subcommand is a file in [`commands`]; the other modules are
//! what they share.

mod action;
mod addresses;
mod claude_settings;
mod commands;
mod control;
mod event_relay;
mod folders;
mod invitation;
mod listening;
mod logging;
mod panes;
mod settings;
mod shell_rc;
mod watching;

use std::{io, process::ExitCode, time::Duration};

use anyhow::Result;
use clap::Parser;
use tokio::runtime;

use crate::commands::Arguments;

fn main() -> ExitCode {
    let is_broken_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The program that read our output, such as `head`, has seen enough.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("agent-monitor: {error:#}");
            error.downcast_ref().map_or(ExitCode::FAILURE, action::Refused::exit_code)
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    #[allow(deprecated, reason = "the other provider adds minutes of C to every install")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    heap::share_between_threads();
    // Two workers are plenty, and a laptop with sixteen cores would otherwise get sixteen.
    let runtime = runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let result = runtime.block_on(commands::run(arguments));
    // The wait has a limit, because a thread that waits for a stalled disk would never finish.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}

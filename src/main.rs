//! The `agent-monitor` command: its arguments, and one module per subcommand.

mod addresses;
mod control;
mod devices;
mod doctor;
mod explain;
mod fleet;
mod folders;
mod invitation;
mod launchers;
mod listening;
mod manual;
mod pair;
mod scripts;
mod serve;
mod service;
mod settings;
mod shell_init;
mod taps;
mod token;
mod watching;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::settings::{Flags, Settings};

/// Watch and answer the agents, tests and builds in your tmux panes from a phone.
///
/// With no command, it runs the server.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server in the foreground
    Serve(Flags),
    /// Enter or create this directory's Claude Code session
    Cc(launchers::Arguments),
    /// Enter or create this directory's Codex session
    Cx(launchers::Arguments),
    /// Enter or create this directory's Claude Code team, with teammates in splits
    ClaudeTeams(launchers::Arguments),
    /// Show sessions, windows and panes, with their status
    Tree(scripts::tree::Arguments),
    /// Wait until a pane has a status
    Wait(scripts::wait::Arguments),
    /// Tag a pane or a session
    Tag(scripts::tag::Arguments),
    /// Send a notification from a pane
    Notify(scripts::report::Notify),
    /// Show a progress bar on a pane's card
    Progress(scripts::report::Progress),
    /// What tmux pipes a pane into, for terminal_events
    #[command(hide = true)]
    Tap(taps::Arguments),
    /// Reads those pipes for the server
    #[command(hide = true)]
    TapRelay,
    /// Show a one-time QR code and typeable code for a new device
    Pair(pair::Arguments),
    /// List the devices that are signed in, or revoke one
    Devices(devices::Arguments),
    /// Put several machines on one dashboard
    Fleet(fleet::Arguments),
    /// Print the token, or replace it
    Token(token::Arguments),
    /// Show the evidence and the rule behind a pane's status
    Explain(explain::Arguments),
    /// Print the shell integration: each command's status and duration, and cc and cx
    ShellInit(shell_init::Arguments),
    /// Check the set-up, and say how to fix what is wrong
    Doctor,
    /// Keep the server running in the background, with systemd or launchd
    Service(service::Arguments),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: std::path::PathBuf },
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("agent-monitor: {error:#}");
            ExitCode::FAILURE
        }
    }
}

// Two workers are plenty, and a laptop with sixteen cores would otherwise get sixteen.
#[tokio::main(worker_threads = 2)]
async fn run(Arguments { command, flags }: Arguments) -> Result<()> {
    #[allow(deprecated, reason = "the other provider adds minutes of C to every install")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let settings = || Settings::load(&flags);
    match command {
        None => serve::run(settings()?).await,
        Some(Command::Serve(own)) => serve::run(Settings::load(&own.or(&flags))?).await,
        Some(Command::Tree(arguments)) => scripts::tree::run(&settings()?, arguments).await,
        Some(Command::Wait(arguments)) => scripts::wait::run(&settings()?, arguments).await,
        Some(Command::Tag(arguments)) => scripts::tag::run(&settings()?, arguments).await,
        Some(Command::Notify(arguments)) => scripts::report::notify(&settings()?, arguments).await,
        Some(Command::Progress(arguments)) => {
            scripts::report::progress(&settings()?, arguments).await
        }
        Some(Command::Tap(arguments)) => taps::hand_over(&arguments),
        Some(Command::TapRelay) => Ok(tap::relay()?),
        Some(Command::Cc(arguments)) => launchers::run(&settings()?, "cc", arguments).await,
        Some(Command::Cx(arguments)) => launchers::run(&settings()?, "cx", arguments).await,
        Some(Command::ClaudeTeams(arguments)) => {
            launchers::run(&settings()?, launch::TEAMS, arguments).await
        }
        Some(Command::Pair(arguments)) => pair::run(&settings()?, arguments).await,
        Some(Command::Devices(arguments)) => devices::run(&settings()?, arguments).await,
        Some(Command::Explain(arguments)) => explain::run(&settings()?, arguments).await,
        Some(Command::ShellInit(arguments)) => shell_init::run(arguments),
        Some(Command::Doctor) => doctor::run(settings()).await,
        Some(Command::Service(arguments)) => service::run(&flags, arguments).await,
        Some(Command::Completions { shell }) => manual::completions(Arguments::command(), shell),
        Some(Command::Man { folder }) => manual::pages(Arguments::command(), &folder),
        Some(Command::Fleet(arguments)) => fleet::run(&settings()?, arguments).await,
        Some(Command::Token(arguments)) => token::run(&settings()?, arguments).await,
    }
}

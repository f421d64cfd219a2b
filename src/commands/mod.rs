//! The command line, with one file or folder for each subcommand.

mod answer;
mod completions;
mod devices;
mod doctor;
mod explain;
mod fleet;
mod launch;
mod man;
mod new;
mod notify;
mod pair;
mod progress;
mod restore;
mod send;
mod serve;
mod service;
mod setup;
mod shell_init;
mod status_line;
mod tag;
mod tap;
mod token;
mod tree;
mod wait;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::settings::{Flags, Settings};

/// Watch and answer the agents, tests and builds in your tmux panes from a phone.
///
/// With no command, it runs the server.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Connect a phone: find a way to reach this machine, start the server, and test a notification
    Setup(setup::Arguments),
    /// Run the server in the foreground
    Serve(Flags),
    /// Enter or create this directory's Claude Code session
    Cc(launch::Arguments),
    /// Enter or create this directory's Codex session
    Cx(launch::Arguments),
    /// Enter or create this directory's Claude Code team, with teammates in splits
    ClaudeTeams(launch::Arguments),
    /// Show sessions, windows and panes, with their status
    Tree(tree::Arguments),
    /// Wait until a pane has a status
    Wait(wait::Arguments),
    /// Type a reply in a pane
    Send(send::Arguments),
    /// Answer the prompt that is open in a pane
    Answer(answer::Arguments),
    /// Start a session with a launcher, and print its pane's id
    New(new::Arguments),
    /// Start the agents again that were lost with their tmux server, as in a reboot
    Restore(restore::Arguments),
    /// Tag a pane or a session
    Tag(tag::Arguments),
    /// Send a notification from a pane
    Notify(notify::Arguments),
    /// Show a progress bar on a pane's row
    Progress(progress::Arguments),
    /// What tmux pipes a pane into, for terminal_events
    #[command(hide = true)]
    Tap(tap::Arguments),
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
    /// Add or remove the status line through which Claude Code reports its quota
    StatusLine(status_line::Arguments),
    /// Check the set-up, and say how to fix what is wrong
    Doctor,
    /// Keep the server running in the background, with systemd or launchd
    Service(service::Arguments),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: std::path::PathBuf },
}

pub async fn run(Arguments { command, flags }: Arguments) -> Result<()> {
    let settings = || Settings::load(&flags);
    let Some(command) = command else { return serve::run(settings()?).await };
    match command {
        Command::Serve(own) => serve::run(Settings::load(&own.or(&flags))?).await,
        Command::Setup(arguments) => setup::run(&flags, arguments).await,
        Command::Cc(arguments) => launch::run(&settings()?, "cc", arguments).await,
        Command::Cx(arguments) => launch::run(&settings()?, "cx", arguments).await,
        Command::ClaudeTeams(arguments) => {
            launch::run(&settings()?, ::launch::TEAMS, arguments).await
        }
        Command::Tree(arguments) => tree::run(&settings()?, arguments).await,
        Command::Wait(arguments) => wait::run(&settings()?, arguments).await,
        Command::Send(arguments) => send::run(&settings()?, arguments).await,
        Command::Answer(arguments) => answer::run(&settings()?, arguments).await,
        Command::New(arguments) => new::run(&settings()?, arguments).await,
        Command::Restore(arguments) => restore::run(&settings()?, arguments).await,
        Command::Tag(arguments) => tag::run(&settings()?, arguments).await,
        Command::Notify(arguments) => notify::run(&settings()?, arguments).await,
        Command::Progress(arguments) => progress::run(&settings()?, arguments).await,
        Command::Tap(arguments) => tap::run(&arguments),
        Command::TapRelay => Ok(terminal_events::relay()?),
        Command::Pair(arguments) => pair::run(&settings()?, arguments).await,
        Command::Devices(arguments) => devices::run(&settings()?, arguments).await,
        Command::Fleet(arguments) => fleet::run(&settings()?, arguments).await,
        Command::Token(arguments) => token::run(&settings()?, arguments).await,
        Command::Explain(arguments) => explain::run(&settings()?, arguments).await,
        Command::ShellInit(arguments) => shell_init::run(arguments),
        Command::StatusLine(arguments) => status_line::run(arguments),
        Command::Doctor => doctor::run(settings()).await,
        Command::Service(arguments) => service::run(&flags, arguments).await,
        Command::Completions { shell } => completions::run(Arguments::command(), shell),
        Command::Man { folder } => man::run(Arguments::command(), &folder),
    }
}

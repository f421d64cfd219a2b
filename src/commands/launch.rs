//! `agent-monitor cc`, `cx` and `claude-teams`

use std::{
    env,
    io::{IsTerminal, Write, stdin, stdout},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tmux::Tmux;

use crate::{settings::Settings, watching};

/// An rc file may be slow, or ask a question that the person has yet to answer.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// Passed on to the agent. With --detach first, print the session's name and don't enter it
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Arguments {
    /// The words as they were typed: clap drops a `--` that comes first.
    fn verbatim(mut self) -> Vec<String> {
        let before = env::args_os().rev().nth(self.words.len());
        self.words.splice(..0, before.filter(|word| word == "--").map(|_| "--".to_owned()));
        self.words
    }
}

pub async fn run(settings: &Settings, launcher: &str, arguments: Arguments) -> Result<()> {
    let mut words = arguments.verbatim();
    let detach = words.first().is_some_and(|word| word == "--detach");
    words.drain(..usize::from(detach));
    ensure!(
        detach || stdin().is_terminal() || env::var_os("TMUX").is_some(),
        "there is no terminal to show the session on; put --detach first to only start it"
    );
    // A mistake in the rules must not keep anyone from starting an agent.
    let rules = watching::rules(&settings.folders.config).or_else(|error| {
        let profiles = watching::profiles(&settings.folders.config);
        profiles.inspect(|_| eprintln!("agent-monitor: {error:#}"))
    });
    let launchers = settings.launchers(&rules?);
    let launcher = launchers.get(launcher)?;
    tmux::installed_version().await?;
    let tmux = Tmux::new(settings.sockets[0].clone());
    let folder = env::current_dir().context("the current directory is gone")?;
    let session = launcher.open(&tmux, &folder).await?;
    if !session.created && !words.is_empty() {
        eprintln!("agent-monitor: {} exists already, so the arguments were not used", session.name);
    }
    let command = launcher.command(&words);
    let typing = session.run(&tmux, &command, PROMPT_TIMEOUT);
    if detach {
        typing.await?;
        return Ok(writeln!(stdout(), "{}", session.name)?);
    }
    // The session is shown while we wait to type, so that the person can answer any question that
    // the shell asks as it starts.
    let (typed, entered) = tokio::join!(typing, tmux.enter(session.number));
    typed?;
    entered.with_context(|| format!("{} is running, but can't be shown here", session.name))
}

//! `agent-monitor new`

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use model::{NewSession, StartOptions};
use server::bodies::{Start, Started};

use crate::{action, control::Control, settings::Settings};

#[derive(clap::Args)]
#[command(after_help = action::EXIT_STATUSES)]
pub struct Arguments {
    /// A launcher's name, such as claude, cc or shell
    launcher: String,
    /// Where to start it [default: the current folder, or with --machine the home folder]
    folder: Option<String>,
    /// A first message, sent once the agent is ready for it; or - to read it from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// The tmux session's name
    #[arg(long)]
    name: Option<String>,
    /// Start it in this branch's git worktree, which is made if there is none
    #[arg(long, value_name = "BRANCH")]
    worktree: Option<String>,
    /// The agent's mode, such as Plan or "Accept edits" [default: the mode that asks]
    #[arg(long)]
    mode: Option<String>,
    /// The agent's model, as its own --model takes it
    #[arg(long)]
    model: Option<String>,
    /// On a hub, the member to start it on
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    #[command(flatten)]
    options: action::Options,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let Arguments { launcher, folder, text, name, worktree, mode, model, machine, options } =
        arguments;
    let text = text.map(action::text_or_stdin).transpose()?;
    let control = Control::require(&settings.folders.state)?;
    let path = match machine {
        Some(_) => folder.unwrap_or_else(|| "~".to_owned()),
        None => {
            let folder = settings.folders.expand(folder.as_deref().unwrap_or("."));
            let path = std::path::absolute(folder).context("can't find that folder")?;
            path.to_str().context("that folder's path is not UTF-8")?.to_owned()
        }
    };
    let body = Start {
        session: NewSession { launcher, path, text },
        options: StartOptions { name, worktree, mode, model, ..StartOptions::default() },
        machine,
        request_id: options.request_id.clone(),
    };
    let Started { pane_id } =
        options.report(action::post(&control, "/api/session/new", &body).await)?;
    match pane_id {
        Some(id) if !options.json => Ok(writeln!(stdout(), "{id}")?),
        _ => Ok(()),
    }
}

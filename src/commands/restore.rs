//! `agent-monitor restore`

use std::io::{IsTerminal, Write, stdin, stdout};

use anyhow::{Result, bail, ensure};
use model::{ActionKind, Caller, LostAgent, Refusal, Restorable, Rights};
use server::bodies::{LostIds, LostResults};

use super::setup::console::Console;
use crate::{panes::Panes, settings::Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// The ids or sessions of the agents to restore [default: all]
    agents: Vec<String>,
    /// Only show the agents
    #[arg(long, conflicts_with = "dismiss")]
    list: bool,
    /// Stop offering the agents. Their conversations stay on disk
    #[arg(long)]
    dismiss: bool,
    /// Start the named agents even if they may not be the same agents, as with another provider
    #[arg(long, requires = "agents", conflicts_with_all = ["list", "dismiss"])]
    force: bool,
    /// Do not ask first. Without a terminal, it never does
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let Arguments { agents: wanted, list, dismiss, force, yes } = arguments;
    // Just after a reboot, the server may not be running yet.
    let panes = Panes::open(settings).await?;
    let mut agents = read(&panes).await?.sessions;
    let is_named = |agent: &LostAgent, name: &String| *name == agent.id || *name == agent.session;
    if let Some(unknown) =
        wanted.iter().find(|name| !agents.iter().any(|agent| is_named(agent, name)))
    {
        bail!(
            "{unknown} is not among the agents to restore; `agent-monitor restore --list` shows them"
        );
    }
    agents.retain(|agent| wanted.is_empty() || wanted.iter().any(|name| is_named(agent, name)));
    if agents.is_empty() {
        return Ok(writeln!(stdout(), "There are no agents to restore.")?);
    }
    agents.iter().try_for_each(print)?;
    // A running server applies its own `read_only` setting, so ours counts only without a server.
    let is_read_only = settings.read_only && matches!(panes, Panes::Own(_));
    ensure!(list || !is_read_only, "read_only is on, so nothing was done");

    let (question, done) =
        if dismiss { ("Dismiss these?", "Dismissed") } else { ("Restore these?", "Restored") };
    if list || !(Console { always_yes: yes || !stdin().is_terminal() }).confirm(question)? {
        return Ok(());
    }
    let ids: Vec<String> = agents.iter().map(|agent| agent.id.clone()).collect();
    let errors = act(&panes, &ids, dismiss, force).await?;
    for (LostAgent { session, .. }, error) in agents.iter().zip(&errors) {
        match error {
            None => writeln!(stdout(), "{done} {session}")?,
            Some(error) => eprintln!("agent-monitor: {session}: {error}"),
        }
    }
    let failed = errors.iter().flatten().count();
    ensure!(failed == 0, "{failed} of {} failed", ids.len());
    Ok(())
}

fn print(agent: &LostAgent) -> Result<()> {
    let LostAgent { id, session, path, command, .. } = agent;
    let problem = agent.problem.iter().map(|problem| match agent.can_force {
        true => format!(
            "It may not be the same agent: {problem}. `restore --force {id}` starts it anyway."
        ),
        false => format!("It can't be restored: {problem}."),
    });
    let details = [command.clone()].into_iter().chain(agent.notes.iter().cloned()).chain(problem);
    for line in [format!("{id}  {session}  {path}")]
        .into_iter()
        .chain(details.map(|detail| format!("    {detail}")))
    {
        // A member or a folder's name could otherwise send escape sequences to this terminal.
        writeln!(stdout(), "{}", line.replace(char::is_control, " "))?;
    }
    Ok(())
}

fn caller() -> Caller {
    Caller { name: "command".to_owned(), device: None, rights: Rights::Full }
}

async fn read(panes: &Panes) -> Result<Restorable> {
    match panes {
        Panes::Own(monitor) => Ok(monitor.restorable(&caller()).await?),
        Panes::Server(control) => control.get("/api/sessions/restorable").await,
    }
}

/// Restores or dismisses the agents with these ids. Returns the error of each agent, if any.
async fn act(
    panes: &Panes,
    ids: &[String],
    dismiss: bool,
    force: bool,
) -> Result<Vec<Option<String>>> {
    let (route, kind): (_, fn(String) -> ActionKind) = match dismiss {
        true => ("/api/sessions/dismiss", ActionKind::Dismiss),
        false if force => ("/api/sessions/restore", ActionKind::ForceRestore),
        false => ("/api/sessions/restore", ActionKind::Restore),
    };
    match panes {
        Panes::Own(monitor) => {
            let results = monitor.act_on_lost(&caller(), ids, kind, None).await?;
            Ok(results
                .into_iter()
                .map(|result| result.err().map(|Refusal { error, .. }| error))
                .collect())
        }
        Panes::Server(control) => {
            let body = LostIds { ids: ids.to_vec(), force, request_id: None };
            let LostResults { results } = control.post(route, &body).await?;
            Ok(results.into_iter().map(|result| Some(result.refusal?.error)).collect())
        }
    }
}

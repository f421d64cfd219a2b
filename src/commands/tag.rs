//! `agent-monitor tag`

use std::io::{Write, stdout};

use anyhow::{Context, Result, ensure};
use model::{ActionKind, Pane, PaneId};

use crate::{
    panes::{Panes, pane_id},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Tags to add. With none, the current tags are printed
    tags: Vec<String>,
    /// Remove these tags instead
    #[arg(long, requires = "tags")]
    remove: bool,
    /// Remove all other tags
    #[arg(long, conflicts_with = "remove")]
    clear: bool,
    /// The pane to tag [default: the calling pane]
    #[arg(long, value_parser = pane_id)]
    pane: Option<PaneId>,
    /// Tag the session with this exact name; or, with no name after it, the pane's session
    #[arg(long, value_name = "NAME")]
    session: Option<Option<String>>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    let panes = Panes::open(settings).await?;
    let pane = match &arguments.session {
        Some(Some(name)) => member(&panes, name).await?,
        _ => panes.chosen(arguments.pane.as_ref()).await?,
    };
    let mut tags = match arguments.session {
        Some(_) => pane.session_tags.clone(),
        None => pane.own_tags(),
    };
    if arguments.tags.is_empty() && !arguments.clear {
        return tags.iter().try_for_each(|tag| Ok(writeln!(stdout(), "{tag}")?));
    }
    if arguments.clear {
        tags.clear();
    }
    for tag in arguments.tags.iter().map(|tag| tag.trim().to_owned()) {
        match (arguments.remove, tags.contains(&tag)) {
            (true, _) => tags.retain(|other| *other != tag),
            (false, false) => tags.push(tag),
            (false, true) => {}
        }
    }
    let kind = match arguments.session {
        Some(_) => ActionKind::TagSession(pane.session.clone(), tags),
        None => ActionKind::TagPane(pane.id.clone(), tags),
    };
    panes.note(settings, &pane, kind).await
}

/// Returns any pane of the session called `name`. Fails if several sessions have that name.
async fn member(panes: &Panes, name: &str) -> Result<Pane> {
    // Reading any pane makes the server list all panes, which finds a session that has just
    // started.
    _ = panes.follow(&PaneId::new("", 0), &[]).await;
    let mut members = panes.board().await?.panes.into_iter().filter(|pane| pane.session == name);
    let first = members.next().with_context(|| {
        format!("no session is called {name:?}; to tag this pane's session, put --session last")
    })?;
    ensure!(
        members.all(|other| other.id.scope() == first.id.scope()),
        "several tmux servers have a session of that name; use --pane ID --session"
    );
    Ok(first)
}

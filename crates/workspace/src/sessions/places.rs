//! Lists the launchers, folders and worktrees that a new session can have.

use std::{cmp::Reverse, path::Path, sync::Arc};

use launch::agent;
use model::{Launcher, Places, Refusal};
use watch::{Config, PaneSnapshot, Watcher};

use crate::worktrees;

pub async fn list(watcher: &Watcher, folder: Option<String>) -> Result<Places, Refusal> {
    let config = watcher.config().clone();
    let mut snapshots: Vec<_> = watcher.state().panes.values().cloned().collect();
    snapshots.sort_by_key(|snapshot| Reverse(snapshot.pane.updated_at));
    let in_use = snapshots.iter().map(|snapshot| snapshot.pane.path.clone().into()).collect();

    let path = config.folders().resolve(folder.as_deref().unwrap_or("~")).await?;
    let (mut places, root) = (config.folders().list(&path, in_use).await?, git::root(&path).await?);
    for pane in snapshots.iter().map(|snapshot| &snapshot.pane) {
        let (Some(name), other) = (pane.agent_name(), Path::new(&pane.path)) else { continue };
        let is_below = root.as_ref().is_some_and(|root| other.starts_with(root));
        if other == path || is_below && git::root(other).await.as_ref() == Ok(&root) {
            places.agents.push(name.to_owned());
        }
    }
    if let Some(root) = root {
        places.repository = worktrees::offer(watcher, &root).await;
    }
    places.launchers =
        disk::read("the folders on PATH", move || launchers(&config, &snapshots)).await?;
    Ok(places)
}

/// The launchers to offer. An agent's launcher is offered only if the agent is installed or
/// running. Blocks the thread.
fn launchers(config: &Config, snapshots: &[Arc<PaneSnapshot>]) -> Vec<Launcher> {
    let is_offered = |launcher: &&launch::Launcher| {
        launcher.agent.as_ref().is_none_or(|profile| {
            let is_running =
                snapshots.iter().any(|snapshot| snapshot.pane.agent.as_ref() == Some(&profile.id));
            is_running || agent::is_installed(profile.program(), &config.home)
        })
    };
    let describe = |launcher: &launch::Launcher| {
        let command = launcher.command(&[]);
        Launcher {
            name: launcher.name.clone(),
            command: agent::shown(&command),
            asks: launcher.agent.is_some(),
            agent_name: launcher.agent.as_ref().map(|profile| profile.name.clone()),
            modes: launcher.other_modes(),
            takes_model: launcher.takes_model(),
            skips_permissions: config
                .rules
                .profiles()
                .any(|profile| agent::skips_permissions(profile, &command)),
        }
    };
    config.launchers.all().iter().filter(is_offered).map(describe).collect()
}

//! Lists the launchers, folders and worktrees that a new session can have.

use std::{cmp::Reverse, path::PathBuf};

use launch::agent;
use model::{Launcher, Places, Refusal};

use super::blocking;
use crate::{
    Monitor,
    sessions::{agents_where, worktrees},
};

pub async fn list(monitor: &Monitor, folder: Option<String>) -> Result<Places, Refusal> {
    let own = monitor.clone();
    let (mut places, root) = blocking(move || read(&own, folder.as_deref())).await?;
    if let Some(root) = root {
        places.repository = worktrees::offer(monitor, &root).await;
    }
    Ok(places)
}

/// All but the repository, and the top of the folder's checkout.
fn read(monitor: &Monitor, folder: Option<&str>) -> Result<(Places, Option<PathBuf>), Refusal> {
    let config = &monitor.0.config;
    let mut snapshots: Vec<_> = monitor.0.state.borrow().panes.values().cloned().collect();
    snapshots.sort_by_key(|snapshot| Reverse(snapshot.pane.updated_at));
    let in_use = snapshots.iter().map(|snapshot| snapshot.state.path.clone().into()).collect();

    let is_offered = |launcher: &&launch::Launcher| {
        launcher.agent.as_ref().is_none_or(|profile| {
            let is_running = snapshots.iter().any(|it| it.pane.agent.as_ref() == Some(&profile.id));
            is_running || agent::is_installed(profile.program(), &config.home)
        })
    };
    let describe = |launcher: &launch::Launcher| {
        let command = launcher.command(&[]);
        Launcher {
            name: launcher.name.clone(),
            command: agent::shown(&command),
            asks: launcher.agent.is_some(),
            skips_permissions: config
                .rules
                .profiles()
                .any(|it| agent::skips_permissions(it, &command)),
        }
    };
    let launchers = config.launchers.all().iter().filter(is_offered).map(describe).collect();

    let path = config.folders().resolve(folder.unwrap_or("~"))?;
    let root = git::root(&path);
    let agents = agents_where(monitor, |other| {
        other == path || (root.is_some() && git::root(other) == root)
    });
    Ok((Places { launchers, agents, ..config.folders().list(folder, in_use)? }, root))
}

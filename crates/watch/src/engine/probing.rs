//! Runs the probes for a round, each on a thread that may stall without stalling the engine.

use std::{path::Path, sync::Arc};

use detect::Evidence;
use probe::{Batch, Probed, variables, working_folder};
use tmux::{NestedClient, PaneState};

use crate::Config;

/// [`Batch::probe`] for each of `panes`.
pub async fn evidence(config: &Arc<Config>, panes: Vec<PaneState>) -> Vec<Probed> {
    let (batch, mut all) = (Arc::new(Batch::read(config.system(), &panes).await), Vec::new());
    for pane in panes {
        let (batch, config) = (batch.clone(), config.clone());
        // Even reading `/proc` hangs for a program that is waiting for a stalled disk.
        let probed = disk::look(pane.tty.clone(), move || batch.probe(config.system(), pane));
        all.push(probed.await.unwrap_or_default());
    }
    all
}

/// If a pane's program is another tmux, a name for the inner pane and that pane's program. The name
/// changes whenever input would go somewhere else.
pub async fn nested_target(
    config: &Arc<Config>,
    pane: &PaneState,
    evidence: &Evidence,
) -> Option<String> {
    // An attached client puts the terminal in raw mode. A script's `tmux send-keys` does not.
    let is_raw = evidence.tty.is_some_and(|tty| !tty.canonical);
    let foreground = evidence.foreground.as_ref().filter(|_| is_raw)?;
    let is_tmux = |program: &String| Path::new(program).ends_with("tmux");
    let process =
        foreground.processes.iter().find(|process| process.argv.first().is_some_and(is_tmux))?;
    let (config, pid, argv) = (config.clone(), process.pid, process.argv.clone());
    let client = disk::look(&pane.tty, move || {
        let environment = variables(config.system(), pid, &NestedClient::VARIABLES).map(|values| {
            let pairs = NestedClient::VARIABLES.into_iter().zip(values);
            pairs.filter_map(|(name, value)| Some((name, value?))).collect()
        });
        let folder = working_folder(config.system(), pid).filter(|folder| folder.is_dir());
        NestedClient { argv, environment, folder }
    });
    client.await.ok()?.target(pane.program_tty()).await
}

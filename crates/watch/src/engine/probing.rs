//! Runs the probes for a round, each on a thread that may stall without stalling the engine.

use std::{path::Path, sync::Arc, time::Duration};

use detect::Evidence;
use probe::{Batch, Probed, variables, working_folder};
use tmux::{NestedClient, PaneState};
use tokio::time::Instant;

use crate::Config;

/// How long one run of `ps` serves for a pane that keeps printing.
const LISTING_LIFE: Duration = Duration::from_secs(10);

/// The processes that were listed for a pane.
#[derive(Clone)]
pub struct Processes {
    batch: Arc<Batch>,
    listed_at: Instant,
    /// What tmux called the pane's program then.
    command: String,
}

impl Processes {
    /// Lists the processes of all `panes` at once.
    pub async fn list(config: &Config, panes: &[PaneState]) -> Vec<Self> {
        let (listed_at, batch) = (Instant::now(), Batch::read(config.system(), panes).await);
        let batch = Arc::new(batch);
        let of_pane = |pane: &PaneState| Self {
            batch: batch.clone(),
            listed_at,
            command: pane.command.clone(),
        };
        panes.iter().map(of_pane).collect()
    }

    /// Whether the listing will do for a capture that only new output has caused.
    pub fn still_describe(&self, config: &Config, pane: &PaneState) -> bool {
        self.listed_at.elapsed() < LISTING_LIFE
            && self.command == pane.command
            && self.batch.still_describes(config.system(), pane)
    }

    pub async fn probe(&self, config: &Arc<Config>, pane: PaneState) -> Probed {
        let (batch, config) = (self.batch.clone(), config.clone());
        // Even reading `/proc` hangs for a program that is waiting for a stalled disk.
        let probed = disk::look(pane.tty.clone(), move || batch.probe(config.system(), pane));
        probed.await.unwrap_or_default()
    }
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

//! Gathers the evidence that tmux does not have: a pane's processes, its terminal's mode, and what
//! its agent's own files say.

mod agent;
mod claude;
mod confinement;
#[cfg(target_os = "linux")]
mod linux;
mod nested;
pub mod open_files;
pub(crate) mod program;
mod ps;

use std::sync::Arc;

use detect::{Evidence, TtyMode};
use tmux::PaneState;

pub use self::agent::{
    all_processes, data_folder, directory, environment, servers_folder, started_at, variables,
    working_folder, working_folders,
};
pub use self::confinement::confinement;
pub(crate) use self::nested::nested_target;
use crate::Config;

/// For each pane, an [`Evidence`] that has only the processes, the terminal's mode and the agent's
/// files filled in. What can't be found out is left empty.
pub(crate) async fn probe(config: Arc<Config>, panes: Vec<PaneState>) -> Vec<Evidence> {
    let table = match config.has_proc() {
        true => None,
        false => Some(ps::Table::read(&config.rules, &panes).await),
    };
    let probe_pane = Arc::new(move |pane: &PaneState| {
        let mut evidence = Evidence::default();
        match &table {
            Some(table) if pane.death.is_none() => evidence.foreground = table.foreground(pane),
            #[cfg(target_os = "linux")]
            None if pane.death.is_none() => evidence.foreground = linux::foreground(pane),
            #[cfg(target_os = "linux")]
            None => evidence.exit = linux::uncollected_exit(pane.pid, pane.server.pid),
            _ => {}
        }
        // A dead pane's terminal may belong to another program by now.
        if pane.death.is_none() {
            let mode = pane.canonical_and_echo();
            evidence.tty = mode.map(|(canonical, echo)| TtyMode { canonical, echo });
        }
        if evidence.tty.is_some_and(|tty| !tty.canonical) {
            agent::read_files(&config, &mut evidence);
        }
        let job = evidence.foreground.as_ref().map_or(&[][..], |job| &job.processes);
        evidence.agent_directory = directory(&config, job, pane.path.as_ref());
        evidence
    });
    let mut all = Vec::new();
    for pane in panes {
        // Even reading `/proc` hangs for a program that is waiting for a stalled disk.
        let probe_pane = probe_pane.clone();
        all.push(disk::look(pane.tty.clone(), move || probe_pane(&pane)).await.unwrap_or_default());
    }
    all
}

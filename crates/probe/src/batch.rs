//! Probes the panes that one round has captured.

use detect::{Evidence, TtyMode};
use tmux::PaneState;

#[cfg(target_os = "linux")]
use crate::linux;
use crate::{System, agent, ps};

/// Without `/proc`, this holds the result of one run of `ps` for all the panes.
pub struct Batch(Option<ps::Table>);

impl Batch {
    pub async fn read(system: System<'_>, panes: &[PaneState]) -> Self {
        match system.has_proc {
            true => Self(None),
            false => Self(Some(ps::Table::read(system.rules, panes).await)),
        }
    }

    /// An [`Evidence`] that has only the pane's processes, its terminal's mode and its agent's files
    /// filled in. What can't be found out is left empty. Blocks the thread.
    pub fn evidence(&self, system: System, pane: &PaneState) -> Evidence {
        let mut evidence = Evidence::default();
        match &self.0 {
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
            agent::read_files(system, &mut evidence);
        }
        let job = evidence.foreground.as_ref().map_or(&[][..], |job| &job.processes);
        evidence.agent_directory = agent::directory(system, job, pane.path.as_ref());
        evidence
    }
}

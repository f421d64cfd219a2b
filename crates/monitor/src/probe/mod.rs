//! Gathers the evidence that tmux does not have: a pane's processes and its terminal's mode.

mod claude;
mod procfs;
mod ps;

use std::path::PathBuf;

use detect::{Evidence, TtyMode};
use tmux::PaneState;

/// Where to learn about processes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// Linux's `/proc`.
    Proc,
    /// The `ps` program, which macOS has too.
    Ps,
}

/// For each pane, evidence with only those parts filled in. What can't be learnt is left out.
pub async fn probe(source: Source, claude_folder: PathBuf, panes: Vec<PaneState>) -> Vec<Evidence> {
    let count = panes.len();
    let table = match source {
        Source::Proc => None,
        Source::Ps => Some(ps::Table::read(&panes).await),
    };
    let one = move |pane: &PaneState| {
        // A dead pane's terminal may be someone else's by now.
        if pane.death.is_some() {
            let exit = table.is_none().then(|| procfs::uncollected_exit(pane.pid, pane.server.pid));
            return Evidence { exit: exit.flatten(), ..Evidence::default() };
        }
        let foreground = match &table {
            Some(table) => table.foreground(pane),
            None => procfs::foreground(pane),
        };
        let tty = pane.canonical_and_echo().map(|(canonical, echo)| TtyMode { canonical, echo });
        let full_screen = foreground.as_ref().filter(|_| tty.is_some_and(|tty| !tty.canonical));
        let agent_session = full_screen.and_then(|job| claude::session(&claude_folder, job));
        Evidence { foreground, tty, agent_session, ..Evidence::default() }
    };
    let all = tokio::task::spawn_blocking(move || panes.iter().map(one).collect());
    all.await.unwrap_or_else(|_| vec![Evidence::default(); count])
}

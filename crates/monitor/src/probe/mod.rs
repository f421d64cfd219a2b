//! Gathers the evidence that tmux does not have: a pane's processes and its terminal's mode.

mod procfs;
mod ps;
mod tty;

use detect::Evidence;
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
pub async fn probe(source: Source, panes: Vec<PaneState>) -> Vec<Evidence> {
    let count = panes.len();
    let table = match source {
        Source::Proc => None,
        Source::Ps => Some(ps::Table::read(&panes).await),
    };
    let one = move |pane: &PaneState| {
        // A dead pane's pid and terminal may be someone else's by now.
        if pane.death.is_some() {
            return Evidence::default();
        }
        let foreground = match &table {
            Some(table) => table.foreground(pane),
            None => procfs::foreground(pane),
        };
        Evidence { foreground, tty: tty::mode(&pane.tty), ..Evidence::default() }
    };
    let all = tokio::task::spawn_blocking(move || panes.iter().map(one).collect());
    all.await.unwrap_or_else(|_| vec![Evidence::default(); count])
}

//! The commands for scripts. Each asks the running server, or else looks at tmux itself.

mod panes;
pub mod report;
pub mod tag;
pub mod tree;
pub mod wait;

use model::PaneId;

/// Reads `%4`, or just `4`.
pub fn pane_id(text: &str) -> Result<PaneId, &'static str> {
    PaneId::from_page(text).map_or_else(|| text.parse(), Ok).map_err(|_| "a pane id looks like %4")
}

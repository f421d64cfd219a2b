//! Refusals that the crates which depend on `watch` share, so that the wording is the same.

use model::{Code, PaneId, Refusal};

/// The refusal for a pane that is gone, is hidden or never existed. A caller can't tell these cases
/// apart.
pub fn no_pane(id: &PaneId) -> Refusal {
    Code::NotFound.because(format!("there is no pane {id}; it may have closed"))
}

pub fn unavailable(error: tmux::Error) -> Refusal {
    Code::TmuxUnavailable.because(error.to_string())
}

pub fn unwritable(error: std::io::Error) -> Refusal {
    Code::Storage.because(format!("can't write to the state folder: {error}"))
}

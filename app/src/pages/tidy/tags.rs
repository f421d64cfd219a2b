//! Helps a person to recognise a session's panes.

use model::{Pane, distinct};

/// The tags of these panes, each after a space.
pub fn tags(panes: &[Pane]) -> String {
    let tags = distinct(panes.iter().flat_map(|pane| &pane.tags));
    tags.into_iter().flat_map(|tag| [" #", tag]).collect()
}

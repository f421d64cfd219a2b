//! Makes one entry per visible pane out of tmux's listing.

use std::collections::{BTreeMap, HashSet};

use tmux::{Listed, PaneState, Place};

use crate::SessionFilter;

/// The visible panes by number, each with its visible places, oldest session first.
///
/// A pane is hidden if any of its sessions is hidden, so that linking its window or grouping its
/// session can't reveal the pane.
pub fn visible(
    listed: Vec<Listed>,
    filter: &SessionFilter,
) -> BTreeMap<u32, (PaneState, Vec<Place>)> {
    let hidden = listed.iter().filter(|row| filter.hides(&row.place.session));
    let hidden: HashSet<u32> = hidden.map(|row| row.state.number).collect();
    let mut panes = BTreeMap::<u32, (PaneState, Vec<Place>)>::new();
    for Listed { state, place } in listed {
        if filter.shows(&place.session) && !hidden.contains(&state.number) {
            let (_, places) = panes.entry(state.number).or_insert((state, Vec::new()));
            places.push(place);
            places.sort_by_key(|place| place.session_number);
        }
    }
    panes
}

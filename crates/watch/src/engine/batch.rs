//! Chooses the panes that one round captures. This module does no I/O.
//!
//! tmux serves nobody else while it captures, so the number of cells in a round is limited. Every
//! cell is counted as if it were coloured, since a blank pane can fill up at any moment.

use std::cmp::Reverse;

use model::{Timestamp, limits};
use tmux::PaneState;

use super::schedule::Cause;

/// Capturing this many cells takes tmux about a tenth of a second, if each has its own colour.
const MAX_CELLS: usize = 240_000;

/// Even small panes are limited, because each pane costs two tmux commands and a look at the pane's
/// processes.
const MAX_PANES: usize = 48;

/// A pane whose capture is due.
pub struct Candidate {
    pub number: u32,
    pub cause: Cause,
    pub viewed: bool,
    pub captured_at: Timestamp,
    pub cells: usize,
}

/// How many cells a capture reads. A capture with history reads the screen a second time, below the
/// history.
pub fn cells(pane: &PaneState, with_history: bool) -> usize {
    let (width, height) = (usize::from(pane.width), usize::from(pane.height));
    let history = (pane.history as usize).min(limits::TAIL_LINES) + height;
    width * (height + if with_history { history } else { 0 })
}

/// Takes the strongest causes first, and among equals the panes that have waited longest.
///
/// Viewed panes have a budget of their own, so that viewed and unviewed panes can't starve each
/// other. A pane that is larger than a whole budget gets that budget to itself.
pub fn choose(mut due: Vec<Candidate>) -> Vec<Candidate> {
    due.sort_by_key(|pane| (Reverse(pane.cause), pane.captured_at));
    let (mut viewed_cells, mut other_cells) = (0, 0);
    due.retain(|pane| {
        let spent = if pane.viewed { &mut viewed_cells } else { &mut other_cells };
        let cost = pane.cells.max(MAX_CELLS / MAX_PANES);
        let fits = *spent == 0 || *spent + cost <= MAX_CELLS;
        *spent += if fits { cost } else { 0 };
        fits
    });
    due
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(count: u32, cells: usize) -> Vec<Candidate> {
        let (cause, viewed) = (Cause::Urgent, false);
        let captured_at = |number: u32| Timestamp(number.into());
        let pane =
            |number| Candidate { number, cause, viewed, captured_at: captured_at(number), cells };
        (0..count).map(pane).collect()
    }

    #[test]
    fn larger_panes_make_a_smaller_batch_and_none_is_too_large() {
        let sizes = [80 * 24, 200 * 50, 500 * 200, 2000 * 2000];
        assert_eq!(sizes.map(|cells| choose(due(600, cells)).len()), [48, 24, 2, 1]);
    }

    #[test]
    fn a_pane_that_an_action_waits_for_goes_first_and_a_viewed_one_goes_too() {
        let mut panes = due(600, 500 * 200);
        panes[599].cause = Cause::Requested;
        (panes[598].cause, panes[598].viewed) = (Cause::Output, true);
        assert!(choose(panes).iter().map(|pane| pane.number).eq([599, 0, 598]));
    }
}

//! Throttles a viewed pane that prints faster than anyone can read. This module does no I/O.
//!
//! All of such a pane's last lines are new at each capture, and sending them would overload a
//! phone's connection and its browser's main thread. So only the pane's last screenful is shown,
//! and less often, until the output slows down.

use std::{sync::Arc, time::Duration};

use model::{Cursor, Output, Splice};

/// How often a flooding pane is captured.
pub const GAP: Duration = Duration::from_millis(120);

/// Fewer new lines than this between two captures never count as a flood, however short the pane
/// is.
const FEWEST_LINES: usize = 60;

/// A flood ends only after this many calm captures in a row, because output can stall for a moment
/// on a loaded machine.
const CALM_CAPTURES: u8 = 5;

/// One pane's recent captures.
#[derive(Default)]
pub struct Flood {
    last: Option<Arc<Output>>,
    /// How many captures had mostly new lines since the pane was last calm. A single such capture
    /// is just a long answer, and not a flood.
    bursts: u8,
    /// How many captures in a row have had few new lines.
    calm_captures: u8,
}

impl Flood {
    pub fn is_on(&self) -> bool {
        self.bursts > 1
    }

    /// Takes the newest output of a pane with `height` rows, and returns the part to show.
    pub fn thin(&mut self, output: Option<Output>, height: usize) -> Option<Arc<Output>> {
        let new = output.map(Arc::new);
        let old = std::mem::replace(&mut self.last, new.clone());
        let burst = old.zip(new.as_ref()).is_some_and(|(old, new)| {
            Splice::between(&old.lines, &new.lines).insert.len() > FEWEST_LINES.max(height)
        });
        self.calm_captures = if burst { 0 } else { self.calm_captures.saturating_add(1) };
        self.bursts = match new.is_some() && self.calm_captures < CALM_CAPTURES {
            true if burst => self.bursts.saturating_add(1),
            true if self.is_on() => self.bursts,
            _ => 0,
        };
        let output = new?;
        if !self.is_on() {
            return Some(output);
        }
        let start = output.lines.len().saturating_sub(height);
        let moved = |at: Cursor| Some(Cursor { line: at.line.checked_sub(start)?, ..at });
        let (lines, cursor) = (output.lines[start..].to_vec(), output.cursor.and_then(moved));
        Some(Arc::new(Output { lines, cursor, more: true }))
    }
}

#[cfg(test)]
mod tests {
    use model::Line;

    use super::*;

    #[test]
    fn only_a_lasting_flood_is_thinned_and_only_while_it_lasts() {
        let mut flood = Flood::default();
        let shown =
            [300, 310, 1000, 2000, 2000, 3000, 3001, 3002, 3003, 3004, 3005].map(|end: usize| {
                let lines =
                    (end - 300..end).map(|number| Line::plain(&number.to_string())).collect();
                let output = flood.thin(Some(Output { lines, ..Output::default() }), 24).unwrap();
                assert_eq!(output.lines.last().unwrap().text(), (end - 1).to_string());
                output.lines.len()
            });
        assert_eq!(shown, [300, 300, 300, 24, 24, 24, 24, 24, 24, 24, 300]);
    }
}

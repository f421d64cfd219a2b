//! The lines of a screen that a dashboard row shows.

use crate::{page::Row, verdict::PREVIEW_LINES};

/// The last few rows that have text.
pub(crate) fn preview(rows: &[Row]) -> Vec<String> {
    let rows = rows.iter().rev().filter(|row| !row.is_blank()).take(PREVIEW_LINES);
    let mut lines: Vec<_> = rows.map(|row| row.text.clone()).collect();
    lines.reverse();
    lines
}

//! Turns a capture into the lines and the cursor that a pane's page shows.

use model::{Cursor, Line, Output};
use tmux::Capture;
use unicode_width::UnicodeWidthChar;

/// The last `limit` lines of a capture. The history is moved out of `capture`.
pub fn of(capture: &mut Capture, limit: usize) -> Output {
    let Capture { state, rows, joined, .. } = capture;
    // The history behind an alternate screen belongs to the shell, so that history is not shown.
    let joined = joined.take().filter(|_| !state.alternate);
    let more = joined.is_some() && state.history as usize > limit;
    let mut lines = joined.unwrap_or_else(|| rows.clone());
    let cursor = state.cursor_visible.then(|| locate(state.cursor, rows, &lines)).flatten();

    let written = lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
    let end = written.max(cursor.map_or(0, |cursor| cursor.line + 1));
    // The limit counts lines of output, so the cursor's empty line does not count towards it.
    let start = written.saturating_sub(limit);
    lines.truncate(end);
    lines.drain(..start);
    let cursor = cursor.and_then(|at| Some(Cursor { line: at.line.checked_sub(start)?, ..at }));
    Output { lines, cursor, more: more || start > 0 }
}

/// Finds a cell of the screen in the joined lines, by matching rows to lines from the bottom up.
fn locate((x, y): (u16, u16), rows: &[Line], lines: &[Line]) -> Option<Cursor> {
    // Spaces are not counted, because a row has lost its trailing spaces and a joined line has not.
    let ink = |line: &Line| line.chars().filter(|(c, _)| *c != ' ').count();
    let (y, mut top) = (usize::from(y), rows.len());
    let row = rows.get(y)?;
    for (index, line) in lines.iter().enumerate().rev() {
        let mut left = ink(line);
        loop {
            top = top.checked_sub(1)?;
            left = left.saturating_sub(ink(&rows[top]));
            if top == y {
                return Some(Cursor {
                    line: index,
                    column: row_start(line, left, row) + column(row, x),
                });
            }
            if left == 0 {
                break;
            }
        }
    }
    None
}

/// Where `row` starts in `line`, given how many characters other than spaces come before it.
fn row_start(line: &Line, ink_before: usize, row: &Line) -> usize {
    if ink_before == 0 {
        return 0;
    }
    let mut inked = line.chars().enumerate().filter(|(_, (c, _))| *c != ' ').map(|(at, _)| at);
    let indent = row.chars().take_while(|(c, _)| *c == ' ').count();
    inked.nth(ink_before).map_or(line.chars().count(), |at| at.saturating_sub(indent))
}

/// How many characters of `row` come before cell `x`.
fn column(row: &Line, x: u16) -> usize {
    let (mut cells, mut count) = (usize::from(x), 0);
    for (c, _) in row.chars() {
        let Some(left) = cells.checked_sub(c.width().unwrap_or(1)) else { break };
        (cells, count) = (left, count + 1);
    }
    count + cells
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(cell: (u16, u16), rows: &[&str], joined: &[&str]) -> (usize, usize) {
        let lines = |texts: &[&str]| texts.iter().map(|text| Line::plain(text)).collect::<Vec<_>>();
        let cursor = locate(cell, &lines(rows), &lines(joined)).unwrap();
        (cursor.line, cursor.column)
    }

    #[test]
    fn the_cursor_is_found_past_history_wraps_and_wide_characters() {
        assert_eq!(at((2, 1), &["one", "$", ""], &["old", "one", "$", ""]), (2, 2));
        assert_eq!(at((2, 1), &["$ ab", "cd", ""], &["$ ab cd", ""]), (0, 7));
        assert_eq!(at((1, 0), &["$ abc", "de"], &["$ abcde"]), (0, 1));
        assert_eq!(at((6, 0), &["$ 继续"], &["$ 继续"]), (0, 4));
    }
}

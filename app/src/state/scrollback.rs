//! The lines of the open pane. A line keeps its key for as long as its text is unchanged. So its
//! DOM element stays while the output around it changes, and with it a reader's place and
//! selection.

use std::sync::Arc;

use model::{Cursor, Line, Output, Splice, limits::HISTORY_LINES};

/// This many consecutive lines are enough to tell one place in a pane's history from another.
const OVERLAP: usize = 20;

/// One line on the page.
#[derive(Clone)]
pub struct Row {
    pub key: usize,
    /// `None` stands for lines that went by too fast to be sent.
    pub line: Option<Arc<Line>>,
}

impl Row {
    fn shows(&self, line: &Line) -> bool {
        self.line.as_deref() == Some(line)
    }
}

/// A pane's latest lines as the server sends them, which are called the tail. Earlier lines are
/// kept too while someone is reading them.
#[derive(Default)]
pub struct Scrollback {
    earlier: Vec<Row>,
    tail: Vec<Row>,
    cursor: Option<Cursor>,
    /// Whether tmux has lines before the first one here.
    more: bool,
    keys: usize,
}

impl Scrollback {
    pub fn new(output: Output) -> Self {
        let mut scrollback = Self::default();
        scrollback.show(output, 0, false);
        scrollback
    }

    /// Every row. The row that has the cursor comes with the cursor's column.
    pub fn rows(&self) -> Vec<(Row, Option<usize>)> {
        let cursor = self.cursor.map(|cursor| (cursor.line + self.earlier.len(), cursor.column));
        let column = |index| cursor.filter(|(line, _)| *line == index).map(|(_, column)| column);
        let rows = self.earlier.iter().chain(&self.tail).enumerate();
        rows.map(|(index, row)| (row.clone(), column(index))).collect()
    }

    /// How many lines there are, if older lines can still be fetched.
    pub fn extendable(&self) -> Option<usize> {
        Some(self.earlier.len() + self.tail.len()).filter(|len| self.more && *len < HISTORY_LINES)
    }

    /// Replaces the whole tail. See [`Self::redraw`].
    pub fn show(&mut self, output: Output, height: usize, reading: bool) {
        let old: Vec<_> = self.tail.iter().filter_map(|row| row.line.as_deref().cloned()).collect();
        let splice = Splice::between(&old, &output.lines);
        self.redraw(splice, output.cursor, output.more, height, reading);
    }

    /// Applies a change to the tail of a pane of `height` rows. While someone is `reading`, lines
    /// that scroll off the tail stay on the page.
    pub fn redraw(
        &mut self,
        splice: Splice<Line>,
        cursor: Option<Cursor>,
        more: bool,
        height: usize,
        reading: bool,
    ) {
        let start = splice.scroll + splice.keep;
        let rewritten = self.tail.len().saturating_sub(start + splice.keep_end);
        let old = self.tail.clone();
        let mut replaced = old.iter().skip(start).take(rewritten);
        let splice = splice.map(|line| match replaced.next() {
            Some(row) if row.shows(&line) => row.clone(),
            _ => self.row(Some(line)),
        });
        let scrolled = splice.apply(&mut self.tail);
        self.cursor = cursor;

        if !(reading && more) {
            self.earlier.clear();
            self.more = more;
        } else if height > 0 && rewritten > height {
            // A program can only rewrite its screen, so this tail is another stretch of output.
            let gap = self.row(None);
            self.earlier.extend(old.into_iter().chain([gap]));
            for row in &mut self.tail {
                self.keys += 1;
                row.key = self.keys;
            }
        } else {
            self.earlier.extend(scrolled);
        }
        if self.earlier.len() > HISTORY_LINES {
            self.earlier.drain(..self.earlier.len() - HISTORY_LINES);
        }
    }

    /// Puts the lines of `history` that are older than the tail in front of the tail.
    pub fn extend_back(&mut self, history: Output) {
        let head = &self.tail[..self.tail.len().min(OVERLAP)];
        let latest = history.lines.len().saturating_sub(self.tail.len());
        let starts_tail =
            |at: &usize| head.iter().zip(&history.lines[*at..]).all(|(row, line)| row.shows(line));
        // Output went on while the request was under way, so take the match that is nearest to
        // where the tail should start.
        let candidates =
            (0..=history.lines.len() - head.len().min(history.lines.len())).filter(starts_tail);
        let end = candidates.min_by_key(|at| at.abs_diff(latest)).unwrap_or(latest);
        self.earlier =
            history.lines.into_iter().take(end).map(|line| self.row(Some(line))).collect();
        self.more = history.more;
    }

    fn row(&mut self, line: Option<Line>) -> Row {
        self.keys += 1;
        Row { key: self.keys, line: line.map(Arc::new) }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    const HEIGHT: usize = 3;

    fn output(numbers: impl IntoIterator<Item = usize>) -> Output {
        let lines = numbers.into_iter().map(|number| Line::plain(&number.to_string())).collect();
        Output { lines, cursor: None, more: true }
    }

    fn text(scrollback: &Scrollback) -> Vec<String> {
        let text = |(row, _): (Row, _)| row.line.map_or("…".into(), |line| line.text());
        scrollback.rows().into_iter().map(text).collect()
    }

    fn numbers(range: Range<usize>) -> Vec<String> {
        range.map(|number| number.to_string()).collect()
    }

    fn keys(scrollback: &Scrollback) -> Vec<usize> {
        scrollback.rows().iter().map(|(row, _)| row.key).collect()
    }

    #[test]
    fn lines_stay_for_a_reader_and_go_once_they_follow_again() {
        let mut scrollback = Scrollback::new(output(0..10));
        let before = keys(&scrollback);
        scrollback.show(output(2..12), HEIGHT, true);
        assert_eq!(text(&scrollback), numbers(0..12));
        assert_eq!(keys(&scrollback)[..10], before);
        scrollback.show(output(3..13), HEIGHT, false);
        assert_eq!(text(&scrollback), numbers(3..13));
    }

    #[test]
    fn a_flood_leaves_the_lines_being_read_and_marks_the_gap() {
        let mut scrollback = Scrollback::new(output(0..10));
        scrollback.show(output(50..60), HEIGHT, true);
        assert_eq!(text(&scrollback), [numbers(0..10), vec!["…".into()], numbers(50..60)].concat());
    }

    #[test]
    fn a_line_between_two_changes_keeps_its_key() {
        let mut scrollback = Scrollback::new(output([1, 2, 3, 4, 5]));
        let before = keys(&scrollback);
        scrollback.show(output([1, 2, 8, 4, 9]), HEIGHT, true);
        assert_eq!(keys(&scrollback)[3], before[3]);
        assert_eq!(text(&scrollback), ["1", "2", "8", "4", "9"]);
    }

    #[test]
    fn history_joins_the_tail_although_output_went_on() {
        for history in [0..60, 0..64, 0..58] {
            let mut scrollback = Scrollback::new(output(30..60));
            scrollback.extend_back(output(history));
            assert_eq!(text(&scrollback), numbers(0..60));
        }
    }
}

//! Cuts one page out of a diff that arrives line by line.

use std::collections::VecDeque;

use model::{Diff, DiffPage};

pub const PAGE_BYTES: usize = 192 * 1024;

/// A longer line is cut, so that the line fits on a page with its heading.
const LINE_BYTES: usize = PAGE_BYTES - 1024;
const CUT: &str = " … the rest of this line is left out";

/// When a page must reach a given line, it keeps this many lines of the diff before that line.
const LEAD: usize = 300;

/// For the old and the new side: the next line's number, and how many lines are left in the hunk.
#[derive(Clone, Copy, Default)]
struct Place([(u64, u64); 2]);

impl Place {
    fn of(heading: &str) -> Self {
        let side = |sign| {
            let range = heading.split_once(sign)?.1.split(' ').next()?;
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            Some((first.parse().ok()?, count.parse().ok()?))
        };
        Self([" -", " +"].map(|sign| side(sign).unwrap_or_default()))
    }

    fn pass(&mut self, line: &str) {
        for ((number, left), sign) in self.0.iter_mut().zip(['-', '+']) {
            if line.starts_with([' ', sign]) {
                *left = left.saturating_sub(1);
                // git numbers an empty range by the line before it.
                *number += u64::from(*left > 0);
            }
        }
    }

    fn heading(self) -> String {
        let [(old, old_count), (new, new_count)] = self.0;
        format!("@@ -{old},{old_count} +{new},{new_count} @@")
    }
}

struct Row {
    /// The hunk's heading, if this row is the first of a hunk.
    heading: Option<String>,
    place: Place,
    text: String,
    is_cut: bool,
}

impl Row {
    fn bytes(&self) -> usize {
        self.heading.as_ref().map_or(0, |heading| heading.len() + 1) + self.text.len() + 1
    }
}

#[derive(Default)]
pub struct Pager {
    from: usize,
    line: u64,
    skipped: usize,
    heading: Option<String>,
    place: Place,
    rows: VecDeque<Row>,
    bytes: usize,
    is_full: bool,
}

impl Pager {
    pub fn new(page: &DiffPage) -> Self {
        Self { from: page.from, line: page.line.unwrap_or(0), ..Self::default() }
    }

    /// Takes the next line or hunk heading. Returns whether the page has room for more.
    pub fn take(&mut self, mut text: String) -> bool {
        if text.starts_with("@@ ") {
            (self.place, self.heading) = (Place::of(&text), Some(text));
            return true;
        }
        let place = self.place;
        self.place.pass(&text);
        let is_cut = text.len() > LINE_BYTES;
        if is_cut {
            text.truncate(text.floor_char_boundary(LINE_BYTES));
            text += CUT;
        }
        let row = Row { heading: self.heading.take(), place, text, is_cut };
        if self.skipped < self.from {
            self.skipped += 1;
            return true;
        }
        while place.0[1].0 <= self.line
            && self.line > 0
            && (self.rows.len() >= LEAD || self.bytes + row.bytes() > PAGE_BYTES)
            && let Some(dropped) = self.rows.pop_front()
        {
            self.bytes -= dropped.bytes();
            self.skipped += 1;
        }
        self.is_full = self.bytes + row.bytes() > PAGE_BYTES;
        if !self.is_full {
            self.bytes += row.bytes();
            self.rows.push_back(row);
        }
        !self.is_full
    }

    pub fn finish(self) -> Diff {
        let next = self.is_full.then_some(self.skipped + self.rows.len());
        let is_cut = self.rows.iter().any(|row| row.is_cut);
        let summary = is_cut.then(|| "A line is too long to be shown whole.".to_owned());
        let mut text = String::with_capacity(self.bytes);
        for row in self.rows {
            let heading = row.heading.or_else(|| text.is_empty().then(|| row.place.heading()));
            for line in heading.into_iter().chain([row.text]) {
                text.extend([&line, "\n"]);
            }
        }
        Diff { text, summary, from: self.skipped, next, ..Diff::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(wanted: DiffPage, lines: impl IntoIterator<Item = String>) -> Diff {
        let mut pager = Pager::new(&wanted);
        _ = lines.into_iter().all(|line| pager.take(line));
        pager.finish()
    }

    #[test]
    fn a_page_that_starts_inside_a_hunk_gets_a_heading_of_its_own() {
        let lines = ["@@ -9,3 +19,3 @@ fn a", " b", "-c", "+d", " e"].map(str::to_owned);
        let diff = page(DiffPage { from: 2, ..DiffPage::default() }, lines);
        assert_eq!(diff.text, "@@ -11,1 +20,2 @@\n+d\n e\n");
    }

    #[test]
    fn only_a_line_that_fits_on_no_page_is_cut_and_the_summary_says_so() {
        for (bytes, is_cut) in [(120 * 1024, false), (PAGE_BYTES, true)] {
            let lines = ["@@ -0,0 +1 @@".to_owned(), "+".repeat(bytes)];
            let diff = page(DiffPage::default(), lines);
            assert_eq!((diff.text.contains(CUT), diff.summary.is_some()), (is_cut, is_cut));
            assert_eq!(diff.next, None);
        }
    }

    #[test]
    fn a_page_reaches_the_line_that_is_asked_for() {
        let added = (1..=90_000).map(|number| format!("+{number}"));
        let lines = ["@@ -0,0 +1,90000 @@".to_owned()].into_iter().chain(added);
        let diff = page(DiffPage { line: Some(50_000), ..DiffPage::default() }, lines);
        assert!(diff.text.starts_with("@@ -0,0 +49701,40300 @@\n+49701\n"), "{:.50}", diff.text);
        assert_eq!((diff.from, diff.next), (49_700, Some(49_700 + PAGE_BYTES / 7)));
    }
}

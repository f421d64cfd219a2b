//! All that one reading of a screen can draw on.

use crate::{
    Evidence, Rules,
    job::Job,
    page::{Page, lines},
    rules::{Agent, Layout},
};

/// A full-screen program is a log viewer if this many of its lines start like lines of a log.
const LOG_LINES: usize = 3;

/// One look at a program, with all that is known about the program.
pub(crate) struct Look<'a> {
    pub rules: &'a Rules,
    pub agent: Option<&'a Agent>,
    pub page: &'a Page<'a>,
    pub job: &'a Job<'a>,
    pub evidence: &'a Evidence,
}

impl Look<'_> {
    pub(super) fn layout(&self) -> Option<&Layout> {
        self.agent.map(|agent| &agent.layout)
    }

    pub(super) fn is_raw(&self) -> bool {
        self.evidence.tty.is_none_or(|tty| !tty.canonical)
    }

    /// Whether the screen is an editor's, a pager's or a monitor's, whatever the program is called.
    pub(super) fn shows_a_viewer(&self) -> bool {
        let (patterns, rows) = (&self.rules.program, self.page.content());
        let logs = || rows.iter().filter(|row| patterns.log_line.is_match(&row.text)).count();
        self.agent.is_none()
            && self.page.alternate
            && (patterns.viewer_screen.is_match(&lines(rows)) || logs() >= LOG_LINES)
    }
}

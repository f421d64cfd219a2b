//! Judges a turn that has scrolled off a low pane, by the pane's history.

use std::time::Duration;

use crate::{
    Evidence, Rules, Screen, Verdict, agent,
    evidence::LOW_PANE_ROWS,
    page::Page,
    rules::Agent,
    verdict::{Basis, Reading},
};

/// How many rows had scrolled off when the history was read, and the verdict on that history.
#[derive(Debug, Default)]
pub(crate) struct ScrolledOff(Option<(u32, Verdict)>);

impl ScrolledOff {
    /// Corrects a `reading` that found an input box with no turn above the box.
    pub fn complete(
        &mut self,
        rules: &Rules,
        agent: &Agent,
        evidence: &Evidence,
        mut reading: Reading,
    ) -> Reading {
        let screen = &evidence.screen;
        let is_low = !screen.alternate && screen.scrolled > 0 && screen.rows.len() <= LOW_PANE_ROWS;
        if !is_low || reading.basis != Basis::NoTurn {
            self.0 = None;
            return reading;
        }
        if let Some(rows) = evidence.history.clone() {
            let cursor = (
                screen.cursor.0,
                (rows.len() + usize::from(screen.cursor.1)).saturating_sub(screen.rows.len())
                    as u16,
            );
            let tall = Screen { rows, cursor, carets: Vec::new(), ..screen.clone() };
            let whole = agent::read(rules, agent, &Page::new(&tall), evidence)
                .filter(|whole| whole.verdict.accepts_text);
            self.0 = Some((
                screen.scrolled,
                whole.map_or(reading.verdict.clone(), |whole| whole.verdict),
            ));
        }
        match self.0.as_ref().filter(|(scrolled, _)| *scrolled == screen.scrolled) {
            Some((_, verdict)) => {
                reading.verdict = Verdict { draft: reading.verdict.draft, ..verdict.clone() }
            }
            None => {
                (reading.verdict.wants_history, reading.verdict.recheck_in) =
                    (true, Some(Duration::ZERO))
            }
        }
        reading
    }
}

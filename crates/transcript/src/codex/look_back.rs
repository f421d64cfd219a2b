//! Resolves scripts for a reader that goes backward. What a line of a script means depends on the
//! lines before it, so those are read first, a stretch at a time.

use std::{collections::HashMap, io};

use super::Scripts;
use crate::{backward::Backward, event::Event, source::Source};

/// How many lines before a stretch are read. A script has about seven, and this number covers the
/// scripts that are remembered.
const CONTEXT_LINES: usize = 256;

/// The lines in the first stretch. Each later stretch is twice as long, up to the limit, so that a
/// short read costs little and a long read has few overlaps.
const FIRST_LINES: usize = 64;
const MOST_LINES: usize = 2048;

#[derive(Default)]
pub struct LookBack {
    /// The events of the lines in the current stretch, by each line's offset.
    stretch: HashMap<u64, Vec<Event>>,
    lines: usize,
}

impl LookBack {
    /// The events of the line from `at` to `end`, which by itself has `events`.
    pub fn resolve(
        &mut self,
        source: &Source,
        (at, end): (u64, u64),
        events: Vec<Event>,
    ) -> io::Result<Vec<Event>> {
        if events.is_empty() {
            return Ok(events);
        }
        if !self.stretch.contains_key(&at) {
            self.lines = (2 * self.lines).clamp(FIRST_LINES, MOST_LINES);
            let (mut lines, mut found) = (Backward::new(source, 0, end), Vec::new());
            while found.len() < self.lines + CONTEXT_LINES
                && let Some((at, line)) = lines.next()?
            {
                found.push((at, super::events(&line)));
            }
            let mut scripts = Scripts::default();
            self.stretch.clear();
            for (age, (at, events)) in found.into_iter().enumerate().rev() {
                let resolved = scripts.resolve(events);
                self.stretch.extend((age < self.lines).then_some((at, resolved)));
            }
        }
        Ok(self.stretch.remove(&at).unwrap_or(events))
    }
}

//! Reads a transcript's events from the end, without the events that a rewind has dropped.

use std::io;

use crate::{
    Transcript, backward::Backward, codex::LookBack, event::Event, rewind, source::Source,
};

pub struct KeptLines<'a> {
    transcript: &'a Transcript,
    source: &'a Source,
    lines: Backward<'a>,
    look_back: LookBack,
    floor: u64,
    /// Where the last whole line ends.
    pub written: u64,
    /// The bytes of the line that was returned last.
    pub line: Vec<u8>,
}

impl<'a> KeptLines<'a> {
    /// Reads the bytes from `floor`, where a line starts, to `end`. A rewind may lead below
    /// `floor`.
    pub fn new(transcript: &'a Transcript, source: &'a Source, floor: u64, end: u64) -> Self {
        let (lines, look_back) = (Backward::new(source, floor, end), LookBack::default());
        Self { transcript, source, lines, look_back, floor, written: end, line: Vec::new() }
    }

    /// Steps back one line, and returns the line's offset and events.
    pub fn next(&mut self) -> io::Result<Option<(u64, Vec<Event>)>> {
        self.line = Vec::new();
        while let Some((at, line)) = self.lines.next()? {
            if !line.ends_with(b"\n") {
                self.written = at;
                continue;
            }
            let mut events = self.transcript.events(&line);
            if let Transcript::Codex(_) = self.transcript {
                events =
                    self.look_back.resolve(self.source, (at, at + line.len() as u64), events)?;
            }
            let is_users = events.iter().any(Event::is_users);
            let dropped_from = match self.transcript {
                Transcript::Claude(_) if is_users => rewind::claude(self.source, at, &line)?,
                _ => rewind::recorded(self.transcript, self.source, at, &line)?,
            };
            if let Some(from) = dropped_from {
                self.lines = Backward::new(self.source, self.floor.min(from), from);
            }
            self.line = line;
            return Ok(Some((at, events)));
        }
        Ok(None)
    }

    /// See [`Backward::reached`].
    pub fn reached(&self) -> u64 {
        self.lines.reached()
    }
}

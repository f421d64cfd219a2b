//! Reads a file's lines from the end, a chunk at a time.

use std::io;

use crate::{opencode::Session, source::Source};

/// A chunk holds several ordinary pages, so most reads are one system call.
const CHUNK: u64 = 256 * 1024;

/// The most bytes that are read for one page. A line that is longer than this is skipped.
pub const BUDGET: u64 = 16 * 1024 * 1024;

/// The least that a store's line takes from the budget, since each line takes a few queries.
const LINE_COST: u64 = 4096;

pub struct Backward<'a> {
    file: &'a Source,
    /// The bytes from `start` on that have been read and not handed out.
    buffer: Vec<u8>,
    start: u64,
    floor: u64,
    end: u64,
    /// How many bytes a session in a store has handed out.
    spent: u64,
}

impl<'a> Backward<'a> {
    /// Reads the bytes from `floor`, where a line starts, to `end`.
    pub fn new(file: &'a Source, floor: u64, end: u64) -> Self {
        Self { file, buffer: Vec::new(), start: end, floor, end, spent: 0 }
    }

    /// Steps back one line, and returns the line's offset and bytes. The first line that is
    /// returned may lack its line end.
    pub fn next(&mut self) -> io::Result<Option<(u64, Vec<u8>)>> {
        if let Some(session) = &self.file.session {
            return self.next_of(session);
        }
        let mut unsearched = self.buffer.len();
        loop {
            let searched = &self.buffer[..unsearched.min(self.buffer.len().saturating_sub(1))];
            let line_start = memchr::memrchr(b'\n', searched).map(|at| at + 1);
            if let Some(at) = line_start.or((self.start == self.floor).then_some(0)) {
                let line = self.buffer.split_off(at);
                return Ok((!line.is_empty()).then_some((self.start + at as u64, line)));
            }
            let left = (self.start - self.floor).min(BUDGET - (self.end - self.start));
            unsearched = CHUNK.max(self.buffer.len() as u64).min(left) as usize;
            if unsearched == 0 {
                return Ok(None);
            }
            let mut chunk = vec![0; unsearched];
            self.start -= unsearched as u64;
            self.file.read_exact_at(&mut chunk, self.start)?;
            chunk.append(&mut self.buffer);
            self.buffer = chunk;
        }
    }

    fn next_of(&mut self, session: &Session) -> io::Result<Option<(u64, Vec<u8>)>> {
        if self.spent >= BUDGET {
            return Ok(None);
        }
        let line = session.line_before(self.floor, self.start)?;
        self.start = line.as_ref().map_or(self.floor, |(at, _)| *at);
        self.spent += line.as_ref().map_or(0, |(_, line)| LINE_COST.max(line.len() as u64));
        Ok(line)
    }

    /// The offset at which the next page ends. The offset is inside a line only if that line took
    /// the whole budget.
    pub fn reached(&self) -> u64 {
        Some(self.start + self.buffer.len() as u64)
            .filter(|&at| at < self.end)
            .unwrap_or(self.start)
    }
}

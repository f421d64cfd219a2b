//! Follows a transcript as it grows. Of a long transcript, only the two ends are ever read.

use std::io;

use model::Turn;

use crate::{
    Summary, Transcript,
    backward::{BUDGET, Backward},
    event::Event,
    find,
    opening::opening,
    source::Source,
};

/// The start of a transcript has the first request, behind the agent's instructions.
const HEAD_BYTES: u64 = 512 * 1024;
const CHUNK: u64 = 256 * 1024;
/// How much of a transcript's end a thorough follower reads at least. An earlier turn may have made
/// the to-do list, or started a server.
const THOROUGH_BYTES: u64 = 4 * 1024 * 1024;
/// How many turns before the last are kept. A subagent may have several in one turn of its parent.
const EARLIER_TURNS: usize = 8;

pub struct Follower {
    transcript: Transcript,
    /// Where the first line that has not been read starts.
    offset: u64,
    /// The file's size at the last read.
    size: Option<u64>,
    summary: Summary,
    is_thorough: bool,
    earlier_turns: Vec<Turn>,
}

impl Follower {
    pub fn new(transcript: Transcript) -> Self {
        Self { is_thorough: false, ..Self::thorough(transcript, 0) }
    }

    /// A follower that reads further back than the last two turns, but not before `offset`.
    pub fn thorough(transcript: Transcript, offset: u64) -> Self {
        let (summary, earlier_turns) = Default::default();
        Self { transcript, offset, size: None, summary, is_thorough: true, earlier_turns }
    }

    /// The last few turns before the summary's turn in which the agent did more than talk.
    pub(crate) fn earlier_turns(&self) -> &[Turn] {
        &self.earlier_turns
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Reads what has been written since the last call.
    pub fn catch_up(&mut self) -> io::Result<()> {
        let size = Some(self.transcript.path().metadata()?.len());
        if size != self.size {
            self.read_new_lines()?;
        }
        // Codex keeps its titles in another file, and writes a title some time after the first
        // request.
        if let Transcript::Codex(path) = &self.transcript
            && (size != self.size || self.summary.own_title.is_none())
        {
            self.summary.own_title = find::codex_title(path).as_deref().map(opening);
        }
        self.size = size;
        Ok(())
    }

    fn read_new_lines(&mut self) -> io::Result<()> {
        let source = Source::open(&self.transcript)?;
        let length = source.len();
        if length < self.offset {
            (self.offset, self.summary, self.earlier_turns) = Default::default();
        }
        if self.offset == 0 {
            self.read_up_to(&source, length.min(HEAD_BYTES))?;
        }
        if self.size.is_none() || length - self.offset > BUDGET {
            let recent = self.start_of_recent_turns(&source)?;
            if recent > self.offset {
                (self.offset, self.summary) =
                    (recent, std::mem::take(&mut self.summary).into_names());
            }
        }
        self.read_up_to(&source, length)
    }

    /// The offset of the second-to-last request. The last request may not start a turn, because a
    /// person can send a message in the middle of a turn.
    fn start_of_recent_turns(&self, source: &Source) -> io::Result<u64> {
        let (mut lines, mut requests) = (Backward::new(source, self.offset, source.len()), 0);
        let least = if self.is_thorough { THOROUGH_BYTES } else { 0 };
        if source.len() - self.offset <= least {
            return Ok(self.offset);
        }
        while (requests < 2 || source.len() - lines.reached() < least)
            && let Some((_, line)) = lines.next()?
        {
            requests += usize::from(
                requests < 2 && self.transcript.events(&line).iter().any(Event::is_request),
            );
        }
        Ok(lines.reached())
    }

    fn read_up_to(&mut self, source: &Source, end: u64) -> io::Result<()> {
        let mut unread = Vec::new();
        loop {
            let (kept, at) = (unread.len(), self.offset + unread.len() as u64);
            if at >= end {
                return Ok(());
            }
            unread.resize(kept + CHUNK.min(end - at) as usize, 0);
            source.read_exact_at(&mut unread[kept..], at)?;
            let Some(last) = unread[kept..].iter().rposition(|&byte| byte == b'\n') else {
                continue;
            };
            let whole = kept + last + 1;
            for line in unread[..whole].split_inclusive(|&byte| byte == b'\n') {
                self.earlier_turns.extend(self.summary.add(self.transcript.events(line)));
                self.earlier_turns.drain(..self.earlier_turns.len().saturating_sub(EARLIER_TURNS));
            }
            unread.drain(..whole);
            self.offset += whole as u64;
        }
    }
}

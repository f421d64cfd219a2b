//! Follows a transcript as it grows. Of a long transcript, only the two ends are ever read.

use std::{io, thread::sleep, time::Duration};

use model::{Turn, TurnOutcome};

use crate::{
    Summary, Transcript,
    backward::{BUDGET, Backward},
    event::{Event, Fact},
    find,
    kept_lines::KeptLines,
    opencode::Session,
    opening::opening,
    rewind,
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

/// Gemini CLI writes a message's words, and straight afterwards its calls. Words end a turn only if
/// no calls have followed within this time.
const CALLS_FOLLOW: Duration = Duration::from_millis(100);

pub struct Follower {
    transcript: Transcript,
    /// Where the first line that has not been read starts.
    offset: u64,
    /// The file's size at the last read.
    size: Option<u64>,
    /// Which bytes `offset` is counted in.
    edition: String,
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
        let edition = transcript.edition();
        Self { transcript, edition, offset, size: None, summary, is_thorough: true, earlier_turns }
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
        if let Transcript::OpenCode(..) = self.transcript {
            let source = Source::open(&self.transcript)?;
            return source.session.iter().try_for_each(|own| self.read_session(&source, own));
        }
        let size = Some(self.transcript.path().metadata()?.len());
        if self.transcript.edition() != self.edition {
            *self = Self { is_thorough: self.is_thorough, ..Self::new(self.transcript.clone()) };
        }
        if size != self.size {
            self.read_new_lines()?;
            self.await_calls()?;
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

    fn await_calls(&mut self) -> io::Result<()> {
        let Transcript::Gemini(path) = &self.transcript else { return Ok(()) };
        let age = path.metadata()?.modified()?.elapsed().unwrap_or_default();
        if self.summary.outcome() == Some(TurnOutcome::Done) && age < CALLS_FOLLOW {
            sleep(CALLS_FOLLOW - age);
            let source = Source::open(&self.transcript)?;
            self.read_up_to(&source, source.len())?;
        }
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

    /// Reads on in a store, where the last lines may change and `/undo` takes lines away.
    fn read_session(&mut self, source: &Source, session: &Session) -> io::Result<()> {
        if self.offset == 0 || !session.has_line(self.offset) {
            (self.offset, self.summary, self.earlier_turns) = Default::default();
            if let Some((_, first)) = session.line_from(0)? {
                self.summary.add(self.transcript.events(&first));
            }
            self.summary = std::mem::take(&mut self.summary).into_names();
            self.offset = self.start_of_recent_turns(source)?;
        }
        let settled = session.settled(u64::MAX)?;
        while let Some((at, line)) = session.line_from(self.offset)? {
            let events = self.transcript.events(&line);
            // A request is taken only once. A step is read again until it has ended.
            let is_open = at >= settled && !events.iter().any(Event::is_users);
            self.add(events);
            if is_open {
                break;
            }
            self.offset = at + 1;
        }
        self.summary.own_title = session.title.as_deref().map(opening);
        Ok(())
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
                self.add(self.transcript.events(line));
                if let Some(end) = rewind::recorded(&self.transcript, source, self.offset, line)? {
                    self.go_back(source, end)?;
                }
                self.offset += line.len() as u64;
            }
            unread.drain(..whole);
        }
    }

    fn add(&mut self, events: Vec<Event>) {
        self.earlier_turns.extend(self.summary.add(events));
        self.earlier_turns.drain(..self.earlier_turns.len().saturating_sub(EARLIER_TURNS));
    }

    /// Sums up the turns before `end` again, because the agent has dropped the later turns.
    fn go_back(&mut self, source: &Source, end: u64) -> io::Result<()> {
        let mut lines = KeptLines::new(&self.transcript, source, 0, end);
        let (mut kept, mut requests) = (Vec::new(), 0);
        while requests < 2
            && let Some((_, events)) = lines.next()?
        {
            requests += usize::from(events.iter().any(Event::is_request));
            kept.push(events);
        }
        self.summary = std::mem::take(&mut self.summary).into_rewound();
        self.summary.first_request.take_if(|_| requests == 0 && lines.reached() == 0);
        kept.into_iter().rev().for_each(|events| _ = self.summary.add(events));
        // An agent is at rest after a rewind, even if the end of its last turn has no mark.
        if requests > 0 && self.summary.outcome().is_none() {
            self.summary.add(vec![Event::Fact(Fact::TurnEnd(TurnOutcome::Interrupted))]);
        }
        Ok(())
    }
}

//! Finds and reads the transcripts that agents keep of their conversations.
//!
//! A page is read from the end, only as far as it needs, and nothing of it is kept. A [`Follower`]
//! reads on from where it left off, and keeps only the receipt of the last turn. The formats are no
//! promised interface, so a line that is unknown or half written is skipped.

mod backward;
mod claude;
mod codex;
mod command;
mod copilot;
mod event;
pub mod find;
mod follow;
mod gemini;
pub mod history;
mod json;
mod kept_lines;
mod page;
mod previous_turns;
mod prose;
mod qwen;
mod receipt;
mod rewind;
mod source;
mod summary;
mod test_command;

use std::{
    io,
    path::{Path, PathBuf},
};

use model::{Conversation, PageCursor};

use crate::{event::Event, kept_lines::KeptLines, page::Page, source::Source};
pub use crate::{event::Outcome, follow::Follower, summary::Summary};

/// The most of a request, an answer or a title that a card gets.
const OPENING_CHARS: usize = 240;

/// One conversation's file.
#[derive(Clone, Debug, PartialEq)]
pub enum Transcript {
    Claude(PathBuf),
    Codex(PathBuf),
    Copilot(PathBuf),
    Gemini(PathBuf),
    Qwen(PathBuf),
}

impl Transcript {
    pub fn path(&self) -> &Path {
        let (Self::Claude(path)
        | Self::Codex(path)
        | Self::Copilot(path)
        | Self::Gemini(path)
        | Self::Qwen(path)) = self;
        path
    }

    /// The id by which the agent resumes it. It stays the same through a rewind.
    pub fn conversation_id(&self) -> String {
        let id = match self {
            Self::Codex(path) => find::thread(path).map(str::to_owned),
            Self::Gemini(path) => {
                find::head(path).next().and_then(|it| Some(it["sessionId"].as_str()?.to_owned()))
            }
            _ => None,
        };
        id.unwrap_or_else(|| self.file_id())
    }

    /// The agent's own title for it, or else its first request. Only its two ends are read.
    pub fn title(&self) -> Option<String> {
        let mut follower = Follower::new(self.clone());
        follower.catch_up().ok()?;
        follower.summary().title()
    }

    /// Reads one page.
    pub fn read(&self, wanted: &PageCursor) -> io::Result<Conversation> {
        let (source, id) = (Source::open(self)?, self.file_id());
        let length = source.len();
        let same = wanted.id.as_ref().is_none_or(|wanted| *wanted == id);
        let end = wanted.before.filter(|&at| same && at <= length).unwrap_or(length);
        let floor = wanted.since.filter(|&at| same && at <= end).unwrap_or(0);

        let mut lines = KeptLines::new(self, &source, floor, end);
        let mut page = if end < length { Page::of_the_past() } else { Page::default() };
        while !page.is_full()
            && let Some((at, events)) = lines.next()?
        {
            for (index, event) in events.into_iter().enumerate().rev() {
                page.add(at, index, event);
            }
        }
        let (mut messages, unsettled) = page.finish(length);
        let undecided = previous_turns::attach(self, &source, end, &mut messages)?;
        let resume = unsettled.into_iter().chain(undecided).min().unwrap_or(lines.written);
        let start = lines.reached();
        Ok(Conversation { id, messages, start, resume, ..Conversation::default() })
    }

    fn events(&self, line: &[u8]) -> Vec<Event> {
        match self {
            Self::Claude(_) => claude::events(line),
            Self::Codex(_) => codex::events(line),
            Self::Copilot(_) => copilot::events(line),
            Self::Gemini(_) => gemini::events(line),
            Self::Qwen(_) => qwen::events(line),
        }
    }

    fn file_id(&self) -> String {
        // Copilot's files all have one name, each in the folder of its session.
        let path = self.path();
        let named = if matches!(self, Self::Copilot(_)) { path.parent() } else { Some(path) };
        named.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// The start of `text`, on one line.
fn opening(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty());
    let mut opening = String::new();
    for word in words {
        // It ends between two words where it can, so that no part of a secret escapes masking.
        if opening.chars().count() + word.chars().take(OPENING_CHARS).count() >= OPENING_CHARS {
            if opening.len() < OPENING_CHARS / 2 {
                opening.extend(word.chars().take(OPENING_CHARS / 2));
            }
            return opening.trim_end().to_owned() + "…";
        }
        opening.extend([word, " "]);
    }
    opening.trim_end().to_owned()
}

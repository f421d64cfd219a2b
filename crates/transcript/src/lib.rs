//! Finds and reads the transcripts that agents keep of their conversations.
//!
//! A page is read from the end, only as far as needed, and nothing of the page is kept. A
//! [`Follower`] reads on from where it left off, and keeps only the receipt of the last turn. The
//! agents don't promise to keep their formats, so a line that is unknown or half written is
//! skipped.

mod background;
mod backward;
mod claude;
mod codex;
mod command;
mod copilot;
mod event;
mod file;
mod filling;
pub mod find;
mod follow;
mod gemini;
pub mod history;
mod images;
mod inside;
mod json;
mod kept_lines;
pub mod opencode;
mod opening;
mod page;
mod previous_turns;
mod project;
mod prose;
mod question;
pub mod quota;
mod qwen;
mod receipt;
mod rewind;
mod search;
mod source;
mod subagent_file;
mod subagents;
mod summary;
mod test_command;
mod todos;

use std::{io, os::unix::fs::MetadataExt};

use model::{Conversation, PageCursor};

pub use crate::json::parse as parse_json;
use crate::source::Source;
pub use crate::{file::Transcript, follow::Follower, summary::Summary};
pub use crate::{subagent_file::SubagentFile, subagents::Subagents};

impl Transcript {
    /// The id by which the agent resumes the conversation. The id stays the same through a rewind.
    pub fn conversation_id(&self) -> String {
        let id = match self {
            Self::Codex(path) => find::thread(path).map(str::to_owned),
            Self::Gemini(path) => find::head(path)
                .next()
                .and_then(|line| Some(line["sessionId"].as_str()?.to_owned())),
            _ => None,
        };
        id.unwrap_or_else(|| self.file_id())
    }

    /// The agent's own title for the conversation, or else the first request. Only the two ends of
    /// the file are read.
    pub fn title(&self) -> Option<String> {
        let mut follower = Follower::new(self.clone());
        follower.catch_up().ok()?;
        follower.summary().title()
    }

    /// Names the bytes that positions are counted in. At a rewind, Copilot CLI puts a shorter file
    /// in place of its transcript, and that file soon grows past the positions in the old one.
    fn edition(&self) -> String {
        match self {
            Self::Copilot(path) => {
                format!("{}.{}", self.file_id(), path.metadata().map_or(0, |file| file.ino()))
            }
            _ => self.file_id(),
        }
    }

    /// Reads one page.
    pub fn read(&self, wanted: &PageCursor) -> io::Result<Conversation> {
        let (source, id) = (Source::open(self)?, self.edition());
        let length = source.len();
        let same = wanted.id.as_ref().is_none_or(|wanted| *wanted == id);
        let end = wanted.before.filter(|&at| same && at <= length).unwrap_or(length);
        let floor = wanted.since.filter(|&at| same && at <= end);
        let floor = floor.filter(|&at| source.has_line(at)).unwrap_or(0);

        let (page, lines) = filling::page(self, &source, floor, end)?;
        let (mut messages, unsettled) = page.finish(length);
        let undecided = previous_turns::attach(self, &source, end, &mut messages)?;
        let resume = unsettled.into_iter().chain(undecided).min().unwrap_or(lines.written);
        let resume = source.session.as_ref().map_or(Ok(resume), |own| own.settled(resume))?;
        let start = lines.reached();
        Ok(Conversation { id, messages, start, resume, ..Conversation::default() })
    }
}

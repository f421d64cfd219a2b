//! Finds and reads the transcripts that Claude Code and Codex keep of their conversations.
//!
//! A transcript is read from its end, only as far as one page needs, and nothing of it is kept.
//! Its format is no promised interface, so a line that is unknown or half written is skipped.

mod backward;
mod claude;
mod codex;
mod event;
pub mod find;
mod page;

use std::{fs::File, io, path::PathBuf};

use model::{Conversation, Stretch};

use crate::{backward::Backward, page::Page};

/// One conversation's file.
#[derive(Clone, Debug, PartialEq)]
pub enum Transcript {
    Claude(PathBuf),
    Codex(PathBuf),
}

impl Transcript {
    /// Reads one page.
    pub fn read(&self, wanted: &Stretch) -> io::Result<Conversation> {
        let (path, events): (_, fn(&[u8]) -> _) = match self {
            Self::Claude(path) => (path, claude::events),
            Self::Codex(path) => (path, codex::events),
        };
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let same = wanted.id.as_ref().is_none_or(|wanted| *wanted == id);
        let end = wanted.before.filter(|&at| same && at <= length).unwrap_or(length);
        let floor = wanted.since.filter(|&at| same && at <= end).unwrap_or(0);

        let mut lines = Backward::new(&file, floor, end);
        let mut page = if end < length { Page::of_the_past() } else { Page::default() };
        let mut written = end;
        while !page.is_full()
            && let Some((at, line)) = lines.next()?
        {
            if !line.ends_with(b"\n") {
                written = at;
                continue;
            }
            for (index, event) in events(&line).into_iter().enumerate().rev() {
                page.add(at, index, event);
            }
        }
        page.messages.reverse();
        Ok(Conversation {
            id,
            messages: page.messages,
            start: lines.reached(),
            resume: page.unsettled.unwrap_or(written),
            ..Conversation::default()
        })
    }
}

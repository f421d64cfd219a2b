//! Replays the transcripts in `lines/`, which the real agents wrote.

use std::{fs, io::Write, path::PathBuf};

use model::{Message, PageCursor};
use tempfile::TempDir;
use transcript::{Follower, Summary, Transcript};

use crate::lines::new_file;

pub const CODEX: &str = include_str!("../lines/codex_scripts.jsonl");
pub const COPILOT: &str = include_str!("../lines/copilot_turns.jsonl");
pub const GEMINI: &str = include_str!("../lines/gemini_turns.jsonl");
pub const QWEN: &str = include_str!("../lines/qwen_turns.jsonl");
pub const QWEN_REWIND: &str = include_str!("../lines/qwen_rewind.jsonl");

/// A transcript that grows, with a dashboard row and an open page that follow it.
pub struct Replay {
    _home: TempDir,
    pub transcript: Transcript,
    follower: Follower,
    /// The messages that a page has which only ever asked for what is new.
    pub shown: Vec<Message>,
    cursor: PageCursor,
}

impl Replay {
    pub fn new(format: fn(PathBuf) -> Transcript, text: &str) -> Self {
        let (_home, path) = new_file();
        let transcript = format(path);
        let follower = Follower::new(transcript.clone());
        let mut replay =
            Self { _home, transcript, follower, shown: Vec::new(), cursor: PageCursor::default() };
        replay.add(text);
        replay
    }

    pub fn add(&mut self, text: &str) -> &Summary {
        let file = fs::File::options().append(true).create(true).open(self.transcript.path());
        file.and_then(|mut file| file.write_all(text.as_bytes())).expect("the folder is writable");
        let news = self.transcript.read(&self.cursor).expect("the file is readable");
        let is_same = self.cursor.id.as_ref() == Some(&news.id);
        self.shown.retain(|message| is_same && message.at < news.start);
        self.shown.extend(news.messages);
        self.cursor = PageCursor { id: Some(news.id), since: Some(news.resume), before: None };
        self.follower.catch_up().expect("the file is readable");
        self.summary()
    }

    pub fn summary(&self) -> &Summary {
        self.follower.summary()
    }

    /// All the messages before `end`, read a page at a time.
    pub fn before(&self, mut end: u64) -> Vec<Message> {
        let mut messages = Vec::new();
        while end > 0 {
            let cursor = PageCursor { before: Some(end), ..PageCursor::default() };
            let page = self.transcript.read(&cursor).expect("the file is readable");
            messages.splice(..0, page.messages);
            end = page.start;
        }
        messages
    }

    pub fn all(&self) -> Vec<Message> {
        self.before(u64::MAX)
    }
}

/// The recording up to the end of the first line that has `words`.
pub fn up_to<'a>(text: &'a str, words: &str) -> &'a str {
    let at = text.find(words).expect("the recording has the words");
    &text[..=at + text[at..].find('\n').expect("the line ends")]
}

/// The requests, and each call with its status.
pub fn steps(messages: &[Message]) -> Vec<String> {
    let step = |message: &Message| match &message.tool {
        Some(tool) if tool.output.is_none() => Some(format!("{}: Open", message.text)),
        Some(tool) => Some(match tool.status {
            Some(status) => format!("{}: {status:?}", message.text),
            None => format!("{}: Unknown", message.text),
        }),
        None => (message.role == model::Role::User).then(|| format!("> {}", message.text)),
    };
    messages.iter().filter_map(step).collect()
}

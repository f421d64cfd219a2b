//! The bytes of a conversation. After a rewind, Codex starts another file, which names the part of
//! an earlier file that it continues. This module reads those parts as one file.

use std::{fs::File, io, os::unix::fs::FileExt};

use crate::{Transcript, find, opencode::Session};

/// Ends the search if files were ever to name each other.
const MAX_PARTS: usize = 64;

pub struct Source {
    /// Each file and how many of its bytes count, the oldest file first.
    parts: Vec<(File, u64)>,
    /// A session in a store has no files and no bytes, and hands out whole lines.
    pub session: Option<Session>,
}

impl Source {
    pub fn open(transcript: &Transcript) -> io::Result<Self> {
        if let Transcript::OpenCode(store, id) = transcript {
            return Ok(Self { parts: Vec::new(), session: Some(Session::open(store, id)?) });
        }
        let (mut path, mut end) = (transcript.path().to_owned(), u64::MAX);
        let mut parts = Vec::new();
        loop {
            let file = File::open(&path)?;
            let length = file.metadata()?.len().min(end);
            parts.insert(0, (file, length));
            let is_continued =
                matches!(transcript, Transcript::Codex(_)) && parts.len() < MAX_PARTS;
            match is_continued.then(|| find::codex_base(&path)).flatten() {
                Some(base) => (path, end) = base,
                None => return Ok(Self { parts, session: None }),
            }
        }
    }

    pub fn len(&self) -> u64 {
        let of_files = || self.parts.iter().map(|(_, length)| length).sum();
        self.session.as_ref().map_or_else(of_files, Session::len)
    }

    /// Whether the line at `at` is still there. Only a store loses lines.
    pub fn has_line(&self, at: u64) -> bool {
        self.session.as_ref().is_none_or(|session| session.has_line(at))
    }

    pub fn read_exact_at(&self, mut buffer: &mut [u8], mut at: u64) -> io::Result<()> {
        for (file, length) in &self.parts {
            let count = length.saturating_sub(at).min(buffer.len() as u64) as usize;
            let (here, rest) = buffer.split_at_mut(count);
            file.read_exact_at(here, at)?;
            (buffer, at) = (rest, at.saturating_sub(*length));
        }
        Ok(())
    }
}

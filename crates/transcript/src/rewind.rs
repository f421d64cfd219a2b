//! Finds the turns that an agent has dropped, whose lines stay in the transcript.

use std::io;

use serde::Deserialize;
use serde_json::Value;

use crate::{Transcript, backward::Backward, claude, event::Event, gemini, json, source::Source};

/// A line's place in Claude Code's tree.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Link {
    uuid: Option<String>,
    parent_uuid: Option<String>,
    subtype: String,
    is_sidechain: bool,
}

impl Link {
    fn of(line: &[u8]) -> Option<Self> {
        let link: Self = serde_json::from_slice(line).ok()?;
        (link.uuid.is_some() && !link.is_sidechain).then_some(link)
    }
}

/// Where the dropped lines start, if the user's `line` at offset `at` follows a rewind.
///
/// Claude Code's lines form a tree. After `/rewind`, or Stop before any answer, the next line has
/// the same parent as the first request that was dropped. Nothing else counts as a rewind, so a
/// chain that a compaction has broken loses nothing.
pub fn claude(source: &Source, at: u64, line: &[u8]) -> io::Result<Option<u64>> {
    let Some(Link { parent_uuid: parent, .. }) = Link::of(line) else { return Ok(None) };
    let (mut lines, mut found) = (Backward::new(source, 0, at), None);
    while let Some((at, line)) = lines.next()? {
        let Some(link) = Link::of(&line) else { continue };
        if link.uuid == parent || parent.is_none() && link.subtype == "compact_boundary" {
            break;
        }
        if link.parent_uuid == parent && claude::events(&line).iter().any(Event::is_users) {
            found = Some(at);
        }
    }
    Ok(found)
}

/// Where the dropped lines start, if `line` at offset `at` is the record of a rewind.
pub fn recorded(
    transcript: &Transcript,
    source: &Source,
    at: u64,
    line: &[u8],
) -> io::Result<Option<u64>> {
    match transcript {
        Transcript::Gemini(_) if line.starts_with(br#"{"$rewindTo""#) => gemini(source, at, line),
        Transcript::Qwen(_) => qwen(source, at, line),
        _ => Ok(None),
    }
}

/// Gemini CLI's record names the first request that was dropped.
///
/// Gemini CLI also takes back a request that fails or is stopped before any answer. That request
/// stays on its screen, above the error or the note, and so is kept here too.
fn gemini(source: &Source, at: u64, line: &[u8]) -> io::Result<Option<u64>> {
    let Value::String(id) = &json::parse::<Value>(line)["$rewindTo"] else { return Ok(None) };
    let (mut lines, mut is_answered) = (Backward::new(source, 0, at), false);
    while let Some((at, line)) = lines.next()? {
        let message: Value = json::parse(&line);
        if message["id"] == *id {
            let is_request = gemini::events(&line).iter().any(Event::is_request);
            return Ok((is_answered && is_request).then_some(at));
        }
        is_answered |= message["type"] == "gemini";
    }
    Ok(None)
}

/// Qwen Code's lines form a tree too. The parent of its record is the last line that was kept.
fn qwen(source: &Source, at: u64, line: &[u8]) -> io::Result<Option<u64>> {
    let Some(record) = Link::of(line).filter(|link| link.subtype == "rewind") else {
        return Ok(None);
    };
    if record.parent_uuid.is_none() {
        return Ok(Some(0));
    }
    let mut lines = Backward::new(source, 0, at);
    while let Some((at, line)) = lines.next()? {
        if Link::of(&line).is_some_and(|link| link.uuid == record.parent_uuid) {
            return Ok(Some(at + line.len() as u64));
        }
    }
    Ok(None)
}

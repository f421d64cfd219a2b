//! Finds the turns that an agent has dropped, whose lines stay in the transcript.

use std::io;

use serde::Deserialize;
use serde_json::Value;

use crate::{backward::Backward, claude, event::Event, json, source::Source};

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

/// Where the dropped lines start in Gemini CLI's transcript, if `line` records a rewind. Such a
/// line names the first request that was dropped.
pub fn gemini(source: &Source, at: u64, line: &[u8]) -> io::Result<Option<u64>> {
    let Value::String(id) = &json::parse::<Value>(line)["$rewindTo"] else { return Ok(None) };
    let mut lines = Backward::new(source, 0, at);
    while let Some((at, line)) = lines.next()? {
        if json::parse::<Value>(&line)["id"] == *id {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

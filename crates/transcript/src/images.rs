//! The images that a transcript holds in its own lines, as base64.
//!
//! An image's id is the offset of its line, a dot, and its place among that line's images.

use std::io;

use model::Image;
use serde_json::Value;

use crate::{Transcript, backward::BUDGET, event::items, json, source::Source};

/// No more of one line's images are shown.
const PER_LINE: usize = 12;

/// How much of a line is read at a time.
const CHUNK: u64 = 256 * 1024;

/// The images of one line.
#[derive(Default)]
pub struct LineImages {
    pub ids: Vec<String>,
    /// Whether they belong to the request on a later line. Codex writes what it sends to the model
    /// before it writes what the person said.
    pub are_of_next_request: bool,
}

impl LineImages {
    /// The images in `line`, which starts at the offset `at`.
    pub fn of(at: u64, line: &[u8]) -> Self {
        let names_type = |text: &str| text.contains("\"image/") || text.contains("\"data:image/");
        if !str::from_utf8(line).is_ok_and(names_type) {
            return Self::default();
        }
        let line: Value = json::parse(line);
        let ids = (0..embedded(&line).len()).map(|index| format!("{at}.{index}")).collect();
        Self { ids, are_of_next_request: line["payload"]["role"] == "user" }
    }
}

impl Transcript {
    /// The image with this `id`, if the transcript is still that of `conversation`.
    pub fn image(&self, conversation: &str, id: &str) -> io::Result<Option<Image>> {
        let place =
            id.split_once('.').and_then(|(at, index)| at.parse().ok().zip(index.parse().ok()));
        let Some((at, index)): Option<(u64, usize)> =
            place.filter(|_| conversation == self.edition())
        else {
            return Ok(None);
        };
        let line: Value = json::parse(&line_at(&Source::open(self)?, at)?);
        Ok(embedded(&line).get(index).and_then(|data| Image::try_from(data.to_string()).ok()))
    }
}

fn line_at(source: &Source, at: u64) -> io::Result<Vec<u8>> {
    if let Some(session) = &source.session {
        return Ok(session.line_from(at)?.map(|(_, line)| line).unwrap_or_default());
    }
    let (mut line, most) = (Vec::new(), source.len().saturating_sub(at).min(BUDGET));
    while (line.len() as u64) < most {
        let start = line.len();
        line.resize(start + CHUNK.min(most - start as u64) as usize, 0);
        source.read_exact_at(&mut line[start..], at + start as u64)?;
        if let Some(end) = line[start..].iter().position(|&byte| byte == b'\n') {
            line.truncate(start + end);
            break;
        }
    }
    Ok(line)
}

/// The base64 of each image in a line. An agent may write one image twice.
fn embedded(line: &Value) -> Vec<&str> {
    let (mut found, mut left) = (Vec::new(), vec![line]);
    while let Some(value) = left.pop().filter(|_| found.len() < PER_LINE) {
        match (data_of(value), value.as_object()) {
            (Some(data), _) if found.contains(&data) => {}
            (Some(data), _) => found.push(data),
            (None, Some(fields)) => left.extend(fields.values().rev()),
            (None, None) => left.extend(items(value).iter().rev()),
        }
    }
    found
}

/// An image is a `data:` URL, or `data` beside a media type.
fn data_of(block: &Value) -> Option<&str> {
    let first = |keys: [&str; 2]| keys.into_iter().find_map(|key| block[key].as_str());
    match first(["image_url", "url"]) {
        Some(url) => Some(url.strip_prefix("data:image/")?.split_once(";base64,")?.1),
        None => {
            first(["media_type", "mimeType"])?.strip_prefix("image/").and(block["data"].as_str())
        }
    }
}

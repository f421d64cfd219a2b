//! Reads the user's lines in Claude Code's transcript. Claude Code also writes commands, their
//! output, teammates' reports and its own remarks there, in tags.

use model::{InputFormat, Role, Tone};
use serde_json::Value;

use super::limit;
use crate::{
    event::{Call, Event, Fact, ToolResult},
    json,
    opening::opening,
};

const TEAMMATE_TAG: &str = "<teammate-message ";
/// What Claude Code calls a team's lead.
const LEAD: &str = "team-lead";

/// The events in the text of a user's line. `is_typed` is whether a person is known to have written
/// the text, whatever it looks like.
pub fn events(whole: &str, is_typed: bool) -> Vec<Event> {
    let inside = |tag| inside(whole, tag);
    let tag = whole.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    let event = match tag.unwrap_or_default() {
        "command-name" | "command-message" => inside("command-name")
            .map(|name| Event::Aside(format!("{name} {}", inside("command-args").unwrap_or("")))),
        "bash-input" => inside("bash-input").map(|command| Event::Aside(format!("!{command}"))),
        "bash-stdout" => {
            let text =
                ["bash-stdout", "bash-stderr"].map(|tag| inside(tag).unwrap_or("")).join("\n");
            let call = Call::new("Output", "", "", InputFormat::Text);
            Some(Event::Finished(String::new(), call, ToolResult::new(text, false)))
        }
        tag @ ("local-command-stdout" | "local-command-stderr") => {
            let printed = inside(tag).map(Event::note);
            let facts = inside(tag).and_then(limit::pause).into_iter().chain([Fact::CommandEnd]);
            return printed.into_iter().chain(facts.map(Event::Fact)).collect();
        }
        "task-notification" => inside("summary").map(Event::note),
        "system-reminder" if whole.trim_end().ends_with("</system-reminder>") => None,
        _ if !is_typed && whole.contains(TEAMMATE_TAG) => {
            let starts = whole.match_indices(TEAMMATE_TAG);
            return starts.filter_map(|(at, _)| from_teammate(&whole[at..])).collect();
        }
        _ if whole.starts_with("[Request interrupted") => return Event::interrupted().into(),
        _ if whole.is_empty() => None,
        _ => Some(Event::Said(Role::User, Tone::Normal, unwrap_pastes(whole))),
    };
    event.into_iter().collect()
}

/// A lead's message to a teammate is a request. A teammate's message to the lead is a note.
fn from_teammate(tagged: &str) -> Option<Event> {
    let (sender, body) = (tagged.split('"').nth(1)?, inside(tagged, "teammate-message")?);
    let signal: Value = json::parse(body.as_bytes());
    let Some(kind) = signal["type"].as_str() else {
        return Some(match sender {
            LEAD => Event::Said(Role::User, Tone::Normal, format!("From {sender}: {body}")),
            _ => Event::note(&format!("From {sender}: {}", opening(body))),
        });
    };
    let what = match kind {
        "idle_notification" => "has finished".to_owned(),
        other => format!("sent: {}", other.replace('_', " ")),
    };
    let words = ["result", "summary", "message"].iter().find_map(|key| signal[key].as_str());
    let words = words.map(|words| format!(": {}", opening(words))).unwrap_or_default();
    Some(Event::note(&format!("{sender} {what}{words}")))
}

pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}"))?.1.split_once('>')?;
    rest.split_once(&format!("</{tag}>")).map(|(inside, _)| inside.trim())
}

/// Removes the tags around each long paste. Claude Code writes such a paste between two lines like
/// `<pasted_content id="3fbd">`.
pub fn unwrap_pastes(text: &str) -> String {
    let is_tag = |line: &str| {
        let name = line.strip_prefix('<').map(|rest| rest.trim_start_matches('/'));
        name.is_some_and(|name| name.starts_with("pasted_content")) && line.ends_with('>')
    };
    text.split('\n').filter(|line| !is_tag(line)).collect::<Vec<_>>().join("\n")
}

//! What Claude Code's transcript says about a usage limit that has been reached.

use model::Timestamp;
use serde_json::Value;

use crate::event::{Event, Fact};

/// The time of the reset, from the parameters of an API error.
pub fn reset(error: &Value) -> Option<Event> {
    let seconds = error["rate_limit_info"]["resetsAt"].as_u64()?;
    Some(Event::Fact(Fact::LimitResets(Timestamp(seconds.checked_mul(1000)?))))
}

/// The events of one of Claude Code's own notices. Only notices about a pause are shown.
pub fn notice(text: &str) -> Vec<Event> {
    pause(text).map_or_else(Vec::new, |fact| vec![Event::note(text), Event::Fact(fact)])
}

/// Whether `text` says that Claude Code will continue by itself, or that it no longer waits.
pub fn pause(text: &str) -> Option<Fact> {
    if let Some((_, when)) = text.split_once(" continue automatically") {
        let time = when.strip_prefix(" at ").and_then(|time| time.split(['.', '·']).next());
        return Some(Fact::Paused(Some(time.unwrap_or_default().trim().to_owned())));
    }
    let text = text.to_lowercase();
    if text.starts_with("usage limit") && text.contains("continuing") {
        return Some(Fact::Resumed);
    }
    (text.contains("automatic continue") || text.starts_with("usage limit"))
        .then_some(Fact::Paused(None))
}

//! The lines of Gemini CLI's transcript. Gemini CLI writes a message again whenever the message
//! changes.

use model::{CallStatus, Role, Tone, TurnOutcome};
use serde_json::Value;

use crate::{
    event::{Call, CallKind, Event, Fact, items, prose, text},
    json, qwen,
};

/// What Gemini CLI notes when a turn is stopped or a call is denied.
const CANCELLED: [&str; 2] = ["Request cancelled.", "User cancelled the request."];

/// What Gemini CLI later tells the model in place of an answer that was stopped.
const FILLER: &str = "[The previous response was interrupted";

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Value = json::parse(line);
    // After `@file`, `content` holds that file too.
    let typed = Some(prose(&line["displayContent"])).filter(|text| !text.is_empty());
    let words = typed.unwrap_or_else(|| prose(&line["content"]));
    let calls = items(&line["toolCalls"]);
    let mut events = match text(&line["type"]) {
        // Version 0.72 announces calls, and gives the context a line of its own. Version 0.61 does
        // neither, so there the words before a call look like the last words of a turn.
        "user" if words.starts_with("<session_context>") => vec![Event::Fact(Fact::AnnouncesCalls)],
        "user" if !words.is_empty() => {
            vec![Event::Said(Role::User, Tone::Normal, words)]
        }
        "error" => vec![Event::Said(Role::Assistant, Tone::Error, words)],
        "info" if CANCELLED.contains(&words.as_str()) => {
            vec![Event::note(&words), Event::Fact(Fact::TurnEnd(TurnOutcome::Interrupted))]
        }
        "info" => vec![Event::note(&words)],
        // The message's words were on the line that first had this message.
        "gemini" if !calls.is_empty() => {
            // Calls show that the words were not the last. A cancelled call is written once more
            // after its turn has ended.
            let goes_on = calls.iter().all(|call| call["status"] != "cancelled");
            let reopened = goes_on.then_some(Event::Fact(Fact::GoesOn));
            reopened.into_iter().chain(calls.iter().map(call)).collect()
        }
        "gemini" if words.starts_with(FILLER) => return Vec::new(),
        "gemini" if !words.trim().is_empty() && line["model"].is_string() => {
            vec![Event::Said(Role::Assistant, Tone::Normal, words), Event::Fact(Fact::OnlyWords)]
        }
        "gemini" => vec![Event::Said(Role::Assistant, Tone::Normal, words)],
        _ => return Vec::new(),
    };
    events.extend(Event::usage(&line["model"], line["tokens"]["input"].as_u64()));
    events.extend(Event::time(&line["timestamp"]));
    events
}

fn call(call: &Value) -> Event {
    let id = text(&call["id"]).to_owned();
    let asked = Call::usual(text(&call["name"]), &call["args"]);
    match text(&call["status"]) {
        status @ ("success" | "error" | "cancelled") => {
            let mut result = qwen::tool_result(&call["result"][0]["functionResponse"]["response"]);
            let output = result.text.trim_start_matches("<untrusted_context>\n");
            result.text = output.trim_end_matches("</untrusted_context>").to_owned();
            if matches!(asked.kind, CallKind::Question(_)) {
                result.answers = json::parse::<Value>(result.text.as_bytes())["answers"].clone();
            }
            result.status = match status {
                "cancelled" if result.status == Some(CallStatus::Stopped) => result.status,
                "cancelled" => Some(CallStatus::Denied),
                "error" => Some(CallStatus::Failed),
                _ => result.status,
            };
            Event::Finished(id, asked, result)
        }
        _ => Event::Call(id, asked),
    }
}

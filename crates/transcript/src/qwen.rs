//! The lines of Qwen Code's transcript.
//!
//! No line marks the end of a turn. But a response that arrived whole has a line of telemetry
//! before it, and a response that was stopped has none.

use model::{CallStatus, Role, Tone, TurnOutcome};
use serde_json::Value;

use crate::{
    event::{Call, Event, Fact, ToolResult, items, text},
    json,
};

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Value = json::parse(line);
    let role = match text(&line["type"]) {
        // A message that Qwen Code itself writes in the user's name has another `provenance`.
        "user"
            if line["provenance"].as_str().is_none_or(|provenance| provenance == "real_user") =>
        {
            Role::User
        }
        "assistant" | "tool_result" => Role::Assistant,
        "user" => return vec![Event::Fact(Fact::GoesOn)],
        "system" => return telemetry(&line["systemPayload"]["uiEvent"]),
        _ => return Vec::new(),
    };
    let event = |part: &Value| {
        let (call, result) = (&part["functionCall"], &part["functionResponse"]);
        if let Some(name) = call["name"].as_str() {
            return Some(Event::Call(text(&call["id"]).into(), Call::usual(name, &call["args"])));
        }
        if let Some(id) = result["id"].as_str() {
            let answers = answers(&line["toolCallResult"]["resultDisplay"]);
            let result = ToolResult { answers, ..tool_result(&result["response"]) };
            return Some(Event::ToolResult(id.into(), result));
        }
        let words = part["text"].as_str().filter(|_| part["thought"] != true)?;
        Some(Event::Said(role, Tone::Normal, words.into()))
    };
    let usage = Event::usage(&line["model"], line["usageMetadata"]["promptTokenCount"].as_u64());
    let parts = items(&line["message"]["parts"]).iter().filter_map(event);
    let step = Event::Fact(step(&line));
    parts.chain([step]).chain(usage).chain(Event::time(&line["timestamp"])).collect()
}

/// What a message says about the end of its turn.
fn step(line: &Value) -> Fact {
    let has_calls = items(&line["message"]["parts"]).iter().any(|p| p["functionCall"].is_object());
    match text(&line["type"]) {
        "assistant" if !has_calls => Fact::StepEnd,
        // The turn ends if all the calls of a response are denied or stopped.
        "tool_result" if line["toolCallResult"]["status"] == "cancelled" => Fact::StepEnd,
        "tool_result" => Fact::Expected(None),
        _ => Fact::Expected(Some(TurnOutcome::Interrupted)),
    }
}

fn telemetry(event: &Value) -> Vec<Event> {
    match text(&event["event.name"]) {
        _ if event["subagent_name"].is_string() => Vec::new(),
        "qwen-code.api_response" => vec![Event::Fact(Fact::Expected(Some(TurnOutcome::Done)))],
        "qwen-code.api_error" => {
            let error =
                Event::Said(Role::Assistant, Tone::Error, text(&event["error_message"]).into());
            // Each attempt has this line. Only a request that was refused is not tried again.
            let is_refused = matches!(event["status_code"].as_u64(), Some(400..=404));
            let next = if is_refused { Fact::Expected(None) } else { Fact::GoesOn };
            vec![error, Event::Fact(next)]
        }
        _ => Vec::new(),
    }
}

/// The answers to a call's questions, by each question's text.
fn answers(display: &Value) -> Value {
    let pair = |given: &Value| (text(&given["question"]).to_owned(), given["answer"].clone());
    display["answers"].as_array().map_or(Value::Null, |all| all.iter().map(pair).collect())
}

/// Reads the `response` of a function, in the format of Gemini's API.
pub fn tool_result(response: &Value) -> ToolResult {
    let error = response["error"].as_str();
    let text = error.unwrap_or(text(&response["output"]));
    let exit_code = text.lines().rev().find_map(|line| line.strip_prefix("Exit Code: "));
    let exited_badly =
        exit_code.and_then(|code| code.parse::<i32>().ok()).is_some_and(|code| code != 0);
    let mut result = ToolResult::new(text, error.is_some() || exited_badly);
    if text.starts_with("[Operation Cancelled]") {
        let was_running = text.contains("User cancelled") || text.contains("cancelled by user");
        result.status = Some(if was_running { CallStatus::Stopped } else { CallStatus::Denied });
    }
    result
}

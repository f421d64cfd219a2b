//! The lines of Qwen Code's transcript.

use model::{CallStatus, Role, Tone};
use serde_json::Value;

use crate::{
    event::{Call, Event, ToolResult, items, text},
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
        "system" => {
            let event = &line["systemPayload"]["uiEvent"];
            let error = event["error_message"]
                .as_str()
                .filter(|_| event["event.name"] == "qwen-code.api_error");
            return error
                .map(|message| Event::Said(Role::Assistant, Tone::Error, message.into()))
                .into_iter()
                .collect();
        }
        _ => return Vec::new(),
    };
    let event = |part: &Value| {
        let (call, result) = (&part["functionCall"], &part["functionResponse"]);
        if let Some(name) = call["name"].as_str() {
            return Some(Event::Call(text(&call["id"]).into(), Call::usual(name, &call["args"])));
        }
        if let Some(id) = result["id"].as_str() {
            return Some(Event::ToolResult(id.into(), tool_result(&result["response"])));
        }
        let words = part["text"].as_str().filter(|_| part["thought"] != true)?;
        Some(Event::Said(role, Tone::Normal, words.into()))
    };
    let usage = Event::usage(&line["model"], line["usageMetadata"]["promptTokenCount"].as_u64());
    let parts = items(&line["message"]["parts"]).iter().filter_map(event);
    parts.chain(usage).chain(Event::time(&line["timestamp"])).collect()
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
        result.status = Some(CallStatus::Denied);
    }
    result
}

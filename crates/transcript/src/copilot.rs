//! The lines of Copilot CLI's `events.jsonl`.

use model::{CallStatus, Role, Tone};
use serde_json::Value;

use crate::{
    event::{Call, Event, ToolResult, text},
    json,
};

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Value = json::parse(line);
    let data = &line["data"];
    let said = |role, tone, key| Event::Said(role, tone, text(&data[key]).into());
    let id = text(&data["toolCallId"]).to_owned();
    let event = match text(&line["type"]) {
        // These lines belong to a subagent.
        _ if data["parentToolCallId"].is_string() || line["agentId"].is_string() => {
            return Vec::new();
        }
        "user.message" => said(Role::User, Tone::Normal, "content"),
        "assistant.message" => said(Role::Assistant, Tone::Normal, "content"),
        "session.error" => said(Role::Assistant, Tone::Error, "message"),
        "abort" => return Event::interrupted().into(),
        "tool.execution_start" => {
            Event::Call(id, Call::usual(text(&data["toolName"]), &data["arguments"]))
        }
        "tool.execution_complete" => {
            let failed = data["success"] == false;
            let output =
                if failed { &data["error"]["message"] } else { &data["result"]["content"] };
            // Copilot reports a call of its shell tool as a success even if the command fails.
            let is_shell = data["toolTelemetry"]["properties"]["executionMode"].is_string();
            let status = match data["shellExecution"]["exitCode"].as_i64() {
                _ if failed => CallStatus::Failed,
                None if is_shell => CallStatus::Background,
                None | Some(0) => CallStatus::Done,
                Some(_) => CallStatus::Failed,
            };
            Event::ToolResult(
                id,
                ToolResult { text: text(output).into(), status: Some(status), diff: None },
            )
        }
        _ => return Vec::new(),
    };
    let facts = Event::usage(&data["model"], None).chain(Event::time(&line["timestamp"]));
    [event].into_iter().chain(facts).collect()
}

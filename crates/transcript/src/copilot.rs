//! The lines of Copilot CLI's `events.jsonl`.

use model::{CallStatus, Role, Tone, TurnOutcome};
use serde_json::Value;

use crate::{
    event::{Call, Event, Fact, ToolResult, items, text},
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
        "session.info" if data["infoType"] == "rewind" => Event::note(text(&data["message"])),
        "abort" => {
            return [Event::Fact(Fact::GoesOn)].into_iter().chain(Event::interrupted()).collect();
        }
        // What Copilot calls a turn is one response of the model, with its calls.
        "assistant.turn_start" => Event::Fact(Fact::GoesOn),
        "assistant.turn_end" => Event::Fact(Fact::StepEnd),
        // This line comes before the call's own result, and so takes its place.
        "human_response.recorded" if data["response"]["responseKind"] == "ask_user" => {
            let answers = data["response"]["content"].clone();
            Event::ToolResult(id, ToolResult { answers, ..ToolResult::new("", false) })
        }
        "tool.execution_start" => {
            Event::Call(id, Call::usual(text(&data["toolName"]), &data["arguments"]))
        }
        "tool.execution_complete" => {
            let failed = data["success"] == false;
            let output =
                if failed { &data["error"]["message"] } else { &data["result"]["content"] };
            // Copilot reports a call of its shell tool as a success even if the command fails.
            let properties = &data["toolTelemetry"]["properties"];
            let is_shell = properties["executionMode"].is_string();
            let is_declined =
                matches!(text(&properties["elicitation_action"]), "decline" | "cancel");
            let status = match data["shellExecution"]["exitCode"].as_i64() {
                _ if is_declined || data["error"]["code"] == "rejected" => CallStatus::Denied,
                _ if failed => CallStatus::Failed,
                None if is_shell => CallStatus::Background,
                None | Some(0) => CallStatus::Done,
                Some(_) => CallStatus::Failed,
            };
            Event::ToolResult(
                id,
                ToolResult { status: Some(status), ..ToolResult::new(text(output), failed) },
            )
        }
        _ => return Vec::new(),
    };
    let facts = Event::usage(&data["model"], None).chain(Event::time(&line["timestamp"]));
    let expected = (line["type"] == "assistant.message").then(|| {
        let is_last = items(&data["toolRequests"]).is_empty();
        Event::Fact(if is_last { Fact::Expected(Some(TurnOutcome::Done)) } else { Fact::GoesOn })
    });
    [event].into_iter().chain(expected).chain(facts).collect()
}

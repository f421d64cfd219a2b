//! The lines of Claude Code's transcript.

mod limit;
mod tasks;
mod user;

use model::{CallStatus, InputFormat, Role, Tone, TurnOutcome};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    event::{Call, Event, Fact, QueueChange, ToolResult, items, prose, replaced, text},
    json,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: String,
    subtype: String,
    timestamp: Value,
    cwd: Value,
    message: Value,
    content: Value,
    operation: Value,
    origin: Value,
    attachment: Value,
    tool_use_result: Value,
    ai_title: Value,
    custom_title: Value,
    permission_mode: Value,
    api_error_params: Value,
    is_meta: bool,
    is_sidechain: bool,
    is_compact_summary: bool,
    is_api_error_message: bool,
}

pub fn events(line: &[u8]) -> Vec<Event> {
    events_of(json::parse(line))
}

/// The events of a line in a subagent's own transcript, where no line marks the end of a turn.
pub fn subagent_events(line: &[u8]) -> Vec<Event> {
    let line = Line { is_sidechain: false, ..json::parse(line) };
    let is_last = line.message["stop_reason"] == "end_turn";
    let mut events = events_of(line);
    let has_answered = is_last && matches!(events.first(), Some(Event::Said(..)));
    events.extend(has_answered.then_some(Event::Fact(Fact::TurnEnd(TurnOutcome::Done))));
    events
}

fn events_of(line: Line) -> Vec<Event> {
    if line.is_meta || line.is_sidechain || line.is_compact_summary {
        return Vec::new();
    }
    let content = &line.message["content"];
    let title =
        |title: &Value, by_user| Event::Fact(Fact::Title { text: text(title).into(), by_user });
    let mut events = match (line.r#type.as_str(), line.subtype.as_str()) {
        ("user", _) => {
            let results =
                items(content).iter().filter_map(|block| result(block, &line.tool_use_result));
            results.chain(user::events(&prose(content), line.origin["kind"] == "human")).collect()
        }
        ("assistant", _) => assistant(&line),
        // A message that was sent in the middle of a turn.
        ("attachment", _) if line.attachment["type"] == "queued_command" => {
            let aside = |event| match event {
                Event::Said(Role::User, _, text) => Event::Aside(text),
                other => other,
            };
            user::events(&prose(&line.attachment["prompt"]), false).into_iter().map(aside).collect()
        }
        ("system", "local_command") => user::events(text(&line.content), false),
        ("system", "informational") => limit::notice(text(&line.content)),
        ("system", "compact_boundary") => vec![Event::note("Compacted")],
        ("system", "turn_duration") => vec![Event::Fact(Fact::TurnEnd(TurnOutcome::Done))],
        ("queue-operation", _) => queue_change(&line).map(Event::Queue).into_iter().collect(),
        ("ai-title", _) => vec![title(&line.ai_title, false)],
        ("custom-title", _) => vec![title(&line.custom_title, true)],
        _ => Vec::new(),
    };
    if let Some(call) = content[0]["tool_use_id"].as_str() {
        events.extend(tasks::of_result(call, &line.tool_use_result).into_iter().map(Event::Fact));
    } else if line.operation == "enqueue" {
        events.extend(tasks::of_notification(text(&line.content)).map(Event::Fact));
    }
    let asks = |mode| Event::Fact(Fact::AsksPermission(mode != "bypassPermissions"));
    events.extend(line.permission_mode.as_str().map(asks));
    events
        .extend(line.permission_mode.as_str().map(|mode| Event::Fact(Fact::Mode(mode.to_owned()))));
    if !events.is_empty() {
        events.extend(Event::time(&line.timestamp));
    }
    events
}

fn assistant(line: &Line) -> Vec<Event> {
    let tone = if line.is_api_error_message { Tone::Error } else { Tone::Normal };
    let event = |block: &Value| match text(&block["type"]) {
        "text" => Some(Event::Said(Role::Assistant, tone, text(&block["text"]).into())),
        "tool_use" => Some(Event::Call(text(&block["id"]).into(), call(block, text(&line.cwd)))),
        _ => None,
    };
    let mut events: Vec<_> = items(&line.message["content"]).iter().filter_map(event).collect();
    // Claude Code's own messages name a model such as `<synthetic>`.
    if !text(&line.message["model"]).starts_with('<') {
        const PARTS: [&str; 3] =
            ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let tokens = PARTS.iter().filter_map(|part| line.message["usage"][part].as_u64());
        events.extend(Event::usage(&line.message["model"], tokens.reduce(u64::saturating_add)));
    }
    let has_spoken = matches!(events.first(), Some(Event::Said(..)));
    if has_spoken && line.message["stop_reason"] == "end_turn" {
        events.push(Event::Fact(Fact::LastAnswer));
    }
    events.extend(limit::reset(&line.api_error_params));
    events
}

fn queue_change(line: &Line) -> Option<QueueChange> {
    let content = Some(user::unwrap_pastes(&prose(&line.content))).filter(|text| !text.is_empty());
    Some(match text(&line.operation) {
        "enqueue" => QueueChange::Added(content.unwrap_or_default()),
        "dequeue" | "remove" => QueueChange::Removed(content),
        "popAll" => QueueChange::Cleared,
        _ => return None,
    })
}

fn call(block: &Value, folder: &str) -> Call {
    let (name, input) = (text(&block["name"]), &block["input"]);
    let path = text(&input["file_path"]);
    let replacement = |edit: &Value| replaced(text(&edit["old_string"]), text(&edit["new_string"]));
    let edit = |diff: String| Call::edit(name, &[(path, diff)]);
    match name {
        "Bash" => Call::command(name, text(&input["command"]), folder).described(input),
        "Read" => Call::read(name, path),
        "Write" => edit(replaced("", text(&input["content"]))),
        "Edit" => edit(replacement(input)),
        "MultiEdit" => edit(items(&input["edits"]).iter().map(replacement).collect()),
        "NotebookEdit" => {
            let diff = replaced("", text(&input["new_source"]));
            Call::edit(name, &[(text(&input["notebook_path"]), diff)])
        }
        "ExitPlanMode" => {
            let plan = text(&input["plan"]);
            Call::new("Plan", plan.trim_start_matches(['#', ' ']), plan, InputFormat::Markdown)
        }
        _ => tasks::todo_call(name, input).unwrap_or_else(|| Call::other(name, input)),
    }
}

fn result(block: &Value, details: &Value) -> Option<Event> {
    let id = block["tool_use_id"].as_str()?;
    let hunk = |hunk: &Value| {
        let lines: String =
            items(&hunk["lines"]).iter().flat_map(|line| [text(line), "\n"]).collect();
        format!("@@ -{} +{} @@\n{lines}", hunk["oldStart"], hunk["newStart"])
    };
    let hunks: String = items(&details["structuredPatch"]).iter().map(hunk).collect();
    let diff = (!hunks.is_empty()).then(|| format!("{}\n{hunks}", text(&details["filePath"])));
    let (told, failed) = (prose(&block["content"]), block["is_error"] == true);
    let is_denied = text(details).starts_with("User rejected")
        || told.starts_with("The user doesn't want to proceed");
    let status = match () {
        () if failed && is_denied => CallStatus::Denied,
        () if details["interrupted"] == true || failed && told.contains("[Request interrupted") => {
            CallStatus::Stopped
        }
        () if failed => CallStatus::Failed,
        () if details["success"] == false && details["taskId"].is_string() => CallStatus::Failed,
        () if details["backgroundTaskId"].is_string() => CallStatus::Background,
        () => CallStatus::Done,
    };
    let answers = details["answers"].clone();
    // What the model is told about an edit, a refusal or an answer is of no use to a person.
    let text = match details["answers"].as_object() {
        Some(answers) => answers.values().map(text).collect::<Vec<_>>().join("\n"),
        None if details["agentId"].is_string() => prose(&details["content"]),
        None if details["structuredPatch"].is_array() => String::new(),
        None if text(details).starts_with("User rejected") => "Denied".to_owned(),
        None => told.replace("<tool_use_error>", "").replace("</tool_use_error>", ""),
    };
    Some(Event::ToolResult(id.into(), ToolResult { text, status: Some(status), diff, answers }))
}

//! The lines of Codex's transcript, which Codex calls a rollout.

mod javascript;
mod look_back;
mod scripts;
mod tasks;

use model::{CallStatus, InputFormat, Role, Timestamp, Tone, TurnOutcome, UsageLimit};
use serde_json::Value;

pub use self::{
    look_back::LookBack,
    scripts::{ScriptLine, Scripts},
};
use crate::{
    event::{Call, CallKind, Event, Fact, ToolResult, items, prose, replaced, text},
    json,
};

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Value = json::parse(line);
    let payload = &line["payload"];
    let id = text(&payload["call_id"]).to_owned();
    let said = |role, tone| vec![Event::Said(role, tone, prose(&payload["message"]))];
    let mut events = match payload["type"].as_str().unwrap_or(text(&line["type"])) {
        "item_completed" => item(&payload["item"]).into_iter().collect(),
        // Threads from before about Codex 0.153 have these lines in place of items.
        "user_message" => said(Role::User, Tone::Normal),
        "agent_message" => said(Role::Assistant, Tone::Normal),
        "error" => said(Role::Assistant, Tone::Error),
        "context_compacted" => vec![Event::note("Compacted")],
        "thread_rolled_back" => vec![Event::note("Rewound: the agent has dropped the turn above")],
        "custom_tool_call" if payload["name"] == "exec" => {
            vec![Event::Script(ScriptLine::Start { id, source: text(&payload["input"]).into() })]
        }
        "function_call"
            if payload["name"] == "wait" && arguments(payload)["cell_id"].is_string() =>
        {
            let cell = text(&arguments(payload)["cell_id"]).into();
            vec![Event::Script(ScriptLine::Wait { id, cell })]
        }
        // A script's `notify` adds an output that does not end the script.
        "custom_tool_call_output" if payload["name"] == "exec" => Vec::new(),
        // These questions are repeated as a message, and their answers come as the user's message.
        "function_call" if payload["name"] == "request_user_input_async" => Vec::new(),
        "function_call" => vec![Event::Call(id, tool(text(&payload["name"]), &arguments(payload)))],
        "custom_tool_call" => vec![Event::Call(id, custom(payload))],
        "function_call_output" | "custom_tool_call_output" => {
            vec![Event::ToolResult(id, output(prose(&payload["output"])))]
        }
        "message" => match tasks::of_message(payload) {
            Some(count) => vec![count],
            None => return Vec::new(),
        },
        "task_started" => vec![Event::Fact(Fact::TurnStart)],
        "task_complete" => {
            let error = payload["error"]["message"].as_str();
            let outcome = if error.is_some() { TurnOutcome::Failed } else { TurnOutcome::Done };
            let error = error.map(|error| Event::Said(Role::Assistant, Tone::Error, error.into()));
            error.into_iter().chain([Event::Fact(Fact::TurnEnd(outcome))]).collect()
        }
        "turn_aborted" => Event::interrupted().into(),
        "turn_context" => {
            let asks = Event::Fact(Fact::AsksPermission(payload["approval_policy"] != "never"));
            let folder =
                payload["cwd"].as_str().map(|path| Event::Fact(Fact::Directory(path.into())));
            Event::usage(&payload["model"], None).chain([asks]).chain(folder).collect()
        }
        "token_count" => token_count(payload).into_iter().flatten().map(Event::Fact).collect(),
        _ => return Vec::new(),
    };
    events.extend(tasks::of_item(&payload["item"]));
    events.extend(Event::time(&line["timestamp"]));
    events
}

fn token_count(payload: &Value) -> [Option<Fact>; 3] {
    let limit = |window: &str| {
        let window = &payload["rate_limits"][window];
        let resets_at =
            window["resets_at"].as_u64().and_then(|seconds| u32::try_from(seconds).ok());
        Some(UsageLimit {
            reached: false,
            used_percent: Some(window["used_percent"].as_f64()? as u8),
            resets_at: resets_at.map(|seconds| Timestamp(u64::from(seconds) * 1000)),
        })
    };
    let fullest = ["secondary", "primary"]
        .into_iter()
        .filter_map(limit)
        .max_by_key(|limit| limit.used_percent);
    [
        payload["info"]["last_token_usage"]["total_tokens"].as_u64().map(Fact::ContextTokens),
        payload["info"]["model_context_window"].as_u64().map(Fact::ContextWindow),
        fullest.map(Fact::Limit),
    ]
}

fn item(item: &Value) -> Option<Event> {
    let said = |role, text| Some(Event::Said(role, Tone::Normal, text));
    let finished = |call, output: &Value| {
        let status = match text(&item["status"]) {
            "declined" => CallStatus::Denied,
            "completed" if item["exit_code"].as_i64().unwrap_or(0) == 0 => CallStatus::Done,
            _ => CallStatus::Failed,
        };
        let result = ToolResult { status: Some(status), ..ToolResult::new(prose(output), false) };
        Some(Event::Finished(text(&item["id"]).into(), call, result))
    };
    let is_nested = text(&item["id"]).starts_with(scripts::NESTED);
    match text(&item["type"]) {
        "UserMessage" => said(Role::User, with_plain_answers(prose(&item["content"]))),
        "AgentMessage" => said(Role::Assistant, prose(&item["content"])),
        "Plan" => said(Role::Assistant, text(&item["text"]).into()),
        "ContextCompaction" => Some(Event::note("Compacted")),
        // The command's words are a shell, the shell's `-c`, and the command line.
        "CommandExecution" => {
            let command = text(items(&item["command"]).last()?);
            let folder = text(&item["cwd"]).trim_start_matches("file://");
            finished(Call::command("Shell", command, folder), &item["aggregated_output"])
        }
        "FileChange" => {
            let diff = |change: &Value| match text(&change["type"]) {
                "add" => replaced("", text(&change["content"])),
                "delete" => replaced(text(&change["content"]), ""),
                _ => format!("{}\n", text(&change["unified_diff"]).trim_end()),
            };
            let mut changes = Vec::new();
            for (path, change) in item["changes"].as_object()? {
                let moved_to = change["move_path"].as_str();
                changes.extend(moved_to.map(|_| (&**path, String::new())));
                changes.push((moved_to.unwrap_or(path), diff(change)));
            }
            finished(Call::edit("Edit", &changes), &item["stderr"])
        }
        "McpToolCall" if is_nested => {
            let name = format!("{} {}", text(&item["server"]), text(&item["tool"]));
            let error = Some(&item["error"]["message"]).filter(|error| error.is_string());
            let output = error.unwrap_or(&item["result"]["content"]);
            finished(Call::other(&name, &item["arguments"]), output)
        }
        "ImageView" if is_nested => {
            let call = Call::read("view_image", text(&item["path"]).trim_start_matches("file://"));
            Some(Event::Finished(text(&item["id"]).into(), call, ToolResult::new("", false)))
        }
        _ => None,
    }
}

/// A message in words, if it has the answers to questions that did not hold up the turn.
fn with_plain_answers(message: String) -> String {
    const TAG: &str = "send_user_message_question_reply>";
    let inside = message.strip_prefix(&format!("<{TAG}")).and_then(|rest| rest.rsplit_once("</"));
    let replies: Value = json::parse(inside.unwrap_or_default().0.as_bytes());
    let line =
        |reply: &Value| format!("{}\n→ {}", text(&reply["question"]), text(&reply["answer"]));
    let lines: Vec<_> = items(&replies).iter().map(line).collect();
    if lines.is_empty() { message } else { lines.join("\n\n") }
}

/// The answers in the output of `request_user_input`, by each question's id.
fn answers(output: &str) -> Value {
    let output: Value = json::parse(output.as_bytes());
    let plain = |answer: &Value| text(answer).trim_start_matches("user_note: ").to_owned();
    let given = |(id, given): (&String, &Value)| {
        (id.clone(), items(&given["answers"]).iter().map(plain).collect::<Value>())
    };
    output["answers"].as_object().map_or(Value::Null, |all| all.iter().map(given).collect())
}

/// Reads the output that the model was given. Only the first lines of that text say how the call
/// ended.
fn output(text: String) -> ToolResult {
    let status_of = |line: &str| {
        let prefixes = ["Process exited with code ", "Exit code: "];
        match prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)) {
            Some("0") => Some(CallStatus::Done),
            Some(_) => Some(CallStatus::Failed),
            None if line.starts_with("aborted") => Some(CallStatus::Stopped),
            None if line.contains("rejected by user") => Some(CallStatus::Denied),
            None if line.contains(" failed") => Some(CallStatus::Failed),
            None => line.starts_with("Process running").then_some(CallStatus::Background),
        }
    };
    let mut header = text.lines().take_while(|line| *line != "Output:").take(4);
    let status = header.find_map(status_of).or(Some(CallStatus::Done));
    let answers = if text.starts_with(r#"{"answers":"#) { answers(&text) } else { Value::Null };
    ToolResult { text, status, diff: None, answers }
}

fn arguments(call: &Value) -> Value {
    json::parse(text(&call["arguments"]).as_bytes())
}

fn command_line(arguments: &Value) -> Option<&str> {
    // The oldest versions of Codex give a shell, the shell's `-c`, and the command line.
    let command = items(&arguments["command"]).last().unwrap_or(&arguments["command"]);
    arguments["cmd"].as_str().or(command.as_str())
}

/// A call that the model has made, directly or from a script.
fn tool(name: &str, arguments: &Value) -> Call {
    match (command_line(arguments), name) {
        (Some(command), _) => Call::command("Shell", command, text(&arguments["workdir"])),
        (None, name @ "write_stdin") => {
            Call { kind: CallKind::Poll, ..Call::other(name, arguments) }
        }
        (None, "spawn_agent") if arguments["task_name"].is_string() => {
            let task = crate::subagent_file::codex_task(text(&arguments["task_name"]));
            Call::new("Agent", &task, "", InputFormat::Text)
        }
        (None, name @ "view_image") => Call::read(name, text(&arguments["path"])),
        (None, name) => Call::other(name, arguments),
    }
}

fn custom(call: &Value) -> Call {
    let (name, input) = (text(&call["name"]), text(&call["input"]));
    if name != "apply_patch" {
        return Call::new(name, input, input, InputFormat::Text);
    }
    patch(input)
}

/// The edit that the input of an `apply_patch` call asks for.
pub fn patch(input: &str) -> Call {
    let mut changes: Vec<(&str, String)> = Vec::new();
    for line in input.lines() {
        match (line.strip_prefix("*** "), changes.last_mut()) {
            (Some(heading), _) => {
                let path = heading.split_once(" File: ").or(heading.split_once("Move to: "));
                changes.extend(path.map(|(_, path)| (path, String::new())));
            }
            (None, Some((_, diff))) => diff.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    Call::edit("Edit", &changes)
}

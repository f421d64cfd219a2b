//! What a message of OpenCode's says. The agent rewrites a step's rows until the step is complete,
//! so a summary may be given the same step again, and then counts nothing twice.

use model::{CallStatus, Role, Timestamp, Tone, TurnOutcome};
use serde::Deserialize;
use serde_json::Value;

use super::session::Step;
use crate::{
    background::TaskChange,
    codex,
    event::{Call, Event, Fact, QueueChange, ToolResult, items, replaced, text},
    json,
};

/// What the agent tells its model of a command that the person ran with `!`.
const OWN_COMMAND: &str = "The following tool was executed by the user";

/// The errors of a call that the person refused. The turn ends there, unless the person gave a
/// reason, which makes the error longer.
const REFUSALS: [&str; 2] = [
    "The user rejected permission to use this specific tool call",
    "The user dismissed this question",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    /// Whether the line stands for the messages that `/undo` has taken back.
    undone: bool,
    /// The last step before the line.
    previous: Option<Step>,
    /// Whether a step comes after the line.
    followed: bool,
    messages: Vec<Value>,
}

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Line = json::parse(line);
    if line.undone {
        return vec![Event::note("Rewound: /redo brings back the messages that were here")];
    }
    let (mut events, mut time) = (Vec::new(), None);
    for message in &line.messages {
        let (info, parts) = (&message["info"], items(&message["parts"]));
        time = info["time"]["created"].as_u64().or(time);
        match text(&info["role"]) {
            "user" => events.extend(request(&line, info, parts)),
            "assistant" => {
                events.extend(step(info, parts));
                let written = parts.iter().filter_map(|part| part["updated"].as_u64()).max();
                time = info["time"]["completed"].as_u64().or(written).or(time);
            }
            _ => {}
        }
    }
    events.extend(time.map(|time| Event::Fact(Fact::Time(Timestamp(time)))));
    events
}

fn request(line: &Line, info: &Value, parts: &[Value]) -> Vec<Event> {
    let (mut words, mut files) = (Vec::new(), Vec::new());
    for part in parts.iter().map(|part| &part["data"]) {
        match text(&part["type"]) {
            "compaction" if part["auto"] != true => return vec![Event::Aside("/compact".into())],
            "text" if part["synthetic"] == true && part["text"] == OWN_COMMAND => {
                return vec![Event::Aside(String::new())];
            }
            // The agent adds the content of mentioned files, and reminders of its own.
            "text" if part["synthetic"] == true || part["ignored"] == true => {}
            "text" => words.push(text(&part["text"])),
            "subtask" => words.push(text(&part["prompt"])),
            "file" => files.push(part["filename"].as_str().unwrap_or("An attachment")),
            _ => {}
        }
    }
    words.retain(|words| !words.trim().is_empty());
    let words = if words.is_empty() { files } else { words }.join("\n");
    let sent = info["time"]["created"].as_i64();
    match &line.previous {
        _ if words.is_empty() => Vec::new(),
        // A step that never ended, and has another after it, belongs to an agent that was killed.
        Some(step) if step.time.completed.is_none() && !line.followed => {
            vec![Event::Queue(QueueChange::Added(words))]
        }
        // The message joins the turn that was under way, and is not answered if that turn was
        // stopped.
        Some(step) if sent < step.time.completed && step.finish.as_deref() != Some("stop") => {
            vec![Event::Aside(words), Event::Fact(Fact::CommandEnd)]
        }
        _ => vec![Event::Said(Role::User, Tone::Normal, words)],
    }
}

fn step(info: &Value, parts: &[Value]) -> Vec<Event> {
    let is_compaction = info["summary"] == true;
    let mut events = Vec::new();
    for part in parts.iter().filter(|_| !is_compaction) {
        let (id, part) = (text(&part["id"]), &part["data"]);
        match text(&part["type"]) {
            "text" if part["synthetic"] != true && part["ignored"] != true => {
                events.push(Event::Said(Role::Assistant, Tone::Normal, text(&part["text"]).into()));
            }
            // A call is pending while the model is still writing its arguments.
            "tool" if part["state"]["status"] != "pending" => {
                let (tool, state) = (text(&part["tool"]), &part["state"]);
                events.push(Event::Call(id.into(), call(tool, &state["input"])));
                if let ("task", Some(child)) = (tool, state["metadata"]["sessionId"].as_str()) {
                    let (call, id) = (id.to_owned(), child.to_owned());
                    events.push(Event::Fact(Fact::Task(TaskChange::Started {
                        call,
                        id,
                        is_subagent: true,
                    })));
                }
                events.extend(result(tool, state).map(|end| Event::ToolResult(id.into(), end)));
            }
            _ => {}
        }
    }
    let error = &info["error"];
    match error["name"].as_str() {
        Some("MessageAbortedError") => {
            events.extend(Event::interrupted());
            events.push(Event::Fact(Fact::CommandEnd));
        }
        Some(name) => {
            let message = error["data"]["message"].as_str().filter(|words| !words.is_empty());
            events.push(Event::Said(Role::Assistant, Tone::Error, message.unwrap_or(name).into()));
        }
        None if info["time"]["completed"].is_null() => {}
        None if is_compaction => {
            events.extend([Event::note("Compacted"), Event::Fact(Fact::CommandEnd)]);
        }
        None => events.extend(outcome(info, parts).map(|end| Event::Fact(Fact::TurnEnd(end)))),
    }
    if !is_compaction {
        let (tokens, cache) = (&info["tokens"], &info["tokens"]["cache"]);
        let counts = [&tokens["input"], &tokens["output"], &cache["read"], &cache["write"]];
        let total = counts.into_iter().filter_map(Value::as_u64).fold(0, u64::saturating_add);
        events.extend(Event::usage(&info["modelID"], Some(total)));
    }
    events
}

/// How the turn ended with this step, which is complete and has no error. `None` if the agent goes
/// on to another step.
fn outcome(info: &Value, parts: &[Value]) -> Option<TurnOutcome> {
    let of_type = |kind: &'static str| {
        parts.iter().map(|part| &part["data"]).filter(move |part| part["type"] == kind)
    };
    let is_refused =
        |call: &Value| REFUSALS.contains(&text(&call["state"]["error"]).trim_end_matches('.'));
    if of_type("tool").any(is_refused) {
        return Some(TurnOutcome::Interrupted);
    }
    let is_last = match info["finish"].as_str() {
        Some("tool-calls" | "unknown") => false,
        // Some providers say `stop` after a call too.
        Some(_) => of_type("tool").all(|call| call["metadata"]["providerExecuted"] == true),
        // The person's own command has a step that asks no model.
        None => of_type("step-start").count() == 0 && of_type("tool").count() > 0,
    };
    is_last.then_some(TurnOutcome::Done)
}

fn call(tool: &str, input: &Value) -> Call {
    let of = |key: &str| text(&input[key]);
    match (tool, input["filePath"].as_str()) {
        ("bash", _) => Call::command("Shell", of("command"), of("workdir")).described(input),
        ("read", Some(path)) => Call::read("Read", path),
        ("write", Some(path)) => Call::edit("Write", &[(path, replaced("", of("content")))]),
        ("edit", Some(path)) => {
            Call::edit("Edit", &[(path, replaced(of("oldString"), of("newString")))])
        }
        ("apply_patch", _) => codex::patch(of("patchText")),
        _ => Call::other(tool, input),
    }
}

fn result(tool: &str, state: &Value) -> Option<ToolResult> {
    let (metadata, error) = (&state["metadata"], text(&state["error"]));
    let output = state["output"].as_str().unwrap_or(error);
    let status = match text(&state["status"]) {
        "error" if metadata["interrupted"] == true => Some(CallStatus::Stopped),
        "error" if REFUSALS.iter().any(|refusal| error.starts_with(refusal)) => {
            Some(CallStatus::Denied)
        }
        "error" => Some(CallStatus::Failed),
        "completed" if tool == "bash" => match metadata.get("exit").map(Value::as_i64) {
            Some(Some(0)) => Some(CallStatus::Done),
            Some(None) if output.contains("User aborted the command") => Some(CallStatus::Stopped),
            Some(_) => Some(CallStatus::Failed),
            // The agent keeps no exit status for the person's own command.
            None => None,
        },
        "completed" => Some(CallStatus::Done),
        _ => return None,
    };
    // The agent's own diff of one file has line numbers, after a heading that names the file.
    let diff = metadata["diff"].as_str().filter(|_| matches!(tool, "edit" | "write"));
    let diff = diff.and_then(|diff| Some(diff[diff.find("\n@@")? + 1..].to_owned()));
    Some(ToolResult { text: output.into(), status, diff, answers: metadata["answers"].clone() })
}

//! The lines of Codex's transcript, which it calls a rollout.

use model::{InputFormat, Role, Tone};
use serde::Deserialize;
use serde_json::Value;

use crate::event::{Call, Event, Outcome, file_name, items, prose, signed, text};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: String,
    item: Value,
    call_id: String,
    name: String,
    arguments: String,
    input: String,
    output: Value,
    error: Value,
}

pub fn events(line: &[u8]) -> Vec<Event> {
    let Line { payload } = serde_json::from_slice(line).unwrap_or_default();
    let id = payload.call_id.clone();
    let event = match payload.r#type.as_str() {
        "item_completed" => item(&payload.item),
        "function_call" => Some(Event::Call(id, function(&payload))),
        "custom_tool_call" => Some(Event::Call(id, custom(&payload))),
        "function_call_output" | "custom_tool_call_output" => {
            Some(Event::Outcome(id, Outcome { text: prose(&payload.output), ..Outcome::default() }))
        }
        "task_complete" => payload.error["message"]
            .as_str()
            .map(|error| Event::Said(Role::Assistant, Tone::Error, error.into())),
        "turn_aborted" => Some(Event::note("Interrupted")),
        _ => None,
    };
    event.into_iter().collect()
}

fn item(item: &Value) -> Option<Event> {
    let said = |role, text| Some(Event::Said(role, Tone::Normal, text));
    let finished = |call, output: &Value| {
        let failed = item["status"] != "completed";
        let outcome = Outcome { text: text(output).into(), failed, diff: None };
        Some(Event::Finished(text(&item["id"]).into(), call, outcome))
    };
    match text(&item["type"]) {
        "UserMessage" => said(Role::User, prose(&item["content"])),
        "AgentMessage" => said(Role::Assistant, prose(&item["content"])),
        "Plan" => said(Role::Assistant, text(&item["text"]).into()),
        "ContextCompaction" => Some(Event::note("Compacted")),
        // The words are a shell, its `-c`, and the command.
        "CommandExecution" => {
            let command = text(items(&item["command"]).last()?);
            finished(Call::command("Shell", command), &item["aggregated_output"])
        }
        "FileChange" => {
            let changes = item["changes"].as_object()?;
            let diff = |(path, change): (&String, &Value)| match text(&change["type"]) {
                "add" => format!("{path}\n{}", signed('+', text(&change["content"]))),
                "delete" => format!("{path}\n{}", signed('-', text(&change["content"]))),
                _ => format!("{path}\n{}\n", text(&change["unified_diff"]).trim_end()),
            };
            let diff: String = changes.iter().map(diff).collect();
            finished(edit(changes.keys().map(String::as_str), &diff), &item["stderr"])
        }
        _ => None,
    }
}

fn function(call: &Payload) -> Call {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    match arguments["cmd"].as_str() {
        Some(command) => Call::command("Shell", command),
        None => Call::other(&call.name, &arguments),
    }
}

fn custom(call: &Payload) -> Call {
    if call.name != "apply_patch" {
        return Call::command(&call.name, &call.input);
    }
    let headings = call.input.lines().filter_map(|line| line.strip_prefix("*** "));
    let paths = headings.filter_map(|heading| Some(heading.split_once(" File: ")?.1));
    let patch = call.input.trim().trim_start_matches("*** Begin Patch\n");
    edit(paths, patch.trim_end_matches("*** End Patch"))
}

fn edit<'a>(paths: impl Iterator<Item = &'a str>, diff: &str) -> Call {
    let names: Vec<&str> = paths.map(file_name).collect();
    Call::new("Edit", &names.join(", "), diff, InputFormat::Diff)
}

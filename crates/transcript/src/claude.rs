//! The lines of Claude Code's transcript.

use model::{InputFormat, Role, Tone};
use serde::Deserialize;
use serde_json::Value;

use crate::event::{Call, Event, Outcome, file_name, items, prose, signed, text};

/// Other fields, and so most of the bytes of other types of line, are never built.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: String,
    subtype: String,
    message: Value,
    attachment: Attachment,
    tool_use_result: Value,
    is_meta: bool,
    is_sidechain: bool,
    is_compact_summary: bool,
    is_api_error_message: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    r#type: String,
    prompt: Value,
}

pub fn events(line: &[u8]) -> Vec<Event> {
    let line: Line = serde_json::from_slice(line).unwrap_or_default();
    let content = &line.message["content"];
    match line.r#type.as_str() {
        _ if line.is_meta || line.is_sidechain || line.is_compact_summary => Vec::new(),
        "user" => {
            let outcomes =
                items(content).iter().filter_map(|it| outcome(it, &line.tool_use_result));
            outcomes.chain(from_user(content)).collect()
        }
        "assistant" => {
            let tone = if line.is_api_error_message { Tone::Error } else { Tone::Normal };
            let event = |block: &Value| match text(&block["type"]) {
                "text" => Some(Event::Said(Role::Assistant, tone, text(&block["text"]).into())),
                "tool_use" => Some(Event::Call(text(&block["id"]).into(), call(block))),
                _ => None,
            };
            items(content).iter().filter_map(event).collect()
        }
        // A message that was sent in the middle of a turn.
        "attachment" if line.attachment.r#type == "queued_command" => {
            from_user(&line.attachment.prompt).into_iter().collect()
        }
        "system" if line.subtype == "compact_boundary" => vec![Event::note("Compacted")],
        _ => Vec::new(),
    }
}

/// Claude Code writes commands, their output and its own remarks as the user's, in tags.
fn from_user(content: &Value) -> Option<Event> {
    let whole = prose(content);
    let inside = |tag: &str| {
        let (_, rest) = whole.split_once(&format!("<{tag}"))?.1.split_once('>')?;
        rest.split_once(&format!("</{tag}>")).map(|(inside, _)| inside.trim())
    };
    let said = |text: String| Some(Event::Said(Role::User, Tone::Normal, text));
    let tag = whole.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    match tag.unwrap_or_default() {
        "command-name" | "command-message" => {
            said(format!("{} {}", inside("command-name")?, inside("command-args").unwrap_or("")))
        }
        "bash-input" => said(format!("!{}", inside("bash-input")?)),
        "bash-stdout" => {
            let text = [inside("bash-stdout")?, inside("bash-stderr").unwrap_or("")].join("\n");
            let outcome = Outcome { text, ..Outcome::default() };
            Some(Event::Finished(String::new(), Call::command("Output", ""), outcome))
        }
        "local-command-stdout" => inside("local-command-stdout").map(Event::note),
        "task-notification" => inside("summary").map(Event::note),
        "teammate-message" => {
            let sender = whole.split('"').nth(1)?;
            let message = inside("teammate-message").filter(|it| !it.starts_with("{\"type\""))?;
            said(format!("From {sender}: {message}"))
        }
        "system-reminder" if whole.trim_end().ends_with("</system-reminder>") => None,
        _ if whole.starts_with("[Request interrupted") => Some(Event::note("Interrupted")),
        _ if whole.is_empty() => None,
        _ => said(whole),
    }
}

fn call(block: &Value) -> Call {
    let (name, input) = (text(&block["name"]), &block["input"]);
    let path = text(&input["file_path"]);
    let edit = |diff: String| Call::new(name, file_name(path), &diff, InputFormat::Diff);
    match name {
        "Bash" => Call::command(name, text(&input["command"])),
        "Read" => Call::new(name, file_name(path), path, InputFormat::Text),
        "Write" => edit(format!("{path}\n{}", signed('+', text(&input["content"])))),
        "Edit" => {
            let (old, new) = (text(&input["old_string"]), text(&input["new_string"]));
            edit(format!("{path}\n{}{}", signed('-', old), signed('+', new)))
        }
        "ExitPlanMode" => {
            let plan = text(&input["plan"]);
            Call::new("Plan", plan.trim_start_matches(['#', ' ']), plan, InputFormat::Markdown)
        }
        _ => Call::other(name, input),
    }
}

fn outcome(block: &Value, details: &Value) -> Option<Event> {
    let id = block["tool_use_id"].as_str()?;
    let hunk = |hunk: &Value| {
        let lines: String = items(&hunk["lines"]).iter().flat_map(|it| [text(it), "\n"]).collect();
        format!("@@ -{} +{} @@\n{lines}", hunk["oldStart"], hunk["newStart"])
    };
    let hunks: String = items(&details["structuredPatch"]).iter().map(hunk).collect();
    let diff = (!hunks.is_empty()).then(|| format!("{}\n{hunks}", text(&details["filePath"])));
    // What the model is told about an edit or a refusal is of no use to a person.
    let text = match details {
        _ if details["structuredPatch"].is_array() => String::new(),
        Value::String(reason) if reason.starts_with("User rejected") => "Denied".to_owned(),
        _ => prose(&block["content"]),
    };
    Some(Event::Outcome(id.into(), Outcome { text, failed: block["is_error"] == true, diff }))
}

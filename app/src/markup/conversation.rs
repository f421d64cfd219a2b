use model::{CallStatus, FirstMessage, InputFormat, Message, Role, Tone, ToolCall};

use super::{
    Context, colour, diff,
    escape::{exact, text},
    markdown::{self, CODE},
};

const SPEAK: &str =
    r#"<button class="speak" aria-label="Read aloud" aria-pressed="false"></button>"#;

/// One message. While its pane is `waiting`, a call with no outcome is open, to be read whole.
pub fn message(message: &Message, waiting: bool, context: &Context) -> String {
    let said = |class: &str, who: &str, body: String| {
        let source = exact(&message.text);
        let speak = if class == "assistant" { SPEAK } else { "" };
        format!(
            r#"<div class="said {class}"><span class="unseen">{who}: </span><div class="prose">{body}</div><button class="copy" aria-label="Copy message" data-text="{source}"></button>{speak}</div>"#
        )
    };
    match (&message.tool, message.role, message.tone) {
        (Some(tool), ..) => call(message, tool, waiting, context),
        (_, Role::User, _) if message.queued => {
            said("user queued", "You", text(&message.text)) + r#"<p class="queued-mark">Queued</p>"#
        }
        (_, Role::User, _) => said("user", "You", text(&message.text)),
        (_, _, Tone::Normal) => said("assistant", "Agent", markdown::html(&message.text, context)),
        (_, _, Tone::Error) => said("error", "Error", text(&message.text)),
        // Such as the output of `/context`.
        (_, _, Tone::Note) if message.text.contains('\n') => CODE.join(&text(&message.text)),
        (_, _, Tone::Note) => format!(r#"<p class="note">{}</p>"#, text(&message.text)),
    }
}

fn call(message: &Message, tool: &ToolCall, waiting: bool, context: &Context) -> String {
    let (status, word, open) = match (&tool.output, message.tone) {
        (None, _) if waiting => ("waiting", "Waiting", " open"),
        (None, _) => ("running", "Running", ""),
        _ if tool.status == Some(CallStatus::Denied) => ("idle", "Denied", ""),
        _ if tool.status == Some(CallStatus::Stopped) => ("idle", "Stopped", ""),
        _ if tool.status == Some(CallStatus::Background) => ("idle", "Left running", ""),
        (_, Tone::Error) => ("failed", "Failed", ""),
        _ => ("done", "Done", ""),
    };
    let input = match tool.format {
        _ if tool.input.is_empty() => String::new(),
        InputFormat::Text if matches!(tool.name.as_str(), "Bash" | "Shell") => {
            CODE.join(&colour::block("sh", &tool.input, &context.budget))
        }
        InputFormat::Text => CODE.join(&text(&tool.input)),
        InputFormat::Diff => {
            let path = tool.path.as_deref().unwrap_or_default();
            format!(
                r#"<div class="diff">{}</div>"#,
                diff::rows(&tool.input, path, None, &context.budget)
            )
        }
        InputFormat::Markdown => {
            format!(r#"<div class="prose">{}</div>"#, markdown::html(&tool.input, context))
        }
    };
    let output = tool.output.iter().filter(|output| !output.is_empty());
    let output: String = output.map(|output| CODE.join(&text(output))).collect();
    let file =
        tool.path.as_deref().filter(|_| status == "done").and_then(|path| context.address(path));
    let file = file.map(|file| format!(r#"<a class="open-file" {}>Open file</a>"#, file.href()));
    let output = output + &file.unwrap_or_default();
    let mark = if matches!(status, "idle" | "failed") {
        format!("<small>{word}</small>")
    } else {
        String::new()
    };
    let (name, subject) = (text(&tool.name), message.text.strip_prefix(&tool.name).map(text));
    format!(
        r#"<details class="call" data-status="{status}"{open}><summary><i class="icon" data-icon="status" role="img" aria-label="{word}"></i><b>{name}</b><bdi>{}</bdi>{mark}</summary>{input}{output}</details>"#,
        subject.unwrap_or_default()
    )
}

/// A sentence of our own, in which backticks mark code.
pub fn remark(sentence: &str) -> String {
    format!(r#"<div class="remark prose">{}</div>"#, markdown::html(sentence, &Context::default()))
}

/// Says what becomes of a new session's first message.
pub fn first_message(first: &FirstMessage) -> String {
    let fate = match &first.failure {
        Some(failure) => format!("Your first message was not sent: {}.", text(failure)),
        None => "Your first message will be sent when the agent is ready.".to_owned(),
    };
    format!(r#"<div class="remark"><p>{fate}</p>{}</div>"#, CODE.join(&text(&first.text)))
}

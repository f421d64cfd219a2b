use model::{FirstMessage, InputFormat, Message, Role, Tone, ToolCall};

use crate::{
    diff,
    escape::{exact, text},
    markdown::{self, CODE},
};

/// One message. While its pane is `waiting`, a call with no outcome is open, to be read whole.
pub fn message(message: &Message, waiting: bool) -> String {
    let said = |class: &str, who: &str, body: String| {
        let source = exact(&message.text);
        format!(
            r#"<div class="said {class}"><span class="unseen">{who}: </span><div class="prose">{body}</div><button class="copy" aria-label="Copy message" data-text="{source}"></button></div>"#
        )
    };
    match (&message.tool, message.role, message.tone) {
        (Some(tool), ..) => call(message, tool, waiting),
        (_, Role::User, _) => said("user", "You", text(&message.text)),
        (_, _, Tone::Normal) => said("assistant", "Agent", markdown::html(&message.text)),
        (_, _, Tone::Error) => said("error", "Error", text(&message.text)),
        (_, _, Tone::Note) => format!(r#"<p class="note">{}</p>"#, text(&message.text)),
    }
}

fn call(message: &Message, tool: &ToolCall, waiting: bool) -> String {
    let (status, word, open) = match (&tool.output, message.tone) {
        (None, _) if waiting => ("waiting", "Waiting", " open"),
        (None, _) => ("running", "Running", ""),
        (_, Tone::Error) => ("failed", "Failed", ""),
        _ => ("done", "Done", ""),
    };
    let input = match tool.format {
        _ if tool.input.is_empty() => String::new(),
        InputFormat::Text => CODE.join(&text(&tool.input)),
        InputFormat::Diff => diff::html(&tool.input),
        InputFormat::Markdown => {
            format!(r#"<div class="prose">{}</div>"#, markdown::html(&tool.input))
        }
    };
    let output = tool.output.iter().filter(|output| !output.is_empty());
    let output: String = output.map(|output| CODE.join(&text(output))).collect();
    let (name, subject) = (text(&tool.name), message.text.strip_prefix(&tool.name).map(text));
    format!(
        r#"<details class="call" data-status="{status}"{open}><summary><i class="icon" data-icon="status" role="img" aria-label="{word}"></i><b>{name}</b><bdi>{}</bdi></summary>{input}{output}</details>"#,
        subject.unwrap_or_default()
    )
}

/// A sentence of our own, in which backticks mark code.
pub fn remark(sentence: &str) -> String {
    format!(r#"<div class="remark prose">{}</div>"#, markdown::html(sentence))
}

/// Says what becomes of a new session's first message.
pub fn first_message(first: &FirstMessage) -> String {
    let fate = match &first.failure {
        Some(failure) => format!("Your first message was not sent: {}.", text(failure)),
        None => "Your first message will be sent when the agent is ready.".to_owned(),
    };
    format!(r#"<div class="remark"><p>{fate}</p>{}</div>"#, CODE.join(&text(&first.text)))
}

//! The messages and tool calls of a conversation.

use maud::{Markup, html};
use model::{CallStatus, FirstMessage, InputFormat, Message, Role, Tone, ToolCall};

use crate::{
    Context, colour, diff, markdown,
    parts::{code_box, note},
    text::{exact, readable},
};

/// One message. While the pane is `waiting`, a tool call that has no result yet is shown open, so
/// that a person can read all of it before answering.
pub fn message(message: &Message, waiting: bool, context: &Context) -> Markup {
    let said = |class: &str, who: &str, body: Markup| {
        html! {
            div class={ "said " (class) } {
                span class="unseen" { (who) ": " }
                div class="prose" { (body) }
                button class="copy" aria-label="Copy message" data-text=(exact(&message.text)) {}
                @if class == "assistant" {
                    button class="speak" aria-label="Read aloud" aria-pressed="false" {}
                }
            }
        }
    };
    let text = &message.text;
    match (&message.tool, message.role, message.tone) {
        (Some(tool), ..) => call(message, tool, waiting, context),
        (_, Role::User, _) if message.queued => html! {
            (said("user queued", "You", readable(text)))
            p class="queued-mark" { "Queued" }
        },
        (_, Role::User, _) => said("user", "You", readable(text)),
        (_, _, Tone::Normal) => said("assistant", "Agent", markdown::html(text, context)),
        (_, _, Tone::Error) => said("error", "Error", readable(text)),
        // A note of several lines is a command's output, such as that of `/context`.
        (_, _, Tone::Note) if text.contains('\n') => code_box(readable(text)),
        (_, _, Tone::Note) => note(text),
    }
}

fn call(message: &Message, tool: &ToolCall, waiting: bool, context: &Context) -> Markup {
    let (status, word) = match (&tool.output, message.tone) {
        (None, _) if waiting => ("waiting", "Waiting"),
        (None, _) => ("running", "Running"),
        _ if tool.status == Some(CallStatus::Denied) && !tool.answers.is_empty() => {
            ("idle", "Declined")
        }
        _ if tool.status == Some(CallStatus::Denied) => ("idle", "Denied"),
        _ if tool.status == Some(CallStatus::Stopped) => ("idle", "Stopped"),
        _ if tool.status == Some(CallStatus::Background) => ("idle", "Left running"),
        (_, Tone::Error) => ("failed", "Failed"),
        _ => ("done", "Done"),
    };
    let file =
        tool.path.as_deref().filter(|_| status == "done").and_then(|path| context.address(path));
    html! {
        details class="call" data-status=(status) open[status == "waiting"] {
            summary {
                i class="icon" data-icon="status" role="img" aria-label=(word) {}
                b { (readable(&tool.name)) }
                bdi { (readable(message.text.strip_prefix(&tool.name).unwrap_or_default())) }
                @if matches!(status, "idle" | "failed") { small { (word) } }
            }
            (input(tool, context))
            @if let Some(output) = tool.output.as_ref().filter(|output| !output.is_empty() && tool.answers.is_empty()) {
                (code_box(readable(output)))
            }
            @if let Some(file) = file { a class="open-file" href=(file.url()) { "Open file" } }
            @if let Some(subagent) = message.subagent.as_ref().and_then(|id| context.subagent(id)) {
                a class="open-file" href=(subagent.url()) { "Open its conversation" }
            }
        }
        @if !tool.answers.is_empty() { (answers(tool)) }
    }
}

/// The questions of a call with their answers, which show while the call is closed.
fn answers(tool: &ToolCall) -> Markup {
    html! {
        dl class="answered" {
            @for pair in &tool.answers {
                dt { (readable(&pair.question)) }
                @match &pair.answer {
                    Some(answer) => dd { (readable(answer)) },
                    None => dd class="none" { "Not answered" },
                }
            }
        }
    }
}

fn input(tool: &ToolCall, context: &Context) -> Markup {
    match tool.format {
        _ if tool.input.is_empty() => Markup::default(),
        InputFormat::Text if matches!(tool.name.as_str(), "Bash" | "Shell") => {
            code_box(colour::block("sh", &tool.input, &context.budget))
        }
        InputFormat::Text => code_box(readable(&tool.input)),
        InputFormat::Diff => {
            let path = tool.path.as_deref().unwrap_or_default();
            html! { div class="diff" { (diff::rows(&tool.input, path, None, &context.budget)) } }
        }
        InputFormat::Markdown => {
            html! { div class="prose" { (markdown::html(&tool.input, context)) } }
        }
    }
}

/// A sentence of our own, in which backticks mark code.
pub fn remark(sentence: &str) -> Markup {
    html! { div class="remark prose" { (markdown::html(sentence, &Context::default())) } }
}

/// Says that a new session's first message is still waiting, or why it was not sent.
pub fn first_message(first: &FirstMessage) -> Markup {
    html! {
        div class="remark" {
            p {
                @match &first.failure {
                    Some(failure) => { "Your first message was not sent: " (readable(failure)) "." }
                    None => { "Your first message will be sent when the agent is ready." }
                }
            }
            (code_box(readable(&first.text)))
        }
    }
}

//! The tool calls of a conversation.

use std::hash::{DefaultHasher, Hash, Hasher};

use maud::{Markup, html};
use model::{
    CallStatus, InputFormat, Message, Tone, ToolCall, letters,
    steps::{Step, Verb},
};

use crate::{
    Context, colour, diff, markdown,
    parts::{code_box, thumbnails},
    text::readable,
};

/// A command of up to this many bytes fits in its call's line on a phone.
const SHORT_COMMAND: usize = 24;

/// The call's status in the style sheet, and in a word.
fn status(message: &Message, tool: &ToolCall, is_waiting: bool) -> (&'static str, &'static str) {
    match (&tool.output, tool.status) {
        (None, _) if is_waiting => ("waiting", "Waiting"),
        (None, _) => ("running", "Running"),
        (_, Some(CallStatus::Denied)) if !tool.answers.is_empty() => ("idle", "Declined"),
        (_, Some(CallStatus::Denied)) => ("idle", "Denied"),
        (_, Some(CallStatus::Stopped)) => ("idle", "Stopped"),
        (_, Some(CallStatus::Background)) => ("idle", "Left running"),
        _ if message.tone == Tone::Error => ("failed", "Failed"),
        _ => ("done", "Done"),
    }
}

/// A call that has failed is open. So is one that waits, so that a person can read all of it before
/// answering, unless the prompt shows the whole command already.
pub fn call(message: &Message, tool: &ToolCall, context: &Context) -> Markup {
    let (status, word) = status(message, tool, context.prompt.is_some());
    let is_in_prompt = status == "waiting"
        && tool.format == InputFormat::Text
        && context.prompt.as_ref().is_some_and(|shown| {
            let command = letters(&tool.input);
            !command.is_empty() && letters(shown).contains(&command)
        });
    let subject = message.text.strip_prefix(&tool.name).filter(|_| !is_in_prompt);
    let is_in_line = status == "failed"
        && tool.input.len() <= SHORT_COMMAND
        && subject.is_some_and(|subject| subject.trim() == tool.input);
    let file =
        tool.path.as_deref().filter(|_| status == "done").and_then(|path| context.address(path));
    let output = tool.output.as_ref().filter(|text| !text.is_empty() && tool.answers.is_empty());
    html! {
        details class="call" data-status=(status) open[matches!(status, "waiting" | "failed") && !is_in_prompt] {
            summary {
                b { (readable(&tool.name)) }
                bdi { (readable(subject.unwrap_or_default())) }
                @if matches!(status, "done" | "running") {
                    i class="icon" data-icon="status" role="img" aria-label=(word) {}
                } @else {
                    small { (word) }
                }
            }
            @if !is_in_line { (input(tool, context)) }
            @if let Some(output) = output { div class="printed" { (code_box(readable(output))) } }
            @if let Some(file) = file { a class="open-file" href=(file.url()) { "Open file" } }
            @if let Some(subagent) = message.subagent.as_ref().and_then(|id| context.subagent(id)) {
                a class="open-file" href=(subagent.url()) { "Open its conversation" }
            }
        }
        @if !tool.answers.is_empty() { (answers(tool)) }
        (thumbnails(message, context))
    }
}

/// What a call adds to the line that sums up its run. `None` for a message that is not folded into
/// a run: anything but a call that is running or done, and a call that has something to show.
pub fn step(message: &Message, context: &Context) -> Option<Step> {
    let tool = message.tool.as_ref()?;
    let has_more_to_show = tool.format == InputFormat::Markdown
        || !tool.answers.is_empty()
        || !message.images.is_empty()
        || message.subagent.is_some();
    let verb = match status(message, tool, context.prompt.is_some()).0 {
        _ if has_more_to_show => return None,
        "running" => Verb::Running,
        "done" if tool.format == InputFormat::Diff => Verb::Edited,
        "done" if is_command(tool) => Verb::Ran,
        "done" if tool.path.is_some() => Verb::Read,
        "done" => verb_of_name(&tool.name.to_lowercase()),
        _ => return None,
    };
    let lines = || tool.input.lines().filter(move |_| verb == Verb::Edited);
    let count = |sign| lines().filter(|line| line.starts_with(sign)).count() as u32;
    // An edit of several files has each file's path on a line before that file's diff.
    let paths =
        lines().filter(|line| !line.is_empty() && !line.starts_with(['+', '-', ' ', '@', '\\']));
    let subjects = match (verb, &tool.path) {
        (Verb::Read | Verb::Edited, Some(path)) => vec![hash(path)],
        (Verb::Edited, None) => paths.map(hash).collect(),
        _ => vec![hash(message.at)],
    };
    Some(Step { verb, subjects, added: count('+'), removed: count('-') })
}

fn verb_of_name(name: &str) -> Verb {
    match name {
        "read" | "read_file" | "readfile" | "view" => Verb::Read,
        _ if ["grep", "glob", "search"].iter().any(|word| name.contains(word)) => Verb::Searched,
        _ => Verb::Called,
    }
}

fn is_command(tool: &ToolCall) -> bool {
    matches!(tool.name.as_str(), "Bash" | "Shell")
}

fn hash(subject: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    subject.hash(&mut hasher);
    hasher.finish() as u32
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
        InputFormat::Text if is_command(tool) => {
            code_box(colour::block("sh", &tool.input, &context.budget))
        }
        InputFormat::Text => code_box(readable(&tool.input)),
        InputFormat::Diff => {
            diff::block(&tool.input, tool.path.as_deref().unwrap_or_default(), &context.budget)
        }
        InputFormat::Markdown => {
            html! { div .prose .plan[tool.name == "Plan"] { (markdown::html(&tool.input, context)) } }
        }
    }
}

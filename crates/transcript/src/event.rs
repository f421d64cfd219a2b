//! What a line of any transcript can say.

use model::{InputFormat, Role, Tone};
use serde_json::Value;

pub enum Event {
    Said(Role, Tone, String),
    /// A call whose outcome comes on a later line with the same id.
    Call(String, Call),
    Outcome(String, Outcome),
    /// A call and its outcome in one. It takes the place of any earlier call with that id.
    Finished(String, Call, Outcome),
}

pub struct Call {
    pub name: String,
    /// What it is about, such as a path.
    pub subject: String,
    pub input: String,
    pub format: InputFormat,
}

#[derive(Default)]
pub struct Outcome {
    pub text: String,
    pub failed: bool,
    /// A better diff than the call's own, with line numbers and context.
    pub diff: Option<String>,
}

impl Event {
    pub fn note(text: &str) -> Self {
        Self::Said(Role::Assistant, Tone::Note, text.to_owned())
    }
}

impl Call {
    pub fn new(name: &str, subject: &str, input: &str, format: InputFormat) -> Self {
        Self { name: name.into(), subject: subject.into(), input: input.into(), format }
    }

    pub fn command(name: &str, command: &str) -> Self {
        Self::new(name, command, command, InputFormat::Text)
    }

    /// A call of a tool that has no rule of its own: each argument on a line.
    pub fn other(name: &str, arguments: &Value) -> Self {
        const TELLING: [&str; 8] =
            ["description", "subject", "pattern", "query", "url", "path", "summary", "skill"];
        let subject = TELLING.iter().find_map(|key| arguments[key].as_str());
        let subject = subject.or(arguments["questions"][0]["question"].as_str());
        let line = |(key, value): (&String, &Value)| match value {
            Value::String(text) => format!("{key}: {text}\n"),
            _ => format!("{key}: {value:#}\n"),
        };
        let input: String = arguments.as_object().into_iter().flatten().map(line).collect();
        Self::new(name, subject.unwrap_or_default(), &input, InputFormat::Text)
    }
}

/// A string, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An array's items, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text of a list of blocks.
pub fn prose(content: &Value) -> String {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// Each line of `text` behind a diff's sign.
pub fn signed(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

/// The last part of a path, which is all that a phone has room for.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

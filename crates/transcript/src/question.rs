//! The questions that an agent asks with a tool, and the answers to them.
//!
//! `Call::other` finds the questions in any tool's arguments. A reader only has to put what its
//! agent wrote down into `ToolResult::answers`.

use model::{AnsweredQuestion, CallStatus, InputFormat};
use serde_json::Value;

use crate::event::{Call, CallKind, ToolResult, items, text};

pub struct Question {
    /// The name under which the agent may file the answer.
    key: String,
    text: String,
    options: Vec<Choice>,
}

struct Choice {
    /// What the agent writes down for this choice, if that is not the label.
    value: String,
    label: String,
    description: String,
}

/// The call, if its arguments have a list of questions or a form.
pub fn call(name: &str, arguments: &Value) -> Option<Call> {
    let fields = arguments["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let listed = items(&arguments["questions"]).iter().filter_map(listed);
    let questions: Vec<_> = listed.chain(fields.map(field)).collect();
    let (message, first) = (arguments["message"].as_str(), questions.first()?);
    let parts = message.map(|message| format!("{message}\n")).into_iter();
    let parts: Vec<_> = parts.chain(questions.iter().map(Question::markdown)).collect();
    let call =
        Call::new(name, message.unwrap_or(&first.text), &parts.join("\n"), InputFormat::Markdown);
    Some(Call { kind: CallKind::Question(questions), ..call })
}

fn listed(asked: &Value) -> Option<Question> {
    let choice = |option: &Value| Choice {
        description: text(&option["description"]).into(),
        ..Choice::new("", text(&option["label"]))
    };
    Some(Question {
        key: text(&asked["id"]).into(),
        text: asked["question"].as_str()?.into(),
        options: items(&asked["options"]).iter().map(choice).collect(),
    })
}

/// A field of a form, which is described in JSON Schema.
fn field((key, field): (&String, &Value)) -> Question {
    let schema = if field["items"].is_object() { &field["items"] } else { field };
    let titled = items(&schema["oneOf"]).iter().chain(items(&schema["anyOf"]));
    let titled = titled.map(|option| Choice::new(text(&option["const"]), text(&option["title"])));
    let plain = items(&schema["enum"]).iter().enumerate().map(|(index, value)| {
        Choice::new(text(value), schema["enumNames"][index].as_str().unwrap_or(text(value)))
    });
    let text = field["title"].as_str().or(field["description"].as_str()).unwrap_or(key);
    Question { key: key.clone(), text: text.into(), options: titled.chain(plain).collect() }
}

/// Each question with its answer. There are none while the call is open, or if the transcript does
/// not say what came of it.
pub fn answers(questions: &[Question], result: &ToolResult) -> Vec<AnsweredQuestion> {
    let given = &result.answers;
    if given.is_null() && !matches!(result.status, Some(CallStatus::Denied | CallStatus::Stopped)) {
        return Vec::new();
    }
    let answer = |(index, question): (usize, &Question)| {
        let keys = [&question.key, &question.text, &index.to_string()];
        let filed = keys.iter().find_map(|key| given.get(key)).or(given.get(index));
        let words = filed.map(|filed| question.words(filed)).filter(|words| !words.is_empty());
        AnsweredQuestion { question: question.text.clone(), answer: words }
    };
    questions.iter().enumerate().map(answer).collect()
}

impl Question {
    fn markdown(&self) -> String {
        let option = |Choice { label, description, .. }: &Choice| match description.as_str() {
            "" => format!("- {label}\n"),
            description => format!("- {label}: {description}\n"),
        };
        format!("{}\n\n{}", self.text, self.options.iter().map(option).collect::<String>())
    }

    /// An answer as the person saw it.
    fn words(&self, answer: &Value) -> String {
        match answer {
            Value::Null => String::new(),
            Value::Bool(true) => "Yes".into(),
            Value::Bool(false) => "No".into(),
            Value::Array(parts) => {
                parts.iter().map(|part| self.words(part)).collect::<Vec<_>>().join(", ")
            }
            Value::String(value) => {
                let chosen = |option: &&Choice| !value.is_empty() && option.value == *value;
                self.options.iter().find(chosen).map_or(value, |option| &option.label).clone()
            }
            other => other.to_string(),
        }
    }
}

impl Choice {
    fn new(value: &str, label: &str) -> Self {
        Self { value: value.into(), label: label.into(), description: String::new() }
    }
}

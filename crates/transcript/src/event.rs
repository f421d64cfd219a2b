//! What a line of any transcript can say.

use model::{CallStatus, EditedFile, InputFormat, Role, Timestamp, Tone, TurnOutcome, UsageLimit};
use serde_json::Value;

use crate::{background::TaskChange, todos::TodoChange};
use crate::{
    codex::ScriptLine,
    question::{self, Question},
};

pub enum Event {
    /// A message. A message from the user is a request, and starts a turn.
    Said(Role, Tone, String),
    /// The user's words that start no turn by themselves: a slash command, or a message in
    /// mid-turn.
    Aside(String),
    /// A call whose result comes on a later line with the same id.
    Call(String, Call),
    ToolResult(String, ToolResult),
    /// A call together with its result. This event replaces any earlier call with the same id.
    Finished(String, Call, ToolResult),
    /// The call with this id was expected, but was not made or is not worth showing.
    Withdrawn(String),
    /// `codex::Scripts` puts ordinary calls in place of these events.
    Script(ScriptLine),
    Queue(QueueChange),
    /// Information that is not a message.
    Fact(Fact),
}

/// A change to the messages that wait for the agent.
pub enum QueueChange {
    Added(String),
    /// The message with this text, or else the oldest message, was taken up or taken back.
    Removed(Option<String>),
    Cleared,
}

pub enum Fact {
    /// How the turn has ended if a `StepEnd` comes next. Some agents mark only the steps of a turn.
    Expected(Option<TurnOutcome>),
    /// A step has ended, and with it the turn if an outcome is expected and no call is open.
    StepEnd,
    /// The agent goes on or may go on, whatever the lines before have said.
    GoesOn,
    /// The agent writes down a message's calls as soon as they are asked for.
    AnnouncesCalls,
    /// A message has words and no calls so far. That ends the turn if the agent announces its calls.
    OnlyWords,
    /// When the line was written.
    Time(Timestamp),
    /// Only some agents mark the start of a turn.
    TurnStart,
    TurnEnd(TurnOutcome),
    /// The model has said that this answer is its last in the turn. A hook may still send the agent
    /// back to work.
    LastAnswer,
    /// The agent will continue by itself once its usage limit has reset, at a time in its own words.
    /// `None` takes that back.
    Paused(Option<String>),
    /// The usage limit has reset, and the agent takes up its turn again.
    Resumed,
    /// When the usage limit that has just ended a turn resets.
    LimitResets(Timestamp),
    /// A slash command such as `/context` has printed its own result, and so is no request.
    CommandEnd,
    /// A change to the to-do list that only a call's result tells.
    Todos(TodoChange),
    /// Work beside the agent's own has started or ended.
    Task(TaskChange),
    Title {
        text: String,
        by_user: bool,
    },
    Model(String),
    ContextTokens(u64),
    ContextWindow(u64),
    Limit(UsageLimit),
    /// Whether the agent asks before it acts.
    AsksPermission(bool),
    /// The agent's own name for its permission mode.
    Mode(String),
    /// The folder that a turn works in.
    Directory(String),
}

pub struct Call {
    pub name: String,
    /// What the call is about, such as a file's name.
    pub subject: String,
    pub input: String,
    pub format: InputFormat,
    pub kind: CallKind,
    /// The agent's own description of a command.
    pub description: Option<String>,
}

pub enum CallKind {
    /// The call's input is a command line. `folder` is where the command starts, or empty if that
    /// is not known.
    Command {
        folder: String,
    },
    /// Waits for more output from a command that is still running. A failure belongs to that
    /// command.
    Poll,
    Question(Vec<Question>),
    Edit(Vec<EditedFile>),
    Read(String),
    /// Reads or changes the to-do list, which is shown in place of such calls.
    Todo(Option<TodoChange>),
    Other,
}

#[derive(Default)]
pub struct ToolResult {
    pub text: String,
    /// `None` if the transcript does not say.
    pub status: Option<CallStatus>,
    /// A better diff than the call's own, with line numbers and context.
    pub diff: Option<String>,
    /// The answers to the call's questions: a list in their order, or an object by each question's
    /// id, text or number. An answer is a text or a list of texts.
    pub answers: Value,
}

impl ToolResult {
    pub fn new(text: impl Into<String>, failed: bool) -> Self {
        let status = if failed { CallStatus::Failed } else { CallStatus::Done };
        Self { text: text.into(), status: Some(status), ..Self::default() }
    }
}

impl Event {
    pub fn note(text: &str) -> Self {
        Self::Said(Role::Assistant, Tone::Note, text.to_owned())
    }

    pub fn interrupted() -> [Self; 2] {
        [Self::note("Interrupted"), Self::Fact(Fact::TurnEnd(TurnOutcome::Interrupted))]
    }

    pub fn is_request(&self) -> bool {
        matches!(self, Self::Said(Role::User, ..))
    }

    /// Whether the event is a request, a command or any other words of the user's.
    pub fn is_users(&self) -> bool {
        self.is_request() || matches!(self, Self::Aside(_))
    }

    /// The time in a line's `timestamp`.
    pub fn time(timestamp: &Value) -> Option<Self> {
        Some(Self::Fact(Fact::Time(timestamp.as_str()?.to_owned().try_into().ok()?)))
    }

    /// The facts about the model and the context that come with an answer.
    pub fn usage(model: &Value, context_tokens: Option<u64>) -> impl Iterator<Item = Self> + use<> {
        let model = model.as_str().map(|name| Fact::Model(name.to_owned()));
        let tokens = context_tokens.filter(|count| *count > 0).map(Fact::ContextTokens);
        model.into_iter().chain(tokens).map(Self::Fact)
    }
}

impl Call {
    pub fn new(name: &str, subject: &str, input: &str, format: InputFormat) -> Self {
        let (name, subject, input) = (name.into(), subject.into(), input.into());
        Self { name, subject, input, format, kind: CallKind::Other, description: None }
    }

    /// The call with the description among its `arguments`.
    pub fn described(self, arguments: &Value) -> Self {
        let description = Some(crate::opening::opening(text(&arguments["description"])));
        Self { description: description.filter(|words| !words.is_empty()), ..self }
    }

    pub fn command(name: &str, command: &str, folder: &str) -> Self {
        let kind = CallKind::Command { folder: folder.to_owned() };
        Self { kind, ..Self::new(name, command, command, InputFormat::Text) }
    }

    pub fn read(name: &str, path: &str) -> Self {
        let kind = CallKind::Read(path.to_owned());
        Self { kind, ..Self::new(name, file_name(path), path, InputFormat::Text) }
    }

    /// `changes` has each file's path and diff.
    pub fn edit(name: &str, changes: &[(&str, String)]) -> Self {
        let names: Vec<&str> = changes.iter().map(|(path, _)| file_name(path)).collect();
        let diff: String = changes.iter().flat_map(|(path, diff)| [path, "\n", diff]).collect();
        let kind = CallKind::Edit(changes.iter().map(|(path, diff)| counted(path, diff)).collect());
        Self { kind, ..Self::new(name, &names.join(", "), &diff, InputFormat::Diff) }
    }

    /// A call of any tool. The call counts as a command or an edit if its arguments have the usual
    /// names.
    pub fn usual(name: &str, arguments: &Value) -> Self {
        let first = |keys: &[&str]| keys.iter().find_map(|key| arguments[key].as_str());
        let path = first(&["file_path", "path"]);
        let (old, new) = (
            first(&["old_string", "old_str"]),
            first(&["new_string", "new_str", "content", "file_text"]),
        );
        match (first(&["command"]), path, new) {
            (_, Some(path), Some(new)) => {
                Self::edit(name, &[(path, replaced(old.unwrap_or(""), new))])
            }
            (Some(command), None, _) => {
                let end = if arguments["is_background"] == true { " &" } else { "" };
                let folder = first(&["dir_path", "directory"]).unwrap_or_default();
                Self::command("Shell", &format!("{command}{end}"), folder).described(arguments)
            }
            _ => Self::other(name, arguments),
        }
    }

    /// A call of a tool that has no rule of its own. The input shows the call's questions, or else
    /// each argument on a line.
    pub fn other(name: &str, arguments: &Value) -> Self {
        const TELLING: [&str; 9] = [
            "description",
            "subject",
            "pattern",
            "query",
            "url",
            "path",
            "file_path",
            "summary",
            "skill",
        ];
        if let Some(call) = Self::whole_todo_list(name, arguments) {
            return call;
        }
        if let Some(asking) = question::call(name, arguments) {
            return asking;
        }
        let subject = TELLING.iter().find_map(|key| arguments[key].as_str());
        let line = |(key, value): (&String, &Value)| match value {
            Value::String(text) => format!("{key}: {text}\n"),
            _ => format!("{key}: {value:#}\n"),
        };
        let input: String = arguments.as_object().into_iter().flatten().map(line).collect();
        Self::new(name, subject.unwrap_or_default(), &input, InputFormat::Text)
    }

    /// The file that the call reads or edits, if there is exactly one file.
    pub fn path(&self) -> Option<&str> {
        match &self.kind {
            CallKind::Read(path) => Some(path),
            CallKind::Edit(files) if files.len() == 1 => Some(&files[0].path),
            _ => None,
        }
    }
}

/// The file at `path`, with the numbers of lines that `diff` adds and removes.
pub fn counted(path: &str, diff: &str) -> EditedFile {
    let count = |sign| diff.lines().filter(|line| line.starts_with(sign)).count() as u32;
    EditedFile {
        path: path.to_owned(),
        added: count('+'),
        removed: count('-'),
        ..EditedFile::default()
    }
}

/// The diff from `old` to `new`. Lines that both texts start or end with are context.
pub fn replaced(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let parts = [
        (' ', &old[..start]),
        ('-', &old[start..old.len() - end]),
        ('+', &new[start..new.len() - end]),
        (' ', &old[old.len() - end..]),
    ];
    parts
        .iter()
        .flat_map(|(sign, lines)| lines.iter().map(move |line| format!("{sign}{line}\n")))
        .collect()
}

/// The value's string, or an empty string for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An array's items, or no items for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text of a list of blocks.
pub fn prose(content: &Value) -> String {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// The last part of a path, which is all that a phone has room for.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

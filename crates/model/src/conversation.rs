//! An agent's conversation, as read from its own transcript.

use serde::{Deserialize, Serialize};

use crate::Turn;

/// Which part of a conversation is wanted. With nothing given, its last page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PageCursor {
    /// The `id` that `before` and `since` came with. They are ignored if the pane has another now.
    pub id: Option<String>,
    /// An earlier answer's `start`, for the page before it.
    pub before: Option<u64>,
    /// An earlier answer's `resume`, for only what is new or has changed.
    pub since: Option<u64>,
}

/// A page of a conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Conversation {
    /// Differs after `/clear`. Empty while the agent has no transcript.
    pub id: String,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// Where in the transcript the page starts. Above 0, there may be older messages.
    pub start: u64,
    /// No message before this place will change any more.
    pub resume: u64,
    /// Why the pane's transcript is not known for certain, and what to do. There are no messages then.
    pub unavailable: Option<String>,
    /// The message that its session was started with, until it has been delivered.
    pub first_message: Option<FirstMessage>,
}

/// One message, or one tool call with its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Message {
    /// Its place in the transcript.
    pub at: u64,
    pub role: Role,
    pub tone: Tone,
    /// Markdown from the assistant, plain text from the user, and one line for a tool call.
    pub text: String,
    pub tool: Option<ToolCall>,
    /// Whether it was sent to a working agent, which has not taken it up yet.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub queued: bool,
    /// On a request, the receipt of the turn before it, unless the agent only talked in that.
    #[serde(default, rename = "previousTurn", skip_serializing_if = "crate::is_default")]
    pub previous_turn: Option<Box<Turn>>,
}

/// Whom a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Role {
    User,
    Assistant,
    Tool,
}

/// What kind of message it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Tone {
    Normal,
    /// A turn or a tool call that failed.
    Error,
    /// The agent's own remark, such as that it was interrupted.
    Note,
}

/// What an agent asked a tool to do, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ToolCall {
    pub name: String,
    /// The whole command, diff or plan.
    pub input: String,
    pub format: InputFormat,
    /// Null while the call runs or waits for approval.
    pub output: Option<String>,
    /// How it ended. Null while it runs, and if the transcript does not say.
    #[serde(default)]
    pub status: Option<CallStatus>,
    /// The file that it reads or edits.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub path: Option<String>,
}

/// How a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum CallStatus {
    Done,
    Failed,
    /// The person did not allow it.
    Denied,
    /// The turn was interrupted.
    Stopped,
    /// Its command was left running, and the transcript has no end for it.
    Background,
}

/// How a tool's input is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum InputFormat {
    Text,
    Diff,
    Markdown,
}

/// A message that waits for a new agent to be ready.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FirstMessage {
    pub text: String,
    /// Why it will not be sent after all.
    pub failure: Option<String>,
}

impl Message {
    /// One that is no tool call.
    pub fn new(at: u64, role: Role, tone: Tone, text: String) -> Self {
        Self { at, role, tone, text, tool: None, queued: false, previous_turn: None }
    }
}

impl Conversation {
    /// Every piece of text that came from the transcript or the person.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let messages =
            self.messages.iter_mut().flat_map(|Message { text, tool, previous_turn, .. }| {
                let of_turn = previous_turn.iter_mut().flat_map(|turn| turn.texts_mut());
                let of_tool =
                    tool.iter_mut().flat_map(|it| it.output.iter_mut().chain([&mut it.input]));
                of_tool.chain(of_turn).chain([text])
            });
        messages.chain(self.first_message.iter_mut().map(|first| &mut first.text))
    }
}

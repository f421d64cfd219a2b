//! An agent's conversation, as read from its own transcript.

use serde::{Deserialize, Serialize};

use crate::{PaneId, Subagent, Todo, Turn};

/// Which part of a conversation is wanted. The default is the last page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PageCursor {
    /// The conversation `id` of the response that `before` or `since` came from. Both are ignored
    /// if the pane has another conversation now.
    pub id: Option<String>,
    /// The `start` of an earlier response, to get the page before that response.
    pub before: Option<u64>,
    /// The `resume` of an earlier response, to get only the messages that are new or have changed.
    pub since: Option<u64>,
}

/// A page of a conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Conversation {
    /// The conversation's id, which changes after `/clear`. Empty while the agent has no
    /// transcript.
    pub id: String,
    /// The page's messages, oldest first.
    pub messages: Vec<Message>,
    /// The position in the transcript at which the page starts. If it is above 0, there may be
    /// older messages.
    pub start: u64,
    /// A position in the transcript before which no message will change any more. Pass it as
    /// `since`.
    pub resume: u64,
    /// Why the pane's transcript is not known for certain, and what to do. If this field is set,
    /// there are no messages.
    pub unavailable: Option<String>,
    /// The message that the session was started with, until that message has been delivered.
    pub first_message: Option<FirstMessage>,
    /// The agent's to-do list, if the last turn has changed it.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub todos: Vec<Todo>,
    /// The pane's subagents that are running or have worked in the last turn, oldest first.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub subagents: Vec<Subagent>,
    /// In a subagent's conversation, what the subagent was started for.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub task: Option<String>,
}

/// One message, or one tool call with its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Message {
    /// The message's position in the transcript.
    pub at: u64,
    pub role: Role,
    pub tone: Tone,
    /// Markdown from the assistant, plain text from the user, and one line for a tool call.
    pub text: String,
    pub tool: Option<ToolCall>,
    /// Whether the message was sent to a working agent, which has not started on the message yet.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub queued: bool,
    /// On a user's request, the summary of the previous turn. Missing if the agent only talked in
    /// that turn.
    #[serde(default, rename = "previousTurn", skip_serializing_if = "crate::is_default")]
    pub previous_turn: Option<Box<Turn>>,
    /// On a tool call, the id of the subagent that the call started.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub subagent: Option<String>,
    /// The ids of the images that the user attached, or that the tool returned.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub images: Vec<String>,
}

/// Which image of a conversation is wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ConversationImage {
    /// The `id` of the conversation that has the message.
    pub conversation: String,
    /// The subagent's `id`, if that conversation is a subagent's.
    pub subagent: Option<String>,
    /// One of the message's `images`.
    pub image: String,
}

impl ConversationImage {
    pub fn url(&self, pane: &PaneId) -> String {
        let query = crate::view::encode(&[
            ("paneId", &pane.to_string()),
            ("conversation", &self.conversation),
            ("subagent", self.subagent.as_deref().unwrap_or_default()),
            ("image", &self.image),
        ]);
        format!("/api/pane/conversation/image?{query}")
    }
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

/// Whether a message is ordinary, an error or a note.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Tone {
    Normal,
    /// A turn or a tool call that failed.
    Error,
    /// A remark by the agent's program, such as that the turn was interrupted.
    Note,
}

/// What an agent asked a tool to do, and the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ToolCall {
    pub name: String,
    /// The whole command, diff or plan.
    pub input: String,
    pub format: InputFormat,
    /// The tool's output. Null while the call runs or waits for approval.
    pub output: Option<String>,
    /// How the call ended. Null while the call runs, or if the transcript does not say.
    pub status: Option<CallStatus>,
    /// The file that the call reads or edits.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub path: Option<String>,
    /// The questions that the call asked, each with its answer. Missing until the call has ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<AnsweredQuestion>,
}

/// A question of the agent's, and what the person answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AnsweredQuestion {
    pub question: String,
    /// The labels of the choices and any typed text. Null if the question was declined or skipped.
    pub answer: Option<String>,
}

/// How a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum CallStatus {
    Done,
    Failed,
    /// The person did not allow the call.
    Denied,
    /// The turn was interrupted.
    Stopped,
    /// The call's command was left running, and the transcript does not record its end.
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
    /// Why the message will not be sent after all. Null while the message waits.
    pub failure: Option<String>,
}

impl Message {
    /// A message that is not a tool call.
    pub fn new(at: u64, role: Role, tone: Tone, text: String) -> Self {
        Self {
            at,
            role,
            tone,
            text,
            tool: None,
            queued: false,
            previous_turn: None,
            subagent: None,
            images: Vec::new(),
        }
    }
}

impl Conversation {
    /// Every piece of text that came from the transcript or the person.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let messages =
            self.messages.iter_mut().flat_map(|Message { text, tool, previous_turn, .. }| {
                let of_turn = previous_turn.iter_mut().flat_map(|turn| turn.texts_mut());
                let of_tool = tool.iter_mut().flat_map(|call| {
                    let answers = call.answers.iter_mut();
                    let answers =
                        answers.flat_map(|pair| pair.answer.iter_mut().chain([&mut pair.question]));
                    call.output.iter_mut().chain([&mut call.input]).chain(answers)
                });
                of_tool.chain(of_turn).chain([text])
            });
        let todos = self.todos.iter_mut().map(|todo| &mut todo.text);
        let subagents = self.subagents.iter_mut().flat_map(Subagent::texts_mut);
        let messages = messages.chain(todos).chain(subagents).chain(&mut self.task);
        messages.chain(self.first_message.iter_mut().map(|first| &mut first.text))
    }
}

use serde::{Deserialize, Serialize};

use crate::PaneId;

/// A question that a pane is blocked on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Prompt {
    /// An opaque id for one showing of the question. The same question asked again has a new id.
    pub id: String,
    pub kind: PromptKind,
    pub question: String,
    /// The agent's own description of the command in `detail`. Nothing checks that it is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The command, diff or plan that the question is about.
    pub detail: Option<String>,
    /// Whether the screen cut the detail or the options short.
    pub truncated: bool,
    /// Every option in screen order, except a Submit row.
    pub options: Vec<Choice>,
    /// The other agents that are working on a file which this prompt asks to edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub collisions: Vec<Collision>,
}

/// A warning that another pane's agent has just edited, or is asking to edit, a file that a prompt
/// asks to edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Collision {
    /// The file's absolute path.
    pub path: String,
    pub pane_id: PaneId,
    pub session: String,
    /// The name of the other pane's agent, as shown to people.
    pub agent: String,
    /// The other pane's task.
    pub task: Option<String>,
    /// True if the other agent is asking to edit the file, and false if that agent has edited the
    /// file.
    pub asking: bool,
}

impl Collision {
    /// The warning, as in `Codex in shop has just edited cart.js`. The file's name is the only part
    /// that comes from a transcript.
    pub fn warning(&self) -> String {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        let what = if self.asking { "is also asking to edit" } else { "has just edited" };
        format!("{} in {} {what} {file}", self.agent, self.session)
    }
}

/// What kind of answer a prompt takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum PromptKind {
    /// Exactly one option.
    Choice,
    /// Any number of options.
    Multi,
    /// A line of text.
    Text,
    /// A password, which is never shown, logged or kept.
    Secret,
}

/// One option of a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Choice {
    pub label: String,
    pub description: Option<String>,
    pub role: ChoiceRole,
    /// Whether an answer that chooses this option may have text: a reason to deny, or a free-form
    /// answer.
    pub takes_text: bool,
    /// Whether the option is ticked already, in a `multi` prompt.
    pub checked: bool,
}

/// What choosing an option commits a person to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum ChoiceRole {
    /// Allows only what this prompt asks for.
    Allow,
    /// Grants a permission that outlasts this prompt.
    Always,
    Deny,
    /// An option that needs text, such as "Type something".
    Write,
    /// Any other answer.
    Plain,
}

use serde::{Deserialize, Serialize};

use crate::PaneId;

/// A question that a pane is blocked on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Prompt {
    /// Opaque. Names one showing: the same question asked again has a new id.
    pub id: String,
    pub kind: PromptKind,
    pub question: String,
    /// The command, diff or plan that the question is about.
    pub detail: Option<String>,
    /// Whether the screen cut the detail or the options short.
    pub truncated: bool,
    /// Every option in screen order, but for a Submit row.
    pub options: Vec<Choice>,
    /// The other agents that are at work on a file which this would edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub collisions: Vec<Collision>,
}

/// Another pane's agent has just edited a file that a prompt would edit, or is asking to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Collision {
    /// The file's absolute path.
    pub path: String,
    pub pane_id: PaneId,
    pub session: String,
    /// What people call that pane's agent.
    pub agent: String,
    /// That pane's task.
    pub task: Option<String>,
    /// True if it is asking to edit the file, and false if it has edited it.
    pub asking: bool,
}

impl Collision {
    /// The warning, as in `Codex in shop has just edited cart.js`. It has nothing of a transcript
    /// but the file's name.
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
    /// A password: never shown, logged or kept.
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
    /// Whether an answer may carry text with it: a reason to deny, or an answer in one's own words.
    pub takes_text: bool,
    /// Whether it is ticked already, in a `multi` prompt.
    pub checked: bool,
}

/// What choosing an option commits a person to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum ChoiceRole {
    /// Allows this one thing.
    Allow,
    /// Grants a permission that outlasts this prompt.
    Always,
    Deny,
    /// Means nothing without text, such as "Type something".
    Write,
    /// Any other answer.
    Plain,
}

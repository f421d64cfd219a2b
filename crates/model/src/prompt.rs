use serde::{Deserialize, Serialize};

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

//! What is inside a turn: the agent's to-do list, and its subagents.

use serde::{Deserialize, Serialize};

/// An item of an agent's to-do list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Todo {
    pub text: String,
    pub status: TodoStatus,
}

/// How far the agent has come with an item of its to-do list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum TodoStatus {
    Pending,
    Running,
    Done,
    Cancelled,
}

/// An agent that the pane's agent has started, and that has no pane of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Subagent {
    /// The id that asks for the subagent's own conversation.
    pub id: String,
    /// What the subagent was started for, in a few words.
    pub task: String,
    pub status: SubagentStatus,
    /// What the subagent is doing, or else what it last did or said.
    pub last_step: Option<String>,
}

/// Whether a subagent is still at work, or how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum SubagentStatus {
    Running,
    Done,
    Failed,
    Stopped,
}

impl Todo {
    /// Whether the item is still to be done.
    pub fn is_open(&self) -> bool {
        matches!(self.status, TodoStatus::Pending | TodoStatus::Running)
    }

    /// How far `list` has come, such as `step 3 of 5`, and the item that is at hand. The number is
    /// one more than the items that are done, since an agent may take its items in any order.
    /// `None` once no item is open.
    pub fn step(list: &[Self]) -> Option<(String, &Self)> {
        let with = |status| list.iter().filter(move |todo| todo.status == status);
        let at_hand = with(TodoStatus::Running).chain(with(TodoStatus::Pending)).next()?;
        let (done, cancelled) =
            (with(TodoStatus::Done).count(), with(TodoStatus::Cancelled).count());
        Some((format!("step {} of {}", done + 1, list.len() - cancelled), at_hand))
    }
}

impl Subagent {
    /// Every piece of text that came from a transcript.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.last_step.iter_mut().chain([&mut self.task])
    }
}

//! What pages and other machines are told about a pane's agent.

use serde::{Deserialize, Serialize};

use crate::Pane;

/// The part of an agent's profile that a page needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AgentSummary {
    pub id: String,
    /// The agent's name, as shown to people.
    pub name: String,
    pub abilities: Abilities,
}

/// What can be done with an agent, besides replying to it and answering its prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Abilities {
    /// Whether the agent's transcript can be read.
    pub conversation: bool,
    /// Whether the agent takes images.
    pub images: bool,
    /// Whether the agent's turn can be interrupted.
    pub stop: bool,
    /// Whether the agent has modes to switch between.
    pub mode: bool,
}

impl Pane {
    /// The name of the pane's agent, as shown to people.
    pub fn agent_name(&self) -> Option<&str> {
        self.profile.as_ref().map(|profile| profile.name.as_str())
    }

    /// What can be done with the pane's agent. Every ability is false if the pane has no agent.
    pub fn abilities(&self) -> Abilities {
        self.profile.as_ref().map(|profile| profile.abilities).unwrap_or_default()
    }
}

//! What pages and other machines are told about a pane's agent.

use serde::{Deserialize, Serialize};

use crate::Pane;

/// The part of an agent's profile that a page needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AgentSummary {
    pub id: String,
    /// What people call it.
    pub name: String,
    pub abilities: Abilities,
}

/// What can be done with an agent, besides replying to it and answering its prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Abilities {
    /// Its transcript can be read.
    pub conversation: bool,
    /// It takes images.
    pub images: bool,
    /// Its turn can be interrupted.
    pub stop: bool,
    /// It has modes to switch between.
    pub mode: bool,
}

impl Pane {
    /// What people call its agent.
    pub fn agent_name(&self) -> Option<&str> {
        self.profile.as_ref().map(|profile| profile.name.as_str())
    }

    /// What can be done with its agent. Nothing, if it has none.
    pub fn abilities(&self) -> Abilities {
        self.profile.as_ref().map(|profile| profile.abilities).unwrap_or_default()
    }
}

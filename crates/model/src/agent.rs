//! What pages and other machines are told about a pane's agent.

use serde::{Deserialize, Serialize};

use crate::Pane;

/// What a list of modes calls the mode that an agent is in while its screen names none.
pub const UNNAMED_MODE: &str = "Default";

/// The part of an agent's profile that a page needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AgentSummary {
    pub id: String,
    /// The agent's name, as shown to people.
    pub name: String,
    pub abilities: Abilities,
    /// The modes that the agent can be switched to by name. Empty if they are not known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<String>,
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

    /// The modes that the pane's agent can be switched to by name.
    pub fn modes(&self) -> &[String] {
        self.profile.as_ref().map_or(&[], |profile| &profile.modes)
    }

    /// The mode that the agent is in, as [`Self::modes`] names it if it is listed there. `None` if
    /// the screen does not tell.
    pub fn current_mode(&self) -> Option<&str> {
        let shown = self.mode.as_deref();
        let name = shown.or(self.accepts_text.then_some(UNNAMED_MODE))?;
        // OpenCode adds a word of its own, as in `Build auto`.
        let listed = |name| self.modes().iter().find(|mode| *mode == name).map(String::as_str);
        listed(name).or_else(|| listed(name.rsplit_once(' ')?.0)).or(shown)
    }

    /// What can be done with the pane's agent. Every ability is false if the pane has no agent.
    pub fn abilities(&self) -> Abilities {
        self.profile.as_ref().map(|profile| profile.abilities).unwrap_or_default()
    }
}

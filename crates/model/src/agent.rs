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

/// The agents of version 0.1.0, by id and name. A machine that runs it sends no profile, and can't
/// read a pane with any other id.
const FIRST_AGENTS: [(&str, &str, Abilities); 4] = [
    ("claude", "Claude", ALL),
    ("codex", "Codex", ALL),
    ("gemini", "Gemini", Abilities { conversation: false, images: false, ..ALL }),
    ("opencode", "OpenCode", Abilities { conversation: false, ..ALL }),
];

const ALL: Abilities = Abilities { conversation: true, images: true, stop: true, mode: true };

impl Pane {
    /// What people call its agent.
    pub fn agent_name(&self) -> Option<&str> {
        let sent = self.profile.as_ref().map(|profile| profile.name.as_str());
        sent.or(self.first_agent().map(|(_, name, _)| name))
    }

    /// What can be done with its agent. Nothing, if it has none.
    pub fn abilities(&self) -> Abilities {
        let sent = self.profile.as_ref().map(|profile| profile.abilities);
        sent.or(self.first_agent().map(|(.., abilities)| abilities)).unwrap_or_default()
    }

    /// Whether a machine that runs version 0.1.0 knows its agent's id.
    pub fn has_first_agent(&self) -> bool {
        self.first_agent().is_some()
    }

    fn first_agent(&self) -> Option<(&'static str, &'static str, Abilities)> {
        FIRST_AGENTS.into_iter().find(|(id, ..)| self.agent.as_deref() == Some(id))
    }
}

//! The modes that an agent's mode key leads through: the list `modes` of its profile.

use serde::Deserialize;

use crate::Process;

/// One mode. A profile lists the modes in the order in which the key reaches them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mode {
    /// The name on the agent's screen, or [`model::UNNAMED_MODE`] if the screen names none.
    pub name: String,
    /// How much the agent may do without asking. Only the order of these numbers matters.
    pub freedom: u8,
    /// If not empty, the key reaches the mode only in an agent that has one of these arguments.
    #[serde(default)]
    pub needs: Vec<String>,
}

impl Mode {
    /// Whether the key reaches this mode in the agent that is among these processes.
    pub(crate) fn is_reachable(&self, processes: &[Process]) -> bool {
        let arguments = processes.iter().flat_map(|process| &process.argv);
        let mut words = arguments.flat_map(|argument| argument.split('='));
        self.needs.is_empty() || words.any(|word| self.needs.iter().any(|needed| needed == word))
    }
}

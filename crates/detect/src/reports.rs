//! What an agent itself says that it is doing, apart from its screen.

use model::TurnOutcome;

use std::fmt;

/// An agent's own reports, one for each source. A source that says nothing is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AgentReports {
    /// From Claude Code's status file. Teammates and start-up dialogs have no such file.
    pub status_file: Option<AgentState>,
    /// From the agent's transcript. Only [`AgentState::TurnEnded`] affects a verdict.
    ///
    /// Set this only for a turn that began during this run of the agent. The transcript of a
    /// resumed agent ends with an old turn, which says nothing about an agent that is starting.
    pub transcript: Option<AgentState>,
}

/// What one report says that the agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentState {
    Working,
    /// Blocked until a person answers.
    Waiting,
    /// No turn is under way. The report does not say whether there was a turn, or how it ended.
    Resting,
    TurnEnded(TurnOutcome),
}

impl AgentState {
    /// Parses the `status` in Claude Code's status file. An unknown word gives `None`.
    pub fn from_status_file(word: &str) -> Option<Self> {
        match word {
            "busy" => Some(Self::Working),
            "waiting" => Some(Self::Waiting),
            "idle" | "shell" => Some(Self::Resting),
            _ => None,
        }
    }
}

/// Uses the words of the status file, for the states that the file can have.
impl fmt::Display for AgentState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Working => "busy",
            Self::Waiting => "waiting",
            Self::Resting => "idle",
            Self::TurnEnded(TurnOutcome::Done) => "the turn finished",
            Self::TurnEnded(TurnOutcome::Failed) => "the turn failed",
            Self::TurnEnded(TurnOutcome::Interrupted) => "the turn was interrupted",
        })
    }
}

//! Committing and pushing.

use serde::{Deserialize, Serialize};

/// A commit of some files, each as it is in the work tree.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewCommit {
    /// The `version` of the list of changes that the sender saw.
    pub version: String,
    pub message: String,
    pub files: Vec<ChosenFile>,
}

/// A file of that list, with the `version` that it had there.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChosenFile {
    pub path: String,
    pub version: String,
}

/// A git command in a tmux window of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GitRun {
    pub command: GitCommand,
    pub state: RunState,
    /// The digits of its pane's id, while that pane is open. It is on the same tmux server.
    pub pane_number: Option<u32>,
    /// The address for a pull request that the remote printed.
    pub link: Option<String>,
    /// Set if the branch was switched while git ran: the branch that has the commit, or `HEAD`.
    pub landed_on: Option<String>,
}

impl GitRun {
    /// In the answer to a request that has ended before its git command.
    pub const STILL_RUNNING: &str = "is still running in its own pane";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum GitCommand {
    Commit,
    Push,
}

impl GitCommand {
    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "git commit",
            Self::Push => "git push",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum RunState {
    Running,
    Failed,
    Done,
}

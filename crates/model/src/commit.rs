//! Committing and pushing.

use serde::{Deserialize, Serialize};

/// A commit to make. Each chosen file is committed as it is in the work tree.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewCommit {
    /// The `version` of the list of changes that the sender saw.
    pub version: String,
    pub message: String,
    pub files: Vec<ChosenFile>,
}

/// A file to commit, with the `version` that the file had in the list of changes.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChosenFile {
    pub path: String,
    pub version: String,
}

/// A git command that runs, or ran, in a tmux window of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GitRun {
    pub command: GitCommand,
    pub state: RunState,
    /// The number in the id of the command's pane, while that pane is open. That pane is on the
    /// same tmux server as the pane that was asked about.
    pub pane_number: Option<u32>,
    /// The URL for a pull request, if the remote printed such a URL.
    pub link: Option<String>,
    /// Set if the branch was switched while git ran: the branch that has the commit, or `HEAD`.
    pub landed_on: Option<String>,
    /// The last lines that git and its hooks have printed. For a commit that was made, it is empty
    /// once another commit is checked out.
    #[serde(default)]
    pub output: String,
}

impl GitRun {
    /// Part of the response to a request that has ended while its git command still runs.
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

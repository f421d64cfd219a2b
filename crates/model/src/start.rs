//! Starting a session.

use serde::{Deserialize, Serialize};

/// A session to start.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewSession {
    /// A launcher's name, never a command line.
    pub launcher: String,
    /// An existing folder: absolute, or starting with `~`.
    pub path: String,
    /// Sent once the agent is ready for it, which may be after the answer to this request.
    #[serde(default)]
    pub text: Option<String>,
}

/// What can be started, and where. Paths under the home folder start with `~`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Places {
    pub launchers: Vec<Launcher>,
    /// Where sessions were started, and where panes are.
    pub recent: Vec<String>,
    /// The folder that was asked for.
    pub folder: String,
    /// The names of the folders in it, but for hidden ones. None are listed outside the home folder.
    pub folders: Vec<String>,
    /// Whether it has more than are listed.
    pub more: bool,
}

/// A command with a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Launcher {
    pub name: String,
    /// As it will be typed at the new shell's prompt. Empty for only a shell.
    pub command: String,
}

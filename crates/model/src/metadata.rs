//! What is known of a pane besides its screen: its repository, and what its programs have said.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, is_default};

/// The repository that a pane's directory is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Git {
    /// The current branch, or the start of the commit's hash if no branch is checked out.
    pub branch: String,
    /// Whether any file is changed, staged or untracked.
    pub dirty: bool,
    /// The folder of the main work tree, which all of a repository's worktrees share.
    pub repository: String,
}

/// How far a pane's work has got, as reported by a program in the pane.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Progress {
    /// A number from 0 to 100. Null if the program can't tell.
    pub percent: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
}

/// A notification from a pane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Notice {
    /// An opaque id. Each notification has a new id, even if the words are the same.
    pub id: String,
    pub title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subtitle: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: String,
    pub time: Timestamp,
}

/// The text of a notification to send.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Announcement {
    pub title: String,
    #[serde(default)]
    pub subtitle: String,
    #[serde(default)]
    pub body: String,
}

/// Something that happened in a pane's terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Event {
    pub kind: EventKind,
    /// What happened, in a few words for a person, such as `make ended with status 2`.
    pub text: String,
    pub time: Timestamp,
}

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum EventKind {
    /// A command started.
    Start,
    /// A command ended.
    Stop,
    Directory,
    Bell,
    /// A program announced its own state.
    State,
}

//! What has changed in a pane's repository.

use serde::{Deserialize, Serialize};

/// The files that differ from the last commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Changes {
    /// The repository's folder. Null if the pane is in none.
    pub root: Option<String>,
    /// Null if the head is detached.
    pub branch: Option<String>,
    /// By area. A file that was staged and then changed again is here twice.
    pub files: Vec<ChangedFile>,
    /// Whether there are more than are listed.
    pub more: bool,
}

/// One file, in one area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChangedFile {
    /// From the repository's folder.
    pub path: String,
    pub area: Area,
    pub change: Change,
    /// Its path before it was renamed.
    pub from: Option<String>,
    /// Lines added and removed. Null for an untracked, binary or huge file.
    pub added: Option<u32>,
    pub removed: Option<u32>,
}

/// How far a change is on its way to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Area {
    Staged,
    Changed,
    Untracked,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Change {
    Added,
    Modified,
    Deleted,
    Renamed,
    Conflicted,
}

/// One file's changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Diff {
    /// The hunks of a unified diff.
    pub text: String,
    /// Stands for what `text` leaves out, such as a binary or huge file.
    pub summary: Option<String>,
}

use serde::{Deserialize, Serialize};

use crate::{PaneId, Status, is_default};

/// A pane's place in a Claude Code team. The fields about the whole team are set only on the lead's
/// pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Team {
    pub name: String,
    pub member: String,
    pub lead: PaneId,
    /// Claude Code's name for the member's colour, such as `blue`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: String,
    /// The column and row of the pane's first cell, if it is in the lead's window.
    #[serde(default, skip_serializing_if = "is_default")]
    pub corner: Option<(u16, u16)>,
    /// The status of the whole team, which is the status of the member that most needs attention.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Option<Status>,
    /// The teammates that run inside the lead, and so have no pane.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_process: Vec<Teammate>,
    /// The teammate whose prompt the lead shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asker: String,
    /// How many of the team's tasks are done, and how many tasks there are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Option<(u16, u16)>,
}

/// A teammate without a pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Teammate {
    pub name: String,
    pub color: String,
    /// The teammate's status. Null if Claude Code does not say.
    pub status: Option<Status>,
}

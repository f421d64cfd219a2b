use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// One machine of a fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Machine {
    pub name: String,
    /// While it is not, it has no panes.
    pub online: bool,
    /// When it was last heard. Null while it is online, or if it has not been since the hub started.
    pub seen_at: Option<Timestamp>,
}

/// Whether `name` is one of `machines`, and offline.
pub fn is_offline(machines: &[Machine], name: &str) -> bool {
    machines.iter().any(|it| !it.online && it.name == name)
}

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// One machine of a fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Machine {
    pub name: String,
    /// Whether the machine is connected. An offline machine has no panes.
    pub online: bool,
    /// When the hub last heard from the machine. Null while the machine is online, or if the hub
    /// has not heard from the machine since the hub started.
    pub seen_at: Option<Timestamp>,
}

/// Whether `name` is one of `machines`, and offline.
pub fn is_offline(machines: &[Machine], name: &str) -> bool {
    machines.iter().any(|machine| !machine.online && machine.name == name)
}

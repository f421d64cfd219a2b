//! What `fleet status` shows.

use model::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// This machine's view of its fleet.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = FleetStatus)]
pub struct Status {
    pub part: Part,
    /// Whether this machine is connected to NATS.
    pub connected: bool,
    /// Why it is not, or what else is wrong.
    pub problem: Option<String>,
    /// On a hub, every invited machine. On a member, only itself.
    pub members: Vec<MemberStatus>,
}

/// A machine's role in its fleet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = FleetPart)]
pub enum Part {
    #[default]
    Alone,
    Hub,
    Member,
}

/// One member.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberStatus {
    pub name: String,
    pub online: bool,
    /// The version of Agent Monitor that it runs.
    pub version: Option<String>,
    /// From the hub to it and back, through NATS.
    pub round_trip_ms: Option<f64>,
    /// When it and the hub last exchanged a message.
    pub seen_at: Option<Timestamp>,
    pub problem: Option<String>,
}

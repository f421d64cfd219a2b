//! Everything that a hub and a member say to each other, as JSON.

use std::{collections::BTreeMap, time::Duration};

use model::{
    Action, Caller, Output, PaneId, Query, QueryResult, Refusal, ServerMessage, Timestamp,
};
use serde::{Deserialize, Serialize};

/// The protocol's version, which every message has as a header. Raise the number whenever one side
/// could no longer understand the other.
pub const PROTOCOL: &str = "5";

/// How often the hub polls each member. The report that answers is the member's heartbeat.
pub const POLL_INTERVAL: Duration = Duration::from_secs(3);

/// After this long without a message, each side treats the other as offline.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a member has for a request. The rest of an action's 10 s is for the answer to travel
/// back.
pub const REQUEST_TIMEOUT: Duration = Duration::from_millis(8500);

pub const HUB_USER: &str = "agent-monitor-hub";

pub fn member_user(name: &str) -> String {
    format!("agent-monitor-member-{name}")
}

/// The subjects. NATS lets a member use only those with its own name.
pub mod subject {
    /// Where a member's reports go.
    pub fn reports(member: &str) -> String {
        format!("am.report.{member}")
    }

    /// Where a member receives the hub's messages.
    pub fn orders(member: &str) -> String {
        format!("am.order.{member}")
    }

    /// Where a member sends its answer to one request.
    pub fn answers(member: &str, request: &str) -> String {
        format!("am.answer.{member}.{request}")
    }
}

/// From a member to the hub.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// An id that changes each time that the member starts.
    pub run: String,
    /// Counts that run's reports. After a gap, the hub asks for everything again.
    pub number: u64,
    /// The member's clock.
    pub now: Timestamp,
    /// The messages that a page would be sent. A `Hello` replaces everything before it.
    pub news: Vec<ServerMessage>,
    /// The panes whose output the member is sending.
    pub viewed: Vec<PaneId>,
    /// The [`Poll::mark`] of the poll that this report answers.
    pub mark: Option<u64>,
    /// The member's [`monitor::State::restorable`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub restorable: BTreeMap<String, String>,
}

/// From the hub to a member.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HubMessage {
    Poll(Poll),
    /// A request, answered with an [`Answer`].
    Request {
        request: RemoteRequest,
        /// The [`Report::run`] that the hub knows. A member that has restarted since must not act.
        run: String,
        /// The deadline, on the member's clock. After the deadline, the hub has given up.
        by: Timestamp,
    },
}

/// The hub's poll, which asks for a report at once.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Poll {
    /// The report echoes this number, so that the hub can time the round trip.
    pub mark: u64,
    /// Whether the report must have all panes, and not only the changes.
    pub whole: bool,
    /// The panes that someone has open.
    pub view: Vec<PaneId>,
    /// The hub's last measurement, for the member's own `fleet status`.
    pub round_trip_ms: Option<f64>,
}

/// What the hub asks a member to do. Panes have the ids that they have on the member.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RemoteRequest {
    Act(Caller, Box<Action>),
    History(PaneId, usize),
    Query(Caller, Query),
}

impl RemoteRequest {
    /// Whether the request changes anything.
    pub fn acts(&self) -> bool {
        matches!(self, Self::Act(..))
    }
}

/// The result of the [`RemoteRequest`] of the same name.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RemoteResponse {
    Act(Option<PaneId>),
    History(Output),
    Query(Box<QueryResult>),
}

pub type Answer = Result<RemoteResponse, Refusal>;

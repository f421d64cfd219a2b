//! Everything that a hub and a member say to each other, as JSON.

use std::time::Duration;

use model::{PaneId, Refusal, ServerMessage, Timestamp};
use monitor::{Errand, Outcome};
use serde::{Deserialize, Serialize};

/// Raised whenever one side could no longer understand the other. Every message has it as a header.
pub const PROTOCOL: &str = "1";

/// How often the hub calls each member. The report that answers is the sign of life.
pub const CALL_INTERVAL: Duration = Duration::from_secs(3);

/// After this long without a word, each side takes the other for gone.
pub const SILENCE: Duration = Duration::from_secs(10);

/// How long a member has for an errand. The rest of an action's 10 s is for the answer's way back.
pub const ERRAND_TIME: Duration = Duration::from_millis(8500);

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

    /// Where a member hears orders.
    pub fn orders(member: &str) -> String {
        format!("am.order.{member}")
    }

    /// Where a member's answer to one errand goes.
    pub fn answers(member: &str, errand: &str) -> String {
        format!("am.answer.{member}.{errand}")
    }
}

/// From a member to the hub.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Names one run of the member.
    pub run: String,
    /// Counts that run's reports. After a gap, the hub asks for everything again.
    pub number: u64,
    /// The member's clock.
    pub now: Timestamp,
    /// What a page would be told. A `Hello` replaces all that came before.
    pub news: Vec<ServerMessage>,
    /// The panes whose output it is sending.
    pub viewed: Vec<PaneId>,
    /// The [`Call::mark`] that this answers.
    pub mark: Option<u64>,
}

/// From the hub to a member.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    Call(Call),
    /// A request, answered with an [`Answer`].
    Errand {
        errand: Errand,
        /// The run that the hub has heard from. Another run must not act on it.
        run: String,
        /// On the member's clock. After it, the hub has given up.
        by: Timestamp,
    },
}

/// Asks for a report at once.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// Comes back in the report, to time the round trip.
    pub mark: u64,
    /// Whether the report is to have everything.
    pub whole: bool,
    /// The panes that someone has open.
    pub view: Vec<PaneId>,
    /// As last measured, for the member's own `fleet status`.
    pub round_trip_ms: Option<f64>,
}

pub type Answer = Result<Outcome, Refusal>;

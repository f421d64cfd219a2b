//! Replies that wait for a time, or for the end of an agent's turn.

use serde::{Deserialize, Serialize};

use crate::{PaneId, PaneUid, Timestamp};

/// A reply that has not been sent: it still waits, or it has failed and has not been dismissed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScheduledReply {
    /// Opaque.
    pub id: String,
    pub text: String,
    /// When it is due. Null for the end of the turn.
    pub at: Option<Timestamp>,
    /// Why it will not be sent, as a sentence. Null while it waits.
    pub failure: Option<String>,
    /// Tells a hub's own replies from those that a member keeps for the same pane.
    #[serde(skip)]
    pub is_kept_here: bool,
}

/// A scheduled reply with its pane, which may have closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AddressedReply {
    pub pane_id: PaneId,
    /// The pane's `uid`, `machine` and `session` when the reply was scheduled.
    #[cfg_attr(feature = "schema", schema(value_type = String))]
    pub uid: PaneUid,
    pub machine: String,
    pub session: String,
    #[serde(flatten)]
    pub reply: ScheduledReply,
}

/// A reply to keep until it is due.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct ReplyToSchedule {
    pub text: String,
    /// `None` for the end of the turn.
    pub at: Option<Timestamp>,
    /// The conversation that the sender saw, if that is to be checked.
    pub conversation: Option<String>,
}

/// A scheduled reply whose time has come.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct DueReply {
    pub text: String,
    /// The conversation that it was written to. The agent must still be in it.
    pub conversation: CurrentConversation,
}

/// The id of an agent's conversation, or `None` if it has not begun or the agent does not say.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct CurrentConversation(pub Option<String>);

//! Replies that wait for a time, or for the end of an agent's turn.

use serde::{Deserialize, Serialize};

use crate::{PaneId, PaneUid, Timestamp};

/// A scheduled reply that has not been sent. The reply is still waiting, or has failed and has not
/// been dismissed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScheduledReply {
    /// An opaque id.
    pub id: String,
    pub text: String,
    /// When the reply is due. Null if the reply is due at the end of the agent's turn.
    pub at: Option<Timestamp>,
    /// Why the reply will not be sent, as a sentence. Null while the reply waits.
    pub failure: Option<String>,
    /// Whether this server keeps the reply. A hub and a member may both keep replies for one pane.
    #[serde(skip)]
    pub is_kept_here: bool,
}

/// A scheduled reply with its pane, which may have closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AddressedReply {
    pub pane_id: PaneId,
    /// The pane's `uid` when the reply was scheduled. `machine` and `session` are from that time
    /// too.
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
    /// When the reply is due, or `None` for the end of the agent's turn.
    pub at: Option<Timestamp>,
    /// The conversation that the sender saw, if the conversation is to be checked.
    pub conversation: Option<String>,
}

/// A scheduled reply whose time has come.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct DueReply {
    pub text: String,
    /// The conversation that the reply was written for. The agent must still be in that
    /// conversation.
    pub conversation: CurrentConversation,
}

/// The id of an agent's conversation, or `None` if the conversation has not begun or the agent
/// gives no id.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct CurrentConversation(pub Option<String>);

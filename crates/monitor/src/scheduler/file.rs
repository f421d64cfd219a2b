//! What `scheduled.json` holds.

use model::{
    AddressedReply, CurrentConversation, JobId, PaneId, PaneUid, ScheduledReply, Timestamp,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ScheduleFile {
    /// In the order in which they were scheduled.
    pub replies: Vec<Record>,
}

impl store::Stored for ScheduleFile {
    const FILE: &str = "scheduled.json";
    const VERSION: u32 = 2;
}

/// One reply, from when it is scheduled until it is sent, cancelled or dismissed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    pub text: String,
    /// `None` for the end of the turn.
    pub at: Option<Timestamp>,
    pub scheduled_at: Timestamp,
    pub recipient: Recipient,
    pub sender: Sender,
    pub progress: Progress,
    /// Set for a new session's first message, which is due once its pane is ready for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<FirstTarget>,
}

/// What a first message is for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FirstTarget {
    Shell,
    /// Whichever agent the launcher starts.
    AwaitedAgent,
    /// That agent, once it has been seen. Until it has drawn its screen, each `exec` changes its job.
    StartingAgent,
    /// The agent with the recipient's `job`.
    Agent,
}

/// The pane as it was when the reply was scheduled.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipient {
    pub pane: PaneId,
    pub uid: PaneUid,
    pub job: JobId,
    pub conversation: CurrentConversation,
    pub machine: String,
    pub session: String,
    /// Names its tmux server. `None` if the pane is a member's.
    pub socket: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub name: String,
    pub device: Option<String>,
    /// What [`super::Hooks::credential`] gave. The reply is sent only while it gives the same.
    pub credential: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Waiting,
    /// Written before anything is typed, so that no server ever sends it again.
    Sending {
        since: Timestamp,
    },
    Failed {
        at: Timestamp,
        reason: String,
    },
}

impl Record {
    pub fn is_open(&self) -> bool {
        !matches!(self.progress, Progress::Failed { .. })
    }

    /// As people see it, but with no credential masked yet.
    pub fn addressed(&self) -> AddressedReply {
        let Recipient { pane, uid, machine, session, .. } = self.recipient.clone();
        let failure = match &self.progress {
            Progress::Failed { reason, .. } => Some(reason.clone()),
            _ => None,
        };
        let (id, text) = (self.id.clone(), self.text.clone());
        let reply = ScheduledReply { id, text, at: self.at, failure, is_kept_here: true };
        AddressedReply { pane_id: pane, uid, machine, session, reply }
    }
}

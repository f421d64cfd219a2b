//! What `scheduled.json` holds.

use std::time::Duration;

use model::{
    AddressedReply, Caller, Code, CurrentConversation, JobId, PaneId, PaneUid, Refusal, Rights,
    ScheduledReply, Timestamp, limits,
};
use serde::{Deserialize, Serialize};
use tmux::Socket;

pub const LONGEST_WAIT: Duration = Duration::from_secs(limits::SCHEDULE_DAYS * 24 * 60 * 60);

/// The most messages in the file. The file is kept small because each change rewrites all of it.
const MAX_REPLIES: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ScheduleFile {
    /// In the order in which they were scheduled.
    pub replies: Vec<Record>,
}

impl store::Stored for ScheduleFile {
    const FILE: &str = "scheduled.json";
    const VERSION: u32 = 2;

    /// Format 1 hashed a job's id in another way, so its ids match no pane's.
    fn migrate(file: &mut serde_json::Value, _version: u32) {
        let replies = file.get_mut("replies").and_then(|replies| replies.as_array_mut());
        for reply in replies.into_iter().flatten() {
            reply.pointer_mut("/recipient/job").map(serde_json::Value::take);
        }
    }
}

/// One message, from when it is scheduled until it is sent, cancelled or dismissed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    pub text: String,
    /// When to send the message. `None` means at the end of the turn.
    pub at: Option<Timestamp>,
    pub scheduled_at: Timestamp,
    pub recipient: Recipient,
    pub sender: Sender,
    pub progress: Progress,
    /// Set for a new session's first message, which is due once its pane is ready for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<FirstTarget>,
    /// The name of the server that accepted the message. Other servers leave the message alone for
    /// as long as that server runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

/// The program that a first message is to be typed into.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FirstTarget {
    Shell,
    /// Whichever agent the launcher starts.
    AwaitedAgent,
    /// The launcher's agent, which has been seen but has not drawn its screen. Until then, each
    /// `exec` changes the agent's job.
    StartingAgent,
    /// The agent with the recipient's `job`.
    Agent,
}

/// The pane as it was when the reply was scheduled.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipient {
    pub pane: PaneId,
    pub uid: PaneUid,
    /// `None` after a migration, until the agent has been recognised again.
    pub job: Option<JobId>,
    pub conversation: CurrentConversation,
    pub machine: String,
    pub session: String,
    /// The name of the pane's tmux server. `None` if the pane is on a member.
    pub socket: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub name: String,
    pub device: Option<String>,
    /// What [`crate::Hooks::credential`] returned when the reply was scheduled. The reply is sent
    /// only if the hook still returns the same value.
    pub credential: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Waiting,
    /// This state is stored before anything is typed, so that no server ever sends the message
    /// again.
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

    pub fn is_being_sent(&self) -> bool {
        matches!(self.progress, Progress::Sending { .. })
    }

    /// The caller who scheduled the message, and in whose name the message is sent.
    pub fn caller(&self) -> Caller {
        let (name, device) = (self.sender.name.clone(), self.sender.device.clone());
        Caller { name, device, rights: Rights::Full }
    }

    /// The message as it is shown to people, but with no credential masked yet.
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

/// Adds a record. The same text for the same time is kept once, so a second tap adds nothing.
pub fn insert(records: &mut Vec<Record>, new: Record) -> Result<(), Refusal> {
    let is_same = |old: &Record| {
        old.is_open() && old.recipient == new.recipient && old.text == new.text && old.at == new.at
    };
    if records.iter().any(is_same) {
        return Ok(());
    }
    let of_pane = records.iter().filter(|old| old.recipient.uid == new.recipient.uid).count();
    let (whose, limit) = match of_pane {
        limits::SCHEDULED_PER_PANE.. => ("a pane", limits::SCHEDULED_PER_PANE),
        _ if records.len() >= MAX_REPLIES => ("a server", MAX_REPLIES),
        _ => {
            records.push(new);
            return Ok(());
        }
    };
    Err(Code::TooLarge
        .because(format!("{whose} can have {limit} scheduled replies; cancel or dismiss one")))
}

/// A name for a tmux server. Unlike a pane's scope, the name does not depend on the order of the
/// `sockets` setting.
pub fn socket_name(socket: &Socket) -> String {
    match socket {
        Socket::Path(path) => path.display().to_string(),
        _ => socket.label(),
    }
}

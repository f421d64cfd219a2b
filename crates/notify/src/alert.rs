//! What is told, and to whom.

use model::{Pane, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Whom a notification goes to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Audience {
    /// A paired device, by Web Push.
    Device(String),
    Ntfy,
    Webhook,
}

impl From<String> for Audience {
    fn from(name: String) -> Self {
        match name.as_str() {
            "ntfy" => Self::Ntfy,
            "webhook" => Self::Webhook,
            _ => Self::Device(name),
        }
    }
}

impl From<Audience> for String {
    fn from(audience: Audience) -> Self {
        match audience {
            Audience::Device(id) => id,
            Audience::Ntfy => "ntfy".into(),
            Audience::Webhook => "webhook".into(),
        }
    }
}

/// What a notification is for, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Waiting,
    Failed,
    Done,
    /// What a program has sent itself, with `agent-monitor notify` or an escape sequence.
    Notice,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Waiting, Self::Failed, Self::Done, Self::Notice];

    /// The notification that a status calls for, if any.
    pub fn of(status: Status) -> Option<Self> {
        match status {
            Status::Waiting => Some(Self::Waiting),
            Status::Failed => Some(Self::Failed),
            Status::Done => Some(Self::Done),
            Status::Running | Status::Idle => None,
        }
    }

    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Failed => "failed",
            Self::Done => "done",
            Self::Notice => "notice",
        }
    }
}

/// One thing to tell of one pane.
#[derive(Clone, Debug)]
pub struct Alert {
    pub kind: Kind,
    pub pane: Pane,
}

impl Alert {
    /// Whether it is still true of `pane`, as that is now.
    pub fn holds_for(&self, pane: &Pane) -> bool {
        let same_showing =
            pane.status == self.pane.status && prompt_id(pane) == prompt_id(&self.pane);
        pane.uid == self.pane.uid && (same_showing || self.kind == Kind::Notice)
    }
}

pub(crate) fn prompt_id(pane: &Pane) -> Option<&str> {
    pane.prompt.as_ref().map(|prompt| prompt.id.as_str())
}

//! What a notification is about, and whom it goes to.

use model::{Pane, Status};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Services, digest};

/// Whom a notification goes to. Each audience has one [`crate::Channel`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Audience {
    /// A paired device, by its id.
    Device(String),
    /// One of the [`Services`], such as `ntfy`.
    Service(String),
}

impl From<String> for Audience {
    fn from(id: String) -> Self {
        let services = Services::default();
        let mut known = services.all().into_iter().map(|channel| channel.audience());
        known.find(|audience| audience.id() == id).unwrap_or(Self::Device(id))
    }
}

impl Audience {
    /// The audience's name in the API and in stored files.
    pub fn id(&self) -> &str {
        let (Self::Device(id) | Self::Service(id)) = self;
        id
    }
}

impl From<Audience> for String {
    fn from(audience: Audience) -> Self {
        audience.id().to_owned()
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

    /// The notification that a pane's status calls for, if any.
    pub fn of(pane: &Pane) -> Option<Self> {
        match pane.status {
            // Whoever wants to hear of a failure wants to hear that the work has stopped for hours.
            Status::Running if pane.paused => Some(Self::Failed),
            Status::Waiting => Some(Self::Waiting),
            Status::Failed => Some(Self::Failed),
            Status::Done => Some(Self::Done),
            Status::Running | Status::Idle => None,
        }
    }

    /// The kind's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Failed => "failed",
            Self::Done => "done",
            Self::Notice => "notice",
        }
    }
}

/// The word for an agent that is paused at a usage limit.
pub const PAUSED: &str = "paused";

/// One thing to notify about one pane.
#[derive(Clone, Debug)]
pub struct Alert {
    pub kind: Kind,
    pub pane: Pane,
}

impl Alert {
    /// What has happened, in the one word that a webhook gets.
    pub fn word(&self) -> &'static str {
        if self.is_pause() { PAUSED } else { self.kind.as_str() }
    }

    /// Whether the alert is about a state that lasts, and so is notified however old it is.
    pub(crate) fn lasts(&self) -> bool {
        self.kind == Kind::Waiting || self.is_pause()
    }

    pub fn is_pause(&self) -> bool {
        self.kind == Kind::Failed && self.pane.paused
    }

    /// Identifies the alert across a restart, which changes a prompt's id. Whitespace is ignored,
    /// so that a resized prompt does not count as a new prompt.
    pub(crate) fn fingerprint(&self) -> String {
        let mut text = self.pane.job.to_string();
        if let Some(notice) = self.pane.notice.as_ref().filter(|_| self.kind == Kind::Notice) {
            text.clone_from(&notice.id);
        } else if let Some(prompt) = &self.pane.prompt {
            text.extend([&prompt.question].into_iter().chain(&prompt.detail).map(String::as_str));
        }
        text.retain(|c| !c.is_whitespace());
        digest(&text)
    }

    /// Whether the alert is still true, given the pane's current state.
    pub fn holds_for(&self, pane: &Pane) -> bool {
        let unchanged =
            Kind::of(pane) == Kind::of(&self.pane) && prompt_id(pane) == prompt_id(&self.pane);
        pane.uid == self.pane.uid && (unchanged || self.kind == Kind::Notice)
    }
}

pub(crate) fn prompt_id(pane: &Pane) -> Option<&str> {
    pane.prompt.as_ref().map(|prompt| prompt.id.as_str())
}

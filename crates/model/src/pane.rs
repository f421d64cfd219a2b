use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Event, Git, Notice, PaneId, Progress, Prompt, Team, Timestamp, is_default};

/// All that is known of one pane, but for its output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Pane {
    pub id: PaneId,
    /// Opaque. Differs after a tmux restart, when ids start again.
    pub uid: String,
    /// Opaque. Differs once another program is in the foreground.
    pub job: String,
    pub machine: String,
    /// `session:window.pane`, as tmux writes it.
    pub target: String,
    pub session: String,
    pub window_index: String,
    pub window_name: String,
    pub pane_index: String,
    pub command: String,
    pub path: String,
    /// Whether it is the current pane of its window.
    pub active: bool,
    /// Whether its program has ended and tmux keeps it on screen. It takes no input.
    pub dead: bool,
    pub pid: u32,
    pub title: String,
    pub width: u16,
    pub height: u16,
    pub status: Status,
    /// Why it has that status, in a few words for a person.
    pub reason: String,
    /// When it took that status.
    pub since: Timestamp,
    /// When its screen last changed.
    pub updated_at: Timestamp,
    pub agent: Option<Agent>,
    /// Its own, and then its session's.
    pub tags: Vec<String>,
    /// Those of `tags` that are its session's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session_tags: Vec<String>,
    pub team: Option<Team>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub git: Option<Git>,
    /// The TCP ports that its programs listen on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<u16>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Option<Progress>,
    /// Its last notification.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notice: Option<Notice>,
    /// The last few things that happened in its terminal, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<Event>,
    /// What it is waiting for. Null with any other status.
    pub prompt: Option<Prompt>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False while free text would be refused as `dialog_open`.
    pub accepts_text: bool,
    /// Text that stands unsent in the pane's own input line.
    pub draft: Option<String>,
    /// The last few lines worth reading: an agent's last words, not its input box.
    pub preview: Vec<String>,
}

impl Pane {
    /// How many images an agent's draft is made of, as in `[Image #1] [Image #2]`. With any other
    /// text in it, none.
    pub fn attachments(&self) -> usize {
        let marks = self.draft.as_deref().unwrap_or_default().trim().split_inclusive(']');
        let is_image = |mark: &str| mark.trim_start().starts_with("[Image ") && mark.ends_with(']');
        if marks.clone().all(is_image) { marks.count() } else { 0 }
    }

    /// Its tags, but for those of its session.
    pub fn own_tags(&self) -> Vec<String> {
        self.tags.iter().filter(|tag| !self.session_tags.contains(tag)).cloned().collect()
    }

    /// Its status; or, if it leads a team, that team's.
    pub fn standing(&self) -> Status {
        self.team.as_ref().and_then(|team| team.status).unwrap_or(self.status)
    }

    /// Its team's lead, if that is another pane.
    pub fn lead(&self) -> Option<&PaneId> {
        self.team.as_ref().map(|team| &team.lead).filter(|lead| **lead != self.id)
    }
}

/// What a pane is doing. Ordered by how much it needs a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Status {
    /// Blocked on a person.
    Waiting,
    /// The last turn or command ended in an error.
    Failed,
    /// The last turn or command ended well.
    Done,
    Running,
    /// Nothing has run, it was interrupted, or an editor, pager or REPL is open.
    Idle,
}

impl Status {
    /// Every status, in the order of the dashboard's counts.
    pub const ALL: [Self; 5] = [Self::Waiting, Self::Running, Self::Failed, Self::Done, Self::Idle];

    /// Its name in JSON and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Failed => "failed",
            Self::Done => "done",
            Self::Running => "running",
            Self::Idle => "idle",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Status {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|status| status.as_str() == text);
        found.ok_or("a status is waiting, running, failed, done or idle")
    }
}

/// A coding agent that has rules of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Agent {
    /// What people call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini",
            Self::Opencode => "OpenCode",
        }
    }
}

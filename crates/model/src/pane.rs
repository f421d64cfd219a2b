use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    AgentSummary, Event, Git, JobId, Notice, PaneId, PaneUid, Progress, Prompt, Team, Timestamp,
    Turn, Usage, is_default,
};

/// All that is known of one pane, but for its output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Pane {
    pub id: PaneId,
    /// Opaque. Differs after a tmux restart, when ids start again.
    #[cfg_attr(feature = "schema", schema(value_type = String))]
    pub uid: PaneUid,
    /// Opaque. Differs once another program is in the foreground.
    #[cfg_attr(feature = "schema", schema(value_type = String))]
    pub job: JobId,
    pub machine: String,
    /// `session:window.pane`, as tmux writes it.
    pub target: String,
    pub session: String,
    /// The other sessions that have its window, by a link or as a group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_sessions: Vec<String>,
    pub window_index: String,
    pub window_name: String,
    pub pane_index: String,
    pub command: String,
    /// Its folder. For an agent, that is where it works.
    pub path: String,
    /// Whether it is the current pane of its window.
    pub active: bool,
    /// Whether its program has ended and tmux keeps it on screen. It takes no input.
    pub dead: bool,
    /// Whether its machine's server is in read-only mode, and so refuses every action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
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
    /// The id of its agent's profile, such as `claude`.
    pub agent: Option<String>,
    /// That agent's name, and what can be done with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: Option<AgentSummary>,
    /// The mode that its agent names by its input box, such as `Plan`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Option<String>,
    /// What its agent is working on: its first tag, or else the agent's own title for the
    /// conversation, or else the first request.
    #[serde(default)]
    pub task: Option<String>,
    /// The agent's own id for the conversation, where that is known for certain.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
    /// The turn that is under way, or else the last one.
    #[serde(default)]
    pub last_turn: Option<Turn>,
    #[serde(default)]
    pub usage: Option<Usage>,
    /// What a running agent is doing now, such as `Editing cart.js`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub activity: Option<String>,
    /// Whether a turn has ended that no one has seen, on a device or at the desk.
    #[serde(default)]
    pub unread: bool,
    /// Whether a mute of it, or of its session, keeps it from notifying anyone.
    #[serde(default)]
    pub muted: bool,
    /// The replies that wait to be sent to it, and those that have failed, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scheduled: Vec<crate::ScheduledReply>,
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
    /// Those of `ports` that the agent itself listens on, and not something that it started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_ports: Vec<u16>,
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
    /// Whether nothing but `preview` and `updated_at` differs from the `other` version of the pane.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn differs_only_in_screen(&self, other: &Self) -> bool {
        *self
            == Self { preview: self.preview.clone(), updated_at: self.updated_at, ..other.clone() }
    }

    /// Names its current prompt among those of all panes.
    pub fn prompt_key(&self) -> String {
        format!("{} {}", self.uid, self.prompt.as_ref().map_or("", |prompt| &prompt.id))
    }

    /// How many images an agent's draft is made of, as in `[Image #1] [Image #2]`. With any other
    /// text in it, none.
    pub fn attachments(&self) -> usize {
        let marks = self.draft.as_deref().unwrap_or_default().trim().split_inclusive(']');
        let is_image = |mark: &str| mark.trim_start().starts_with("[Image ") && mark.ends_with(']');
        if marks.clone().all(is_image) { marks.count() } else { 0 }
    }

    /// What it is called: its name as a teammate, its task, its first tag, or else where it is.
    pub fn name(&self) -> &str {
        let teammate = self.lead().and(self.team.as_ref()).map(|team| &team.member);
        match teammate.or(self.task.as_ref()).or(self.tags.first()) {
            Some(name) => name,
            None if self.agent.is_some() => self.place(),
            None => &self.session,
        }
    }

    /// The name of its repository, or else of its folder.
    pub fn project(&self) -> &str {
        let repository = self.git.as_ref().map(|git| &git.repository).filter(|it| !it.is_empty());
        let folder = repository.unwrap_or(&self.path);
        folder.rsplit('/').find(|name| !name.is_empty()).unwrap_or(folder)
    }

    /// Where it is, for a person: its session's name, or its project if a launcher made that name up.
    pub fn place(&self) -> &str {
        let is_hash = |part: &str| part.len() == 8 && part.bytes().all(|it| it.is_ascii_hexdigit());
        let is_generated = self.session.split('_').skip(2).any(is_hash);
        if is_generated && !self.path.is_empty() { self.project() } else { &self.session }
    }

    /// Every session that has it. It ends with the last of them.
    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        [&self.session].into_iter().chain(&self.other_sessions)
    }

    /// Its tags, but for those of its session.
    pub fn own_tags(&self) -> Vec<String> {
        self.tags.iter().filter(|tag| !self.session_tags.contains(tag)).cloned().collect()
    }

    /// Its status; or, if it leads a team, that team's.
    pub fn team_status(&self) -> Status {
        self.team.as_ref().and_then(|team| team.status).unwrap_or(self.status)
    }

    /// Its team's lead, if that is another pane.
    pub fn lead(&self) -> Option<&PaneId> {
        self.team.as_ref().map(|team| &team.lead).filter(|lead| **lead != self.id)
    }
}

/// What a pane is doing. Ordered by how much it needs a person.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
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
    #[default]
    Idle,
}

impl Status {
    /// Every status, in the order of the dashboard's counts.
    pub const ALL: [Self; 5] = [Self::Waiting, Self::Running, Self::Failed, Self::Done, Self::Idle];

    /// Whether a turn or a command is under way. A turn that waits for an answer is still under way.
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }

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

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    AgentSummary, Event, Git, JobId, Notice, PaneId, PaneUid, Progress, Prompt, Team, Timestamp,
    Turn, Usage, is_default,
};

/// Everything that is known about one pane, except its output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Pane {
    pub id: PaneId,
    /// An opaque id of the pane. Unlike `id`, a `uid` is not reused after tmux restarts.
    #[cfg_attr(feature = "schema", schema(value_type = String))]
    pub uid: PaneUid,
    /// An opaque id that changes when another program is in the foreground.
    #[cfg_attr(feature = "schema", schema(value_type = String))]
    pub job: JobId,
    pub machine: String,
    /// `session:window.pane`, as tmux writes it.
    pub target: String,
    pub session: String,
    /// The other sessions that have the pane's window, through a link or a session group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_sessions: Vec<String>,
    pub window_index: String,
    pub window_name: String,
    pub pane_index: String,
    pub command: String,
    /// The pane's folder. For an agent, this is the folder that the agent works in.
    pub path: String,
    /// Whether the pane is the current pane of its window.
    pub active: bool,
    /// Whether the pane's program has ended while tmux keeps the pane open. A dead pane takes no
    /// input.
    pub dead: bool,
    /// Whether the server on the pane's machine is in read-only mode, and so refuses every action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    pub pid: u32,
    pub title: String,
    pub width: u16,
    pub height: u16,
    pub status: Status,
    /// Why the pane has its status, in a few words for a person.
    pub reason: String,
    /// Whether a running agent has reached a usage limit, and will continue by itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused: bool,
    /// When the pane got its status.
    pub since: Timestamp,
    /// When the pane's screen last changed.
    pub updated_at: Timestamp,
    /// The id of the agent's profile, such as `claude`. Null if the pane has no agent.
    pub agent: Option<String>,
    /// The agent's name, and what can be done with the agent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: Option<AgentSummary>,
    /// The mode that the agent shows near its input box, such as `Plan`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Option<String>,
    /// What the agent is working on: the pane's first tag, or else the agent's own title for the
    /// conversation, or else the first request.
    #[serde(default)]
    pub task: Option<String>,
    /// The agent's own id for the conversation, if that id is known for certain.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
    /// The turn that is under way, or else the last turn.
    #[serde(default)]
    pub last_turn: Option<Turn>,
    #[serde(default)]
    pub usage: Option<Usage>,
    /// What a running agent is doing now, such as `Editing cart.js`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub activity: Option<String>,
    /// How far a working agent has come with this turn's to-do list, such as `step 3 of 5`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<String>,
    /// Whether a turn has ended that no one has seen, on a device or at the desk.
    #[serde(default)]
    pub unread: bool,
    /// Whether the pane or its session is muted, so that the pane notifies no one.
    #[serde(default)]
    pub muted: bool,
    /// The scheduled replies that wait to be sent to the pane, or have failed, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scheduled: Vec<crate::ScheduledReply>,
    /// The pane's own tags, and then its session's tags.
    pub tags: Vec<String>,
    /// The entries of `tags` that come from the session.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session_tags: Vec<String>,
    pub team: Option<Team>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub git: Option<Git>,
    /// The TCP ports that the pane's programs listen on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<u16>,
    /// The entries of `ports` that the agent itself listens on, rather than a program that the
    /// agent started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_ports: Vec<u16>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Option<Progress>,
    /// The pane's last notification.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notice: Option<Notice>,
    /// The last few things that happened in the pane's terminal, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<Event>,
    /// The question that the pane is waiting on. Null unless the status is `waiting`.
    pub prompt: Option<Prompt>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False while free text would be refused as `dialog_open`.
    pub accepts_text: bool,
    /// Text that has been typed in the pane's own input line, but not sent.
    pub draft: Option<String>,
    /// The whole text of a reply that was stopped before any answer, while the agent has put that
    /// reply back in its input box as the `draft`. The next reply replaces such a draft unasked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub returned_reply: Option<String>,
    /// The last few lines worth reading. For an agent, these are its last words and not its input
    /// box.
    pub preview: Vec<String>,
}

impl Pane {
    /// Whether nothing but `preview` and `updated_at` differs from the `other` version of the pane.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn differs_only_in_screen(&self, other: &Self) -> bool {
        *self
            == Self { preview: self.preview.clone(), updated_at: self.updated_at, ..other.clone() }
    }

    /// Whether the agent has reached a usage limit, and asks what to do about that.
    pub fn shows_limit_menu(&self) -> bool {
        let mut options = self.prompt.iter().flat_map(|prompt| &prompt.options);
        self.usage.iter().flat_map(|usage| &usage.limit).any(|limit| limit.reached)
            && options.any(|option| option.label.contains("limit"))
    }

    /// A key that tells the pane's current prompt from the prompts of all other panes.
    pub fn prompt_key(&self) -> String {
        format!("{} {}", self.uid, self.prompt.as_ref().map_or("", |prompt| &prompt.id))
    }

    /// How many images an agent's draft is made of, as in `[Image #1] [Image #2]`. Zero if the
    /// draft has any other text.
    pub fn attachments(&self) -> usize {
        let marks = self.draft.as_deref().unwrap_or_default().trim().split_inclusive(']');
        let is_image = |mark: &str| mark.trim_start().starts_with("[Image ") && mark.ends_with(']');
        if marks.clone().all(is_image) { marks.count() } else { 0 }
    }

    /// The pane's name for people: its name as a teammate, its task or its first tag. Otherwise
    /// [`Self::place`] for an agent, and the session's name for any other pane.
    pub fn name(&self) -> &str {
        let teammate = self.lead().and(self.team.as_ref()).map(|team| &team.member);
        match teammate.or(self.task.as_ref()).or(self.tags.first()) {
            Some(name) => name,
            None if self.agent.is_some() => self.place(),
            None => &self.session,
        }
    }

    /// The name of the pane's repository, or else of its folder.
    pub fn project(&self) -> &str {
        let repository = self.git.as_ref().map(|git| &git.repository);
        let folder = repository.unwrap_or(&self.path);
        folder.rsplit('/').find(|name| !name.is_empty()).unwrap_or(folder)
    }

    /// Where the pane is, for a person: the session's name, or the project if a launcher generated
    /// the session's name.
    pub fn place(&self) -> &str {
        let is_generated = crate::folder_in_session_name(&self.session).is_some();
        if is_generated && !self.path.is_empty() { self.project() } else { &self.session }
    }

    /// Every session that has the pane. The pane closes when the last of these sessions does.
    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        [&self.session].into_iter().chain(&self.other_sessions)
    }

    /// The pane's tags, without its session's tags.
    pub fn own_tags(&self) -> Vec<String> {
        self.tags.iter().filter(|tag| !self.session_tags.contains(tag)).cloned().collect()
    }

    /// The status of the team that the pane leads, or else the pane's own status.
    pub fn team_status(&self) -> Status {
        self.team.as_ref().and_then(|team| team.status).unwrap_or(self.status)
    }

    /// The lead of the pane's team, if the lead is another pane.
    pub fn lead(&self) -> Option<&PaneId> {
        self.team.as_ref().map(|team| &team.lead).filter(|lead| **lead != self.id)
    }
}

/// What a pane is doing. The values are ordered from the most in need of a person to the least.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Status {
    /// The pane is waiting for a person to answer.
    Waiting,
    /// The last turn or command ended in an error.
    Failed,
    /// The last turn or command ended well.
    Done,
    Running,
    /// Nothing has run, the last turn or command was interrupted, or an editor, pager or REPL is
    /// open.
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

    /// The status's name in JSON and on the command line.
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

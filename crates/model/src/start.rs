//! Starting a session.

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// A session to start.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewSession {
    /// A launcher's name, never a command line.
    pub launcher: String,
    /// An existing folder: absolute, or starting with `~`.
    pub path: String,
    /// A first message for the agent. The message is sent once the agent is ready, which may be
    /// after the response to this request.
    #[serde(default)]
    pub text: Option<String>,
}

/// Optional settings for a new session.
#[derive(Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StartOptions {
    /// The tmux session's name.
    pub name: Option<String>,
    /// The name of a branch. The session starts in that branch's git worktree, which is created if
    /// it does not exist.
    pub worktree: Option<String>,
    /// The branch that a new branch starts from. If `base` is given, `worktree` must name a branch
    /// that does not exist yet.
    pub base: Option<String>,
    /// The id of a past conversation in the session's folder, to resume. `launcher` must then be
    /// the id of that conversation's agent.
    pub resume: Option<String>,
    /// The name of one of the launcher's `modes`. Without it, the agent asks before it acts.
    pub mode: Option<String>,
    /// A model's name, as the agent's own `--model` takes it.
    pub model: Option<String>,
}

/// What was last chosen on the New task page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskChoices {
    /// `None` for the machine that serves the page.
    pub machine: Option<String>,
    pub folder: Option<String>,
    pub place: TaskPlace,
    /// Each launcher that has been used, the latest first.
    pub launchers: Vec<LauncherChoices>,
}

/// Where a task was started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TaskPlace {
    /// In a folder that no other agent was working in.
    #[default]
    Folder,
    /// In a folder, although another agent was working there.
    SharedFolder,
    NewWorktree,
}

/// What was last chosen together with one launcher.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LauncherChoices {
    pub name: String,
    pub mode: Option<String>,
    pub model: Option<String>,
    /// The models that have been used, the latest first.
    pub used_models: Vec<String>,
}

/// What can be started, and where. Paths under the home folder start with `~`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Places {
    pub launchers: Vec<Launcher>,
    /// The folders that sessions were recently started in, and the folders that panes are in.
    pub recent: Vec<String>,
    /// The folder that was asked for.
    pub folder: String,
    /// The names of the subfolders of `folder`, without hidden folders. Empty if `folder` is
    /// outside the home folder.
    pub folders: Vec<String>,
    /// Whether `folder` has more subfolders than are listed.
    pub more: bool,
    /// The names of the agents that are working in `folder`, or elsewhere in the same checkout.
    pub agents: Vec<String>,
    /// The git repository that `folder` is in. Null if `folder` is not in a repository.
    pub repository: Option<Repository>,
}

/// The worktrees that a session can start in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Repository {
    /// The branch that a new branch would start from.
    pub branch: Option<String>,
    /// A branch name that is not in use yet.
    pub free_branch: String,
    /// The repository's worktrees, except the main checkout and the worktree that the folder is in.
    pub worktrees: Vec<Worktree>,
}

/// A git worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Worktree {
    pub branch: String,
    pub path: String,
    /// The names of the agents that are working in the worktree.
    pub agents: Vec<String>,
}

/// The worktrees that Agent Monitor has created for new sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OwnWorktrees {
    pub worktrees: Vec<OwnWorktree>,
    /// For each online member whose worktrees are missing from the list, a sentence that names the
    /// member and the cause.
    pub problems: Vec<String>,
}

/// A worktree that Agent Monitor has created for a new session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OwnWorktree {
    /// The member that has the worktree. Null for this machine.
    pub machine: Option<String>,
    pub branch: String,
    /// The title of the latest conversation in the worktree, or else its first request.
    pub task: Option<String>,
    /// The worktree's path, with `~` for the home folder.
    pub path: String,
    /// The worktree's absolute path.
    pub folder: String,
    /// Why the worktree can't be removed. Null if it can be removed.
    pub obstacle: Option<String>,
    /// The files and folders in the worktree that git ignores, such as `.env`. They are deleted
    /// with the worktree.
    pub ignored: Vec<String>,
    /// An opaque value that identifies the `ignored` list. Null if that list is empty.
    #[serde(rename = "ignoredVersion")]
    pub ignored_version: Option<String>,
}

/// A worktree to remove.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Removal {
    pub path: String,
    /// The worktree's `ignoredVersion` from the list of worktrees. Sending this value agrees to
    /// deleting the ignored files that were listed.
    #[serde(default)]
    pub ignored_version: Option<String>,
}

/// A folder's past conversations, the latest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PastConversations {
    /// The folder's absolute path, with symbolic links resolved.
    pub folder: String,
    pub conversations: Vec<PastConversation>,
    /// Whether there are older conversations that were not looked at.
    pub more: bool,
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PastConversation {
    pub id: String,
    /// The id of the conversation's agent. Use this id as the launcher to resume the conversation.
    pub agent: String,
    pub agent_name: String,
    pub title: String,
    pub updated_at: Timestamp,
}

/// The agents that were lost with their tmux server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Restorable {
    pub sessions: Vec<LostAgent>,
}

/// One agent that can be restored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LostAgent {
    /// An opaque id. For an agent on a member, the id starts with the member's name and a slash.
    pub id: String,
    pub machine: String,
    pub session: String,
    pub path: String,
    pub tags: Vec<String>,
    pub agent: String,
    pub agent_name: String,
    pub conversation: Option<String>,
    /// The title of the agent's conversation, or else its first request.
    pub task: Option<String>,
    /// The command that a restore will run.
    pub command: String,
    pub skips_permissions: bool,
    /// How the restored agent will differ from the lost agent.
    pub notes: Vec<String>,
    /// Why the agent can't be restored as it was.
    pub problem: Option<String>,
    /// Whether `force` would start the agent in spite of `problem`.
    pub can_force: bool,
}

/// A named command that a new session can start with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Launcher {
    pub name: String,
    /// The command that is run at the new shell's prompt. Empty if the launcher only opens a shell.
    pub command: String,
    /// Whether the launcher starts an agent in the mode that asks before acting.
    pub asks: bool,
    /// Whether the command has a flag that lets an agent act without asking.
    #[serde(default, rename = "skipsPermissions")]
    pub skips_permissions: bool,
    /// The name of the agent, if the launcher `asks`.
    #[serde(rename = "agentName")]
    pub agent_name: Option<String>,
    /// The modes that the agent can start in besides the mode that asks.
    pub modes: Vec<StartMode>,
    /// Whether a model can be chosen.
    #[serde(rename = "takesModel")]
    pub takes_model: bool,
}

/// A mode that an agent can start in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StartMode {
    pub name: String,
    pub skips_permissions: bool,
}

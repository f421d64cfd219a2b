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
    /// Sent once the agent is ready for it, which may be after the answer to this request.
    #[serde(default)]
    pub text: Option<String>,
}

/// What a new session may have besides.
#[derive(Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StartOptions {
    /// The tmux session's name.
    pub name: Option<String>,
    /// A branch. The session starts in its git worktree, which is made if there is none.
    pub worktree: Option<String>,
    /// With this, `worktree` must be a branch that does not exist yet, and starts from this one.
    pub base: Option<String>,
    /// The id of a past conversation in that folder. The launcher is then its agent's id.
    pub resume: Option<String>,
}

/// What can be started, and where. Paths under the home folder start with `~`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Places {
    pub launchers: Vec<Launcher>,
    /// Where sessions were started, and where panes are.
    pub recent: Vec<String>,
    /// The folder that was asked for.
    pub folder: String,
    /// The names of the folders in it, but for hidden ones. None are listed outside the home folder.
    pub folders: Vec<String>,
    /// Whether it has more than are listed.
    pub more: bool,
    /// The names of the agents that are working in that folder, or elsewhere in its checkout.
    #[serde(default)]
    pub agents: Vec<String>,
    /// Null if the folder is in no git repository.
    #[serde(default)]
    pub repository: Option<Repository>,
}

/// The worktrees that a session can start in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Repository {
    /// The branch that a new one would start from.
    pub branch: Option<String>,
    /// A name that no branch has.
    pub free_branch: String,
    /// Those besides the main checkout and the folder's own.
    pub worktrees: Vec<Worktree>,
}

/// A git worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Worktree {
    pub branch: String,
    pub path: String,
    /// The names of the agents that are working in it.
    pub agents: Vec<String>,
}

/// The worktrees that New session has made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OwnWorktrees {
    pub worktrees: Vec<OwnWorktree>,
    /// For each online member whose worktrees are missing, a sentence that names it and the cause.
    #[serde(default)]
    pub problems: Vec<String>,
}

/// A worktree that New session has made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OwnWorktree {
    /// The member that has it. Null for this machine.
    pub machine: Option<String>,
    pub branch: String,
    /// With `~` for the home folder.
    pub path: String,
    /// The same, absolute.
    pub folder: String,
    /// Why it can't be removed. Null if it can.
    pub obstacle: Option<String>,
    /// The files and folders in it that git ignores, such as `.env`. They are deleted with it.
    pub ignored: Vec<String>,
    /// Opaque. Stands for `ignored`. Null if that is empty.
    #[serde(rename = "ignoredVersion")]
    pub ignored_version: Option<String>,
}

/// A worktree to remove.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Removal {
    pub path: String,
    /// From the list of worktrees: the consent to delete the ignored files that it named.
    #[serde(default)]
    pub ignored_version: Option<String>,
}

/// A folder's past conversations, the latest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PastConversations {
    /// Its absolute path, without links.
    pub folder: String,
    pub conversations: Vec<PastConversation>,
    /// Whether there are older ones that were not looked at.
    pub more: bool,
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PastConversation {
    pub id: String,
    /// Its agent's id, which is the launcher to resume it with.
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
    /// Opaque. A member's starts with its name and a slash.
    pub id: String,
    pub machine: String,
    pub session: String,
    pub path: String,
    pub tags: Vec<String>,
    pub agent: String,
    pub conversation: Option<String>,
    /// What will be run.
    pub command: String,
    pub skips_permissions: bool,
    /// How it will differ from what was lost.
    pub notes: Vec<String>,
    /// Why it can't be restored as it was.
    pub problem: Option<String>,
    /// Whether `force` would start it in spite of that.
    pub can_force: bool,
}

/// A command with a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Launcher {
    pub name: String,
    /// What will be run at the new shell's prompt. Empty for only a shell.
    pub command: String,
    /// Whether it starts an agent in the mode that asks before it acts.
    #[serde(default)]
    pub asks: bool,
    /// Whether it has a flag that lets an agent act without asking.
    #[serde(default, rename = "skipsPermissions")]
    pub skips_permissions: bool,
}

use std::sync::Arc;

use detect::Rules;
use globset::{GlobBuilder, GlobSet};
use model::PaneId;
use tmux::Socket;

use crate::{Secrets, unwritable};

/// A function that returns the current list of credentials that must not be shown.
pub type SecretSource = Arc<dyn Fn() -> Secrets + Send + Sync>;

/// What to watch, and how.
pub struct Config {
    pub sockets: Vec<Socket>,
    pub sessions: SessionFilter,
    /// Whether every action is refused, whoever asks.
    pub read_only: bool,
    pub watch: Watch,
    /// This machine's name.
    pub machine: String,
    pub rules: Rules,
    pub secrets: SecretSource,
    pub launchers: launch::Launchers,
    /// The user's home folder, with symbolic links resolved.
    pub home: std::path::PathBuf,
    pub state_folder: std::path::PathBuf,
    /// The shell command that each pane's raw output is piped into. The pane's id is appended to
    /// the command.
    pub pipe_command: Option<String>,
    /// `None` if no snapshots of work trees are taken.
    pub snapshots: Option<SnapshotLimits>,
}

/// How long snapshots are kept, and how much of the disk they may take together.
#[derive(Clone, Copy)]
pub struct SnapshotLimits {
    pub age: std::time::Duration,
    pub bytes: u64,
}

impl Config {
    pub fn folders(&self) -> folders::Browser<'_> {
        folders::Browser { home: &self.home, state_folder: &self.state_folder }
    }

    /// Makes a private folder in the state folder, for scripts that run in a shell.
    pub fn scratch(&self, name: &str) -> Result<std::path::PathBuf, model::Refusal> {
        let folder = std::path::absolute(self.state_folder.join(name));
        let made = folder.and_then(|folder| store::create_private_folder(&folder).map(|()| folder));
        made.map_err(unwritable)
    }

    pub fn system(&self) -> probe::System<'_> {
        probe::System { has_proc: self.has_proc(), home: &self.home, rules: &self.rules }
    }

    /// Whether Linux's `/proc` may be used.
    pub fn has_proc(&self) -> bool {
        cfg!(target_os = "linux") && self.watch == Watch::Auto
    }

    /// Each socket with the scope that prefixes its pane ids. The first socket's scope is empty,
    /// and the others use their names.
    pub fn scoped_sockets(&self) -> Vec<(String, Socket)> {
        let mut scoped: Vec<(String, Socket)> = Vec::new();
        for socket in &self.sockets {
            let mut scope = socket.label().replace(|c| !PaneId::fits_scope(c), "_");
            if scoped.is_empty() {
                scope.clear();
            }
            while scoped.iter().any(|(taken, _)| *taken == scope) {
                scope.push('_');
            }
            if scoped.iter().all(|(_, known)| known != socket) {
                scoped.push((scope, socket.clone()));
            }
        }
        scoped
    }
}

/// How changes are noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    /// Uses inotify where inotify works, and polls tmux otherwise.
    Auto,
    /// Polls tmux and does not use `/proc`, as on macOS.
    Poll,
}

/// Decides which sessions are visible through the app, the API and notifications.
#[derive(Clone, Debug, Default)]
pub struct SessionFilter {
    allowed: GlobSet,
    hidden: GlobSet,
}

impl SessionFilter {
    /// Takes two lists of globs. An empty `allowed` list allows every session.
    pub fn new(allowed: &[String], hidden: &[String]) -> Result<Self, globset::Error> {
        let set = |globs: &[String]| {
            let globs = globs.iter().map(|glob| GlobBuilder::new(glob).build());
            GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)
        };
        Ok(Self { allowed: set(allowed)?, hidden: set(hidden)? })
    }

    pub fn shows_all(&self) -> bool {
        self.allowed.is_empty() && self.hidden.is_empty()
    }

    pub fn hides(&self, session: &str) -> bool {
        self.hidden.is_match(session)
    }

    pub fn shows(&self, session: &str) -> bool {
        (self.allowed.is_empty() || self.allowed.is_match(session)) && !self.hides(session)
    }
}

use std::sync::Arc;

use detect::Rules;
use globset::{GlobBuilder, GlobSet};
use model::PaneId;
use tmux::Socket;

/// Gives the credentials that must not be shown, as of now.
pub type Secrets = Arc<dyn Fn() -> Vec<String> + Send + Sync>;

/// What to watch, and how.
pub struct Config {
    pub sockets: Vec<Socket>,
    pub sessions: SessionFilter,
    /// Refuses every action, whoever asks.
    pub read_only: bool,
    pub watch: Watch,
    /// This machine's name.
    pub machine: String,
    pub rules: Rules,
    /// Where Claude Code keeps its files, as a rule `~/.claude`.
    pub claude_folder: std::path::PathBuf,
    pub secrets: Secrets,
    pub launchers: launch::Launchers,
    /// Where Codex keeps its files, as a rule `~/.codex`.
    pub codex_folder: std::path::PathBuf,
    pub home: std::path::PathBuf,
    pub state_folder: std::path::PathBuf,
    /// The shell command that each pane's raw stream is piped into, with its id as a last word.
    pub tap: Option<String>,
}

impl Config {
    /// Whether Linux's `/proc` may be used.
    pub(crate) fn has_proc(&self) -> bool {
        cfg!(target_os = "linux") && self.watch == Watch::Auto
    }

    /// Each socket with the scope of its pane ids: none for the first, and then its name.
    pub(crate) fn scoped_sockets(&self) -> Vec<(String, Socket)> {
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
    /// By a signal from the kernel where that works, and otherwise by polling.
    Auto,
    /// By polling, and without `/proc`, as on macOS.
    Poll,
}

/// Which sessions exist, as far as anyone who signs in can tell.
#[derive(Clone, Debug, Default)]
pub struct SessionFilter {
    allowed: GlobSet,
    hidden: GlobSet,
}

impl SessionFilter {
    /// From two lists of globs. With nothing in `allowed`, every session is.
    pub fn new(allowed: &[String], hidden: &[String]) -> Result<Self, globset::Error> {
        let set = |globs: &[String]| {
            let globs = globs.iter().map(|glob| GlobBuilder::new(glob).build());
            GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)
        };
        Ok(Self { allowed: set(allowed)?, hidden: set(hidden)? })
    }

    pub(crate) fn shows_all(&self) -> bool {
        self.allowed.is_empty() && self.hidden.is_empty()
    }

    pub(crate) fn hides(&self, session: &str) -> bool {
        self.hidden.is_match(session)
    }

    pub(crate) fn shows(&self, session: &str) -> bool {
        (self.allowed.is_empty() || self.allowed.is_match(session)) && !self.hides(session)
    }
}

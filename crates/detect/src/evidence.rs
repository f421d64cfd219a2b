use std::{path::PathBuf, time::Duration};

use model::{Line, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Keys, command_line::base_name, reports::AgentReports};

/// All that was observed of one pane at one moment. Some systems can't tell the optional fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    pub screen: Screen,
    /// The last lines of the history and the screen, for a low pane that was captured with its
    /// history.
    pub history: Option<Vec<Line>>,
    pub title: String,
    /// The name of the foreground program.
    pub command: String,
    /// The foreground program's folder.
    pub path: String,
    /// How the pane's program ended, if the pane is dead.
    pub exit: Option<Exit>,
    pub foreground: Option<Foreground>,
    pub tty: Option<TtyMode>,
    /// The pane option `@agent-monitor-shell`, which the shell integration sets.
    pub shell_report: String,
    pub agent_session: Option<AgentSession>,
    /// What the agent itself says that it is doing.
    pub reports: AgentReports,
    /// Where the agent in the pane keeps its files, according to the agent's environment.
    pub agent_folder: Option<PathBuf>,
    /// The folder that the agent works in, if that may differ from the pane's folder.
    pub agent_directory: Option<PathBuf>,
    /// The id of the background session that the agent in the pane is showing.
    pub background_job: Option<String>,
    /// The agent's keys, if the user has changed the usual bindings.
    pub rebound_keys: Option<Keys>,
    /// How long the screen has stood still.
    pub quiet_for: Duration,
    /// The time on any clock that never goes back.
    pub clock: Duration,
}

/// In a pane of no more rows than this, an agent's input box can push all of its answer off screen.
pub(crate) const LOW_PANE_ROWS: usize = 16;

impl Evidence {
    /// The part of a pane's `lines` that is worth keeping as its `history`.
    pub fn history(height: u16, lines: &[Line]) -> Option<Vec<Line>> {
        let kept = &lines[lines.len().saturating_sub(4 * LOW_PANE_ROWS)..];
        (usize::from(height) <= LOW_PANE_ROWS).then(|| kept.to_vec())
    }
}

/// The session that Claude Code's status file names. Teammates and start-up dialogs have no file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentSession {
    /// The process that the file is about.
    pub pid: u32,
    /// The id that names the session's transcript. `/clear` changes the id.
    pub id: Option<String>,
    pub cwd: Option<String>,
    /// When the process last came to rest, unless it is at work.
    pub resting_since: Option<Timestamp>,
    /// When the process was last given a request.
    pub prompted_at: Option<Timestamp>,
}

/// What the pane shows, row by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// Every visible row, without trailing spaces.
    pub rows: Vec<Line>,
    /// For each row, the index of a cursor that the program has drawn after its text.
    pub carets: Vec<Option<usize>>,
    pub width: u16,
    /// Column and row, from 0.
    pub cursor: (u16, u16),
    pub cursor_visible: bool,
    pub alternate: bool,
    /// How many rows have scrolled into history. Once the history is full, this count rises and
    /// falls.
    pub scrolled: u32,
}

/// How a dead pane's program ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    Status(i32),
    /// A number or a name, as tmux gives it.
    Signal(String),
    /// tmux has not collected the status yet.
    Unknown,
}

/// The process group that has the pane's terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Foreground {
    pub group: u32,
    /// Whether this is the group of the pane's first process, which is usually its shell.
    pub is_root: bool,
    /// The group's members, the leader first.
    pub processes: Vec<Process>,
    /// The members' descendants that are in the foreground of another terminal, such as an
    /// editor's.
    pub nested: Vec<Process>,
    /// Whether a member is blocked reading the terminal. Only Linux may tell.
    pub reading_tty: Option<bool>,
}

impl Foreground {
    /// The name of the group's first program. A job that is caught as it starts or ends has no
    /// name, and tmux then gives the first word of the command that made the pane.
    pub fn program(&self) -> Option<&str> {
        // `ps` puts brackets around the name of a process that has no command line.
        let mut programs = self.processes.iter().filter_map(|process| process.argv.first());
        programs
            .find(|path| !path.is_empty() && !path.starts_with(['[', '(']))
            .map(|path| base_name(path))
    }
}

/// One running program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub pid: u32,
    /// The command line, which may hold secrets. On macOS, the line of another user's process is
    /// split at every space.
    pub argv: Vec<String>,
}

/// How the terminal treats what is typed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TtyMode {
    /// The kernel collects a line at a time.
    pub canonical: bool,
    pub echo: bool,
}

//! Starts agents in tmux: a session for each launcher and folder, with a normal shell in it and
//! the launcher's command typed at its prompt, so that the shell outlives the agent.

pub mod agent;
mod choices;
mod launcher;
mod name;
mod prompt;
mod quote;
pub mod user_shell;
pub mod variables;

use std::{
    io::{
        self,
        ErrorKind::{NotADirectory, NotFound},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use model::NamedKey;
use tmux::{CANONICAL_LINE_BYTES, GuardedResult, Input, Listed, NewSession, Tmux};

pub use crate::{
    launcher::{Launcher, Launchers, TEAMS},
    name::SessionName,
    quote::Shell,
};

/// The columns and rows of a new session until a terminal attaches. An agent has enough room in it.
const SIZE: (u16, u16) = (120, 40);

/// Claude Code leaves a team's lead 30% of the window, and stacks the teammates beside it.
const TEAM_SIZE: (u16, u16) = (240, 60);

/// Why an agent was not started.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Launcher(String),
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    #[error("can't start in {}: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    /// A folder does not answer, or one of our own folders can't be written.
    #[error(transparent)]
    Disk(#[from] model::Refusal),
    #[error(transparent)]
    Tmux(#[from] tmux::Error),
    #[error(
        "the session ended as soon as it started; check that your shell starts in tmux, and that tmux's `exit-unattached` is off"
    )]
    Ended,
    #[error("the session's shell has not come to its prompt, so the command was not typed")]
    NoPrompt,
    #[error("the command is over {CANONICAL_LINE_BYTES} bytes, which is all that this shell takes")]
    TooLong,
}

/// A launcher's session.
#[derive(Clone, Debug)]
pub struct Session {
    pub name: String,
    /// The number in the session's id.
    pub number: u32,
    /// The number in the id of the session's first pane.
    pub pane: u32,
    /// Whether this call created the session. If several calls run at once, only one creates it,
    /// and only that call may type.
    pub created: bool,
}

impl Launcher {
    /// Finds this launcher's session for `folder`, or starts it with only a shell.
    pub async fn open(&self, tmux: &Tmux, folder: &Path) -> Result<Session, Error> {
        let folder = physical(folder).await?;
        let name = SessionName::new(&self.name, &folder);
        let existing = async || find(tmux, |row| name.matches(&row.place.session)).await;
        if let Some(session) = existing().await? {
            return Ok(session);
        }
        match self.create(tmux, &folder, &name.to_string()).await? {
            Some(session) => Ok(session),
            None => existing().await?.ok_or(Error::Ended),
        }
    }

    /// Starts a session called `name` with only a shell, unless that name is taken.
    pub async fn create(
        &self,
        tmux: &Tmux,
        folder: &Path,
        name: &str,
    ) -> Result<Option<Session>, Error> {
        let (size, environment): (_, &[&str]) = match self.name.as_str() {
            TEAMS => (TEAM_SIZE, &["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1"]),
            _ => (SIZE, &[]),
        };
        let session = NewSession { name, folder: &physical(folder).await?, size, environment };
        let Some(pane) = tmux.new_session(&session).await? else { return Ok(None) };
        let session = find(tmux, |row| row.state.number == pane).await?.ok_or(Error::Ended)?;
        Ok(Some(Session { created: true, ..session }))
    }
}

impl Session {
    /// Opens a shell in the session called `name`. Creates the session, or adds a window if the
    /// session exists.
    pub async fn reopen(
        tmux: &Tmux,
        folder: &Path,
        name: &str,
        size: Option<(u16, u16)>,
    ) -> Result<Self, Error> {
        let (folder, size) = (physical(folder).await?, size.unwrap_or(SIZE));
        let session = NewSession { name, folder: &folder, size, environment: &[] };
        let pane = match tmux.new_session(&session).await? {
            Some(pane) => pane,
            None => {
                let existing = find(tmux, |row| row.place.session == name).await?;
                tmux.new_window(existing.ok_or(Error::Ended)?.number, &folder, size).await?
            }
        };
        let is_new = |row: &Listed| row.state.number == pane && row.place.session == name;
        Ok(Self { created: true, ..find(tmux, is_new).await?.ok_or(Error::Ended)? })
    }

    /// Waits for the new shell's prompt, and types `command` there. An empty command types nothing.
    pub async fn run(
        &self,
        tmux: &Tmux,
        command: &[String],
        timeout: Duration,
    ) -> Result<(), Error> {
        if command.is_empty() || !self.created {
            return Ok(());
        }
        let (pane, canonical) = prompt::wait(tmux, self.pane, timeout).await?;
        let line = Shell::named(pane.program()).line(command);
        if canonical && line.len() > CANONICAL_LINE_BYTES {
            return Err(Error::TooLong);
        }
        for input in [Input::Paste(line), Input::Key(NamedKey::Enter)] {
            match tmux.input(&pane, &input).await {
                GuardedResult::Done => {}
                GuardedResult::Changed => return Err(Error::NoPrompt),
                GuardedResult::Failed(error) | GuardedResult::Unknown(error) => {
                    return Err(error.into());
                }
            }
        }
        Ok(())
    }
}

/// A folder's path without symbolic links. Session names are made from this path.
pub async fn physical(folder: &Path) -> Result<PathBuf, Error> {
    // Adding `.` makes the call fail if the path is a file.
    let found = disk::look_at(folder, |folder| folder.join(".").canonicalize()).await?;
    found.map_err(|error| match disk::grants::refusal(folder, &error) {
        Some(refusal) => Error::Disk(refusal),
        None if matches!(error.kind(), NotFound | NotADirectory) => {
            Error::NoFolder(folder.to_owned())
        }
        None => Error::Folder(folder.to_owned(), error),
    })
}

async fn find(tmux: &Tmux, test: impl Fn(&Listed) -> bool) -> Result<Option<Session>, Error> {
    let listed = match tmux.survey(true, &[]).await {
        Err(tmux::Error::NoServer) => Vec::new(),
        survey => survey?.listed,
    };
    Ok(listed.into_iter().find(test).map(|Listed { state, place }| Session {
        name: place.session,
        number: place.session_number,
        pane: state.number,
        created: false,
    }))
}

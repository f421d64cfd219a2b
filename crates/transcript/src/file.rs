//! A transcript's file, and the reader for the format of its lines.

use std::path::{Path, PathBuf};

use crate::{claude, codex, copilot, event::Event, gemini, opencode, qwen};

/// One conversation's file.
#[derive(Clone, Debug, PartialEq)]
pub enum Transcript {
    Claude(PathBuf),
    Codex(PathBuf),
    Copilot(PathBuf),
    Gemini(PathBuf),
    /// The store of all the agent's sessions, and one session's id.
    OpenCode(PathBuf, String),
    Qwen(PathBuf),
}

impl Transcript {
    pub fn path(&self) -> &Path {
        let (Self::Claude(path)
        | Self::Codex(path)
        | Self::Copilot(path)
        | Self::Gemini(path)
        | Self::OpenCode(path, _)
        | Self::Qwen(path)) = self;
        path
    }

    pub(crate) fn events(&self, line: &[u8]) -> Vec<Event> {
        match self {
            Self::Claude(path) if crate::subagent_file::is_claudes(path) => {
                claude::subagent_events(line)
            }
            Self::Claude(_) => claude::events(line),
            Self::Codex(_) => codex::events(line),
            Self::Copilot(_) => copilot::events(line),
            Self::Gemini(_) => gemini::events(line),
            Self::OpenCode(..) => opencode::events(line),
            Self::Qwen(_) => qwen::events(line),
        }
    }

    pub(crate) fn file_id(&self) -> String {
        if let Self::OpenCode(_, session) = self {
            return session.clone();
        }
        // Copilot's files all have one name, each in the folder of its session.
        let path = self.path();
        let named = if matches!(self, Self::Copilot(_)) { path.parent() } else { Some(path) };
        named.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into_owned()
    }
}

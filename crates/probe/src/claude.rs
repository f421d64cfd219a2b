//! The files in which Claude Code says what it is doing, and which keys it takes.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use detect::{AgentSession, AgentState, Keys, parse_key};
use model::{Keystroke, Timestamp};
use serde::{Deserialize, de::DeserializeOwned};

/// What one Claude Code process says about itself, in `sessions/<pid>.json`. The file outlives a
/// process that was killed. Claude Code does not promise to keep this format, so any field may be
/// missing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusFile {
    #[serde(skip)]
    pub pid: u32,
    pub session_id: Option<String>,
    /// The id by which `claude attach` opens the session, if it runs in the background.
    pub job_id: Option<String>,
    /// Set once the process's own conversation has moved to the background.
    pub(crate) parked_job_id: Option<String>,
    pub(crate) name: Option<String>,
    cwd: Option<String>,
    status: Option<String>,
    /// In milliseconds since 1970, as is `prompted_at`.
    status_updated_at: Option<u64>,
    prompted_at: Option<u64>,
    /// The process's pane, as in `work:@1.%4`.
    tmux: Option<String>,
}

impl StatusFile {
    /// Reads the file of the process `pid`. `folder` is usually `~/.claude`.
    pub(crate) fn of(folder: &Path, pid: u32) -> Option<Self> {
        Some(Self { pid, ..json(&Self::folder_in(folder).join(format!("{pid}.json")))? })
    }

    /// The folder of the status files, in the agent's data `folder`.
    pub fn folder_in(folder: &Path) -> PathBuf {
        folder.join("sessions")
    }

    /// The process that the file at `path` is about, if that is a status file. Key files lie beside
    /// the status files.
    pub fn pid_at(path: &Path) -> Option<u32> {
        path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()
    }

    /// Whether the file names a pane other than `%pane`, as it does after a pid was used again.
    pub fn is_from_another_pane(&self, pane: u32) -> bool {
        self.tmux.as_ref().is_some_and(|place| !place.ends_with(&format!(".%{pane}")))
    }

    pub(crate) fn state(&self) -> Option<AgentState> {
        AgentState::from_status_file(self.status.as_ref()?)
    }

    pub(crate) fn into_session(self) -> AgentSession {
        let is_resting = self.state() == Some(AgentState::Resting);
        let resting_since = self.status_updated_at.filter(|_| is_resting).map(Timestamp);
        let (pid, prompted_at) = (self.pid, self.prompted_at.map(Timestamp));
        AgentSession { pid, id: self.session_id, cwd: self.cwd, resting_since, prompted_at }
    }
}

#[derive(Deserialize)]
struct BindingsFile {
    bindings: Vec<Context>,
}

#[derive(Deserialize)]
struct Context {
    context: String,
    /// The action of each key. Null removes a key's usual action.
    bindings: BTreeMap<String, Option<String>>,
}

/// The keys that take the place of `usual`, if the user has a `keybindings.json`.
pub fn rebound_keys(folder: &Path, usual: &Keys) -> Option<Keys> {
    let file: BindingsFile = json(&folder.join("keybindings.json"))?;
    let chat = file.bindings.into_iter().filter(|section| section.context == "Chat");
    let bound: Vec<(Keystroke, Option<String>)> = (chat.flat_map(|section| section.bindings))
        .filter_map(|(key, action)| Some((parse_key(&key)?, action)))
        .collect();
    let key_for = |action: &str, usual: Keystroke| {
        let does_it = |bound: &Option<String>| bound.as_deref() == Some(action);
        match bound.iter().rfind(|(key, _)| *key == usual) {
            Some((_, other)) if !does_it(other) => {
                bound.iter().find(|(_, bound)| does_it(bound)).map(|(key, _)| *key)
            }
            _ => Some(usual),
        }
    };
    Some(Keys {
        submit: key_for("chat:submit", usual.submit).unwrap_or(usual.submit),
        stop: usual.stop.iter().filter_map(|key| key_for("chat:cancel", *key)).collect(),
        mode: usual.mode.and_then(|key| key_for("chat:cycleMode", key)),
    })
}

fn json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}')).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_a_killed_process_has_left_is_from_another_pane() {
        let read = |text| serde_json::from_str::<StatusFile>(text).unwrap();
        assert!(!read(r#"{"tmux": "a:@0.%4"}"#).is_from_another_pane(4));
        assert!(read(r#"{"tmux": "a:@0.%4"}"#).is_from_another_pane(14));
        assert!(!read("{}").is_from_another_pane(14));
    }
}

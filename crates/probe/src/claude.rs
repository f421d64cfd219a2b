//! The files in which Claude Code says what it is doing, and which keys it takes.

use std::{collections::BTreeMap, fs, path::Path};

use detect::{AgentSession, AgentState, Keys, parse_key};
use model::Keystroke;
use serde::{Deserialize, de::DeserializeOwned};

/// Claude Code does not promise to keep this format, so any field may be missing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatusFile {
    session_id: Option<String>,
    cwd: Option<String>,
    status: Option<String>,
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

/// Reads the status file of the process `pid`. The file outlives a process that was killed, so the
/// file counts only if the pane's agent is Claude Code.
pub fn status_file(folder: &Path, pid: u32) -> Option<(AgentSession, Option<AgentState>)> {
    let StatusFile { session_id, cwd, status } =
        json(&folder.join(format!("sessions/{pid}.json")))?;
    let state = status.as_deref().and_then(AgentState::from_status_file);
    Some((AgentSession { pid, id: session_id, cwd }, state))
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

//! Claude Code's own word on what it is doing: `sessions/<pid>.json` in its folder.

use std::{fs, path::Path};

use detect::{AgentSession, Foreground};
use serde::Deserialize;

/// Claude Code leads its job, or comes right under a wrapper or two.
const CANDIDATES: usize = 3;

/// The format is no promised interface, so any field may be missing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    session_id: Option<String>,
    cwd: Option<String>,
    status: Option<String>,
}

/// The file outlives a process that was killed, so it counts only where the pane's agent is Claude.
pub fn session(folder: &Path, foreground: &Foreground) -> Option<AgentSession> {
    foreground.processes.iter().take(CANDIDATES).find_map(|process| {
        let text = fs::read(folder.join(format!("sessions/{}.json", process.pid))).ok()?;
        let File { session_id, cwd, status } = serde_json::from_slice(&text).ok()?;
        Some(AgentSession { pid: process.pid, id: session_id, cwd, status })
    })
}

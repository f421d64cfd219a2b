//! The file that says how to start each agent again. It has no output, title or prompt.

use std::path::PathBuf;

use model::{PaneUid, Refusal, Timestamp};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tmux::{ServerId, Socket};

use crate::{Config, Monitor, engine::EngineHandle};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Records {
    agents: Vec<Record>,
}

impl Stored for Records {
    const FILE: &str = "agents.json";
    const VERSION: u32 = 1;
}

/// One agent's pane.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: PaneUid,
    /// The tmux server's socket, as the `sockets` setting has it. Empty for the default one.
    pub socket: String,
    pub server_pid: u32,
    /// In seconds since 1970.
    pub server_started: u64,
    pub session: String,
    pub other_sessions: Vec<String>,
    pub folder: PathBuf,
    pub tags: Vec<String>,
    pub session_tags: Vec<String>,
    /// The id of its profile.
    pub agent: String,
    /// Where its program was, for when that is in none of the usual folders.
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    /// Each as `NAME=value`.
    pub variables: Vec<String>,
    /// See [`launch::agent::Remembered::is_reduced`].
    pub reduced: bool,
    pub conversation: Option<String>,
    /// When its tmux server was found to be gone. The record does not change after that.
    pub lost_at: Option<Timestamp>,
}

impl Record {
    pub fn server(&self) -> ServerId {
        ServerId { pid: self.server_pid, started: self.server_started }
    }

    /// The engine that watches its socket, if one does.
    pub fn engine<'a>(&self, monitor: &'a Monitor) -> Option<&'a EngineHandle> {
        monitor.0.engines.iter().find(|engine| socket_name(engine.tmux.socket()) == self.socket)
    }

    /// Whether it was lost, and may be shown.
    pub fn is_offered(&self, monitor: &Monitor) -> bool {
        let Config { sessions, rules, .. } = &*monitor.0.config;
        self.lost_at.is_some()
            && sessions.shows(&self.session)
            && !self.other_sessions.iter().any(|name| sessions.hides(name))
            && self.engine(monitor).is_some()
            && rules.profiles().any(|profile| profile.id == self.agent && profile.start.is_some())
    }
}

pub fn socket_name(socket: &Socket) -> String {
    socket.args().last().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

pub fn read(monitor: &Monitor) -> Result<Vec<Record>, Refusal> {
    let records = Store::<Records>::new(&monitor.0.config.state_folder).read()?;
    Ok(records.agents.clone())
}

/// Changes the file under its lock, and tells the pages what can be restored now.
pub fn update<R>(
    monitor: &Monitor,
    change: impl FnOnce(&mut Vec<Record>) -> R,
) -> Result<R, Refusal> {
    let store = Store::<Records>::new(&monitor.0.config.state_folder);
    let changed = store.update(|Records { agents }| {
        let result = change(agents);
        publish(monitor, agents);
        result
    });
    Ok(changed?)
}

pub fn publish(monitor: &Monitor, records: &[Record]) {
    let offered = records.iter().filter(|record| record.is_offered(monitor));
    let offered = offered.map(|record| (record.id.to_string(), record.session.clone())).collect();
    monitor.0.publish.send_if_modified(|state| {
        std::mem::replace(&mut state.restorable, offered) != state.restorable
    });
}

/// Forgets those of these panes that have ended, since the person has just killed them. A tmux
/// server that ends with its last pane would otherwise look like one that crashed.
pub fn forget_killed(monitor: &Monitor, mut uids: Vec<PaneUid>) {
    uids.retain(|uid| !monitor.0.state.borrow().all().any(|pane| pane.uid == *uid));
    let forgotten = update(monitor, |records| records.retain(|record| !uids.contains(&record.id)));
    _ = forgotten.inspect_err(|error| tracing::warn!("{error}"));
}

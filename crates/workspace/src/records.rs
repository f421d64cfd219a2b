//! `agents.json`, which says how to start each agent again. The file holds no output, title or
//! prompt.

use std::{path::PathBuf, time::Duration};

use launch::variables::Variables;
use model::{Code, PaneUid, Refusal, Timestamp};
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};
use store::{Store, Stored};
use tmux::{ServerId, Socket};
use watch::{Config, EngineHandle, Watcher};

/// How long a claim on a record lasts. No action takes this long.
const CLAIM_TIME: Duration = Duration::from_secs(12);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Records {
    agents: Vec<Record>,
}

impl Stored for Records {
    const FILE: &str = "agents.json";
    const VERSION: u32 = 2;

    fn migrate(file: &mut serde_json::Value, _version: u32) {
        let agents = file.get_mut("agents").and_then(|agents| agents.as_array_mut());
        for agent in agents.into_iter().flatten().filter_map(|agent| agent.as_object_mut()) {
            let doubt = "an earlier release did not note its provider or its sandbox";
            agent.insert("doubt".into(), doubt.into());
        }
    }
}

/// One agent's pane.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: PaneUid,
    /// The tmux server's socket, as the `sockets` setting has it. Empty for the default one.
    pub socket: String,
    pub server_pid: u32,
    /// When the tmux server started, in seconds since 1970.
    pub server_started: u64,
    pub session: String,
    pub other_sessions: Vec<String>,
    pub folder: PathBuf,
    pub tags: Vec<String>,
    pub session_tags: Vec<String>,
    /// The id of the agent's profile.
    pub agent: String,
    /// The path of the agent's program, which is used if a new shell does not find the program.
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    #[serde(flatten)]
    pub variables: Variables,
    /// Why we can't be sure that a restored agent would be the same as the original.
    pub doubt: Option<String>,
    /// How the agent differed from the original at the last attempt to restore it.
    #[serde(default)]
    pub difference: Option<String>,
    /// The columns and rows of the pane's window.
    #[serde(default)]
    pub size: Option<(u16, u16)>,
    /// See [`launch::agent::Remembered::is_reduced`].
    pub reduced: bool,
    pub conversation: Option<String>,
    /// When the pane's tmux server was found to be gone.
    pub lost_at: Option<Timestamp>,
    /// The id of the process that is restoring the agent, and when that process began to do so.
    #[serde(default)]
    pub claim: Option<(u32, Timestamp)>,
    /// The pane in which the command to restore the agent was typed. The record stays until the
    /// agent has started there.
    #[serde(default)]
    pub restored_in: Option<PaneUid>,
}

impl Record {
    pub fn server(&self) -> ServerId {
        ServerId { pid: self.server_pid, started: self.server_started }
    }

    /// The engine that watches the record's socket, if any.
    pub fn engine<'a>(&self, watcher: &'a Watcher) -> Option<&'a EngineHandle> {
        watcher.engines().iter().find(|engine| socket_name(engine.tmux.socket()) == self.socket)
    }

    pub fn is_claimed(&self) -> bool {
        let is_alive =
            |pid| Pid::from_raw(pid as i32).is_some_and(|pid| test_kill_process(pid).is_ok());
        self.claim.is_some_and(|(pid, at)| Timestamp::now().since(at) < CLAIM_TIME && is_alive(pid))
    }

    /// Whether the agent is offered for restoring: it was lost, is not starting again, and may be
    /// shown.
    pub fn is_offered(&self, watcher: &Watcher) -> bool {
        let Config { sessions, rules, .. } = &**watcher.config();
        let is_starting = |uid: &PaneUid| {
            watcher.state().all().any(|pane| pane.uid == *uid && pane.agent.is_some())
        };
        self.lost_at.is_some()
            && !self.restored_in.as_ref().is_some_and(is_starting)
            && sessions.shows(&self.session)
            && !self.other_sessions.iter().any(|name| sessions.hides(name))
            && self.engine(watcher).is_some()
            && rules.profiles().any(|profile| profile.id == self.agent && profile.start.is_some())
    }
}

pub fn socket_name(socket: &Socket) -> String {
    socket.args().last().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

pub fn read(watcher: &Watcher) -> Result<Vec<Record>, Refusal> {
    let records = Store::<Records>::new(&watcher.config().state_folder).read()?;
    Ok(records.agents.clone())
}

/// Changes the file under its lock, and tells the pages what can be restored now.
pub(crate) fn update<R>(
    watcher: &Watcher,
    change: impl FnOnce(&mut Vec<Record>) -> R,
) -> Result<R, Refusal> {
    let store = Store::<Records>::new(&watcher.config().state_folder);
    let changed = store.update(|Records { agents }| {
        let result = change(agents);
        publish(watcher, agents);
        result
    });
    Ok(changed?)
}

/// Changes one record, if the file still has that record.
pub(crate) fn change<R>(
    watcher: &Watcher,
    id: &PaneUid,
    change: impl FnOnce(&mut Record) -> R,
) -> Result<Option<R>, Refusal> {
    update(watcher, |all| all.iter_mut().find(|record| record.id == *id).map(change))
}

fn publish(watcher: &Watcher, records: &[Record]) {
    let offered = records.iter().filter(|record| record.is_offered(watcher));
    let offered = offered.map(|record| (record.id.to_string(), record.session.clone())).collect();
    watcher.update(|state| std::mem::replace(&mut state.restorable, offered) != state.restorable);
}

/// Forgets the panes in `uids` that have ended, since the person has just killed them. A tmux
/// server that ends with its last pane would otherwise look as if it had crashed.
pub fn forget_killed(watcher: &Watcher, mut uids: Vec<PaneUid>) {
    uids.retain(|uid| !watcher.has_pane(uid));
    let is_killed = |record: &Record| {
        [&record.id].into_iter().chain(&record.restored_in).any(|id| uids.contains(id))
    };
    let forgotten = update(watcher, |records| records.retain(|record| !is_killed(record)));
    _ = forgotten.inspect_err(|error| tracing::warn!("{error}"));
}

/// The refusal for a lost agent that is gone, hidden or never existed.
pub fn not_restorable() -> Refusal {
    Code::NotFound.because("there is no such agent to restore; it may have been restored already")
}

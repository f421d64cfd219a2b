//! The live state of all panes, and the one gate for actions. No HTTP.
//!
//! One engine task per tmux server keeps a shared [`State`] up to date. Readers take the newest
//! state, so a slow one never builds a queue. Every action goes through [`Monitor::act`].

mod annotations;
mod awake;
mod collisions;
mod config;
mod engine;
mod feed;
mod follow;
mod gate;
mod history;
mod metadata;
mod output;
mod probe;
mod program;
mod query;
mod redact;
mod remote;
mod scheduler;
mod sessions;
mod state;
mod supervisor;
mod team;
mod view;
mod work;

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use model::{Action, Board, Caller, Code, LoggedAction, Output, Pane, PaneId, Refusal, limits};
use terminal_events::PipeEvent;

use tokio::sync::watch;

pub use crate::{
    annotations::Annotations,
    awake::AWAKE_PROGRAM,
    config::{Config, SecretSource, SessionFilter, Watch},
    feed::Feed,
    redact::Secrets,
    remote::{HiddenPane, Hub, Remote, Viewers, offline},
    scheduler::Hooks as SchedulerHooks,
    state::{PaneSnapshot, State},
    supervisor::{Supervised, supervise},
    view::View,
};
use crate::{
    engine::{EngineHandle, Need},
    gate::Gate,
    remote::HubSlot,
};

/// The running monitor. Clones share it, and it stops when the last one is dropped.
#[derive(Clone)]
pub struct Monitor(Arc<Inner>);

struct Inner {
    config: Arc<Config>,
    state: watch::Receiver<State>,
    publish: watch::Sender<State>,
    engines: Vec<EngineHandle>,
    remote: HubSlot,
    gate: Gate,
    scheduler: scheduler::Scheduler,
    transcripts: work::Transcripts,
}

impl Monitor {
    /// Starts watching, and returns once each tmux server has been looked at or has timed out.
    pub async fn start(config: Config) -> Self {
        let config = Arc::new(config);
        if images::sweep(&config.state_folder) {
            images::sweep_later(&config.state_folder);
        }
        let (publish, state) = watch::channel(State::of(&config.machine));
        let spawn =
            |(scope, socket)| EngineHandle::spawn(scope, socket, config.clone(), publish.clone());
        let engines: Vec<_> = config.scoped_sockets().into_iter().map(spawn).collect();
        join_all(engines.iter().map(|engine| engine.ask(Need::Everything))).await;
        let (remote, gate) = (Default::default(), Gate::new(&config.state_folder));
        let scheduler = scheduler::Scheduler::new(&config.state_folder);
        let transcripts = work::Transcripts::default();
        Self(Arc::new(Inner {
            config,
            state,
            publish,
            engines,
            remote,
            gate,
            scheduler,
            transcripts,
        }))
    }

    /// Starts the tasks that only a server needs, and not a command that looks once.
    pub fn start_background(&self) {
        supervise(work::Tracker(self.clone()));
        supervise(work::Unread(self.clone()));
        supervise(sessions::recorder::Recorder::new(self.clone()));
        supervise(collisions::Watcher::new(self.clone()));
        gate::follow_earlier_git_runs(self);
    }

    /// Whether panes are polled, either by setting or because inotify does not work here.
    pub fn is_polling(&self) -> bool {
        self.0.engines.iter().any(|engine| engine.polling)
    }

    /// Whether a session of this name would be visible. A member hides its own sessions itself.
    pub fn would_show_session(&self, scope: &str, name: &str) -> bool {
        let is_local = self.0.config.scoped_sockets().iter().any(|(own, _)| own == scope);
        !is_local || self.0.config.sessions.shows(name)
    }

    /// Every visible pane now.
    pub fn board(&self) -> Board {
        self.0.state.borrow().board()
    }

    /// One pane, unless it is gone or hidden.
    pub fn pane(&self, id: &PaneId) -> Option<Pane> {
        self.0.state.borrow().pane(id).cloned()
    }

    /// One pane of this machine, with the evidence and the verdict behind it.
    pub fn snapshot(&self, id: &PaneId) -> Option<Arc<PaneSnapshot>> {
        self.0.state.borrow().panes.get(id).cloned()
    }

    /// The state, and a way to wait for the next.
    pub fn subscribe(&self) -> watch::Receiver<State> {
        self.0.state.clone()
    }

    /// The state, with the full [`State::tail`] of each pane on this machine. History is fetched
    /// only for the panes that have changed.
    pub async fn state_with_tails(&self) -> State {
        join_all(self.0.engines.iter().map(|engine| engine.ask(Need::Tails))).await;
        self.0.state.borrow().clone()
    }

    /// Has a polling engine look at every pane several times a second, while the result is held.
    pub fn view_board(&self) -> Vec<View> {
        self.0.engines.iter().map(EngineHandle::view_board).collect()
    }

    /// Keeps the pane's [`State::output`] live for as long as the result is held.
    pub fn view(&self, id: &PaneId) -> Option<View> {
        match self.engine(id) {
            Ok(engine) => Some(engine.view(id.number())),
            Err(_) => id.split_machine().map(|_| self.0.remote.view(id)),
        }
    }

    /// A pane's last lines, or its last known screen if tmux does not answer. The pane's snapshot
    /// is refreshed first, so that a page never shows new output with an earlier program's `job`.
    pub async fn output(&self, id: &PaneId) -> Option<Output> {
        if let Ok(engine) = self.engine(id) {
            _ = engine.ask(Need::Pane(id.number())).await;
        }
        match self.history(id, limits::TAIL_LINES).await {
            Ok(output) => Some(output),
            Err(_) => self.0.state.borrow().last_output(id),
        }
    }

    /// Performs an action, or refuses it, within 10 s. Returns the pane that it created, if any.
    pub async fn act(&self, caller: &Caller, action: Action) -> Result<Option<PaneId>, Refusal> {
        gate::act(self, caller, action, gate::ACTION_TIME).await
    }

    /// Like [`Self::act`], but an action that has not been done within `time` is dropped.
    pub async fn act_within(
        &self,
        caller: &Caller,
        action: Action,
        time: Duration,
    ) -> Result<Option<PaneId>, Refusal> {
        gate::act(self, caller, action, time).await
    }

    /// Applies an event that came through [`Config::pipe_command`].
    pub fn on_pipe_event(&self, id: &PaneId, event: PipeEvent) {
        if let Ok(engine) = self.engine(id) {
            engine.on_pipe_event(id.number(), event);
        }
    }

    /// The latest actions on panes that exist or did, newest first.
    pub fn recent_actions(&self) -> Vec<LoggedAction> {
        self.0.gate.log.recent()
    }

    /// When input last reached this pane through the gate.
    pub fn last_input(&self, id: &PaneId) -> Option<model::Timestamp> {
        self.0.gate.log.last_input(id)
    }

    fn engine(&self, id: &PaneId) -> Result<&EngineHandle, Refusal> {
        self.0.engines.iter().find(|engine| engine.scope == id.scope()).ok_or_else(|| no_pane(id))
    }
}

/// The refusal for a pane that is gone, hidden or never existed. A caller can't tell which it is.
pub fn no_pane(id: &PaneId) -> Refusal {
    Code::NotFound.because(format!("there is no pane {id}; it may have closed"))
}

fn unavailable(error: tmux::Error) -> Refusal {
    Code::TmuxUnavailable.because(error.to_string())
}

fn unwritable(error: std::io::Error) -> Refusal {
    Code::Storage.because(format!("can't write to the state folder: {error}"))
}

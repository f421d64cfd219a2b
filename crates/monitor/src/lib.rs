//! The live state of all panes, and the one gate for actions. No HTTP.
//!
//! One engine task per tmux server keeps a shared [`State`] up to date. Readers take the newest
//! state, so a slow one never builds a queue. Every action goes through [`Monitor::act`].

mod config;
mod engine;
mod feed;
mod follow;
mod gate;
mod images;
mod metadata;
mod output;
mod probe;
mod query;
mod redact;
mod remote;
mod state;
mod team;
mod view;

use std::sync::Arc;

use futures_util::future::join_all;
use model::{Action, Board, Caller, Code, LoggedAction, Output, Pane, PaneId, Refusal, limits};
use tap::Heard;
use tmux::Wanted;
use tokio::sync::watch;

pub use crate::{
    config::{Config, Secrets, SessionFilter, Watch},
    feed::Feed,
    remote::{Errand, Link, News, Outcome, Remote, Remotes, Viewers, offline},
    state::{Sight, State},
    view::View,
};
use crate::{
    engine::{EngineHandle, Need},
    gate::Gate,
    remote::{Addressee, Uplink},
};

/// The running monitor. Clones share it, and it stops when the last one is dropped.
#[derive(Clone)]
pub struct Monitor(Arc<Inner>);

struct Inner {
    config: Arc<Config>,
    state: watch::Receiver<State>,
    publish: watch::Sender<State>,
    engines: Vec<EngineHandle>,
    remote: Uplink,
    gate: Gate,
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
        let (remote, gate) = Default::default();
        Self(Arc::new(Inner { config, state, publish, engines, remote, gate }))
    }

    /// Whether panes are polled, either by setting or because no change signal works here.
    pub fn is_polling(&self) -> bool {
        self.0.engines.iter().any(|engine| engine.polling)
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
    pub fn sight(&self, id: &PaneId) -> Option<Arc<Sight>> {
        self.0.state.borrow().panes.get(id).cloned()
    }

    /// The state, and a way to wait for the next.
    pub fn subscribe(&self) -> watch::Receiver<State> {
        self.0.state.clone()
    }

    /// The state with every [`State::tail`] of this machine whole. History is fetched only for panes that changed.
    pub async fn state_with_tails(&self) -> State {
        join_all(self.0.engines.iter().map(|engine| engine.ask(Need::Tails))).await;
        self.0.state.borrow().clone()
    }

    /// Keeps the pane's [`State::output`] live for as long as the result is held.
    pub fn view(&self, id: &PaneId) -> Option<View> {
        match self.engine(id) {
            Ok(engine) => Some(engine.view(id.number())),
            Err(_) => id.split_machine().map(|_| self.0.remote.view(id)),
        }
    }

    /// A pane's last lines. If tmux does not answer, it is the last screen that was seen.
    /// The pane is judged again first, or a page with these lines could aim at an earlier program.
    pub async fn output(&self, id: &PaneId) -> Option<Output> {
        if let Ok(engine) = self.engine(id) {
            _ = engine.ask(Need::Pane(id.number())).await;
        }
        match self.history(id, limits::TAIL_LINES).await {
            Ok(output) => Some(output),
            Err(_) => self.0.state.borrow().last_output(id),
        }
    }

    /// A pane's last `lines` lines, fresh from tmux.
    pub async fn history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        if lines > limits::HISTORY_LINES {
            let error = format!("at most {} lines can be fetched", limits::HISTORY_LINES);
            return Err(Code::TooLarge.because(error));
        }
        if let Some(member) = Addressee::of_pane(self, id) {
            return member.history(id, lines).await;
        }
        let (engine, sight) = (self.engine(id)?, self.sight(id).ok_or_else(|| no_pane(id))?);
        if let Some(trouble) = self.0.state.borrow().trouble.get(id.scope()) {
            return Err(Code::TmuxUnavailable.because(trouble));
        }
        let wanted = [Wanted { number: id.number(), history: Some(lines) }];
        let survey = engine.tmux.survey(false, &wanted).await.map_err(unavailable)?;
        // After a restart of tmux the same id may be a pane that is hidden.
        let same_pane = |capture: &tmux::Capture| capture.state.server == sight.state.server;
        let mut capture = survey.captures.into_iter().find(same_pane).ok_or_else(|| no_pane(id))?;
        redact::capture(&mut capture, &(self.0.config.secrets)());
        Ok(output::of(&mut capture, lines))
    }

    /// Does what `caller` asks, or says why not. It answers within 10 s, with any pane that it made.
    pub async fn act(&self, caller: &Caller, action: Action) -> Result<Option<PaneId>, Refusal> {
        gate::act(self, caller, action, gate::ACTION_TIME).await
    }

    /// Takes in news from the command of [`Config::tap`].
    pub fn hear(&self, id: &PaneId, heard: Heard) {
        if let Ok(engine) = self.engine(id) {
            engine.hear(id.number(), heard);
        }
    }

    /// The latest actions on panes that exist or did, newest first.
    pub fn recent_actions(&self) -> Vec<LoggedAction> {
        self.0.gate.log.recent()
    }

    fn engine(&self, id: &PaneId) -> Result<&EngineHandle, Refusal> {
        self.0.engines.iter().find(|engine| engine.scope == id.scope()).ok_or_else(|| no_pane(id))
    }
}

/// The one answer for a pane that is gone, hidden or never was.
pub fn no_pane(id: &PaneId) -> Refusal {
    Code::NotFound.because(format!("there is no pane {id}; it may have closed"))
}

fn unavailable(error: tmux::Error) -> Refusal {
    Code::TmuxUnavailable.because(error.to_string())
}

//! The handle through which other crates read the panes.

use std::sync::Arc;

use futures_util::future::join_all;
use model::{JobId, Pane, PaneId, PaneUid, Refusal};
use tmux::Listed;
use tokio::sync::watch::{Receiver, Ref};

use crate::{
    Annotations, Config, EngineHandle, Events, Need, PaneSnapshot, Secrets, State, no_pane,
    shared_state::SharedState, unavailable,
};

/// The running engines and their shared state. The engines stop when the last clone is dropped.
#[derive(Clone)]
pub struct Watcher {
    config: Arc<Config>,
    shared: SharedState,
    engines: Arc<[EngineHandle]>,
}

impl Watcher {
    /// Starts watching, and returns once each tmux server has been looked at or has timed out.
    pub async fn start(config: Arc<Config>) -> Self {
        let shared = SharedState::new(&config.machine);
        let spawn =
            |(scope, socket)| EngineHandle::spawn(scope, socket, config.clone(), shared.clone());
        let engines: Arc<[_]> = config.scoped_sockets().into_iter().map(spawn).collect();
        join_all(engines.iter().map(|engine| engine.ask(Need::Everything))).await;
        Self { config, shared, engines }
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// The credentials that must be masked, as of now.
    pub fn secrets(&self) -> Secrets {
        (self.config.secrets)()
    }

    /// Whether the `sessions` and `hide_sessions` settings let this session be seen.
    pub fn shows_session(&self, name: &str) -> bool {
        self.config.sessions.shows(name)
    }

    /// The current state. No engine can publish while the returned guard is held.
    pub fn state(&self) -> Ref<'_, State> {
        self.shared.borrow()
    }

    /// A receiver that gives the current state, and can wait for the next change.
    pub fn subscribe(&self) -> Receiver<State> {
        self.shared.subscribe()
    }

    /// Subscribes to the events from now on, starting with an `Appeared` event for each pane.
    pub fn events(&self) -> Events {
        self.shared.events()
    }

    /// One pane of any machine, unless it is gone or hidden.
    pub fn pane(&self, id: &PaneId) -> Option<Pane> {
        self.state().pane(id).cloned()
    }

    pub fn has_pane(&self, uid: &PaneUid) -> bool {
        self.state().all().any(|pane| pane.uid == *uid)
    }

    /// One pane of this machine, with the evidence and the verdict behind its status.
    pub fn snapshot(&self, id: &PaneId) -> Option<Arc<PaneSnapshot>> {
        self.state().panes.get(id).cloned()
    }

    pub fn annotations(&self, pane: &Pane) -> Annotations {
        self.state().annotations(pane).cloned().unwrap_or_default()
    }

    pub fn annotate(&self, pane: &Pane, change: impl FnOnce(&mut Annotations)) {
        self.shared.annotate(pane, change);
    }

    /// Changes what no engine writes: [`State::remotes`], the fleet's [`State::trouble`], and
    /// [`State::restorable`]. `change` returns whether it changed anything.
    pub fn update(&self, change: impl FnOnce(&mut State) -> bool) {
        self.shared.update(|state| {
            let has_changed = change(state);
            if has_changed {
                state.apply_annotations_to_remotes();
            }
            has_changed
        });
    }

    /// Adds what an agent's transcript says to the evidence for the status of its pane.
    pub fn report_transcript(&self, id: &PaneId, job: JobId, state: Option<model::TurnState>) {
        if let Ok(engine) = self.engine(id) {
            engine.report_transcript(id.number(), job, state);
        }
    }

    pub fn engines(&self) -> &[EngineHandle] {
        &self.engines
    }

    /// The engine that watches a pane's tmux server. Another machine's pane has no engine here.
    pub fn engine(&self, id: &PaneId) -> Result<&EngineHandle, Refusal> {
        self.engines.iter().find(|engine| engine.scope == id.scope()).ok_or_else(|| no_pane(id))
    }

    /// Asks one tmux server for all of its panes, including hidden panes. `None` if the server is
    /// not running.
    pub async fn list_panes(&self, engine: &EngineHandle) -> Result<Option<Vec<Listed>>, Refusal> {
        // A hung tmux is not asked, because clients that gave up would fill its listen queue.
        if self.state().trouble.contains_key(&engine.scope) {
            return Err(unavailable(tmux::Error::Hung));
        }
        match engine.tmux.survey(true, &[]).await {
            Err(tmux::Error::NoServer) => Ok(None),
            survey => Ok(Some(survey.map_err(unavailable)?.listed)),
        }
    }

    /// [`Self::list_panes`] for all of this machine's tmux servers.
    pub async fn list_all_panes(&self) -> Result<Vec<Listed>, Refusal> {
        let mut all = Vec::new();
        for engine in self.engines() {
            all.extend(self.list_panes(engine).await?.unwrap_or_default());
        }
        Ok(all)
    }
}

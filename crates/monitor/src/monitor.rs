//! The parts of the running monitor, and the reads that need no rights.

use std::{sync::Arc, time::Duration};

use agents::Transcripts;
use futures_util::future::join_all;
use input::PaneInput;
use model::{AddressedReply, Board, Code, Output, Pane, PaneId, Refusal, Status, limits};
use queue::Queue;
use terminal_events::PipeEvent;
use tokio::sync::watch::Receiver;
use turns::Turns;
use watch::{Config, EngineHandle, Events, Follower, Need, State, View, Watcher};
use workspace::{commit, resume::Openings, sessions::choices};

use crate::{
    awake,
    gate::{Idempotency, Log},
    remote::{Hub, Members, Viewers},
};

/// The running monitor. Clones share it.
#[derive(Clone)]
pub struct Monitor(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub watcher: Watcher,
    pub input: PaneInput,
    pub transcripts: Transcripts,
    pub turns: Turns,
    pub git_runs: commit::Runs,
    pub openings: Openings,
    pub queue: Arc<Queue>,
    pub members: Members,
    pub idempotency: Idempotency,
    pub log: Log,
}

impl Monitor {
    /// Starts watching, and returns once each tmux server has been looked at or has timed out.
    pub async fn start(config: Config) -> Self {
        let config = Arc::new(config);
        if images::sweep(&config.state_folder) {
            images::sweep_later(&config.state_folder);
        }
        let idempotency = Idempotency::new(&config.state_folder);
        let watcher = Watcher::start(config).await;
        let transcripts = Transcripts::new(watcher.clone());
        Self(Arc::new(Parts {
            input: PaneInput::new(watcher.clone()),
            turns: Turns::new(watcher.clone(), transcripts.clone()),
            transcripts,
            git_runs: commit::Runs::default(),
            openings: Openings::default(),
            queue: Arc::new(Queue::new(watcher.clone())),
            members: Members::new(watcher.clone()),
            log: Log::default(),
            idempotency,
            watcher,
        }))
    }

    /// Starts the tasks that only a server needs, and not a command that looks once.
    pub fn start_background(&self) {
        let Parts { watcher, transcripts, turns, git_runs, .. } = &*self.0;
        transcripts.start();
        turns.start();
        agents::unread::start(watcher.clone());
        agents::collisions::start(watcher.clone());
        agents::quota::start(watcher.clone());
        workspace::restore::start_recording(watcher.clone());
        commit::follow_earlier_runs(watcher, git_runs);
    }

    /// Starts keeping the machine awake whenever that is needed.
    pub fn keep_awake(&self) {
        awake::start(self.0.watcher.clone(), self.0.queue.is_pending());
    }

    /// Whether panes are polled, either by setting or because inotify does not work here.
    pub fn is_polling(&self) -> bool {
        self.0.watcher.engines().iter().any(|engine| engine.polling)
    }

    /// Whether the `sessions` and `hide_sessions` settings let this session be seen.
    pub fn shows_session(&self, name: &str) -> bool {
        self.0.watcher.shows_session(name)
    }

    /// Whether the `sessions` and `hide_sessions` settings let a pane be seen. The pane is hidden
    /// if any session that has its window is hidden.
    pub fn shows_pane(&self, pane: &Pane) -> bool {
        let filter = &self.0.watcher.config().sessions;
        filter.shows(&pane.session) && !pane.other_sessions.iter().any(|name| filter.hides(name))
    }

    /// Whether a session of this name would be visible. A member hides its own sessions itself.
    pub fn would_show_session(&self, scope: &str, name: &str) -> bool {
        !self.has_scope(scope) || self.shows_session(name)
    }

    /// Whether `name` belongs to this machine or to one of its tmux servers, and so can't be a
    /// member's name.
    pub fn has_name(&self, name: &str) -> bool {
        self.0.watcher.config().machine == name || self.has_scope(name)
    }

    fn has_scope(&self, scope: &str) -> bool {
        self.0.watcher.engines().iter().any(|engine| engine.scope == scope)
    }

    /// Every visible pane now.
    pub fn board(&self) -> Board {
        self.0.watcher.state().board()
    }

    /// The accounts that have a visible pane and a known quota, on every machine.
    pub fn accounts(&self) -> Vec<model::Account> {
        model::Account::of(self.0.watcher.state().all())
    }

    /// See [`workspace::grants::try_folders_in_use`].
    pub async fn try_guarded_folders(&self) -> Vec<(std::path::PathBuf, Result<(), Refusal>)> {
        workspace::grants::try_folders_in_use(&self.0.watcher).await
    }

    /// One pane, unless it is gone or hidden.
    pub fn pane(&self, id: &PaneId) -> Option<Pane> {
        self.0.watcher.pane(id)
    }

    /// See [`Watcher::follow`].
    pub async fn follow(
        &self,
        id: &PaneId,
        statuses: &[Status],
        limit: Duration,
    ) -> Result<Pane, Refusal> {
        self.0.watcher.follow(id, statuses, limit).await
    }

    /// The state, and a way to wait for the next one.
    pub fn subscribe(&self) -> Receiver<State> {
        self.0.watcher.subscribe()
    }

    /// See [`Watcher::events`].
    pub fn events(&self) -> Events {
        self.0.watcher.events()
    }

    /// The state, with the full [`State::tail`] of each pane on this machine. History is fetched
    /// only for the panes that have changed.
    pub async fn state_with_tails(&self) -> State {
        let engines = || self.0.watcher.engines().iter();
        join_all(engines().map(EngineHandle::find_ports)).await;
        join_all(engines().map(|engine| engine.ask(Need::Tails))).await;
        self.0.watcher.state().clone()
    }

    /// Tells each engine that `follower` is sent its changes, while the result is held. The engine
    /// then keeps ports up to date, and if it polls, it does so more often for a page.
    pub fn view_board(&self, follower: Follower) -> Vec<View> {
        self.0.watcher.engines().iter().map(|engine| engine.follow(follower)).collect()
    }

    /// Keeps the pane's [`State::output`] live for as long as the result is held.
    pub fn view(&self, id: &PaneId) -> Option<View> {
        match self.0.watcher.engine(id) {
            Ok(engine) => Some(engine.view(id.number())),
            Err(_) => id.split_machine().map(|_| self.0.members.view(id)),
        }
    }

    /// A pane's last lines, or its last known screen if tmux does not answer. The pane's snapshot
    /// is refreshed first, so that a page never shows new output with an earlier program's `job`.
    pub async fn output(&self, id: &PaneId) -> Option<Output> {
        if let Ok(engine) = self.0.watcher.engine(id) {
            _ = engine.ask(Need::Pane(id.number())).await;
        }
        match self.history(id, limits::TAIL_LINES).await {
            Ok(output) => Some(output),
            Err(_) => self.0.watcher.state().last_output(id),
        }
    }

    /// A pane's last `lines` lines, fresh from its tmux server.
    pub async fn history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        if lines > limits::HISTORY_LINES {
            let error = format!("at most {} lines can be fetched", limits::HISTORY_LINES);
            return Err(Code::TooLarge.because(error));
        }
        match self.0.members.of_pane(id) {
            Some(member) => member.history(id, lines).await,
            None => self.0.watcher.history(id, lines).await,
        }
    }

    /// The scheduled replies that this server keeps, including replies whose panes have closed.
    pub fn scheduled_replies(&self) -> Result<Vec<AddressedReply>, Refusal> {
        self.0.queue.replies()
    }

    /// What was last chosen on this server's New task page.
    pub fn task_choices(&self) -> model::TaskChoices {
        choices::read(&self.0.watcher)
    }

    /// Notes the choices of a task that has started.
    pub fn remember_task_choices(&self, new: model::TaskChoices) {
        choices::remember(&self.0.watcher, new);
    }

    /// Sets the pane's `muted` field, which shows that the pane notifies no one.
    pub fn mark_muted(&self, pane: &Pane, is_muted: bool) {
        self.0.watcher.annotate(pane, |annotations| annotations.muted = Some(is_muted));
    }

    /// Applies an event that came through [`Config::pipe_command`].
    pub fn on_pipe_event(&self, id: &PaneId, event: PipeEvent) {
        if let Ok(engine) = self.0.watcher.engine(id) {
            engine.on_pipe_event(id.number(), event);
        }
    }

    /// Starts or stops passing requests on to other machines.
    pub fn set_hub(&self, hub: Option<Arc<dyn Hub>>) {
        self.0.members.set_hub(hub);
    }

    /// Lets the hub change [`State::remotes`] and [`State::trouble`]. `change` returns whether it
    /// changed anything.
    pub fn update_remotes(&self, change: impl FnOnce(&mut State) -> bool) {
        self.0.watcher.update(change);
    }

    /// The other machines' panes that someone is viewing.
    pub fn remote_viewers(&self) -> Receiver<Viewers> {
        self.0.members.viewers()
    }
}

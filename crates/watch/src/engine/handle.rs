//! The handle through which the rest of the program sends requests to an engine.

use std::{sync::Arc, time::Duration};

use model::{JobId, TurnState};
use terminal_events::PipeEvent;
use tmux::{Socket, Tmux};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use super::{Engine, change_source::ChangeSource};
use crate::{Config, View, history::HistoryQueue, shared_state::SharedState, supervise};

/// What must be fresh in the state before a request is answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// The list of panes, with a first capture of each new pane.
    Everything,
    /// The list of panes, and one pane's screen and processes.
    Listed(u32),
    /// One pane's screen and processes.
    Pane(u32),
    /// The last lines of every pane, including history.
    Tails,
}

/// Who is sent each change to the panes.
#[derive(Clone, Copy, PartialEq)]
pub enum Follower {
    Page,
    /// A fleet's hub, which may or may not have a page open.
    Hub,
}

/// How long a reader waits for ports, before it takes those that are known.
const PORTS_WAIT: Duration = Duration::from_secs(1);

pub type Done = oneshot::Sender<Result<(), tmux::Error>>;

pub enum Request {
    Refresh(Need, Done),
    PipeEvent(u32, PipeEvent),
    /// Someone is about to read the panes' ports.
    FindPorts(Done),
    Join(Follower),
    Leave(Follower),
    View(u32),
    Unview(u32),
    /// The pane's prompt has been answered.
    RetirePrompt(u32),
    /// See [`detect::Tracker::note_empty_line`].
    NoteEmptyLine(u32),
    /// What the transcript of the agent with this job says now.
    ReportTranscript(u32, JobId, Option<TurnState>),
    /// A paste has failed, and may have left its paste buffer in tmux.
    DeleteStrayBuffers,
}

pub struct EngineHandle {
    pub scope: String,
    pub tmux: Tmux,
    pub polling: bool,
    pub(crate) history: HistoryQueue,
    requests: mpsc::UnboundedSender<Request>,
}

impl EngineHandle {
    pub(crate) fn spawn(
        scope: String,
        socket: Socket,
        config: Arc<Config>,
        state: SharedState,
    ) -> Self {
        let (requests, inbox) = mpsc::unbounded_channel();
        let tmux = Tmux::new(socket);
        let changes = ChangeSource::start(config.watch, &tmux);
        let polling = changes.is_polling();
        supervise(Engine::new(scope.clone(), tmux.clone(), config, state, changes, inbox));
        Self { scope, tmux, polling, history: HistoryQueue::default(), requests }
    }

    /// Returns once the shared state has what `need` names. Also succeeds if no tmux server is
    /// running, since an empty state is then correct.
    pub async fn ask(&self, need: Need) -> Result<(), tmux::Error> {
        let (done, answer) = oneshot::channel();
        _ = self.requests.send(Request::Refresh(need, done));
        answer
            .await
            .unwrap_or_else(|_| Err(tmux::Error::Failed("the engine has stopped".to_owned())))
    }

    /// Brings the panes' ports up to date, which is otherwise done only for a [`Follower`].
    pub async fn find_ports(&self) {
        let (done, answer) = oneshot::channel();
        _ = self.requests.send(Request::FindPorts(done));
        _ = timeout(PORTS_WAIT, answer).await;
    }

    pub fn on_pipe_event(&self, pane: u32, event: PipeEvent) {
        _ = self.requests.send(Request::PipeEvent(pane, event));
    }

    pub fn view(&self, pane: u32) -> View {
        self.hold(Request::View(pane), Request::Unview(pane))
    }

    pub fn follow(&self, follower: Follower) -> View {
        self.hold(Request::Join(follower), Request::Leave(follower))
    }

    fn hold(&self, start: Request, end: Request) -> View {
        _ = self.requests.send(start);
        let requests = self.requests.clone();
        View::until(move || _ = requests.send(end))
    }

    /// Gives the pane's prompt a new id, so that a second answer to the prompt is refused as stale.
    pub fn retire_prompt(&self, pane: u32) {
        _ = self.requests.send(Request::RetirePrompt(pane));
    }

    pub fn note_empty_line(&self, pane: u32) {
        _ = self.requests.send(Request::NoteEmptyLine(pane));
    }

    pub(crate) fn report_transcript(&self, pane: u32, job: JobId, state: Option<TurnState>) {
        _ = self.requests.send(Request::ReportTranscript(pane, job, state));
    }

    pub fn delete_stray_buffers(&self) {
        _ = self.requests.send(Request::DeleteStrayBuffers);
    }
}

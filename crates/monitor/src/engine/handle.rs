//! The way that the rest of the program speaks to an engine.

use std::sync::Arc;

use tap::Heard;
use tmux::{Socket, Tmux};
use tokio::sync::{mpsc, oneshot, watch};

use super::{Engine, signal::Signal};
use crate::{Config, State, View, Watch};

/// What must be fresh in the state before a request is answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// The list of panes, with a first capture of any new one.
    Everything,
    /// That, and one pane's screen and processes.
    Listed(u32),
    /// One pane's screen and processes.
    Pane(u32),
    /// Every pane's tail.
    Tails,
}

pub type Done = oneshot::Sender<Result<(), tmux::Error>>;

pub enum Request {
    Refresh(Need, Done),
    Hear(u32, Heard),
    View(u32),
    Unview(u32),
    /// The pane's prompt has had its answer.
    RetirePrompt(u32),
    /// A paste went wrong, and may have left its buffer.
    Tidy,
}

pub struct EngineHandle {
    pub scope: String,
    pub tmux: Tmux,
    pub polling: bool,
    requests: mpsc::UnboundedSender<Request>,
}

impl EngineHandle {
    pub fn spawn(
        scope: String,
        socket: Socket,
        config: Arc<Config>,
        state: watch::Sender<State>,
    ) -> Self {
        let signal = (config.watch == Watch::Auto).then(Signal::open).flatten();
        let (requests, inbox) = mpsc::unbounded_channel();
        let handle = Self { scope, tmux: Tmux::new(socket), polling: signal.is_none(), requests };
        let engine = Engine::new(handle.scope.clone(), handle.tmux.clone(), config, state, signal);
        tokio::spawn(engine.run(inbox));
        handle
    }

    /// Returns once the state has what is needed. With no server running, it has: nothing.
    pub async fn ask(&self, need: Need) -> Result<(), tmux::Error> {
        let (done, answer) = oneshot::channel();
        _ = self.requests.send(Request::Refresh(need, done));
        answer
            .await
            .unwrap_or_else(|_| Err(tmux::Error::Failed("the engine has stopped".to_owned())))
    }

    pub fn hear(&self, pane: u32, heard: Heard) {
        _ = self.requests.send(Request::Hear(pane, heard));
    }

    pub fn view(&self, pane: u32) -> View {
        _ = self.requests.send(Request::View(pane));
        let requests = self.requests.clone();
        View::until(move || _ = requests.send(Request::Unview(pane)))
    }

    /// Gives the pane's prompt a new id, so that a second answer to it is stale.
    pub fn retire_prompt(&self, pane: u32) {
        _ = self.requests.send(Request::RetirePrompt(pane));
    }

    pub fn tidy(&self) {
        _ = self.requests.send(Request::Tidy);
    }
}

//! Watches one tmux server.
//!
//! It sleeps until a pane's terminal is written to, a sweep is due or someone asks, and then runs
//! one round: a single script lists panes, captures those that are due, or both.

mod errands;
mod flood;
mod handle;
mod listing;
mod pace;
mod round;
mod signal;
mod sweep;
mod taps;
mod teams;
mod watched;

use std::{
    collections::{BTreeMap, HashMap},
    future::pending,
    sync::Arc,
};

use futures_util::FutureExt;
use tmux::{Surveyor, Tmux};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

pub use self::handle::{EngineHandle, Need};
use self::{
    errands::Errands,
    handle::{Done, Request},
    pace::Cause,
    signal::Signal,
    sweep::Sweep,
    watched::Watched,
};
use crate::{Config, State};

struct Engine {
    scope: String,
    tmux: Tmux,
    surveyor: Surveyor,
    config: Arc<Config>,
    state: watch::Sender<State>,
    signal: Option<Signal>,
    sweep: Sweep,
    errands: Errands,
    /// The visible panes, by number.
    panes: BTreeMap<u32, Watched>,
    /// How many are viewing each pane.
    viewers: HashMap<u32, usize>,
    /// When panes that no one is viewing may be captured again.
    background: Instant,
    /// Requests that the next round takes on.
    asked: Vec<(Need, Done)>,
    /// Requests that wait for these panes' captures.
    owed: Vec<(Vec<u32>, Done)>,
    /// Whether a paste buffer of ours may be left in tmux.
    untidy: bool,
}

impl Engine {
    fn new(
        scope: String,
        tmux: Tmux,
        config: Arc<Config>,
        state: watch::Sender<State>,
        signal: Option<Signal>,
    ) -> Self {
        let now = Instant::now();
        Self {
            scope,
            surveyor: Surveyor::new(tmux.clone(), config.has_proc()),
            tmux,
            config,
            state,
            signal,
            sweep: Sweep::new(now),
            errands: Errands::default(),
            panes: BTreeMap::new(),
            viewers: HashMap::new(),
            background: now,
            asked: Vec::new(),
            owed: Vec::new(),
            untidy: true,
        }
    }

    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        loop {
            self.run_errands();
            let due = self.panes.keys().filter_map(|&pane| self.due(pane)).map(|(time, _)| time);
            let wake = due.chain(self.errands.due()).fold(self.sweep.due(), Instant::min);
            if wake > Instant::now() {
                tokio::select! {
                    request = inbox.recv() => match request {
                        Some(request) => self.accept(request),
                        None => return,
                    },
                    panes = next_signal(&mut self.signal) => self.plan(panes, Cause::Signal),
                    () = sleep_until(wake) => {}
                }
            }
            while let Ok(request) = inbox.try_recv() {
                self.accept(request);
            }
            while let Some(panes) = next_signal(&mut self.signal).now_or_never() {
                self.plan(panes, Cause::Signal);
            }
            if let Err(error) = self.round().await {
                self.fail(&error);
                if error == tmux::Error::Hung {
                    self.outwait_hang(&mut inbox).await;
                }
            }
        }
    }

    fn accept(&mut self, request: Request) {
        match request {
            Request::Refresh(need, done) => self.asked.push((need, done)),
            Request::Hear(pane, heard) => self.hear(pane, heard),
            Request::View(pane) => {
                *self.viewers.entry(pane).or_default() += 1;
                self.panes.entry(pane).and_modify(|pane| pane.metadata.freshness.restart(false));
                self.plan([pane], Cause::Urgent);
            }
            Request::Unview(pane) => {
                self.viewers.entry(pane).and_modify(|count| *count -= 1);
                self.viewers.retain(|_, count| *count > 0);
                // The next capture lets go of its output.
                self.plan([pane], Cause::Recheck);
            }
            Request::RetirePrompt(pane) => {
                self.panes.entry(pane).and_modify(Watched::retire_prompt);
                self.plan([pane], Cause::Urgent);
            }
            Request::Tidy => self.untidy = true,
        }
    }

    fn plan(&mut self, panes: impl IntoIterator<Item = u32>, cause: Cause) {
        let now = Instant::now();
        for pane in panes {
            self.panes.entry(pane).and_modify(|pane| pane.pace.plan(now, cause));
        }
    }

    fn due(&self, pane: u32) -> Option<(Instant, Cause)> {
        self.panes.get(&pane)?.pace.due(self.viewers.contains_key(&pane), self.background)
    }

    /// Says what is wrong. Panes that can't be looked at keep their last sight, until a sweep works.
    fn fail(&mut self, error: &tmux::Error) {
        self.untidy = true;
        self.sweep.done(Instant::now(), None, 0);
        self.panes.values_mut().for_each(Watched::suspend);
        let trouble = format!("{error}").replacen("tmux", &self.tmux.socket().to_string(), 1);
        self.state.send_if_modified(|state| {
            let is_news = state.trouble.insert(self.scope.clone(), trouble.clone()).as_ref()
                != Some(&trouble);
            if is_news {
                tracing::warn!("{trouble}");
            }
            is_news
        });
        self.refuse_all(error);
    }

    fn refuse_all(&mut self, error: &tmux::Error) {
        let asked = self.asked.drain(..).map(|(_, done)| done);
        for done in asked.chain(self.owed.drain(..).map(|(_, done)| done)) {
            _ = done.send(Err(error.clone()));
        }
    }

    /// Refuses requests at once, and starts no other client, until tmux answers again.
    async fn outwait_hang(&mut self, inbox: &mut mpsc::UnboundedReceiver<Request>) {
        let tmux = self.tmux.clone();
        let mut recovery = std::pin::pin!(tmux.recovery());
        loop {
            tokio::select! {
                () = &mut recovery => break,
                request = inbox.recv() => match request {
                    Some(request) => self.accept(request),
                    None => break,
                },
            }
            self.refuse_all(&tmux::Error::Hung);
        }
        self.sweep = Sweep::new(Instant::now());
    }
}

async fn next_signal(signal: &mut Option<Signal>) -> Vec<u32> {
    match signal {
        Some(signal) => signal.next().await,
        None => pending().await,
    }
}

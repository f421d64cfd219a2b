//! Fetches a pane's history on request.
//!
//! Capturing a long history keeps tmux from serving the person at the desk for a tenth of a second
//! or more. So such captures run one at a time with a pause after each, and identical requests that
//! are waiting share one capture.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use model::{Code, Output, PaneId, Refusal, limits};
use tmux::{Capture, Wanted};
use tokio::{
    sync::{Mutex, OnceCell},
    time::{Instant, sleep_until, timeout},
};

use crate::{Watcher, engine::Need, no_pane, output, redact, unavailable};

/// How long a capture may wait in the queue. Added to the capture's own time limit, this stays
/// under the 10 s in which a request is answered.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(5);

/// The result that identical requests share.
type Shared = OnceCell<Result<Output, Refusal>>;

/// The queue of long captures on one tmux server.
#[derive(Default)]
pub struct HistoryQueue {
    /// The time at which the next capture may start. The mutex is held during a capture.
    next_start: Mutex<Option<Instant>>,
    /// The captures that have not started, by pane and number of lines.
    waiting: parking_lot::Mutex<HashMap<(u32, usize), Weak<Shared>>>,
}

impl HistoryQueue {
    /// Runs `capture` when its turn comes. If an identical request is already waiting, shares that
    /// request's result instead.
    async fn run(
        &self,
        key: (u32, usize),
        capture: impl Future<Output = Result<Output, Refusal>>,
    ) -> Result<Output, Refusal> {
        let waiting = || self.waiting.lock();
        let shared: Arc<Shared> = {
            let mut waiting = waiting();
            waiting.retain(|_, shared| shared.strong_count() > 0);
            let shared = waiting.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            waiting.insert(key, Arc::downgrade(&shared));
            shared
        };
        let queued = async {
            let turn = async {
                let next_start = self.next_start.lock().await;
                sleep_until(next_start.unwrap_or_else(Instant::now)).await;
                next_start
            };
            let turn = timeout(QUEUE_TIMEOUT, turn).await;
            // Later requests must not share this capture, whose output would be older than they
            // are.
            waiting().remove(&key);
            let mut next_start = turn.map_err(|_| {
                Code::RateLimited.because("too much history is being fetched at once; try again")
            })?;
            let started = Instant::now();
            let result = capture.await;
            *next_start = Some(Instant::now() + started.elapsed());
            result
        };
        shared.get_or_init(|| queued).await.clone()
    }
}

impl Watcher {
    /// The last `lines` lines of a pane of this machine, fresh from tmux.
    pub async fn history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        let capture = Box::pin(self.capture_history(id, lines));
        // A pane's page needs only the pane's last lines, and should not wait behind long captures.
        match lines <= limits::TAIL_LINES {
            true => capture.await,
            false => self.engine(id)?.history.run((id.number(), lines), capture).await,
        }
    }

    async fn capture_history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        let engine = self.engine(id)?;
        self.snapshot(id).ok_or_else(|| no_pane(id))?;
        if let Some(trouble) = self.state().trouble.get(id.scope()) {
            return Err(Code::TmuxUnavailable.because(trouble));
        }
        let wanted = [Wanted { number: id.number(), history: Some(lines) }];
        let mut survey = engine.tmux.survey(false, &wanted).await.map_err(unavailable)?;
        let mut capture = survey.captures.pop().ok_or_else(|| no_pane(id))?;
        if !self.is_known_visible(id, &capture) {
            engine.ask(Need::Listed(id.number())).await.map_err(unavailable)?;
        }
        if !self.is_known_visible(id, &capture) {
            return Err(no_pane(id));
        }
        redact::capture(&mut capture, &self.secrets());
        Ok(output::of(&mut capture, lines))
    }

    /// False if the pane's session has been renamed or tmux has restarted since the last listing.
    /// In both cases, the same id may belong to a hidden pane by now.
    fn is_known_visible(&self, id: &PaneId, Capture { state, .. }: &Capture) -> bool {
        self.snapshot(id).is_some_and(|known| {
            (known.state.server, &known.state.sessions) == (state.server, &state.sessions)
        })
    }
}

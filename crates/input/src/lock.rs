//! One action's exclusive lock on one pane. An action reads the pane and types only through the
//! lock.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use model::{Action, Code, Pane, PaneId, PaneUid, Refusal};
use tmux::{Input, PaneState, TtyLock};
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::{Instant, sleep, timeout_at},
};
use watch::{EngineHandle, Need, PaneSnapshot, Watcher, no_pane, unavailable};

use crate::{context::ActionContext, open_lines::OpenLines, preconditions};

/// How long an action waits for the lock. A longer wait would leave too little time to finish.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

/// How often a pane is read while an effect is awaited.
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// What this process remembers about the panes that it types in.
pub struct PaneInput {
    watcher: Watcher,
    /// The queue of each pane that has an action under way.
    queues: parking_lot::Mutex<HashMap<PaneId, Weak<Mutex<()>>>>,
    pub(crate) open_lines: OpenLines,
    /// The draft that the last attached image left in each pane.
    pub(crate) image_drafts: parking_lot::Mutex<HashMap<PaneUid, String>>,
}

pub struct PaneLock<'a> {
    /// The pane as it was last read.
    pub snapshot: Arc<PaneSnapshot>,
    pub context: &'a ActionContext,
    pub engine: &'a EngineHandle,
    pub watcher: &'a Watcher,
    pub(crate) panes: &'a PaneInput,
    /// Keeps out other servers that watch the same tmux.
    _tty: TtyLock,
    _queue: OwnedMutexGuard<()>,
}

impl PaneInput {
    pub fn new(watcher: Watcher) -> Self {
        let (queues, open_lines, image_drafts) = Default::default();
        Self { watcher, queues, open_lines, image_drafts }
    }

    /// Waits for the pane's lock, and reads the pane again. Checks that the pane is visible, and is
    /// still as the sender saw it.
    pub async fn lock<'a>(
        &'a self,
        id: &PaneId,
        action: &Action,
        context: &'a ActionContext,
    ) -> Result<PaneLock<'a>, Refusal> {
        let lock = self.lock_unchecked(id, context).await?;
        preconditions::check(action, &lock.snapshot.pane)?;
        Ok(lock)
    }

    /// Like [`Self::lock`], but checks no preconditions. This is for one step of an action on more
    /// than this pane, when the action's preconditions have been checked already.
    pub async fn lock_unchecked<'a>(
        &'a self,
        id: &PaneId,
        context: &'a ActionContext,
    ) -> Result<PaneLock<'a>, Refusal> {
        let watcher = &self.watcher;
        let (engine, deadline) = (watcher.engine(id)?, Instant::now() + LOCK_TIMEOUT);
        let _queue = timeout_at(deadline, self.queue(id).lock_owned()).await.map_err(|_| busy())?;
        let mut known = match watcher.snapshot(id) {
            Some(snapshot) => snapshot,
            None => read(watcher, engine, id).await?,
        };
        // Only a snapshot that was taken under the lock counts. A pane that was respawned has
        // another terminal, so that terminal is then locked instead.
        loop {
            let _tty = timeout_at(deadline, lock_tty(&known.state)).await.map_err(|_| busy())?;
            let snapshot = read(watcher, engine, id).await?;
            if snapshot.state.tty == known.state.tty {
                let Pane { status, accepts_text, target, .. } = &snapshot.pane;
                tracing::debug!(pane = %id, %status, accepts_text, "locked the pane");
                context.set_target(target);
                return Ok(PaneLock {
                    snapshot,
                    context,
                    engine,
                    watcher,
                    panes: self,
                    _tty,
                    _queue,
                });
            }
            known = snapshot;
        }
    }

    fn queue(&self, pane: &PaneId) -> Arc<Mutex<()>> {
        let mut queues = self.queues.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(pane).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(pane.clone(), Arc::downgrade(&queue));
        queue
    }
}

impl PaneLock<'_> {
    /// Reads the pane again. Fails with `not_found` if the pane has closed.
    pub async fn refresh(&mut self) -> Result<&PaneSnapshot, Refusal> {
        let id = &self.snapshot.pane.id;
        self.engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        let same = |snapshot: &Arc<PaneSnapshot>| snapshot.pane.uid == self.snapshot.pane.uid;
        self.snapshot = self.watcher.snapshot(id).filter(same).ok_or_else(|| no_pane(id))?;
        Ok(&self.snapshot)
    }

    /// Reads the pane until `reached` holds, and returns whether that happened within `timeout`.
    pub async fn wait_for(
        &mut self,
        timeout: Duration,
        mut reached: impl FnMut(&PaneSnapshot) -> bool,
    ) -> Result<bool, Refusal> {
        let deadline = Instant::now() + timeout;
        loop {
            let last = Instant::now() >= deadline;
            if reached(self.refresh().await?) {
                return Ok(true);
            }
            if last {
                tracing::debug!(?timeout, "the pane did not show what was awaited");
                return Ok(false);
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Like [`Self::wait_for`], but also returns true if the pane closes, since that may be the
    /// effect of an input.
    pub async fn wait_for_effect(
        &mut self,
        timeout: Duration,
        reached: impl FnMut(&PaneSnapshot) -> bool,
    ) -> Result<bool, Refusal> {
        match self.wait_for(timeout, reached).await {
            Err(gone) if gone.code == Code::NotFound => Ok(true),
            result => result,
        }
    }

    /// Refuses a pane that would drop what is typed.
    pub fn check_takes_input(&self) -> Result<(), Refusal> {
        if self.snapshot.state.death.is_some() {
            Err(Code::PaneDead
                .because("this pane's program has ended; the pane can only be killed"))
        } else if self.snapshot.state.input_off {
            Err(Code::PaneDead
                .because("this pane's input is switched off; `tmux select-pane -e` switches it on"))
        } else {
            Ok(())
        }
    }

    /// Types one input, unless the pane or its program has changed since it was last read.
    pub(crate) async fn input(&self, input: &Input) -> Result<(), Refusal> {
        self.check_takes_input()?;
        let open_lines = &self.panes.open_lines;
        open_lines.check(&self.snapshot, input)?;
        let (tmux, PaneSnapshot { state, pane, evidence, .. }) =
            (&self.engine.tmux, &*self.snapshot);
        let is_secret =
            pane.prompt.as_ref().is_some_and(|prompt| prompt.kind == model::PromptKind::Secret)
                || evidence.tty.is_some_and(|tty| tty.canonical && !tty.echo);
        let typed = match is_secret {
            true => self.context.step(tmux.secret_input(state, input)).await,
            false => self.context.step(tmux.input(state, input)).await,
        };
        typed.inspect_err(|_| self.engine.delete_stray_buffers())?;
        open_lines.record(self.watcher, &self.snapshot, input);
        Ok(())
    }
}

fn busy() -> Refusal {
    Code::RateLimited.because("the pane is busy with earlier input; try again")
}

async fn lock_tty(pane: &PaneState) -> TtyLock {
    loop {
        match pane.try_lock_tty() {
            Some(lock) => return lock,
            None => sleep(POLL_INTERVAL).await,
        }
    }
}

/// The pane as it is now, if it is visible.
async fn read(
    watcher: &Watcher,
    engine: &EngineHandle,
    id: &PaneId,
) -> Result<Arc<PaneSnapshot>, Refusal> {
    // Listing all panes is slow, and is needed only for a pane that we do not know yet.
    if watcher.snapshot(id).is_some() {
        engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
    }
    if watcher.snapshot(id).is_none() {
        engine.ask(Need::Listed(id.number())).await.map_err(unavailable)?;
    }
    watcher.snapshot(id).ok_or_else(|| no_pane(id))
}

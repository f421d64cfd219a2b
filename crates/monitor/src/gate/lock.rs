//! One action's exclusive lock on one pane: the only way to read it again and to type in it.

use std::{
    collections::HashMap,
    sync::{self, Arc, PoisonError, Weak},
    time::Duration,
};

use model::{Action, Code, PaneId, Refusal};
use tmux::{Input, PaneState, TtyLock};
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::{Instant, sleep, timeout_at},
};

use super::{checks, context::ActionContext};
use crate::{
    Monitor, PaneSnapshot,
    engine::{EngineHandle, Need},
    no_pane, unavailable,
};

/// An action that waited longer for the lock would have too little time to finish.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

/// How often a pane is read while an effect is awaited.
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The queue of each pane that has an action under way in this process.
#[derive(Default)]
pub struct PaneLocks(sync::Mutex<HashMap<PaneId, Weak<Mutex<()>>>>);

impl PaneLocks {
    fn queue(&self, pane: &PaneId) -> Arc<Mutex<()>> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(pane).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(pane.clone(), Arc::downgrade(&queue));
        queue
    }
}

pub struct PaneLock<'a> {
    /// The pane as it was last read.
    pub snapshot: Arc<PaneSnapshot>,
    pub context: &'a ActionContext,
    pub engine: &'a EngineHandle,
    pub monitor: &'a Monitor,
    /// Keeps out other servers that watch the same tmux.
    _tty: TtyLock,
    _queue: OwnedMutexGuard<()>,
}

impl<'a> PaneLock<'a> {
    /// Waits for the pane, reads it again, and checks that it is visible and as the sender saw it.
    pub async fn acquire(
        monitor: &'a Monitor,
        id: &PaneId,
        action: &Action,
        context: &'a ActionContext,
    ) -> Result<Self, Refusal> {
        let lock = Self::acquire_unchecked(monitor, id, context).await?;
        checks::preconditions_hold(action, &lock.snapshot.pane)?;
        Ok(lock)
    }

    /// For a step that is part of an action on something larger than this pane.
    pub async fn acquire_unchecked(
        monitor: &'a Monitor,
        id: &PaneId,
        context: &'a ActionContext,
    ) -> Result<Self, Refusal> {
        let (engine, deadline) = (monitor.engine(id)?, Instant::now() + LOCK_TIMEOUT);
        let queue = timeout_at(deadline, monitor.0.gate.locks.queue(id).lock_owned()).await;
        let queue = queue.map_err(|_| busy())?;
        let mut known = match monitor.snapshot(id) {
            Some(snapshot) => snapshot,
            None => read(monitor, engine, id).await?,
        };
        // Only a reading under the lock counts, and a pane that was respawned has another terminal.
        loop {
            let tty = timeout_at(deadline, lock_tty(&known.state)).await.map_err(|_| busy())?;
            let snapshot = read(monitor, engine, id).await?;
            if snapshot.state.tty == known.state.tty {
                context.set_target(&snapshot.pane.target);
                return Ok(Self { snapshot, context, engine, monitor, _tty: tty, _queue: queue });
            }
            known = snapshot;
        }
    }

    /// Reads the pane again. It is `not_found` if it has closed.
    pub async fn refresh(&mut self) -> Result<&PaneSnapshot, Refusal> {
        let id = &self.snapshot.pane.id;
        self.engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        let same = |snapshot: &Arc<PaneSnapshot>| snapshot.pane.uid == self.snapshot.pane.uid;
        self.snapshot = self.monitor.snapshot(id).filter(same).ok_or_else(|| no_pane(id))?;
        Ok(&self.snapshot)
    }

    /// Reads the pane until `reached` holds, and says whether it did within `timeout`.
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
                return Ok(false);
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// The same for the effect of an input, which may also be that the pane closes.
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
    pub async fn input(&self, input: &Input) -> Result<(), Refusal> {
        self.check_takes_input()?;
        let open_lines = &self.monitor.0.gate.open_lines;
        open_lines.check(&self.snapshot, input)?;
        let (tmux, PaneSnapshot { state, pane, evidence, .. }) =
            (&self.engine.tmux, &*self.snapshot);
        let is_secret = pane.prompt.as_ref().is_some_and(|it| it.kind == model::PromptKind::Secret)
            || evidence.tty.is_some_and(|tty| tty.canonical && !tty.echo);
        let typed = match is_secret {
            true => self.context.step(tmux.secret_input(state, input)).await,
            false => self.context.step(tmux.input(state, input)).await,
        };
        typed.inspect_err(|_| self.engine.delete_stray_buffers())?;
        open_lines.record(self.monitor, &self.snapshot, input);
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
    monitor: &Monitor,
    engine: &EngineHandle,
    id: &PaneId,
) -> Result<Arc<PaneSnapshot>, Refusal> {
    // A listing is the slow part, and only a pane that is new to us needs one.
    if monitor.snapshot(id).is_some() {
        engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
    }
    if monitor.snapshot(id).is_none() {
        engine.ask(Need::Listed(id.number())).await.map_err(unavailable)?;
    }
    monitor.snapshot(id).ok_or_else(|| no_pane(id))
}

//! One action's exclusive hold on one pane: the only way to look at it again and to type in it.

use std::{
    collections::HashMap,
    sync::{self, Arc, PoisonError, Weak},
    time::Duration,
};

use model::{Action, Code, Keystroke, NamedKey, PaneId, Refusal};
use tmux::Input;
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::{Instant, sleep, timeout},
};

use super::{checks, course::Course};
use crate::{
    Monitor, Sight,
    engine::{EngineHandle, Need},
    no_pane, unavailable,
};

/// An action that waited longer for its turn would have too little time to finish.
const QUEUE_TIME: Duration = Duration::from_secs(6);

/// How often a pane is read while an effect is awaited.
const LOOK_INTERVAL: Duration = Duration::from_millis(25);

/// Programs read Escape and a key that follows at once as Alt and that key.
const ESCAPE_GAP: Duration = Duration::from_millis(120);

/// The queue of each pane that has an action under way.
#[derive(Default)]
pub struct Turns(sync::Mutex<HashMap<PaneId, Weak<Mutex<()>>>>);

impl Turns {
    fn queue(&self, pane: &PaneId) -> Arc<Mutex<()>> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(pane).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(pane.clone(), Arc::downgrade(&queue));
        queue
    }
}

pub struct Turn<'a> {
    /// The pane at the latest look.
    pub sight: Arc<Sight>,
    pub course: &'a Course,
    pub engine: &'a EngineHandle,
    monitor: &'a Monitor,
    _hold: OwnedMutexGuard<()>,
}

impl<'a> Turn<'a> {
    /// Waits for the pane, reads it again, and checks that it is visible and as the sender saw it.
    pub async fn take(
        monitor: &'a Monitor,
        id: &PaneId,
        action: &Action,
        course: &'a Course,
    ) -> Result<Self, Refusal> {
        let turn = Self::take_unchecked(monitor, id, course).await?;
        checks::still_as_seen(action, &turn.sight.pane)?;
        Ok(turn)
    }

    /// For a step that is part of an action on something larger than this pane.
    pub async fn take_unchecked(
        monitor: &'a Monitor,
        id: &PaneId,
        course: &'a Course,
    ) -> Result<Self, Refusal> {
        let engine = monitor.engine(id)?;
        let hold = timeout(QUEUE_TIME, monitor.0.gate.turns.queue(id).lock_owned()).await;
        let hold = hold.map_err(|_| {
            Code::RateLimited.because("the pane is busy with earlier input; try again")
        })?;
        // A listing is the slow part. Only it shows a new pane, or a move into a hidden session.
        let shows_all = monitor.0.config.sessions.shows_all();
        if shows_all {
            engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        }
        if !shows_all || monitor.sight(id).is_none() {
            engine.ask(Need::Listed(id.number())).await.map_err(unavailable)?;
        }
        let sight = monitor.sight(id).ok_or_else(|| no_pane(id))?;
        course.aim(&sight.pane.target);
        Ok(Self { sight, course, engine, monitor, _hold: hold })
    }

    /// Reads the pane again. It is `not_found` if it has closed.
    pub async fn look(&mut self) -> Result<&Sight, Refusal> {
        let id = &self.sight.pane.id;
        self.engine.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        let same = |sight: &Arc<Sight>| sight.pane.uid == self.sight.pane.uid;
        self.sight = self.monitor.sight(id).filter(same).ok_or_else(|| no_pane(id))?;
        Ok(&self.sight)
    }

    /// Reads the pane until `reached` holds, and says whether it did within `patience`.
    pub async fn wait_for(
        &mut self,
        patience: Duration,
        mut reached: impl FnMut(&Sight) -> bool,
    ) -> Result<bool, Refusal> {
        let deadline = Instant::now() + patience;
        loop {
            let last = Instant::now() >= deadline;
            if reached(self.look().await?) {
                return Ok(true);
            }
            if last {
                return Ok(false);
            }
            sleep(LOOK_INTERVAL).await;
        }
    }

    /// Refuses a pane that would drop what is typed.
    pub fn check_takes_input(&self) -> Result<(), Refusal> {
        if self.sight.state.death.is_some() {
            Err(Code::PaneDead
                .because("this pane's program has ended; the pane can only be killed"))
        } else if self.sight.state.input_off {
            Err(Code::PaneDead
                .because("this pane's input is switched off; `tmux select-pane -e` switches it on"))
        } else {
            Ok(())
        }
    }

    /// Types one input, unless the pane or its program has changed since the latest look.
    pub async fn input(&self, input: &Input) -> Result<(), Refusal> {
        self.check_takes_input()?;
        let typed = self.course.step(self.engine.tmux.input(&self.sight.state, input)).await;
        typed.inspect_err(|_| self.engine.tidy())?;
        if *input == Input::Key(NamedKey::Escape) {
            sleep(ESCAPE_GAP).await;
        }
        Ok(())
    }

    /// Presses keys in order, in whichever program each finds there.
    pub async fn press(&mut self, keys: &[Keystroke]) -> Result<(), Refusal> {
        let inputs =
            tmux::encode(keys).map_err(|error| Code::BadRequest.because(error.to_string()))?;
        for (index, input) in inputs.iter().enumerate() {
            if index > 0 {
                self.look().await?;
            }
            self.input(input).await?;
        }
        Ok(())
    }
}

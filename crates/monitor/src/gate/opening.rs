//! Keeps a conversation from being opened twice.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use model::{Code, PaneId, Refusal};
use tokio::time::timeout;

use crate::{Monitor, sessions::past};

/// How long a command that was typed gets to show as an agent. One that fails never does.
const START_TIMEOUT: Duration = Duration::from_secs(2);

/// The conversations that are being opened, and that no pane shows yet.
#[derive(Default)]
pub struct Openings(Mutex<HashSet<String>>);

impl Openings {
    fn lock(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reserves one conversation until it is dropped.
pub struct Opening<'a> {
    monitor: &'a Monitor,
    id: &'a str,
}

impl<'a> Opening<'a> {
    /// Refuses a conversation that is open, or about to be.
    pub async fn begin(monitor: &'a Monitor, id: &'a str) -> Result<Self, Refusal> {
        if !monitor.0.gate.openings.lock().insert(id.to_owned()) {
            return Err(Code::Stale.because("that conversation is being opened already"));
        }
        let opening = Self { monitor, id };
        past::check_closed(monitor, id).await?;
        Ok(opening)
    }

    /// Keeps the reservation until `pane` has an agent, by which the conversation is seen as open.
    pub async fn finish(self, pane: &PaneId) {
        let mut state = self.monitor.subscribe();
        let started = state.wait_for(|state| state.pane(pane).is_some_and(|it| it.agent.is_some()));
        _ = timeout(START_TIMEOUT, started).await;
    }
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        self.monitor.0.gate.openings.lock().remove(self.id);
    }
}

//! Keeps a conversation from being opened twice.

use std::{collections::HashSet, time::Duration};

use model::{Code, PaneId, Refusal};
use parking_lot::Mutex;
use tokio::time::timeout;
use watch::Watcher;

use super::past;

/// How long a typed command gets to be recognised as an agent. A command that fails is never
/// recognised.
const START_TIMEOUT: Duration = Duration::from_secs(2);

/// The conversations that are being opened, and that no pane shows yet.
#[derive(Default)]
pub struct Openings(Mutex<HashSet<String>>);

impl Openings {
    /// Reserves a conversation, or refuses if the conversation is open or about to be opened.
    pub(crate) async fn begin<'a>(
        &'a self,
        watcher: &Watcher,
        id: &'a str,
    ) -> Result<Opening<'a>, Refusal> {
        if !self.0.lock().insert(id.to_owned()) {
            return Err(Code::Stale.because("that conversation is being opened already"));
        }
        let opening = Opening { openings: self, id };
        past::check_closed(watcher, id).await?;
        Ok(opening)
    }
}

/// Reserves one conversation until it is dropped.
pub struct Opening<'a> {
    openings: &'a Openings,
    id: &'a str,
}

impl Opening<'_> {
    /// Keeps the reservation until `pane` has an agent. From then on, that agent shows that the
    /// conversation is open.
    pub async fn finish(self, watcher: &Watcher, pane: &PaneId) {
        let mut state = watcher.subscribe();
        let started =
            state.wait_for(|state| state.pane(pane).is_some_and(|pane| pane.agent.is_some()));
        _ = timeout(START_TIMEOUT, started).await;
    }
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        self.openings.0.lock().remove(self.id);
    }
}

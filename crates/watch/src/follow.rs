//! Reads one pane for a script, either now or once the pane has a given status.

use std::time::Duration;

use model::{Pane, PaneId, Refusal, Status};
use tokio::time::timeout;

use crate::{Watcher, engine::Need, no_pane, unavailable};

impl Watcher {
    /// Reads the pane again, and waits up to `limit` for the pane to have one of `statuses`.
    /// Returns the pane as it is after the wait. If `statuses` is empty, there is no wait.
    pub async fn follow(
        &self,
        id: &PaneId,
        statuses: &[Status],
        limit: Duration,
    ) -> Result<Pane, Refusal> {
        if let Ok(engine) = self.engine(id) {
            // All panes are listed too, because scripts ask for panes that have only just opened.
            let (all, own) = (engine.ask(Need::Everything), engine.ask(Need::Pane(id.number())));
            tokio::try_join!(all, own).map_err(unavailable)?;
            engine.find_ports().await;
        }
        let mut changes = self.subscribe();
        let waits = |pane: &Pane| !statuses.is_empty() && !statuses.contains(&pane.status);
        let settled = async {
            loop {
                let pane = self.pane(id);
                if !pane.as_ref().is_some_and(waits) || changes.changed().await.is_err() {
                    return pane;
                }
            }
        };
        timeout(limit, settled).await.unwrap_or_else(|_| self.pane(id)).ok_or_else(|| no_pane(id))
    }
}

//! One pane, for scripts: as it is at this moment, or once it has a status.

use std::time::Duration;

use model::{Pane, PaneId, Refusal, Status};
use tokio::time::timeout;

use crate::{Monitor, engine::Need, no_pane, unavailable};

impl Monitor {
    /// Reads the pane again, and gives it once it has one of `statuses`, or as it is after
    /// `patience`. With no statuses, it gives it at once.
    pub async fn follow(
        &self,
        id: &PaneId,
        statuses: &[Status],
        patience: Duration,
    ) -> Result<Pane, Refusal> {
        if let Ok(engine) = self.engine(id) {
            engine.ask(Need::Listed(id.number())).await.map_err(unavailable)?;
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
        timeout(patience, settled)
            .await
            .unwrap_or_else(|_| self.pane(id))
            .ok_or_else(|| no_pane(id))
    }
}

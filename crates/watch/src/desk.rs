//! Finds the panes that are in use at the desk. tmux is asked only on demand, so typing at the desk
//! costs us nothing.

use std::collections::BTreeMap;

use model::{DeskUse, PaneId, Refusal, Timestamp};

use crate::{Watcher, unavailable};

impl Watcher {
    /// The panes that a tmux client is showing, on the tmux server that has the pane `id`.
    pub async fn desk_use(&self, id: &PaneId) -> Result<DeskUse, Refusal> {
        // A hung tmux is not asked, because clients that gave up would fill its listen queue.
        if self.state().trouble.contains_key(id.scope()) {
            return Err(unavailable(tmux::Error::Hung));
        }
        let mut keys = self.engine(id)?.tmux.last_keys().await.map_err(unavailable)?;
        keys.retain(|(number, _)| self.snapshot(&PaneId::new(id.scope(), *number)).is_some());
        // If several clients show one pane, sorting lets the latest key press win.
        keys.sort();
        let (latest, now) = (BTreeMap::from_iter(keys), Timestamp::now().0);
        let idle = |(number, key): (u32, u64)| (number, now.saturating_sub(key * 1000));
        Ok(DeskUse(latest.into_iter().map(idle).collect()))
    }
}

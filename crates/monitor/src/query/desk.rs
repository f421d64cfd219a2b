//! Which panes are in use at the desk. It is asked for, so a key there costs nothing here.

use std::collections::BTreeMap;

use model::{DeskUse, PaneId, Refusal, Timestamp};

use crate::{Monitor, unavailable};

pub async fn read(monitor: &Monitor, id: &PaneId) -> Result<DeskUse, Refusal> {
    // Clients that gave up on a hung tmux would fill its listen queue.
    if monitor.0.state.borrow().trouble.contains_key(id.scope()) {
        return Err(unavailable(tmux::Error::Hung));
    }
    let mut keys = monitor.engine(id)?.tmux.last_keys().await.map_err(unavailable)?;
    keys.retain(|(number, _)| monitor.sight(&PaneId::new(id.scope(), *number)).is_some());
    // Of several clients on one pane, the latest key comes last, and stays.
    keys.sort();
    let (latest, now) = (BTreeMap::from_iter(keys), Timestamp::now().0);
    let idle = |(number, key): (u32, u64)| (number, now.saturating_sub(key * 1000));
    Ok(DeskUse(latest.into_iter().map(idle).collect()))
}

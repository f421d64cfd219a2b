//! Gives each agent's pane the quota of its account.
//!
//! An agent learns the quota only with an answer from its model, so the newest reading among an
//! account's panes counts for all of them.

mod source;
pub mod status_line;

use std::{collections::HashMap, time::Duration};

use model::{QuotaReading, Timestamp};
use tokio::time::sleep;
use watch::{AccountQuota, Event, EventKind, Supervised, Watcher, supervise};

pub(crate) use self::source::Source;

/// A timer stands still while the machine sleeps, so the clock is looked at this often until a
/// window resets.
const RECHECK: Duration = Duration::from_secs(30);

/// The least time between two looks at the shared state.
const ROUND_GAP: Duration = Duration::from_millis(250);

/// Starts the task that shares each account's quota among its panes.
pub fn start(watcher: Watcher) {
    supervise(Accounts { watcher, newest: HashMap::new() });
}

struct Accounts {
    watcher: Watcher,
    /// The newest reading of each account, by the account's name. A reading outlasts its pane.
    newest: HashMap<String, QuotaReading>,
}

impl Supervised for Accounts {
    const NAME: &str = "the task that follows quota";

    async fn run(&mut self) {
        let mut events = self.watcher.events();
        let matters =
            |event: &Event| event.pane.agent.is_some() && event.kind != EventKind::ScreenChanged;
        loop {
            let now = Timestamp::now();
            let wait = self.share(now).map(|reset| reset.since(now).min(RECHECK));
            tokio::select! {
                () = events.wait_for(matters) => sleep(ROUND_GAP).await,
                () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            }
        }
    }
}

impl Accounts {
    /// Annotates the panes, and returns the next time at which one of their windows resets.
    fn share(&mut self, now: Timestamp) -> Option<Timestamp> {
        let state = self.watcher.state().clone();
        let panes = state.panes.values().map(|snapshot| &snapshot.pane);
        let own: Vec<_> =
            panes.filter_map(|pane| Some((pane, state.work(pane)?.quota.as_ref()?))).collect();
        for (_, AccountQuota { account, reading }) in &own {
            if reading.at > self.newest.get(account).map_or(Timestamp(0), |known| known.at) {
                self.newest.insert(account.clone(), reading.clone());
            }
        }
        let mut resets = Vec::new();
        for (pane, AccountQuota { account, .. }) in own {
            let Some(reading) = self.newest.get_mut(account) else { continue };
            reading.windows.retain(|window| window.resets_at > now);
            resets.extend(reading.windows.iter().map(|window| window.resets_at));
            let shared = AccountQuota { account: account.clone(), reading: reading.clone() };
            self.watcher.annotate(pane, |annotations| annotations.quota = Some(shared));
        }
        resets.into_iter().min()
    }
}

//! Warns once when a window of an account's quota is near its end.

use std::time::Duration;

use model::{Account, Pane, QuotaWindow, Timestamp};
use monitor::{Event, EventKind, Supervised};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use crate::{Alert, Audience, Kind, Notifier, channel::Notification, text::Message};

/// Two answers may name slightly different times for the same reset.
const SAME_RESET: Duration = Duration::from_secs(30 * 60);

/// The least time between two looks at the shared state.
const ROUND_GAP: Duration = Duration::from_millis(250);

/// The windows that have been warned of, so that a restart repeats no warning.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Warned {
    windows: Vec<WarnedWindow>,
}

impl store::Stored for Warned {
    const FILE: &str = "quota.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WarnedWindow {
    machine: String,
    account: String,
    name: String,
    resets_at: Timestamp,
}

impl Warned {
    fn has(&self, account: &Account, window: &QuotaWindow) -> bool {
        self.windows.iter().any(|old| {
            let apart = Duration::from_millis(old.resets_at.0.abs_diff(window.resets_at.0));
            (&old.machine, &old.account, &old.name)
                == (&account.machine, &account.name, &window.name)
                && apart <= SAME_RESET
        })
    }

    /// Records a warning. Returns false if another server with the same state folder already has.
    fn claim(&mut self, account: &Account, window: &QuotaWindow, now: Timestamp) -> bool {
        if self.has(account, window) {
            return false;
        }
        self.windows.retain(|old| now.since(old.resets_at) <= SAME_RESET);
        self.windows.push(WarnedWindow {
            machine: account.machine.clone(),
            account: account.name.clone(),
            name: window.name.clone(),
            resets_at: window.resets_at,
        });
        true
    }
}

pub struct Task(pub Notifier);

impl Supervised for Task {
    const NAME: &str = "the task that warns of quota";

    async fn run(&mut self) {
        let mut events = self.0.0.monitor.events();
        let matters = |event: &Event| {
            let mut windows = event.pane.usage.iter().flat_map(|usage| &usage.quota);
            event.kind != EventKind::ScreenChanged && windows.any(calls_for_warning)
        };
        loop {
            events.wait_for(matters).await;
            for account in self.0.0.monitor.accounts() {
                for window in account.quota.iter().filter(|window| calls_for_warning(window)) {
                    self.0.warn(&account, window);
                }
            }
            sleep(ROUND_GAP).await;
        }
    }
}

/// A window that is used up gets no warning, because the turn that it stops is notified.
fn calls_for_warning(window: &QuotaWindow) -> bool {
    window.is_near_end() && window.used_percent < 100
}

impl Notifier {
    /// A warning that no one would get is not recorded, and so can still be sent later.
    fn warn(&self, account: &Account, window: &QuotaWindow) {
        if self.0.warned.read().is_ok_and(|warned| warned.has(account, window)) {
            return;
        }
        let mut audiences = self.audiences();
        audiences.retain(|audience| self.compose_warning(audience, account, window).is_some());
        if audiences.is_empty() {
            return;
        }
        // Without a record, every change to a pane would repeat the warning.
        match self.0.warned.update(|warned| warned.claim(account, window, Timestamp::now())) {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => return tracing::warn!("a warning about quota was not sent: {error}"),
        }
        for audience in audiences {
            let (account, window) = (account.clone(), window.clone());
            tokio::spawn(self.clone().send_with_retries(audience, move |notifier, audience| {
                notifier.compose_warning(audience, &account, &window)
            }));
        }
    }

    /// Returns `None` if the window has reset, the audience has switched messages off, or all of the
    /// account's panes are muted.
    fn compose_warning(
        &self,
        audience: &Audience,
        account: &Account,
        window: &QuotaWindow,
    ) -> Option<Notification> {
        let (settings, now) = (self.0.settings.read().unwrap_or_default(), Timestamp::now());
        let is_wanted = |pane: &Pane| settings.wants(audience, Kind::Notice, pane);
        let panes = account.pane_ids.iter().filter_map(|id| self.0.monitor.pane(id));
        let pane = panes.filter(is_wanted).max_by_key(|pane| pane.updated_at)?;
        let options = self.text_options(self.channels().to(audience)?);
        (window.resets_at > now).then(|| Notification {
            message: Message::quota(account, window, now, options),
            buttons: Vec::new(),
            alerts: vec![Alert { kind: Kind::Notice, pane }],
            address: self.0.config.addresses.best_url(),
        })
    }
}

//! How much of its plan an agent's account has used.

use serde::{Deserialize, Serialize};

use crate::Timestamp;
#[cfg(not(target_arch = "wasm32"))]
use crate::{Pane, PaneId};

/// A period in which an account may use a limited amount.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct QuotaWindow {
    /// The window's length: `5-hour`, `weekly`, or another such as `30-day`.
    pub name: String,
    /// A number from 0 to 100.
    pub used_percent: u8,
    pub resets_at: Timestamp,
}

impl QuotaWindow {
    /// From this percentage on, a window is near its end.
    const NEAR_END: u8 = 90;

    /// A window from an agent's own numbers. `resets_at` is in seconds since 1970.
    pub fn new(minutes: u64, used_percent: f64, resets_at: u64) -> Option<Self> {
        let name = match (minutes.div_ceil(60), minutes / (24 * 60)) {
            (0, _) => return None,
            (_, 7) => "weekly".to_owned(),
            (hours, 0) => format!("{hours}-hour"),
            (_, days) => format!("{days}-day"),
        };
        // Claude Code multiplies a fraction by 100, which can give 56.99999999999999 for 57.
        let used_percent = (used_percent + 0.001).min(100.0) as u8;
        let resets_at = Timestamp(u64::from(u32::try_from(resets_at).ok()?) * 1000);
        Some(Self { name, used_percent, resets_at })
    }

    pub fn is_near_end(&self) -> bool {
        self.used_percent >= Self::NEAR_END
    }
}

/// What one agent has been told about its account's windows, and when.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QuotaReading {
    pub windows: Vec<QuotaWindow>,
    pub at: Timestamp,
}

/// An agent's data folder on one machine, with the quota that its panes share.
#[cfg(not(target_arch = "wasm32"))]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Account {
    pub machine: String,
    /// The same as `usage.account` of the account's panes.
    pub name: String,
    pub quota: Vec<QuotaWindow>,
    pub pane_ids: Vec<PaneId>,
}

#[cfg(not(target_arch = "wasm32"))]
impl Account {
    /// The accounts of `panes` whose quota is known, sorted by machine and name.
    pub fn of<'a>(panes: impl Iterator<Item = &'a Pane>) -> Vec<Self> {
        let mut accounts = std::collections::BTreeMap::new();
        for pane in panes {
            let Some(usage) = pane.usage.as_ref().filter(|usage| !usage.quota.is_empty()) else {
                continue;
            };
            let new = || Self {
                machine: pane.machine.clone(),
                name: usage.account.clone(),
                quota: usage.quota.clone(),
                pane_ids: Vec::new(),
            };
            let account = accounts.entry((&pane.machine, &usage.account)).or_insert_with(new);
            account.pane_ids.push(pane.id.clone());
        }
        accounts.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_named_by_its_length_and_its_use_is_a_whole_percentage() {
        let read = |(minutes, used)| {
            QuotaWindow::new(minutes, used, 1)
                .map(|new| format!("{} {}", new.name, new.used_percent))
        };
        let found = [(300, 0.57 * 100.0), (299, 99.6), (10_080, 104.0), (43_200, -1.0)].map(read);
        assert_eq!(found.map(Option::unwrap), ["5-hour 57", "5-hour 99", "weekly 100", "30-day 0"]);
        assert_eq!(QuotaWindow::new(0, 5.0, 1), None);
        assert_eq!(QuotaWindow::new(300, 5.0, u64::MAX), None);
    }
}

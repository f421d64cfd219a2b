//! The annotation that holds the quota of an agent's account.

use model::{Pane, QuotaReading, UsageLimit};

/// A reading, and the name of the account that the reading is about.
#[derive(Clone, Debug, PartialEq)]
pub struct AccountQuota {
    pub account: String,
    pub reading: QuotaReading,
}

impl AccountQuota {
    pub(crate) fn apply(&self, pane: &mut Pane) {
        let (usage, windows) = (pane.usage.get_or_insert_default(), &self.reading.windows);
        usage.account.clone_from(&self.account);
        usage.quota.clone_from(windows);
        // The pane's own transcript may have an older number, or one of a window that has reset.
        if usage.limit.as_ref().is_none_or(|limit| !limit.reached) {
            let fullest = windows.iter().rev().max_by_key(|window| window.used_percent);
            usage.limit = fullest.map(|window| UsageLimit {
                used_percent: Some(window.used_percent),
                resets_at: Some(window.resets_at),
                ..UsageLimit::default()
            });
        }
    }
}

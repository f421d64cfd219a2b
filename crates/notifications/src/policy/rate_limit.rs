//! Limits how often one audience is notified.

use std::time::Duration;

use model::Timestamp;

use super::after;
use crate::Alert;

/// This many alerts at once become one notification.
pub const BURST: usize = 3;

/// The most notifications in any [`WINDOW`]. Further alerts wait, and are merged.
const PER_WINDOW: usize = 3;
const WINDOW: Duration = Duration::from_secs(10);

/// When the latest notifications went out, oldest first.
#[derive(Default)]
pub struct RateLimit(Vec<Timestamp>);

impl RateLimit {
    /// When the next notification may be sent, or `None` if it may be sent now.
    pub fn busy_until(&mut self, now: Timestamp) -> Option<Timestamp> {
        self.0.retain(|sent| *sent <= now && after(*sent, WINDOW) > now);
        (self.0.len() >= PER_WINDOW).then(|| after(self.0[0], WINDOW))
    }

    /// Makes notifications of `alerts`, and counts them as sent.
    pub fn pack(&mut self, alerts: Vec<Alert>, now: Timestamp) -> Vec<Vec<Alert>> {
        let notifications = match alerts.len() {
            0 => Vec::new(),
            count if count >= BURST || self.0.len() + count > PER_WINDOW => vec![alerts],
            _ => alerts.into_iter().map(|alert| vec![alert]).collect(),
        };
        self.0.extend(notifications.iter().map(|_| now));
        notifications
    }
}

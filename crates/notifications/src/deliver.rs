//! Sends one notification to one audience. Each delivery has a task of its own, so no delivery
//! waits for another.

use std::{collections::BTreeSet, time::Duration};

use model::Timestamp;
use tokio::time::{sleep, timeout};

use crate::{
    Alert, Attempt, Audience, Channel, Kind, Notifier,
    channel::{self, Failure, Notification, web_push::WebPush},
    files::Retry,
    text::{Message, TextOptions},
};

/// The seconds before each retry. They cover anything from a hiccup to a change of network.
const RETRY_DELAYS: [u64; 5] = [1, 5, 20, 60, 300];

/// Every channel as of one moment, whether it is switched on or not.
pub(crate) struct Channels<'a> {
    devices: Vec<WebPush<'a>>,
    services: Vec<&'a dyn Channel>,
}

impl Channels<'_> {
    pub fn iter(&self) -> impl Iterator<Item = &dyn Channel> {
        let devices = self.devices.iter().map(|device| device as &dyn Channel);
        devices.chain(self.services.iter().map(|&service| service as &dyn Channel))
    }

    /// The audience's channel, if the channel is switched on.
    pub fn to(&self, audience: &Audience) -> Option<&dyn Channel> {
        self.iter().find(|channel| channel.is_on() && channel.audience() == *audience)
    }
}

impl Notifier {
    pub(crate) fn channels(&self) -> Channels<'_> {
        let settings = self.0.settings.read().unwrap_or_default();
        let devices = self.0.access.devices().unwrap_or_default().into_iter().map(|device| {
            let subscription = settings.subscriptions.get(&device.id).cloned();
            WebPush { notifier: self, device, subscription }
        });
        Channels { devices: devices.collect(), services: self.0.config.services.all() }
    }

    /// Sends the alerts, and retries those that are still true and not muted.
    pub(crate) async fn deliver(self, audience: Audience, mut alerts: Vec<Alert>) {
        // The notification is worded anew for each attempt, since "names only" may have been chosen
        // in between.
        let fails = async |alerts: Vec<Alert>| match self.compose(&audience, alerts) {
            Some(notification) => {
                matches!(self.send(&audience, &notification).await, Err(Failure::Temporary(_)))
            }
            None => false,
        };
        if !fails(alerts.clone()).await {
            return;
        }
        let entry = |alert: &Alert| Retry {
            audience: audience.clone(),
            uid: alert.pane.uid.clone(),
            kind: alert.kind,
            fingerprint: alert.fingerprint(),
        };
        let entries: BTreeSet<_> = alerts.iter().map(entry).collect();
        let added = entries.clone();
        self.update_notified(|file| file.retrying.extend(added)).await;
        for delay in RETRY_DELAYS {
            sleep(Duration::from_secs(delay)).await;
            // The outage that stops a notification may also have cut off the pane's machine.
            let is_present = |alert: &mut Alert| self.0.monitor.pane(&alert.pane.id).is_some();
            let present = alerts.extract_if(.., is_present);
            let due: Vec<Alert> = present.filter(|alert| self.is_still_due(alert)).collect();
            if !due.is_empty() && fails(due.clone()).await {
                alerts.extend(due);
            }
            if alerts.is_empty() {
                break;
            }
        }
        self.update_notified(move |file| file.retrying.retain(|retry| !entries.contains(retry)))
            .await;
    }

    /// Sends a notification that is about no pane's status. `compose` words it for each attempt, and
    /// returns `None` once it is no longer wanted. A restart ends the retries.
    pub(crate) async fn send_with_retries(
        self,
        audience: Audience,
        compose: impl Fn(&Self, &Audience) -> Option<Notification>,
    ) {
        for delay in [0].into_iter().chain(RETRY_DELAYS) {
            sleep(Duration::from_secs(delay)).await;
            let Some(notification) = compose(&self, &audience) else { break };
            if !matches!(self.send(&audience, &notification).await, Err(Failure::Temporary(_))) {
                break;
            }
        }
    }

    /// Resumes a retry that a restart has cut short, if the pane still shows what the notification
    /// is about.
    pub(crate) async fn resume(self, Retry { audience, uid, kind, fingerprint }: Retry) {
        // A member's panes appear only once the member has connected again.
        let (mut state, mut found) = (self.0.monitor.subscribe(), None);
        let appears = state.wait_for(|state| {
            found = state.all().find(|pane| pane.uid == uid).cloned();
            found.is_some()
        });
        _ = timeout(Duration::from_secs(RETRY_DELAYS.iter().sum()), appears).await.map(drop);
        let Some(pane) = found else { return };
        let is_of_kind = kind == Kind::Notice || Kind::of(&pane) == Some(kind);
        let alert = Alert { kind, pane };
        if is_of_kind && alert.fingerprint() == fingerprint && self.is_still_due(&alert) {
            self.deliver(audience, vec![alert]).await;
        }
    }

    fn is_still_due(&self, alert: &Alert) -> bool {
        let settings = self.0.settings.read().unwrap_or_default();
        let pane = self.0.monitor.pane(&alert.pane.id);
        pane.is_some_and(|pane| alert.holds_for(&pane) && !settings.is_muted(&pane))
    }

    pub(crate) fn text_options(&self, channel: &dyn Channel) -> TextOptions<'_> {
        let config = &self.0.config;
        let names_only = config.names_only || channel.names_only();
        TextOptions { machine: &config.machine, names_only }
    }

    fn compose(&self, audience: &Audience, alerts: Vec<Alert>) -> Option<Notification> {
        let (config, channels) = (&self.0.config, self.channels());
        let channel = channels.to(audience)?;
        let message = Message::of(&alerts, self.text_options(channel));
        let may_answer = channel.may_answer() && !config.server_is_read_only;
        let offers = if may_answer { &message.offers[..] } else { &[] };
        let buttons = self.0.buttons.issue(audience, &alerts.first()?.pane, offers);
        Some(Notification { message, buttons, alerts, address: config.addresses.best_url() })
    }

    /// Makes one attempt, and records its result for Settings and `doctor`.
    pub(crate) async fn send(
        &self,
        audience: &Audience,
        notification: &Notification,
    ) -> Result<(), Failure> {
        // The channel is looked up again, since a device may have been revoked before a retry.
        let channels = self.channels();
        let channel = channels.to(audience).ok_or_else(Failure::switched_off)?;
        // The client is made on first use, because it has to read the system's certificates.
        let result = match self.0.client.get_or_init(channel::client) {
            Ok(client) => channel::send(channel, client, notification).await,
            Err(failure) => Err(failure.clone()),
        };
        let error = result.as_ref().err().map(Failure::to_string);
        if let Some(error) = &error {
            tracing::warn!(to = audience.id(), "a notification failed: {error}");
        }
        self.0.attempts.lock().insert(audience.clone(), Attempt { at: Timestamp::now(), error });
        result
    }
}

//! Tells people that a scheduled reply was not sent.

use model::{AddressedReply, Caller, Refusal};

use crate::{Alert, Audience, Kind, Notifier, channel::Notification, text::Message};

impl monitor::QueueHooks for Notifier {
    fn credential(&self, caller: &Caller) -> Result<Option<String>, Refusal> {
        self.0.access.credential_name(caller)
    }

    /// The person counts on the reply being sent, so no mute or preference holds this notification
    /// back.
    fn report_failure(&self, failed: AddressedReply) {
        for audience in self.audiences() {
            let failed = failed.clone();
            tokio::spawn(self.clone().send_with_retries(audience, move |notifier, audience| {
                notifier.compose_failure(audience, &failed)
            }));
        }
    }
}

impl Notifier {
    fn compose_failure(
        &self,
        audience: &Audience,
        failed: &AddressedReply,
    ) -> Option<Notification> {
        let options = self.text_options(self.channels().to(audience)?);
        let pane = self.0.monitor.pane(&failed.pane_id).filter(|pane| pane.uid == failed.uid);
        Some(Notification {
            message: Message::unsent(failed, pane.as_ref(), options),
            buttons: Vec::new(),
            alerts: pane.into_iter().map(|pane| Alert { kind: Kind::Notice, pane }).collect(),
            address: self.0.config.addresses.best_url(),
        })
    }
}

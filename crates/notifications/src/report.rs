//! How the channels are doing, for Settings and `doctor`.

use model::{Caller, Code, Refusal, Rights, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Audience, Channel, Notifier, channel::Notification, text::Message};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Report {
    /// Each device that has or had a subscription, then ntfy and the webhook if they are set.
    pub channels: Vec<ChannelStatus>,
    /// What is wrong with the files that notifications are kept in.
    pub trouble: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Channel)]
pub struct ChannelStatus {
    /// A device's id, `ntfy` or `webhook`.
    #[schema(value_type = String)]
    pub id: Audience,
    pub name: String,
    /// False for a device whose subscription has ended.
    pub active: bool,
    /// Null if nothing has been sent since the server started.
    pub last: Option<Attempt>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub at: Timestamp,
    /// Null if it was accepted.
    pub error: Option<String>,
}

impl Notifier {
    /// A read-only device sees only its own channel.
    pub fn report(&self, caller: &Caller) -> Report {
        let attempts = self.0.attempts.lock().clone();
        let own = caller.device.clone().map(Audience::Device);
        let sees_all = self.is_owner(caller);
        let status = |channel: &dyn Channel| ChannelStatus {
            id: channel.audience(),
            name: channel.name().to_owned(),
            active: channel.is_on(),
            last: attempts.get(&channel.audience()).cloned(),
        };
        let is_shown = |channel: &ChannelStatus| {
            (channel.active || channel.last.is_some())
                && (sees_all || Some(&channel.id) == own.as_ref())
        };
        let channels = self.channels().iter().map(status).filter(is_shown).collect();
        Report { channels, trouble: self.trouble() }
    }

    /// The name of each service that is switched off, with a sentence on how to switch it on.
    pub fn unconfigured(&self) -> Vec<(String, String)> {
        let advice = |channel: &dyn Channel| {
            let advice = format!("Off. Set {} in config.toml", channel.setting()?);
            Some((channel.name().to_owned(), advice))
        };
        let services = self.0.config.services.all().into_iter();
        services.filter(|channel| !channel.is_on()).filter_map(advice).collect()
    }

    /// Sends a test notification, and returns the result.
    pub async fn test(&self, caller: &Caller, audience: &Audience) -> Result<Attempt, Refusal> {
        if !self
            .report(caller)
            .channels
            .iter()
            .any(|channel| channel.active && channel.id == *audience)
        {
            return Err(Code::NotFound.because("no such channel is switched on"));
        }
        let notification = Notification {
            message: Message::test(),
            buttons: Vec::new(),
            alerts: Vec::new(),
            address: self.0.config.addresses.best_url(),
        };
        let error =
            self.send(audience, &notification).await.err().map(|failure| failure.to_string());
        Ok(Attempt { at: Timestamp::now(), error })
    }

    pub(crate) fn trouble(&self) -> Vec<String> {
        let errors = [
            self.0.settings.read().err(),
            self.0.notified.read().err(),
            self.0.warned.read().err(),
        ];
        errors.into_iter().flatten().map(|error| error.to_string()).collect()
    }

    /// Whether the caller's credential has full rights. `caller.rights` is not used, because on a
    /// read-only server the owner must still be able to manage the channels.
    fn is_owner(&self, caller: &Caller) -> bool {
        let is_full =
            |id: &String| self.device(id).is_some_and(|device| device.rights == Rights::Full);
        caller.device.as_ref().is_none_or(is_full)
    }
}

//! How the channels are doing, for Settings and `doctor`.

use model::{Caller, Code, Refusal, Rights, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Audience, Notifier, channel::Letter, lock, text::Message};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Report {
    /// Each device that has or had a subscription, then ntfy and the webhook if they are set.
    pub channels: Vec<Channel>,
    /// What is wrong with the files that notifications are kept in.
    pub trouble: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Channel {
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
    /// A read-only device is told of its own channel only.
    pub fn report(&self, caller: &Caller) -> Report {
        let (active, attempts) = (self.audiences(), lock(&self.0.attempts).clone());
        let devices = self.0.access.devices().unwrap_or_default().into_iter();
        let all = devices
            .map(|device| (Audience::Device(device.id), device.name))
            .chain([(Audience::Ntfy, "ntfy".into()), (Audience::Webhook, "Webhook".into())]);
        let own = caller.device.clone().map(Audience::Device);
        let sees_all = self.is_owner(caller);
        let channel = |(id, name)| Channel {
            active: active.contains(&id),
            last: attempts.get(&id).cloned(),
            id,
            name,
        };
        let is_shown = |it: &Channel| {
            (it.active || it.last.is_some()) && (sees_all || Some(&it.id) == own.as_ref())
        };
        Report { channels: all.map(channel).filter(is_shown).collect(), trouble: self.trouble() }
    }

    /// Sends a test, and says how that went.
    pub async fn test(&self, caller: &Caller, audience: &Audience) -> Result<Attempt, Refusal> {
        if !self.report(caller).channels.iter().any(|it| it.active && it.id == *audience) {
            return Err(Code::NotFound.because("no such channel is switched on"));
        }
        let letter = Letter { message: Message::test(), buttons: Vec::new(), alerts: Vec::new() };
        let error = self.send(audience, &letter).await.err().map(|failure| failure.to_string());
        Ok(Attempt { at: Timestamp::now(), error })
    }

    pub(crate) fn trouble(&self) -> Vec<String> {
        let errors = [self.0.wishes.read().err(), self.0.notified.read().err()];
        errors.into_iter().flatten().map(|error| error.to_string()).collect()
    }

    /// By its credential alone: on a read-only server, the owner still has channels to look after.
    fn is_owner(&self, caller: &Caller) -> bool {
        let is_full = |id: &String| self.device(id).is_some_and(|it| it.rights == Rights::Full);
        caller.device.as_ref().is_none_or(is_full)
    }
}

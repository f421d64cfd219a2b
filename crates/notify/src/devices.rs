//! Each device's subscription and preferences.

use std::sync::Arc;

use model::{Caller, Code, Device, Refusal};

use crate::{
    Audience, Notifier, Preferences,
    channel::web_push::{PushKey, Subscription},
    lock,
};

/// A device sends its subscription again when it is next opened. So many dead ones are known.
const ENDED: usize = 256;

impl Notifier {
    /// The public key that a browser subscribes with. The first call makes it.
    pub fn public_key(&self) -> Result<String, Refusal> {
        Ok(self.push_key()?.public())
    }

    /// Has the caller's device notified. `key` is the public key that it subscribed with.
    ///
    /// It is `stale` if the browser must give up this subscription and make another.
    pub fn subscribe(
        &self,
        caller: &Caller,
        subscription: Subscription,
        key: Option<&str>,
    ) -> Result<(), Refusal> {
        let device = own_device(caller)?;
        subscription.check(&self.0.config.push_services)?;
        let ours = self.public_key()?;
        if key.is_some_and(|key| key != ours)
            || lock(&self.0.ended).contains(&subscription.endpoint)
        {
            return Err(Code::Stale.because("that subscription has ended; make a new one"));
        }
        let signed_in = self.0.access.devices()?;
        let is_signed_in = |id: &String| signed_in.iter().any(|device| device.id == *id);
        self.change(|wishes| {
            // A browser that is paired again is a new device with the old endpoint.
            wishes
                .subscriptions
                .retain(|id, old| is_signed_in(id) && old.endpoint != subscription.endpoint);
            wishes.preferences.retain(|id, _| is_signed_in(id));
            wishes.subscriptions.insert(device.to_owned(), subscription);
        })
    }

    pub fn unsubscribe(&self, caller: &Caller) -> Result<(), Refusal> {
        let device = own_device(caller)?;
        lock(&self.0.attempts).remove(&Audience::Device(device.to_owned()));
        self.change(|wishes| _ = wishes.subscriptions.remove(device))
    }

    pub fn preferences(&self, device: &str) -> Preferences {
        let wishes = self.0.wishes.read().unwrap_or_default();
        wishes.preferences.get(device).cloned().unwrap_or_default()
    }

    pub fn set_preferences(&self, caller: &Caller, wanted: Preferences) -> Result<(), Refusal> {
        let device = own_device(caller)?;
        self.change(|wishes| _ = wishes.preferences.insert(device.to_owned(), wanted))
    }

    /// A device, unless it has been signed out.
    pub(crate) fn device(&self, id: &str) -> Option<Device> {
        self.0.access.devices().ok()?.into_iter().find(|device| device.id == id)
    }

    pub(crate) fn subscription(&self, audience: &Audience) -> Option<Subscription> {
        let Audience::Device(id) = audience else { return None };
        self.0.wishes.read().ok()?.subscriptions.get(&self.device(id)?.id).cloned()
    }

    /// Forgets a subscription that its service has ended.
    pub(crate) fn prune(&self, Subscription { endpoint, .. }: Subscription) {
        _ = self.change(|wishes| wishes.subscriptions.retain(|_, it| it.endpoint != endpoint));
        let mut ended = lock(&self.0.ended);
        ended.truncate(ENDED - 1);
        ended.push_front(endpoint);
    }

    pub(crate) fn push_key(&self) -> Result<Arc<PushKey>, Refusal> {
        let stored = match self.0.wishes.read().unwrap_or_default().push_key.clone() {
            Some(stored) => Some(stored),
            None => self.change(|wishes| {
                wishes.push_key = wishes.push_key.take().or_else(PushKey::generate);
                wishes.push_key.clone()
            })?,
        };
        let mut key = lock(&self.0.push_key);
        if key.as_ref().map(|key| &key.private) != stored.as_ref() {
            *key = stored.and_then(|stored| PushKey::read(&stored)).map(Arc::new);
        }
        key.clone().ok_or_else(|| {
            Code::Storage
                .because("pushKey in notifications.json is no key; remove it for a new one")
        })
    }
}

fn own_device(caller: &Caller) -> Result<&str, Refusal> {
    let error = "only a paired browser can do this, and the token is none; sign in on the page";
    caller.device.as_deref().ok_or_else(|| Code::BadRequest.because(error))
}

//! Each device's subscription and preferences.

use std::sync::Arc;

use model::{Caller, Code, Device, Refusal};

use crate::{
    Audience, Notifier, Preferences,
    channel::web_push::{PushKey, Subscription},
    digest,
    files::Ended,
};

/// How many ended endpoints are remembered. A device sends its subscription again each time that
/// the app is opened, and must be told to make a new subscription.
const ENDED: usize = 256;

impl Notifier {
    /// The public key that a browser subscribes with. The first call makes the key.
    pub fn public_key(&self) -> Result<String, Refusal> {
        Ok(self.push_key()?.public())
    }

    /// Subscribes the caller's device. `key` is the public key that its browser subscribed with.
    ///
    /// The refusal is `stale` if the browser must give up this subscription and make another.
    pub fn subscribe(
        &self,
        caller: &Caller,
        subscription: Subscription,
        key: Option<&str>,
    ) -> Result<(), Refusal> {
        let device = own_device(caller)?;
        subscription.check(&self.0.config.push_services)?;
        let ours = self.public_key()?;
        let (stored, hash) = (self.0.settings.read(), digest(subscription.endpoint.as_str()));
        let has_ended =
            stored.is_ok_and(|settings| settings.ended.iter().any(|ended| ended.endpoint == hash));
        if key.is_some_and(|key| key != ours) || has_ended {
            return Err(Code::Stale.because("that subscription has ended; make a new one"));
        }
        let signed_in = self.0.access.devices()?;
        let is_signed_in = |id: &String| signed_in.iter().any(|device| device.id == *id);
        self.change(|settings| {
            // A browser that signs in anew is a new device with the old endpoint. The browser will
            // be notified without being asked again, so it must keep its earlier preferences.
            let mut earlier = settings.subscriptions.iter();
            let earlier = earlier.find(|(_, old)| old.endpoint == subscription.endpoint);
            if let Some(kept) = earlier.and_then(|(id, _)| settings.preferences.get(id)).cloned() {
                settings.preferences.entry(device.to_owned()).or_insert(kept);
            }
            settings
                .subscriptions
                .retain(|id, old| is_signed_in(id) && old.endpoint != subscription.endpoint);
            settings.preferences.retain(|id, _| is_signed_in(id));
            settings.subscriptions.insert(device.to_owned(), subscription);
        })
    }

    pub fn unsubscribe(&self, caller: &Caller) -> Result<(), Refusal> {
        let device = own_device(caller)?;
        self.0.attempts.lock().remove(&Audience::Device(device.to_owned()));
        self.change(|settings| {
            settings.subscriptions.remove(device);
            settings.ended.iter_mut().for_each(|ended| _ = ended.device.take_if(|id| id == device));
        })
    }

    /// Whether a device has turned push on and not off, even if its subscription has ended since.
    pub fn wants_push(&self, device: &str) -> bool {
        let settings = self.0.settings.read().unwrap_or_default();
        settings.subscriptions.contains_key(device)
            || settings.ended.iter().any(|ended| ended.device.as_deref() == Some(device))
    }

    /// Whether ntfy or the webhook is on, by which a phone may be notified without push.
    pub fn has_service(&self) -> bool {
        self.0.config.services.all().iter().any(|service| service.is_on())
    }

    /// Copies the preferences of a browser's old device to the new device that the browser has
    /// become.
    pub fn copy_preferences(&self, from: &str, to: &str) -> Result<(), Refusal> {
        self.change(|settings| {
            if let Some(kept) = settings.preferences.get(from).cloned() {
                settings.preferences.insert(to.to_owned(), kept);
            }
        })
    }

    pub fn preferences(&self, device: &str) -> Preferences {
        let settings = self.0.settings.read().unwrap_or_default();
        settings.preferences.get(device).cloned().unwrap_or_default()
    }

    /// Changes the preferences of the caller's device, and returns the new preferences.
    pub fn change_preferences(
        &self,
        caller: &Caller,
        change: impl FnOnce(&mut Preferences),
    ) -> Result<Preferences, Refusal> {
        let device = own_device(caller)?;
        self.change(|settings| change(settings.preferences.entry(device.to_owned()).or_default()))?;
        Ok(self.preferences(device))
    }

    /// A device, unless it has been signed out.
    pub(crate) fn device(&self, id: &str) -> Option<Device> {
        self.0.access.devices().ok()?.into_iter().find(|device| device.id == id)
    }

    /// Forgets a subscription that its service has ended.
    pub(crate) fn prune(&self, Subscription { endpoint, .. }: Subscription) {
        _ = self.change(|settings| {
            let removed = settings
                .subscriptions
                .extract_if(.., |_, subscription| subscription.endpoint == endpoint);
            let device = removed.last().map(|(device, _)| device);
            settings.ended.insert(0, Ended { endpoint: digest(endpoint.as_str()), device });
            settings.ended.truncate(ENDED);
        });
    }

    pub(crate) fn push_key(&self) -> Result<Arc<PushKey>, Refusal> {
        let stored = match self.0.settings.read().unwrap_or_default().push_key.clone() {
            Some(stored) => Some(stored),
            None => self.change(|settings| {
                settings.push_key = settings.push_key.take().or_else(PushKey::generate);
                settings.push_key.clone()
            })?,
        };
        let mut key = self.0.push_key.lock();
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

//! Notifies people when a pane needs them, through each [`Channel`].
//!
//! [`policy`] decides who is notified and when, and [`text`] decides the wording. Neither does any
//! I/O. The rest of the crate feeds them from the monitor, and sends the result.

mod alert;
mod buttons;
mod channel;
mod config;
mod deliver;
mod devices;
mod files;
mod mutes;
pub mod policy;
mod quota;
mod report;
pub mod text;
mod unsent;
mod viewers;
mod watch;

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, OnceLock},
};

use access::Access;
use model::{Caller, Code, PaneId, Refusal, Rights};
use monitor::Monitor;
use parking_lot::Mutex;
use store::Store;

pub use crate::{
    alert::{Alert, Audience, Kind},
    channel::{ANSWER_PATH, Channel, Services, web_push::Subscription},
    config::Config,
    files::{Extent, Preferences},
    report::{Attempt, ChannelStatus, Report},
    viewers::Viewing,
};
use crate::{
    buttons::Buttons,
    channel::{Failure, web_push::PushKey},
    files::{NotificationSettings, Notified},
    viewers::Viewers,
};

/// The running notifier. Clones share it.
#[derive(Clone)]
pub struct Notifier(Arc<Inner>);

struct Inner {
    config: Config,
    monitor: Monitor,
    access: Access,
    settings: Store<NotificationSettings>,
    notified: Store<Notified>,
    warned: Store<quota::Warned>,
    viewers: Viewers,
    buttons: Buttons,
    attempts: Mutex<HashMap<Audience, Attempt>>,

    push_key: Mutex<Option<Arc<PushKey>>>,
    client: OnceLock<Result<reqwest::Client, Failure>>,
}

impl Notifier {
    /// Starts notifying. A damaged file in `folder` is reported, and whatever does not need it
    /// still works.
    pub fn start(config: Config, monitor: Monitor, access: Access, folder: &Path) -> Self {
        let notifier = Self(Arc::new(Inner {
            config,
            monitor,
            access,
            settings: Store::new(folder),
            notified: Store::new(folder),
            warned: Store::new(folder),
            viewers: Viewers::default(),
            buttons: Buttons::default(),
            attempts: Mutex::default(),

            push_key: Mutex::default(),
            client: OnceLock::new(),
        }));
        notifier.trouble().iter().for_each(|trouble| tracing::warn!("{trouble}"));
        monitor::supervise(watch::Watcher(notifier.clone()));
        monitor::supervise(quota::Task(notifier.clone()));
        notifier
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Says that `caller` has this pane on screen.
    pub fn viewing(&self, caller: &Caller, pane: &PaneId) -> Viewing {
        self.0.viewers.add(caller.device.clone(), pane.clone())
    }

    /// Carries out a notification's button, with the rights that its device has now.
    pub async fn answer(&self, token: &str) -> Result<(), Refusal> {
        let spent = || Code::Stale.because("that button is used up or out of date; open the pane");
        let (buttons, action) = self.0.buttons.redeem(token).ok_or_else(spent)?;
        let caller = match buttons.audience.clone() {
            Audience::Device(id) => {
                let signed_out = || Code::Unauthorized.because("this device is signed out");
                let device = self.device(&id).ok_or_else(signed_out)?;
                let name = format!("{} (notification)", device.name);
                Caller { name, device: Some(id), rights: device.rights }
            }
            other => Caller { name: other.into(), device: None, rights: Rights::Full },
        };
        let result = match self.0.access.require_unlocked(&caller) {
            Ok(()) => self.0.monitor.act(&caller, action).await.map(drop),
            locked => locked,
        };
        // Nothing was typed and the prompt may still be open, so the buttons work again later.
        let passing =
            [Code::MachineOffline, Code::TmuxUnavailable, Code::RateLimited, Code::Locked];
        if result.as_ref().is_err_and(|refusal| passing.contains(&refusal.code)) {
            self.0.buttons.keep(buttons);
        }
        result
    }

    /// Every audience whose channel is switched on.
    fn audiences(&self) -> Vec<Audience> {
        self.channels().iter().filter(|channel| channel.is_on()).map(Channel::audience).collect()
    }

    fn change<R>(&self, change: impl FnOnce(&mut NotificationSettings) -> R) -> Result<R, Refusal> {
        Ok(self.0.settings.update(change)?)
    }
}

/// 32 hex digits that stand for `text`.
fn digest(text: &str) -> String {
    hex::encode(&<sha2::Sha256 as sha2::Digest>::digest(text)[..16])
}

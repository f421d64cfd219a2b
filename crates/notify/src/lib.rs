//! Tells people when a pane needs them: by Web Push, ntfy and a webhook.
//!
//! [`policy`] decides who is told and when, and [`text`] what is said; both are pure. The rest
//! feeds them from the monitor and sends the result. It knows panes only as `model` has them.

mod alert;
mod buttons;
mod channel;
mod deliver;
mod devices;
mod files;
pub mod policy;
mod report;
pub mod text;
mod viewers;
mod watch;

use std::{
    collections::{HashMap, VecDeque},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use access::Access;
use model::{Caller, Code, Pane, PaneId, Refusal, Rights, Timestamp};
use monitor::Monitor;
use store::Store;
use url::Url;

pub use crate::{
    alert::{Alert, Audience, Kind},
    channel::{ANSWER_PATH, ntfy::Ntfy, web_push::Subscription},
    files::{Extent, Preferences},
    report::{Attempt, Channel, Report},
    viewers::Viewing,
};
use crate::{
    buttons::Buttons,
    channel::{Failure, web_push::PushKey},
    files::{Mute, Notified, Wishes},
    policy::{Policy, Timing},
    viewers::Viewers,
};

/// The settings, and what the notifier must know of the server.
#[derive(Clone, Default)]
pub struct Config {
    pub ntfy: Option<Ntfy>,
    pub webhook: Option<Url>,
    /// Push services to accept besides those of the main browsers.
    pub push_services: Vec<Url>,
    pub timing: Timing,
    pub names_only: bool,
    pub read_only: bool,
    pub machine: String,
    /// Where the links of ntfy and the webhook lead, with no slash at its end.
    pub address: String,
}

/// The running notifier. Clones share it.
#[derive(Clone)]
pub struct Notifier(Arc<Inner>);

struct Inner {
    config: Config,
    monitor: Monitor,
    access: Access,
    wishes: Store<Wishes>,
    notified: Store<Notified>,
    viewers: Viewers,
    buttons: Buttons,
    attempts: Mutex<HashMap<Audience, Attempt>>,
    /// The endpoints that a push service has ended, newest first.
    ended: Mutex<VecDeque<Url>>,
    push_key: Mutex<Option<Arc<PushKey>>>,
    client: OnceLock<Result<reqwest::Client, Failure>>,
}

impl Notifier {
    /// Starts notifying. A damaged file in `folder` is reported, and all that can do without it works.
    pub fn start(config: Config, monitor: Monitor, access: Access, folder: &Path) -> Self {
        let notifier = Self(Arc::new(Inner {
            config,
            monitor,
            access,
            wishes: Store::new(folder),
            notified: Store::new(folder),
            viewers: Viewers::default(),
            buttons: Buttons::default(),
            attempts: Mutex::default(),
            ended: Mutex::default(),
            push_key: Mutex::default(),
            client: OnceLock::new(),
        }));
        notifier.trouble().iter().for_each(|trouble| tracing::warn!("{trouble}"));
        let told = notifier.0.notified.read().unwrap_or_default().panes.clone();
        let policy = Policy::new(notifier.0.config.timing, told, Timestamp::now());
        tokio::spawn(watch::run(notifier.clone(), policy));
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
        let (audience, action) = self.0.buttons.redeem(token).ok_or_else(spent)?;
        let caller = match audience {
            Audience::Device(id) => {
                let signed_out = || Code::Unauthorized.because("this device is signed out");
                let device = self.device(&id).ok_or_else(signed_out)?;
                let name = format!("{} (notification)", device.name);
                Caller { name, device: Some(id), rights: device.rights }
            }
            other => Caller { name: other.into(), device: None, rights: Rights::Full },
        };
        self.0.monitor.act(&caller, action).await.map(drop)
    }

    /// Silences a pane or its session for everyone, or ends that.
    pub fn mute(
        &self,
        caller: &Caller,
        pane: &Pane,
        extent: Extent,
        muted: bool,
    ) -> Result<(), Refusal> {
        if caller.rights != Rights::Full {
            return Err(Code::ReadOnly.because("a mute is for everyone, so it needs full rights"));
        }
        self.change(|wishes| wishes.set_mute(Mute::of(pane, extent), muted))
    }

    /// Whether there is a mute of just that extent.
    pub fn is_muted(&self, pane: &Pane, extent: Extent) -> bool {
        self.0.wishes.read().is_ok_and(|wishes| wishes.has(&Mute::of(pane, extent)))
    }

    /// Everyone who can be told.
    fn audiences(&self) -> Vec<Audience> {
        let (config, wishes) = (&self.0.config, self.0.wishes.read().unwrap_or_default());
        let devices = self.0.access.devices().unwrap_or_default().into_iter().map(|it| it.id);
        (devices.filter(|id| wishes.subscriptions.contains_key(id)).map(Audience::Device))
            .chain(config.ntfy.as_ref().map(|_| Audience::Ntfy))
            .chain(config.webhook.as_ref().map(|_| Audience::Webhook))
            .collect()
    }

    fn change<R>(&self, change: impl FnOnce(&mut Wishes) -> R) -> Result<R, Refusal> {
        self.0.wishes.update(change).map_err(|error| Code::Storage.because(error.to_string()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 32 hex digits that stand for `text`.
fn digest(text: &str) -> String {
    hex::encode(&ring::digest::digest(&ring::digest::SHA256, text.as_bytes()).as_ref()[..16])
}

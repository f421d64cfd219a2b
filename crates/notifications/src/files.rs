//! The notifier's two state files.

use std::collections::{BTreeMap, BTreeSet};

use model::{Pane, PaneUid};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Audience, Kind, channel::web_push::Subscription, policy::SentPrompt};

/// We are not told when a muted pane closes for good, so past this number the oldest mute is
/// dropped.
const MUTES: usize = 1000;

/// What people have set in the app: subscriptions, preferences and mutes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NotificationSettings {
    /// The private key that push services know us by: PKCS #8, in base 64.
    pub push_key: Option<String>,
    /// By device id.
    pub subscriptions: BTreeMap<String, Subscription>,
    /// By device id.
    pub preferences: BTreeMap<String, Preferences>,
    mutes: Vec<Mute>,
    /// The subscriptions that a push service has ended, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ended: Vec<Ended>,
}

/// A subscription that its push service has ended. The browser is not told, and goes on offering
/// the subscription.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    /// A hash of the endpoint.
    pub endpoint: String,
    /// The device that had the subscription, unless that device has turned notifications off since.
    pub device: Option<String>,
}

impl store::Stored for NotificationSettings {
    const FILE: &str = "notifications.json";
    const VERSION: u32 = 1;
}

impl NotificationSettings {
    pub fn mutes(&self) -> &[Mute] {
        &self.mutes
    }

    pub fn has(&self, mute: &Mute) -> bool {
        self.mutes.contains(mute)
    }

    pub fn is_muted(&self, pane: &Pane) -> bool {
        self.mutes.iter().any(|mute| match mute {
            Mute::Pane(uid) => *uid == pane.uid,
            Mute::Session { scope, name } => *name == pane.session && scope == pane.id.scope(),
        })
    }

    /// False if the pane is muted, or the audience has switched that kind off.
    pub fn wants(&self, audience: &Audience, kind: Kind, pane: &Pane) -> bool {
        let preferences = match audience {
            Audience::Device(id) => self.preferences.get(id),
            Audience::Service(_) => None,
        };
        !self.is_muted(pane) && preferences.is_none_or(|chosen| !chosen.off.contains(&kind))
    }

    pub fn set_mute(&mut self, mute: Mute, muted: bool) {
        self.mutes.retain(|other| *other != mute);
        self.mutes.extend(muted.then_some(mute));
        self.mutes.drain(..self.mutes.len().saturating_sub(MUTES));
    }
}

/// Which notifications one device wants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    /// The kinds that the device has switched off.
    pub off: BTreeSet<Kind>,
    pub names_only: bool,
}

/// How much a mute covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    #[default]
    Pane,
    Session,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mute {
    /// A pane is muted by its uid, so that the mute ends with the pane.
    Pane(PaneUid),
    /// A session is muted by its name, so that the mute also applies to a later session of that
    /// name.
    Session { scope: String, name: String },
}

impl Mute {
    pub fn of(pane: &Pane, extent: Extent) -> Self {
        match extent {
            Extent::Pane => Self::Pane(pane.uid.clone()),
            Extent::Session => {
                Self::Session { scope: pane.id.scope().to_owned(), name: pane.session.clone() }
            }
        }
    }
}

/// The open prompts that have been notified. The list changes often, so it has a file of its own.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notified {
    pub panes: BTreeMap<PaneUid, SentPrompt>,
    /// The notifications of any kind that have failed, and are waiting for a retry.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub retrying: BTreeSet<Retry>,
}

/// A notification that is waiting for a retry. The entry holds none of the pane's text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Retry {
    pub audience: Audience,
    pub uid: PaneUid,
    pub kind: Kind,
    pub fingerprint: String,
}

impl Notified {
    /// Retries end with the process, so at start-up a prompt that was waiting for a retry counts as
    /// not notified.
    pub fn forget_undelivered(&mut self) {
        for Retry { audience, uid, kind, fingerprint } in std::mem::take(&mut self.retrying) {
            let sent = self.panes.get_mut(&uid).filter(|sent| sent.prompt == fingerprint);
            if let (Kind::Waiting, Some(sent)) = (kind, sent) {
                sent.audiences.remove(&audience);
            }
        }
    }
}

impl store::Stored for Notified {
    const FILE: &str = "notified.json";
    const VERSION: u32 = 1;
}

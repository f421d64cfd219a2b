//! What outlives the process.

use std::collections::{BTreeMap, BTreeSet};

use model::Pane;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Kind, channel::web_push::Subscription, policy::Told};

/// Nothing says when a muted pane has closed for good, so the oldest mute gives way.
const MUTES: usize = 1000;

/// What people have asked for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wishes {
    /// The private key that push services know us by: PKCS #8, in base 64.
    pub push_key: Option<String>,
    /// By device id.
    pub subscriptions: BTreeMap<String, Subscription>,
    /// By device id.
    pub preferences: BTreeMap<String, Preferences>,
    mutes: Vec<Mute>,
}

impl store::Stored for Wishes {
    const FILE: &str = "notifications.json";
    const VERSION: u32 = 1;
}

impl Wishes {
    pub fn has(&self, mute: &Mute) -> bool {
        self.mutes.contains(mute)
    }

    pub fn is_muted(&self, pane: &Pane) -> bool {
        [Extent::Pane, Extent::Session].into_iter().any(|extent| self.has(&Mute::of(pane, extent)))
    }

    pub fn set_mute(&mut self, mute: Mute, muted: bool) {
        self.mutes.retain(|other| *other != mute);
        self.mutes.extend(muted.then_some(mute));
        self.mutes.drain(..self.mutes.len().saturating_sub(MUTES));
    }
}

/// What one device wants to hear.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    /// The kinds that it has switched off.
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
    /// By uid, so that it ends with the pane.
    Pane(String),
    /// By name, so that it holds when a session of that name is next made.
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

/// The open prompts that have been told. It changes often, so it is a file of its own.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notified {
    /// By uid.
    pub panes: BTreeMap<String, Told>,
}

impl store::Stored for Notified {
    const FILE: &str = "notified.json";
    const VERSION: u32 = 1;
}

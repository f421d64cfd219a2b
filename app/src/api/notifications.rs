//! Notifications: which kinds this device gets, how each channel is doing, and what is muted.

use leptos::prelude::*;
use model::{PaneUid, Timestamp};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::backend::{Services, authenticated, request_origin},
    model::{Caller, Code, Pane, Rights, session_label},
    notifications::{Audience, Extent, Kind, Notifier, Preferences, Subscription},
};

use crate::wire::{ApiError, QrImage};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NotificationStatus {
    /// What is wrong with the files that notifications are kept in.
    pub trouble: Vec<String>,
    /// `None` for a caller that uses the token, and so is not a paired device.
    pub this_device: Option<DeviceStatus>,
    pub channels: Vec<ChannelRow>,
    /// The name of each channel that is not set up, and how to switch it on.
    pub unconfigured: Vec<(String, String)>,
    pub mutes: Vec<Mute>,
    /// The uid and the description of each pane that can be muted.
    pub panes: Vec<(PaneUid, String)>,
    /// The panes that are muted, by themselves or with their session.
    pub muted_panes: Vec<PaneUid>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DeviceStatus {
    /// Whether the server has a push subscription for the device.
    pub subscribed: bool,
    pub preferences: DevicePreferences,
    /// Whether the server's own setting overrides `preferences.names_only`.
    pub always_names_only: bool,
}

/// Which kinds of notification a device wants.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DevicePreferences {
    pub waiting: bool,
    pub failed: bool,
    pub done: bool,
    pub messages: bool,
    pub names_only: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ChannelRow {
    pub id: String,
    pub name: String,
    /// False for a device whose subscription has ended.
    pub active: bool,
    /// `None` if nothing has been sent since the server started.
    pub last_sent_at: Option<Timestamp>,
    /// Why the last notification could not be sent.
    pub last_error: Option<String>,
    /// Where a phone subscribes to the channel. It is a secret, which read-only access never gets.
    pub subscription: Option<QrImage>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mute {
    Pane {
        uid: PaneUid,
        label: String,
    },
    /// A session is muted by its name, whether or not such a session is running.
    Session {
        scope: String,
        name: String,
        label: String,
        is_running: bool,
    },
}

#[cfg(feature = "ssr")]
impl NotificationStatus {
    pub fn read(Services { notifier, monitor, .. }: &Services, caller: &Caller) -> Self {
        let (report, may_act) = (notifier.report(caller), caller.rights == Rights::Full);
        let own = caller.device.clone().map(Audience::Device);
        let this_device = caller.device.as_deref().map(|device| DeviceStatus {
            subscribed: report
                .channels
                .iter()
                .any(|channel| channel.active && Some(&channel.id) == own.as_ref()),
            preferences: notifier.preferences(device).into(),
            always_names_only: notifier.config().names_only,
        });
        let subscription = |id: &Audience| {
            let mut services = notifier.config().services.all().into_iter().filter(|_| may_act);
            let link = services.find(|service| service.audience() == *id)?.subscription_link()?;
            QrImage::draw(link.as_str(), link.to_string())
        };
        let channels = report.channels.into_iter().map(|channel| ChannelRow {
            subscription: subscription(&channel.id),
            name: if Some(&channel.id) == own.as_ref() {
                "This device".into()
            } else {
                channel.name
            },
            id: channel.id.into(),
            active: channel.active,
            last_sent_at: channel.last.as_ref().map(|attempt| attempt.at),
            last_error: channel.last.and_then(|attempt| attempt.error),
        });
        let unconfigured = notifier.unconfigured().into_iter().filter(|_| may_act);
        let panes = if may_act { monitor.board().panes } else { Vec::new() };
        Self {
            trouble: report.trouble,
            this_device,
            channels: channels.collect(),
            unconfigured: unconfigured.collect(),
            mutes: if may_act { mutes(notifier, &panes) } else { Vec::new() },
            muted_panes: panes
                .iter()
                .filter(|pane| pane.muted)
                .map(|pane| pane.uid.clone())
                .collect(),
            panes: panes.iter().map(|pane| (pane.uid.clone(), describe(pane))).collect(),
        }
    }
}

#[cfg(feature = "ssr")]
fn mutes(notifier: &Notifier, panes: &[Pane]) -> Vec<Mute> {
    let session = |(scope, name): (String, String)| Mute::Session {
        is_running: panes.iter().any(|pane| pane.id.scope() == scope && pane.session == name),
        label: qualified(&scope, session_label(&name)),
        scope,
        name,
    };
    let muted = panes.iter().filter(|pane| notifier.is_muted(pane, Extent::Pane));
    let muted = muted.map(|pane| Mute::Pane { uid: pane.uid.clone(), label: describe(pane) });
    notifier.muted_sessions().into_iter().map(session).chain(muted).collect()
}

/// Puts the name of the machine or tmux server before `name`. The first tmux server of this machine
/// has an empty `scope`, and is not named.
#[cfg(feature = "ssr")]
fn qualified(scope: &str, name: &str) -> String {
    match scope {
        "" => name.to_owned(),
        scope => format!("{scope}/{name}"),
    }
}

#[cfg(feature = "ssr")]
fn describe(pane: &Pane) -> String {
    let place = qualified(pane.id.scope(), pane.place());
    let program = pane.agent_name().unwrap_or(&pane.command);
    match pane.task.as_ref().filter(|_| pane.agent.is_some()) {
        Some(task) => format!("{task} · {place} · {program}"),
        None => format!("{place}:{}.{} · {program}", pane.window_index, pane.pane_index),
    }
}

#[cfg(feature = "ssr")]
impl From<Preferences> for DevicePreferences {
    fn from(Preferences { off, names_only }: Preferences) -> Self {
        let [waiting, failed, done, messages] = Kind::ALL.map(|kind| !off.contains(&kind));
        Self { waiting, failed, done, messages, names_only }
    }
}

/// Changes the one field of [`DevicePreferences`] that has this `name`, and returns all the
/// preferences.
#[server(prefix = "/fn", endpoint = "set_preference")]
pub async fn set_preference(name: String, on: bool) -> Result<DevicePreferences, ApiError> {
    let (services, caller) = authenticated()?;
    let kind = match &*name {
        "names_only" => None,
        "waiting" => Some(Kind::Waiting),
        "failed" => Some(Kind::Failed),
        "done" => Some(Kind::Done),
        "messages" => Some(Kind::Notice),
        _ => return Err(Code::BadRequest.because(format!("there is no setting {name}")).into()),
    };
    let change = |wanted: &mut Preferences| match kind {
        None => wanted.names_only = on,
        Some(kind) if on => _ = wanted.off.remove(&kind),
        Some(kind) => _ = wanted.off.insert(kind),
    };
    Ok(services.notifier.change_preferences(&caller, change)?.into())
}

/// Sends a test notification. The result shows in the channel's row.
#[server(prefix = "/fn", endpoint = "test_channel")]
pub async fn test_channel(channel: String) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    services.notifier.test(&caller, &channel.into()).await?;
    Ok(())
}

/// Mutes or unmutes a pane or its session, for every device.
#[server(prefix = "/fn", endpoint = "set_muted")]
pub async fn set_muted(uid: PaneUid, whole_session: bool, muted: bool) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    let pane = services.monitor.board().panes.into_iter().find(|pane| pane.uid == uid);
    let pane = pane.ok_or_else(|| Code::NotFound.because("that pane has closed"))?;
    let extent = if whole_session { Extent::Session } else { Extent::Pane };
    Ok(services.notifier.mute(&caller, &pane, extent, muted)?)
}

#[server(prefix = "/fn", endpoint = "unmute_session")]
pub async fn unmute_session(
    #[server(default)] scope: String,
    session: String,
) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.notifier.unmute_session(&caller, scope, session)?)
}

/// The public key that a browser subscribes to Web Push with, in base64url.
#[server(prefix = "/fn", endpoint = "push_key")]
pub async fn push_key() -> Result<String, ApiError> {
    Ok(authenticated()?.0.notifier.public_key()?)
}

/// Subscribes this device to Web Push. The request is refused as `stale` if `server_key`, which the
/// browser subscribed with, is no longer the server's key.
#[server(prefix = "/fn", endpoint = "subscribe_push")]
pub async fn subscribe_push(
    endpoint: String,
    p256dh: String,
    auth: String,
    server_key: String,
) -> Result<(), ApiError> {
    let (Services { notifier, .. }, caller) = authenticated()?;
    let endpoint =
        endpoint.parse().map_err(|_| Code::BadRequest.because("the endpoint is not a URL"))?;
    let origin = request_origin().unwrap_or_else(|| notifier.config().addresses.best_url());
    let subscription = Subscription { endpoint, p256dh, auth, origin };
    Ok(notifier.subscribe(&caller, subscription, Some(&server_key))?)
}

#[server(prefix = "/fn", endpoint = "unsubscribe_push")]
pub async fn unsubscribe_push() -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.notifier.unsubscribe(&caller)?)
}

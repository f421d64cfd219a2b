//! What the Settings page shows, and the pairing and revoking of devices.

use leptos::prelude::*;
use model::{Device, LoggedAction, Rights};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::{
        backend::{authenticated, flash, is_plain_form, redirect_plain_form, request_origin},
        wire::{Flash, QrImage},
    },
    model::{Address, Pane, Reach, folder_in_session_name},
    std::hash::{DefaultHasher, Hash, Hasher},
    url::{Host, Url},
};

use super::notifications::NotificationStatus;
use crate::wire::{ApiError, Invitation};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub notifications: NotificationStatus,
    /// This device comes first. A read-only device sees only itself.
    pub devices: Vec<Device>,
    /// The id of this device, or `None` for a caller that uses the token.
    pub own_device: Option<String>,
    /// Empty for a read-only device.
    pub recent_actions: Vec<LoggedAction>,
    /// Changes whenever another field does.
    pub version: String,
}

#[server(prefix = "/fn", endpoint = "read_settings")]
pub async fn read_settings() -> Result<Settings, ApiError> {
    let (services, caller) = authenticated()?;
    let may_act = caller.rights == Rights::Full;
    let is_own = |device: &Device| caller.device.as_ref() == Some(&device.id);
    let mut devices = services.access.devices().unwrap_or_default();
    devices.retain(|device| may_act || is_own(device));
    devices.sort_by_key(|device| !is_own(device));
    let mut recent_actions = if may_act { services.monitor.recent_actions() } else { Vec::new() };
    let panes = services.monitor.board().panes;
    recent_actions
        .iter_mut()
        .for_each(|action| action.target = target_name(&action.target, &panes));
    let settings = Settings {
        notifications: NotificationStatus::read(&services, &caller),
        devices,
        recent_actions,
        own_device: caller.device,
        version: String::new(),
    };
    let mut hasher = DefaultHasher::new();
    serde_json::to_string(&settings).ok().hash(&mut hasher);
    Ok(Settings { version: format!("{:x}", hasher.finish()), ..settings })
}

/// The settings, unless they still have this `version`.
#[server(prefix = "/fn", endpoint = "read_changed_settings")]
pub async fn read_changed_settings(version: String) -> Result<Option<Settings>, ApiError> {
    Ok(Some(read_settings().await?).filter(|settings| settings.version != version))
}

/// What a person calls the pane or the session that the log has as `target`.
#[cfg(feature = "ssr")]
fn target_name(target: &str, panes: &[Pane]) -> String {
    let session = target.split(':').next().unwrap_or(target);
    let Some(folder) = folder_in_session_name(session) else { return target.to_owned() };
    let pane = panes.iter().find(|pane| pane.target == target || pane.session == target);
    pane.and_then(|pane| pane.task.as_deref()).unwrap_or(folder).to_owned()
}

/// Makes a pairing code. A device that has a lock must send `answer`, a challenge signed with its
/// passkey.
#[server(prefix = "/fn", endpoint = "invite_device")]
pub async fn invite_device(rights: Rights, answer: Option<String>) -> Result<Invitation, ApiError> {
    let (services, caller) = authenticated()?;
    let proof = answer.map(|answer| super::lock::prove(&services, &caller, &answer)).transpose()?;
    let code = services.access.invite(rights, &caller, proof)?;
    let draw = |address: String| QrImage::draw(&code.link(&address), address);
    let addresses = reachable_addresses(request_origin(), &services.addresses.all());
    let invitation = Invitation {
        qr_codes: addresses.into_iter().filter_map(draw).collect(),
        valid_minutes: access::CODE_LIFETIME.as_secs() / 60,
        code: code.code,
        rights,
    };
    if with_context(is_plain_form) == Some(true) {
        let shown = Flash { invitation: Some(invitation.clone()), ..Flash::default() };
        redirect_plain_form(&flash::attach("/settings", caller, shown));
    }
    Ok(invitation)
}

#[server(prefix = "/fn", endpoint = "rename_device")]
pub async fn rename_device(device: String, name: String) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.access.rename(&device, &name, Some(&caller))?)
}

/// Signs a device out, which may be the caller's own. With `paired_too`, the devices that it has
/// paired are signed out as well.
#[server(prefix = "/fn", endpoint = "revoke_device")]
pub async fn revoke_device(
    device: String,
    #[server(default)] paired_too: bool,
) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    services.access.revoke(&device, paired_too, Some(&caller))?;
    if caller.device == Some(device) {
        redirect_plain_form("/pair");
    }
    Ok(())
}

/// The addresses that a phone may reach. `origin` is where the asking browser has opened the app;
/// that address is known to work, and so comes first.
#[cfg(feature = "ssr")]
fn reachable_addresses(origin: Option<String>, addresses: &[Address]) -> Vec<String> {
    let origin = origin.filter(|origin| !is_loopback(origin));
    let is_other = |address: &&Address| {
        address.reach != Reach::Loopback && Some(&address.url) != origin.as_ref()
    };
    let others = addresses.iter().filter(is_other).map(|address| address.url.clone());
    origin.clone().into_iter().chain(others).collect()
}

#[cfg(feature = "ssr")]
fn is_loopback(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    })
}

//! Who is signed in, and what they have done.

use leptos::prelude::*;
use model::{Code, Device, LoggedAction, Rights};

use super::page::{Page, ago, button, row, section};

/// A read-only device sees only itself.
pub fn list(page: &Page) -> AnyView {
    let is_own = |device: &Device| page.caller.device.as_ref() == Some(&device.id);
    let mut devices = page.config.access.devices().unwrap_or_default();
    devices.retain(|device| page.may_act() || is_own(device));
    devices.sort_by_key(|device| !is_own(device));
    let entry = |device: Device| {
        let notes = [
            is_own(&device).then(|| "This device".to_owned()),
            (device.rights == Rights::ReadOnly).then(|| "Read-only".to_owned()),
            Some(format!("Paired {}", ago(device.paired_at))),
            (!is_own(&device)).then(|| format!("Seen {}", ago(device.seen_at))),
        ];
        let note = Vec::from_iter(notes.into_iter().flatten()).join(" · ");
        let label = if is_own(&device) { "Sign out" } else { "Revoke" };
        let revoke = button(label, &[("do", "revoke"), ("device", &device.id)]);
        row(device.name, note.into_any(), Some(revoke))
    };
    let pair = page.may_act().then(|| {
        view! {
            <div class="setting pair">
                {button("Pair a device", &[("do", "pair"), ("rights", "full")])}
                {button("Pair read-only", &[("do", "pair"), ("rights", "read-only")])}
            </div>
        }
    });
    section("devices", "Devices", (devices.into_iter().map(entry).collect_view(), pair).into_any())
}

pub fn recent_actions(page: &Page) -> Option<AnyView> {
    let entry = |LoggedAction { at, who, what, target, refused }| {
        let outcome = match refused {
            None => "",
            Some(Code::Unconfirmed) => " · Unconfirmed",
            Some(_) => " · Refused",
        };
        row(format!("{target} · {what}"), format!("{who} · {}{outcome}", ago(at)).into_any(), None)
    };
    let actions = page.may_act().then(|| page.config.monitor.recent_actions())?;
    let content = match actions.is_empty() {
        true => view! { <p class="setting hint">"None since the server started."</p> }.into_any(),
        false => actions.into_iter().map(entry).collect_view().into_any(),
    };
    Some(section("actions", "Recent actions", content))
}

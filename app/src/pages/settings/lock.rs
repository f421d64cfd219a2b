//! Switches this device's passkey lock on and off.

use leptos::{prelude::*, task::spawn_local};

use super::{
    current::CurrentSettings,
    installation::{UNKNOWN, missing_security, use_hydrated},
};
use crate::{
    api::{
        lock::{add_lock, remove_lock},
        with_timeout,
    },
    browser::installation::Installation,
    client::passkey,
    components::Section,
    reactive::{effect, live},
    state::use_app_state,
    wire::ApiError,
};

#[component]
pub fn LockSettings(settings: CurrentSettings) -> impl IntoView {
    let (state, hydrated, busy) = (use_app_state(), use_hydrated(), RwSignal::new(false));
    let is_on = move || state.device_is(|device| device.has_lock);
    // Another tab may have switched the lock since this page was loaded.
    let stored = settings.part(|settings| settings.devices.first().is_some_and(|own| own.has_lock));
    effect(move || state.update_device(|device| device.has_lock = stored.get()));
    let obstacle = move || match hydrated.get() {
        true => obstacle(state.installation),
        false => Some(UNKNOWN.to_owned()),
    };
    let note = move || {
        let time = match state.device.read().as_ref().map_or(0, |device| device.lock_after_seconds)
        {
            seconds if seconds % 60 == 0 => format!("{} min", seconds / 60),
            seconds => format!("{seconds} s"),
        };
        let when = format!("after {time} without use, and to pair another device");
        match is_on() {
            true => format!("On. The passkey is needed {when}"),
            false => obstacle().unwrap_or_else(|| format!("Asks for a passkey {when}")),
        }
    };
    let on_click = move |_| {
        let wanted = !is_on();
        busy.set(true);
        state.notice.set(None);
        spawn_local(async move {
            match switch(wanted).await {
                Ok(()) => state.update_device(|device| device.has_lock = wanted),
                Err(error) => state.notice.set(Some(error.message)),
            }
            settings.reload();
            busy.try_set(false);
        });
    };
    view! {
        <Section id="lock" title="Lock">
            <div class="setting">
                <p>"Passkey lock" " " <small>{live(note)}</small></p>
                <button class="button" data-acts hidden=move || obstacle().is_some() disabled=busy on:click=on_click>
                    {live(move || if is_on() { "Switch off" } else { "Switch on" })}
                </button>
            </div>
        </Section>
    }
    .into_any()
}

async fn switch(on: bool) -> Result<(), ApiError> {
    match on {
        true => with_timeout(add_lock(passkey::create().await?)).await,
        false => with_timeout(remove_lock(passkey::sign().await?)).await,
    }
}

/// What a passkey still needs in this browser.
fn obstacle(installation: Installation) -> Option<String> {
    let host = window().location().hostname().unwrap_or_default();
    let is_address = host.starts_with('[') || host.chars().all(|c| c.is_ascii_digit() || c == '.');
    Some(match missing_security(installation) {
        Some(missing) => format!("It needs {missing}."),
        None if is_address => "It needs a host name, and this is an IP address.".into(),
        None if !passkey::is_supported() => "This browser has no passkeys.".into(),
        None => return None,
    })
}

//! Installing the app, and keeping the screen on.

use leptos::prelude::*;

use crate::{
    browser::installation::{Installation, can_keep_awake, is_ios},
    components::Section,
    reactive::{effect, live},
    state::use_app_state,
};

/// The text that is shown in place of anything that only the browser knows, until the wasm has
/// loaded.
pub const UNKNOWN: &str = "Checking this browser…";

pub const ADD_TO_HOME: &str = "tap Share, then Add to Home Screen";

const NEEDS_HTTPS: &str = "HTTPS with a trusted certificate, and this address is plain HTTP. Put \
    Tailscale or a Cloudflare Tunnel in front, or set tls_cert and tls_key in config.toml";

const NEEDS_TRUST: &str = "a certificate that this device trusts; passing the browser's warning is \
    not enough. Tailscale and Cloudflare Tunnel each bring one";

/// What this address lacks for a service worker, which both push and installation need.
pub fn missing_security(installation: Installation) -> Option<&'static str> {
    match window().is_secure_context() {
        true => installation.untrusted.get().then_some(NEEDS_TRUST),
        false => Some(NEEDS_HTTPS),
    }
}

/// Whether the wasm has taken over this component. Until then the component must show what the
/// server rendered.
pub fn use_hydrated() -> ReadSignal<bool> {
    let (hydrated, set_hydrated) = signal(false);
    effect(move || set_hydrated.set(true));
    hydrated
}

#[component]
pub fn AppSettings() -> impl IntoView {
    let (installation, hydrated) = (use_app_state().installation, use_hydrated());
    let status = move || if hydrated.get() { describe(installation) } else { UNKNOWN.to_owned() };
    let awake_note = move || match hydrated.get() && !can_keep_awake() {
        true if window().is_secure_context() => "This browser can't",
        true => "This needs HTTPS too",
        false => "While the app is in front",
    };
    view! {
        <Section id="installation" title="App">
            <div class="setting">
                <p>{live(status)}</p>
                <button
                    class="button"
                    hidden=move || !(hydrated.get() && installation.installable.get())
                    on:click=move |_| installation.install()
                >
                    "Install"
                </button>
            </div>
            <label class="setting">
                <span>"Keep the screen on" " " <small>{live(awake_note)}</small></span>
                <input
                    type="checkbox"
                    disabled=move || !(hydrated.get() && can_keep_awake())
                    prop:checked=installation.keep_awake
                    on:change=move |event| installation.set_keep_awake(event_target_checked(&event))
                />
            </label>
        </Section>
    }
    .into_any()
}

fn describe(installation: Installation) -> String {
    match missing_security(installation) {
        _ if installation.installed.get() => "Installed".to_owned(),
        Some(missing) => format!("Installation needs {missing}."),
        None if installation.installable.get() => "Not installed".to_owned(),
        None if is_ios() => format!("To install it, {ADD_TO_HOME}."),
        None => {
            "To install it, choose Install app or Add to Home screen in the browser's menu.".into()
        }
    }
}

//! Web Push on this device, and what it is told of.

use futures_util::future::LocalBoxFuture;
use leptos::{prelude::*, task::spawn_local};
use web_sys::HtmlInputElement;

use super::{
    CurrentSettings,
    installation::{ADD_TO_HOME, UNKNOWN, missing_security, use_hydrated},
};
use crate::{
    api::{
        ApiError, field,
        notifications::{DevicePreferences, DeviceStatus, SetPreferences},
    },
    browser::{
        installation::{Installation, is_ios},
        push,
    },
    components::{FormAction, Section, ServerForm},
    state::use_app_state,
};

#[component]
pub fn PushSettings(settings: CurrentSettings) -> impl IntoView {
    let device = settings.part(|it| it.notifications.this_device.clone());
    let subscribed = Memo::new(move |_| device.read().as_ref().is_some_and(|it| it.subscribed));
    view! {
        <Section id="notifications" title="Notifications on this device">
            <PushSwitch settings subscribed />
            <Show when=move || subscribed.get()>
                {device.get_untracked().map(|device| view! { <Preferences device /> })}
            </Show>
        </Section>
    }
    .into_any()
}

/// Push is on only if both the server and the browser have the subscription.
#[component]
fn PushSwitch(settings: CurrentSettings, subscribed: Memo<bool>) -> impl IntoView {
    let (state, hydrated) = (use_app_state(), use_hydrated());
    let (installation, failure) = (state.installation, RwSignal::new(None::<String>));
    let in_browser = Memo::new(move |_| installation.push.get().filter(|_| hydrated.get()));
    let busy = move || hydrated.get() && installation.push_busy.get();
    // A subscription may be renewed just after the settings were read.
    Effect::new(move || {
        if in_browser.get() == Some(true) && !subscribed.get_untracked() {
            settings.reload();
        }
    });
    let switch = move |change: LocalBoxFuture<'static, Result<(), ApiError>>| {
        spawn_local(async move {
            failure.try_set(change.await.err().map(|error| error.message));
            settings.reload();
        });
    };
    let is_on = move || in_browser.get() == Some(true) && subscribed.get();
    let can_turn_on = move || in_browser.get().is_some() && Obstacle::find(installation).is_none();
    let status = move || match in_browser.get().map(|_| Obstacle::find(installation)) {
        None => UNKNOWN.to_owned(),
        Some(Some(obstacle)) => obstacle.advice(),
        Some(None) => match failure.get() {
            Some(failure) => format!("That failed: {failure}"),
            None => if is_on() { "On" } else { "Off" }.to_owned(),
        },
    };
    view! {
        <div class="setting">
            <p role="status">{status}</p>
            <button
                class="button main"
                data-acts
                hidden=move || is_on() || !can_turn_on()
                disabled=busy
                on:click=move |_| switch(Box::pin(push::turn_on(state)))
            >
                "Turn on"
            </button>
            <button
                class="button"
                data-acts
                hidden=move || !is_on()
                disabled=busy
                on:click=move |_| switch(Box::pin(push::turn_off(state)))
            >
                "Turn off"
            </button>
        </div>
    }
    .into_any()
}

/// What push still needs in this browser.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// With what the address lacks.
    Insecure(&'static str),
    NotInstalled,
    Unsupported,
    Blocked,
}

impl Obstacle {
    pub fn find(installation: Installation) -> Option<Self> {
        Some(match missing_security(installation) {
            Some(missing) => Self::Insecure(missing),
            None if is_ios() && !installation.installed.get() => Self::NotInstalled,
            None if !push::is_supported() => Self::Unsupported,
            None if push::is_blocked() => Self::Blocked,
            None => return None,
        })
    }

    fn advice(self) -> String {
        match self {
            Self::Insecure(missing) if window().is_secure_context() => {
                format!("Push needs {missing}.")
            }
            Self::Insecure(missing) => {
                format!("Push needs {missing}. Or use ntfy, which works as things are.")
            }
            Self::NotInstalled => format!(
                "Push needs the installed app, on iOS 16.4 or later: {ADD_TO_HOME}, open it from \
                 there, and come back to Settings."
            ),
            Self::Unsupported => {
                "This browser has no Web Push, or not in a private window. Use another, or ntfy."
                    .into()
            }
            Self::Blocked => "Notifications are blocked for this site. Allow them in the settings \
                 of the browser or the phone, and reload."
                .into(),
        }
    }
}

/// Each change is saved at once.
#[component]
fn Preferences(device: DeviceStatus) -> impl IntoView {
    let (wanted, forced) = (device.preferences, device.always_names_only);
    view! {
        <ServerForm action={FormAction::new::<SetPreferences>()} repeatable=true>
            <Preference
                name=field!(DevicePreferences.waiting)
                checked=wanted.waiting
                title="Waiting"
                note="A pane needs an answer"
            />
            <Preference
                name=field!(DevicePreferences.failed)
                checked=wanted.failed
                title="Failed"
                note="A turn or a command ended in an error"
            />
            <Preference
                name=field!(DevicePreferences.done)
                checked=wanted.done
                title="Done"
                note="After long work, work that you sent, or with a question"
            />
            <Preference
                name=field!(DevicePreferences.messages)
                checked=wanted.messages
                title="Messages"
                note="What a program or a script sends itself"
            />
            <Preference
                name=field!(DevicePreferences.names_only)
                checked=wanted.names_only || forced
                fixed=forced
                title="Names only"
                note="Leave out commands, questions and output"
            />
        </ServerForm>
    }
    .into_any()
}

#[component]
fn Preference(
    name: &'static str,
    checked: bool,
    #[prop(optional)] fixed: bool,
    title: &'static str,
    note: &'static str,
) -> impl IntoView {
    let hydrated = use_hydrated();
    let save = |event| {
        event_target::<HtmlInputElement>(&event).form().map(|form| form.request_submit());
    };
    view! {
        <label class="setting">
            <span>{title} " " <small>{note}</small></span>
            <input
                type="checkbox"
                name=format!("{}[{name}]", field!(SetPreferences.wanted))
                value="true"
                checked=checked
                disabled=move || fixed || !hydrated.get()
                on:change=save
            />
        </label>
    }
    .into_any()
}

//! Web Push on this device, and which kinds of notification the device gets.

use futures_util::future::LocalBoxFuture;
use leptos::{prelude::*, task::spawn_local};
use web_sys::HtmlInputElement;

use super::{
    current::CurrentSettings,
    installation::{ADD_TO_HOME, UNKNOWN, missing_security, use_hydrated},
};
use crate::{
    api::{
        field,
        notifications::{DevicePreferences, DeviceStatus, set_preference},
        with_timeout,
    },
    browser::installation::{Installation, is_ios},
    client::push,
    components::Section,
    reactive::{When, effect, live, memo},
    state::use_app_state,
    wire::ApiError,
};

#[component]
pub fn PushSettings(settings: CurrentSettings) -> impl IntoView {
    let subscribed = settings.part(|settings| {
        settings.notifications.this_device.as_ref().is_some_and(|device| device.subscribed)
    });
    view! {
        <Section id="notifications" title="Notifications on this device">
            <PushSwitch settings subscribed />
            <When is=move || subscribed.get()>
                {PREFERENCES.map(|preference| check_box(settings, preference)).into_iter().collect_view()}
            </When>
        </Section>
    }
    .into_any()
}

/// Push is on only if both the server and the browser have the subscription.
#[component]
fn PushSwitch(settings: CurrentSettings, subscribed: Memo<bool>) -> impl IntoView {
    let (state, hydrated) = (use_app_state(), use_hydrated());
    let (installation, failure) = (state.installation, RwSignal::new(None::<String>));
    let in_browser = memo(move || installation.push.get().filter(|_| hydrated.get()));
    let busy = move || hydrated.get() && installation.push_busy.get();
    effect(move || untrack(|| push::watch(state)));
    // A subscription may be renewed just after the settings were read.
    effect(move || {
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
            <p role="status">{live(status)}</p>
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
    /// The address is not secure enough. The text says what it lacks.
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

/// A check box: its field's name, its title, its note, and whether it is ticked.
type Preference = (&'static str, &'static str, &'static str, fn(&DeviceStatus) -> bool);

const NAMES_ONLY: &str = field!(DevicePreferences.names_only);

const PREFERENCES: [Preference; 5] = [
    (field!(DevicePreferences.waiting), "Waiting", "A pane needs an answer", |device| {
        device.preferences.waiting
    }),
    (
        field!(DevicePreferences.failed),
        "Failed",
        "A turn or a command ended in an error",
        |device| device.preferences.failed,
    ),
    (
        field!(DevicePreferences.done),
        "Done",
        "After long work, work that you sent, or with a question",
        |device| device.preferences.done,
    ),
    (
        field!(DevicePreferences.messages),
        "Messages",
        "What a program sends itself, and quota that is running out",
        |device| device.preferences.messages,
    ),
    (NAMES_ONLY, "Names only", "Leave out commands, questions and output", |device| {
        device.preferences.names_only || device.always_names_only
    }),
];

/// The check box of one preference. It saves only that preference, and shows the server's value
/// unless a change is on its way.
fn check_box(settings: CurrentSettings, (name, title, note, is_on): Preference) -> impl IntoView {
    let (hydrated, notice) = (use_hydrated(), use_app_state().notice);
    let holds = move |test: fn(&DeviceStatus) -> bool| {
        settings.0.read().notifications.this_device.as_ref().is_some_and(test)
    };
    let save = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let before = untrack(|| holds(is_on));
        spawn_local(async move {
            let saved = with_timeout(set_preference(name.to_owned(), input.checked())).await;
            notice.set(saved.as_ref().err().map(|error| error.message.clone()));
            match saved {
                Ok(saved) => {
                    _ = settings.0.try_update(|settings| {
                        settings
                            .notifications
                            .this_device
                            .as_mut()
                            .map(|device| device.preferences = saved)
                    })
                }
                Err(_) => {
                    input.set_checked(before);
                    settings.reload();
                }
            }
        });
    };
    view! {
        <label class="setting">
            <span>{title} " " <small>{note}</small></span>
            <input
                type="checkbox"
                checked=untrack(|| holds(is_on))
                prop:checked=move || holds(is_on)
                disabled=move || !hydrated.get() || (name == NAMES_ONLY && holds(|device| device.always_names_only))
                on:change=save
            />
        </label>
    }
}

//! Leads a device through installing the app and turning notifications on, one step at a time.
//!
//! Only the browser knows the step, so the line appears after the page has loaded. It is below the
//! list, where it moves no row.

use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::{notifications::test_channel, with_timeout},
    browser::storage,
    client::push,
    display::Icon,
    pages::settings::{ADD_TO_HOME, Obstacle},
    reactive::{effect, live, memo},
    state::{AppState, use_app_state},
};

const DISMISSED: &str = "next-step-dismissed";

#[derive(Clone, Copy, PartialEq)]
enum Step {
    AddToHomeScreen,
    TurnOn,
    /// Push was turned on here a moment ago.
    Test,
    Tested,
    /// Push can't be turned on here, and Settings says why.
    Impossible,
}

impl Step {
    /// What a device without push must do, if that is worth saying.
    fn towards_push(state: AppState) -> Option<Self> {
        let had_push = state.device_is(|device| device.wants_push);
        match Obstacle::find(state.installation) {
            None => Some(Self::TurnOn),
            // Safari counts as the same device as the app that was installed from it. If that
            // device has push, the app is installed already.
            Some(Obstacle::NotInstalled) => (!had_push).then_some(Self::AddToHomeScreen),
            Some(_) if !had_push && state.device_is(|device| device.has_other_channel) => None,
            Some(_) => Some(Self::Impossible),
        }
    }

    fn text(self) -> String {
        match self {
            Self::AddToHomeScreen => {
                format!("To be notified, install the app: {ADD_TO_HOME}. Then open it from there.")
            }
            Self::TurnOn => "Notifications are off on this device.".into(),
            Self::Test => "Notifications are on.".into(),
            Self::Tested => "Did the test arrive?".into(),
            Self::Impossible => "This device will not be notified.".into(),
        }
    }
}

#[component]
pub fn NextStep() -> impl IntoView {
    let state = use_app_state();
    let installation = state.installation;
    let (dismissed, after_turning_on) = (RwSignal::new(true), RwSignal::new(None));
    effect(move || {
        // Once push has worked, the line may show again if push is lost.
        if installation.push.get() == Some(true) {
            storage::save_setting(DISMISSED, "");
        }
        dismissed.set(storage::setting(DISMISSED).is_some_and(|value| !value.is_empty()));
    });
    let step = memo(move || {
        let is_shown = !dismissed.get() && state.device.read().is_some();
        match installation.push.get().filter(|_| is_shown)? {
            true => after_turning_on.get(),
            false => Step::towards_push(state),
        }
    });
    let dismiss = move |_| {
        if installation.push.get() == Some(false) {
            storage::save_setting(DISMISSED, "yes");
        }
        dismissed.set(true);
    };
    let turn_on = move |_| {
        let turned_on = push::turn_on(state);
        spawn_local(async move {
            match turned_on.await {
                Ok(()) => _ = after_turning_on.try_set(Some(Step::Test)),
                Err(error) => state.notice.set(Some(error.message)),
            }
        });
    };
    let test = move |_| {
        let device = state.device.get().unwrap_or_default().id;
        after_turning_on.set(Some(Step::Tested));
        spawn_local(async move {
            if let Err(error) = with_timeout(test_channel(device)).await {
                state.notice.set(Some(error.message));
            }
        });
    };
    let line = move |step: Step| {
        let control = match step {
            Step::AddToHomeScreen => ().into_any(),
            Step::TurnOn => view! {
                <button data-acts hidden=move || !installation.installable.get() on:click=move |_| installation.install()>
                    "Install"
                </button>
                <button data-acts disabled=installation.push_busy on:click=turn_on>"Turn on"</button>
            }
            .into_any(),
            Step::Test => view! { <button data-acts on:click=test>"Send a test"</button> }.into_any(),
            Step::Tested => view! { <a href="/settings#channels">"If not, see why"</a> }.into_any(),
            Step::Impossible => view! { <a href="/settings#notifications">"See why"</a> }.into_any(),
        };
        view! {
            <aside class="next-step" aria-label="Next step">
                <Icon name="bell" />
                <p>{step.text()}</p>
                {control}
                <button class="tool" aria-label="Hide this line" on:click=dismiss><Icon name="close" /></button>
            </aside>
        }
    };
    live(move || step.get().map(line))
}

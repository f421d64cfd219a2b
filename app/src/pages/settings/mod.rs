//! The Settings page.

mod channels;
mod current;
mod device_row;
mod devices;
mod installation;
mod lock;
mod mutes;
mod push;
mod qr_code;

use leptos::prelude::*;

use self::{
    channels::{Channels, OtherChannels},
    current::CurrentSettings,
    devices::{Devices, NewDevice, RecentActions},
    installation::AppSettings,
    lock::LockSettings,
    mutes::Mutes,
    push::PushSettings,
};
pub use self::{installation::ADD_TO_HOME, push::Obstacle};
use crate::{
    api::{
        self,
        settings::{Settings, read_settings},
    },
    components::{Loaded, SubPage},
    reactive::live,
    state::use_app_state,
};

#[component]
pub fn SettingsPage() -> impl IntoView {
    let settings = api::resource(|| (), |()| read_settings());
    view! {
        <SubPage title="Settings" back="/".to_owned() class="settings">
            <Loaded resource=settings view={|loaded| view! { <Sections loaded /> }.into_any()} />
        </SubPage>
    }
    .into_any()
}

#[component]
fn Sections(loaded: Settings) -> impl IntoView {
    let state = use_app_state();
    let is_device = loaded.own_device.is_some();
    let has_push =
        loaded.notifications.this_device.as_ref().is_some_and(|device| device.subscribed);
    let has_lock = loaded.devices.first().is_some_and(|own| own.has_lock);
    let has_mutes = !loaded.notifications.mutes.is_empty();
    let settings = CurrentSettings::follow(loaded);
    let invitation = RwSignal::new(state.flash.read_value().invitation.clone());
    // A code signs in one device, so it is of no more use once a device has been added.
    let devices = settings.part(|settings| settings.devices.len());
    let drop_code = move |now: &usize, before: Option<&usize>, _| {
        if before.is_some_and(|before| now > before) {
            invitation.set(None);
        }
    };
    Effect::watch(move || devices.get(), drop_code, false);
    // What is set up comes first. The order stays while the page is open, so that nothing moves
    // away from the finger that has just switched it on.
    let mut sections = vec![
        (has_push, is_device.then(|| view! { <PushSettings settings /> }).into_any()),
        (true, view! { <Channels settings /> }.into_any()),
        (true, view! { <Devices settings invitation /> }.into_any()),
        (has_lock, is_device.then(|| view! { <LockSettings settings /> }).into_any()),
        (has_mutes, view! { <Mutes settings /> }.into_any()),
        (false, view! { <AppSettings /> <OtherChannels settings /> }.into_any()),
    ];
    sections.sort_by_key(|(is_set_up, _)| !is_set_up);
    let trouble = settings.part(|settings| settings.notifications.trouble.clone());
    let alert = |text| view! { <p class="refusal" role="alert">{text}</p> };
    view! {
        {live(move || trouble.get().into_iter().map(alert).collect_view())}
        {live(move || invitation.get().map(|invitation| view! { <NewDevice invitation /> }))}
        {sections.into_iter().map(|(_, section)| section).collect_view()}
        {state.may_act.then(|| view! { <RecentActions settings /> })}
        <p class="hint">{concat!("Agent Monitor ", env!("CARGO_PKG_VERSION"))}</p>
    }
    .into_any()
}

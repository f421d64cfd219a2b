//! The Settings page.

mod channels;
mod current;
mod device_row;
mod devices;
mod installation;
mod lock;
mod mutes;
mod push;

use leptos::prelude::*;

use self::{
    channels::Channels,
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
    browser::listen_while_mounted,
    components::{Loaded, SubPage},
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
    let settings = CurrentSettings(RwSignal::new(loaded));
    // Another tab or device may have changed the settings meanwhile.
    for event in ["focus", "visibilitychange"] {
        listen_while_mounted(event, move |_| settings.reload());
    }
    let invitation = RwSignal::new(state.flash.read_value().invitation.clone());
    let trouble = settings.part(|settings| settings.notifications.trouble.clone());
    let alert = |text| view! { <p class="refusal" role="alert">{text}</p> };
    view! {
        {move || trouble.get().into_iter().map(alert).collect_view()}
        {move || invitation.get().map(|invitation| view! { <NewDevice invitation /> })}
        {is_device.then(|| view! { <PushSettings settings /> })}
        <Channels settings />
        <Mutes settings />
        <AppSettings />
        {is_device.then(|| view! { <LockSettings settings /> })}
        <Devices settings invitation />
        {state.may_act.then(|| view! { <RecentActions settings /> })}
        <p class="hint">{concat!("Agent Monitor ", env!("CARGO_PKG_VERSION"))}</p>
    }
    .into_any()
}

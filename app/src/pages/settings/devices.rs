//! Who is signed in, how to sign in another device, and what they have all done.

use leptos::{ev::MouseEvent, html::Div, prelude::*, task::spawn_local};
use model::{Code, LoggedAction, Rights, ago};

use super::{current::CurrentSettings, device_row::DeviceRow, qr_code::QrCode};
use crate::{
    api::{
        field,
        settings::{InviteDevice, invite_device},
        with_timeout,
    },
    client::passkey,
    components::{FormAction, Row, Section, ServerForm},
    reactive::{effect, live},
    state::use_app_state,
    wire::{Invitation, QrImage},
};

#[component]
pub fn Devices(
    settings: CurrentSettings,
    /// Gets each new pairing code.
    invitation: RwSignal<Option<Invitation>>,
) -> impl IntoView {
    let devices = settings.part(|settings| settings.devices.clone());
    view! {
        <Section id="devices" title="Devices">
            <For each=move || devices.get() key=|device| (device.id.clone(), device.name.clone()) let:device>
                <DeviceRow settings device />
            </For>
            {use_app_state().may_act.then(|| view! { <PairButtons invitation /> })}
        </Section>
    }
    .into_any()
}

#[component]
fn PairButtons(invitation: RwSignal<Option<Invitation>>) -> impl IntoView {
    let (state, busy) = (use_app_state(), RwSignal::new(false));
    let action =
        FormAction::on_success::<InviteDevice>(move |new| _ = invitation.try_set(Some(new)));
    // A device that has a lock sends a signed challenge along, which a form can't wait for.
    let with_passkey = move |event: MouseEvent, rights| {
        if !state.device_is(|device| device.has_lock) {
            return;
        }
        event.prevent_default();
        busy.set(true);
        state.notice.set(None);
        spawn_local(async move {
            let invite =
                async { with_timeout(invite_device(rights, Some(passkey::sign().await?))).await };
            match invite.await {
                Ok(new) => _ = invitation.try_set(Some(new)),
                Err(error) => state.notice.set(Some(error.message)),
            }
            busy.try_set(false);
        });
    };
    let button = move |rights, value: &'static str, label: &'static str| {
        let on_click = move |event| with_passkey(event, rights);
        view! {
            <button class="button" name=field!(InviteDevice.rights) value=value disabled=busy on:click=on_click>
                {label}
            </button>
        }
    };
    view! {
        <ServerForm action class="setting pair">
            {button(Rights::Full, "full", "Pair a device")}
            {button(Rights::ReadOnly, "read-only", "Pair read-only")}
        </ServerForm>
    }
    .into_any()
}

/// A new pairing code, to scan or to type.
#[component]
pub fn NewDevice(invitation: Invitation) -> impl IntoView {
    let Invitation { code, rights, valid_minutes, qr_codes } = invitation;
    let element = NodeRef::<Div>::new();
    // The code appears at the top of the page, and the button that asked for it is further down.
    effect(move || _ = element.get().map(|element| element.scroll_into_view_with_bool(false)));
    let device = if rights == Rights::ReadOnly { "read-only device" } else { "device" };
    let hint =
        format!("Type or scan it. It signs in one {device}, within {valid_minutes} minutes.");
    let unreachable = qr_codes.is_empty().then_some(
        "A phone can't reach this address. On your own Wi-Fi, start the server with --host 0.0.0.0. \
         From anywhere, put Tailscale or a tunnel in front, and give --public-url.",
    );
    let figure = |QrImage { address, svg }| view! { <QrCode svg>{address}</QrCode> };
    view! {
        <Section id="invitation" title="New device">
            <div node_ref=element class="invitation">
                <output aria-label="Pairing code">{code}</output>
                <p class="hint">{hint}</p>
                {qr_codes.into_iter().map(figure).collect_view()}
                {unreachable.map(|text| view! { <p class="hint">{text}</p> })}
            </div>
        </Section>
    }
    .into_any()
}

#[component]
pub fn RecentActions(settings: CurrentSettings) -> impl IntoView {
    let (actions, now) =
        (settings.part(|settings| settings.recent_actions.clone()), use_app_state().board.now);
    let row = move |LoggedAction { at, who, what, target, refused }| {
        let outcome = match refused {
            None => "",
            Some(Code::Unconfirmed) => " · Unconfirmed",
            Some(_) => " · Refused",
        };
        let note = Signal::derive(move || format!("{who} · {}{outcome}", ago(now.get(), at)));
        view! { <Row title=format!("{target} · {what}") note /> }
    };
    let rows = move || match actions.get() {
        none if none.is_empty() => {
            view! { <p class="setting hint">"None since the server started."</p> }.into_any()
        }
        all => all.into_iter().map(row).collect_view().into_any(),
    };
    view! { <Section id="actions" title="Recent actions">{live(rows)}</Section> }.into_any()
}

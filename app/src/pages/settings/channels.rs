//! How each notification channel is doing.

use leptos::prelude::*;
use model::ago;

use super::{current::CurrentSettings, qr_code::QrCode};
use crate::{
    api::{
        field,
        notifications::{ChannelRow, TestChannel},
    },
    components::{FormAction, Row, Section, ServerForm},
    display::Icon,
    reactive::{When, live, memo},
    state::use_app_state,
    wire::QrImage,
};

#[component]
pub fn Channels(settings: CurrentSettings) -> impl IntoView {
    let channels = settings.part(|settings| settings.notifications.channels.clone());
    let key = |channel: &ChannelRow| (channel.id.clone(), channel.name.clone());
    view! {
        <When is=move || !channels.read().is_empty()>
            <Section id="channels" title="Channels">
                <For each=move || channels.get() key let:channel>
                    <Channel settings channel />
                </For>
            </Section>
        </When>
    }
    .into_any()
}

/// The channels that are not set up, each with the setting that switches it on.
#[component]
pub fn OtherChannels(settings: CurrentSettings) -> impl IntoView {
    let others = settings.part(|settings| settings.notifications.unconfigured.clone());
    let row = |(title, note): (String, String)| view! { <Row title note /> };
    view! {
        <When is=move || !others.read().is_empty()>
            <Section title="Not set up">{live(move || others.get().into_iter().map(row).collect_view())}</Section>
        </When>
    }
    .into_any()
}

/// A channel's row follows each notification. What is below the row stays open meanwhile.
#[component]
fn Channel(settings: CurrentSettings, channel: ChannelRow) -> impl IntoView {
    let ChannelRow { id, subscription, .. } = channel;
    let current = memo(move || {
        settings.0.read().notifications.channels.iter().find(|channel| channel.id == id).cloned()
    });
    view! {
        {live(move || current.get().map(|channel| view! { <ChannelStatus settings channel /> }))}
        {subscription.map(|topic| view! { <Subscription topic /> })}
    }
    .into_any()
}

/// The topic is a secret, so it shows only when it is asked for.
#[component]
fn Subscription(topic: QrImage) -> impl IntoView {
    let QrImage { address, svg } = topic;
    let href = address.clone();
    view! {
        <details>
            <summary class="setting link"><span>"Subscribe a phone"</span> <Icon name="down" /></summary>
            <div class="invitation">
                <QrCode svg><a href=href target="_blank" rel="noreferrer">{address}</a></QrCode>
                <p class="hint">"Subscribe to this topic in the ntfy app. Whoever knows it can read your notifications."</p>
            </div>
        </details>
    }
    .into_any()
}

#[component]
fn ChannelStatus(settings: CurrentSettings, channel: ChannelRow) -> impl IntoView {
    let ChannelRow { id, name, active, last_sent_at, last_error, .. } = channel;
    let (now, failed) = (use_app_state().board.now, last_error.is_some());
    let note = Signal::derive(move || match (last_sent_at, &last_error) {
        (None, _) => "Nothing sent since the server started".to_owned(),
        (Some(at), None) => format!("Sent {}", ago(now.get(), at)),
        (Some(at), Some(error)) => format!("Failed {}: {error}", ago(now.get(), at)),
    });
    let test = move || {
        let action = FormAction::on_success::<TestChannel>(move |()| settings.reload());
        view! {
            <ServerForm action>
                <input type="hidden" name=field!(TestChannel.channel) value=id />
                <button class="button">"Test"</button>
            </ServerForm>
        }
    };
    view! { <Row title=name note failed>{active.then(test)}</Row> }.into_any()
}

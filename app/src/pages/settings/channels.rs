//! How each notification channel is doing.

use leptos::prelude::*;
use model::ago;

use super::current::CurrentSettings;
use crate::{
    api::{
        field,
        notifications::{ChannelRow, TestChannel},
    },
    components::{FormAction, Row, Section, ServerForm},
    state::use_app_state,
};

#[component]
pub fn Channels(settings: CurrentSettings) -> impl IntoView {
    let channels = settings.part(|settings| settings.notifications.channels.clone());
    let unconfigured = settings.part(|settings| settings.notifications.unconfigured.clone());
    let key = |channel: &ChannelRow| {
        (channel.id.clone(), channel.active, channel.last_sent_at.map(|time| time.0))
    };
    let switched_off = |(title, note): (String, String)| view! { <Row title note /> };
    view! {
        <Show when=move || !channels.read().is_empty() || !unconfigured.read().is_empty()>
            <Section id="channels" title="Channels">
                <For each=move || channels.get() key let:channel>
                    <Channel settings channel />
                </For>
                {move || unconfigured.get().into_iter().map(switched_off).collect_view()}
            </Section>
        </Show>
    }
    .into_any()
}

#[component]
fn Channel(settings: CurrentSettings, channel: ChannelRow) -> impl IntoView {
    let ChannelRow { id, name, active, last_sent_at, last_error } = channel;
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

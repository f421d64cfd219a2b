//! The panes and sessions that are muted.

use leptos::{html::Select, prelude::*};
use model::PaneUid;

use super::current::CurrentSettings;
use crate::{
    api::{
        field,
        notifications::{Mute, SetMuted, UnmuteSession},
    },
    components::{FormAction, Row, Section, ServerForm},
    reactive::{When, effect, live},
};

#[component]
pub fn Mutes(settings: CurrentSettings) -> impl IntoView {
    let mutes = settings.part(|settings| settings.notifications.mutes.clone());
    let has_panes = settings.part(|settings| !settings.notifications.panes.is_empty());
    view! {
        <When is=move || has_panes.get() || !mutes.read().is_empty()>
            <Section id="muted" title="Muted, for every device">
                <For each=move || mutes.get() key=Mute::clone let:mute>
                    <MuteRow settings mute />
                </For>
                <When is=move || has_panes.get()><MuteForm settings /></When>
            </Section>
        </When>
    }
    .into_any()
}

#[component]
fn MuteRow(settings: CurrentSettings, mute: Mute) -> impl IntoView {
    match mute {
        Mute::Pane { uid, label } => view! {
            <Row title=label note="One pane".to_owned()>
                <ServerForm action={FormAction::on_success::<SetMuted>(move |()| settings.reload())}>
                    <input type="hidden" name=field!(SetMuted.uid) value=uid.to_string() />
                    <input type="hidden" name=field!(SetMuted.whole_session) value="false" />
                    <button class="button" name=field!(SetMuted.muted) value="false">"Unmute"</button>
                </ServerForm>
            </Row>
        }
        .into_any(),
        Mute::Session { scope, name, label, is_running } => {
            let note = if is_running { "The whole session" } else { "Any session of this name" };
            let action = FormAction::on_success::<UnmuteSession>(move |()| settings.reload());
            view! {
                <Row title=label note=note.to_owned()>
                    <ServerForm action>
                        <input type="hidden" name=field!(UnmuteSession.scope) value=scope />
                        <button class="button" name=field!(UnmuteSession.session) value=name>"Unmute"</button>
                    </ServerForm>
                </Row>
            }
            .into_any()
        }
    }
}

#[component]
fn MuteForm(settings: CurrentSettings) -> impl IntoView {
    let panes = settings.part(|settings| settings.notifications.panes.clone());
    let first = panes.read_untracked().first().map(|(uid, _)| uid.clone());
    let (select, chosen) = (NodeRef::<Select>::new(), RwSignal::new(first.unwrap_or_default()));
    // A pane may have been chosen before the wasm had loaded.
    effect(move || _ = select.get().map(|select| chosen.set(select.value().into())));
    // The chosen pane stays in the list once it has closed, or the browser would choose another.
    let options = move || {
        let (mut options, chosen) = (panes.get(), chosen.get());
        if options.iter().all(|(uid, _)| *uid != chosen) {
            options.insert(0, (chosen, "That pane has closed".to_owned()));
        }
        options
    };
    let option = move |(uid, label): (PaneUid, String)| {
        let selected = *chosen.read_untracked() == uid;
        view! { <option value=uid.to_string() selected=selected>{label}</option> }
    };
    let action = FormAction::on_success::<SetMuted>(move |()| settings.reload());
    // This is what the server says, so it is true after a plain form and after a change elsewhere.
    let muted = settings.part(|settings| settings.notifications.muted_panes.clone());
    let confirmation =
        move || muted.read().contains(&chosen.read()).then_some("Muted. It notifies no device.");
    view! {
        <ServerForm action class="setting mute">
            <input type="hidden" name=field!(SetMuted.muted) value="true" />
            <select node_ref=select class="field" name=field!(SetMuted.uid) aria-label="Pane to mute" required
                on:change=move |event| chosen.set(event_target_value(&event).into())>
                <For each=options key=Clone::clone children=option />
            </select>
            <button class="button" name=field!(SetMuted.whole_session) value="false">"Mute pane"</button>
            <button class="button" name=field!(SetMuted.whole_session) value="true">"Mute session"</button>
            <p role="status"><small>{live(confirmation)}</small></p>
        </ServerForm>
    }
    .into_any()
}

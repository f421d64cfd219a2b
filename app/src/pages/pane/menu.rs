//! A pane's menu: what can be done with the pane, and then its particulars.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use model::{Event, Pane, age};

use super::{
    OpenPane,
    kill::KillButtons,
    tags::{Rename, Tags},
    text_settings::TextControls,
};
use crate::{
    api::{Target, field, notifications::SetMuted, panes::OpenShell},
    components::{FormAction, LastNotification, Quota, ServerForm},
    display::{Icon, describe_usage, live},
    state::use_app_state,
};

#[component]
pub fn Menu() -> impl IntoView {
    let (state, OpenPane { pane, .. }) = (use_app_state(), expect_context());
    let may_change = state.may_act_on(&pane.read_untracked());
    let notification = move || {
        pane.read().notice.clone().map(|notification| view! { <LastNotification notification /> })
    };
    let step = move |forward: bool, label: &'static str, name: &'static str| {
        let href = Memo::new(move |_| state.neighbour(forward).map(|id| id.page()));
        view! { <a class="button" href=href hidden=move || href.read().is_none()><Icon name /> {label}</a> }
    };
    view! {
        <div class="items">
            {may_change.then(|| view! { <Rename pane /> <Tags pane /> })}
            {state.may_act.then(|| view! { <Mute pane /> })}
            {may_change.then(|| view! { <ShellHere pane /> <KillButtons pane /> })}
        </div>
        <div class="steps">{step(false, "Previous pane", "up")} {step(true, "Next pane", "down")}</div>
        <TextControls />
        <Facts pane />
        <Quota pane />
        {live(notification)}
        <RecentEvents pane />
    }
    .into_any()
}

/// Mutes the pane, and then says so in place. Settings can mute a whole session.
#[component]
fn Mute(pane: RwSignal<Pane>) -> impl IntoView {
    let is_muted = Memo::new(move |_| pane.read().muted);
    // Each state has a button of its own, so that a double tap does not undo itself.
    let form = move |is_muted: bool| {
        view! {
            <ServerForm action={FormAction::new::<SetMuted>()}>
                <input type="hidden" name=field!(SetMuted.uid) value=pane.read_untracked().uid.to_string() />
                <input type="hidden" name=field!(SetMuted.whole_session) value="false" />
                <button class="item" name=field!(SetMuted.muted) value=(!is_muted).to_string()>
                    <Icon name="bell" />
                    {if is_muted { "Unmute" } else { "Mute notifications" }}
                    {is_muted.then(|| view! { " " <small>"This pane is muted"</small> })}
                </button>
            </ServerForm>
        }
    };
    view! { <For each=move || [is_muted.get()] key=|is_muted| *is_muted children=form /> }
        .into_any()
}

#[component]
fn ShellHere(pane: RwSignal<Pane>) -> impl IntoView {
    let (navigate, on_page) = (use_navigate(), StoredValue::new(()));
    let action = FormAction::on_success::<OpenShell>(move |page| {
        on_page.try_get_value().inspect(|()| navigate(&page, Default::default()));
    });
    view! {
        <ServerForm action target=Signal::derive(move || Target::of(&pane.read()))>
            <button class="item"><Icon name="terminal" /> "Open a shell here"</button>
        </ServerForm>
    }
    .into_any()
}

#[component]
fn Facts(pane: RwSignal<Pane>) -> impl IntoView {
    let facts = move || {
        let pane = pane.get();
        let ports: Vec<_> = pane.ports.iter().map(u16::to_string).collect();
        let facts = [
            ("Task", pane.task.unwrap_or_default()),
            ("Model", pane.usage.as_ref().map(describe_usage).unwrap_or_default()),
            ("Target", format!("{} ({})", pane.target, pane.id)),
            ("Window", pane.window_name),
            ("Folder", pane.path),
            ("Command", pane.command),
            ("Title", pane.title),
            ("Process", pane.pid.to_string()),
            ("Ports", ports.join(", ")),
            ("Size", format!("{}×{}", pane.width, pane.height)),
        ];
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        known.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()
    };
    view! { <dl class="facts">{live(facts)}</dl> }.into_any()
}

#[component]
fn RecentEvents(pane: RwSignal<Pane>) -> impl IntoView {
    let now = use_app_state().board.now;
    let row = move |event: &Event| {
        view! { <dt>{age(now.get(), event.time)}</dt><dd>{event.text.clone()}</dd> }
    };
    let rows = move || pane.read().events.iter().rev().map(row).collect_view();
    view! { <dl class="facts events" aria-label="Recent events">{live(rows)}</dl> }.into_any()
}

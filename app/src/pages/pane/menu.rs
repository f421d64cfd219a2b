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
    api::{
        Target, field,
        notifications::SetMuted,
        panes::{OpenShell, Unmute},
    },
    components::{FormAction, LastNotification, Quota, ServerForm},
    display::{Icon, describe_usage},
    reactive::{When, live, memo},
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
        let href = memo(move || state.neighbour(forward).map(|id| id.page()));
        view! { <a class="button" href=href hidden=move || href.read().is_none()><Icon name /> {label}</a> }
    };
    view! {
        <div class="items">
            {may_change.then(|| view! { <Rename pane /> <Tags pane /> })}
            {state.may_act.then(|| view! { <Mute pane /> })}
            {may_change.then(|| view! { <ShellHere pane /> <KillButtons pane /> })}
        </div>
        <div class="neighbours">{step(false, "Previous pane", "up")} {step(true, "Next pane", "down")}</div>
        <TextControls />
        <Facts pane />
        <Quota pane />
        {live(notification)}
        <RecentEvents pane />
    }
    .into_any()
}

/// Mutes the pane or its session, and then says so in place.
#[component]
fn Mute(pane: RwSignal<Pane>) -> impl IntoView {
    let is_muted = memo(move || pane.read().muted);
    let uid = move || pane.read_untracked().uid.to_string();
    view! {
        <When is=move || !is_muted.get()>
            <ServerForm action={FormAction::new::<SetMuted>()}>
                <input type="hidden" name=field!(SetMuted.uid) value=uid() />
                <input type="hidden" name=field!(SetMuted.muted) value="true" />
                <button class="item" name=field!(SetMuted.whole_session) value="false"><Icon name="bell" /> "Mute pane"</button>
                <button class="item" name=field!(SetMuted.whole_session) value="true"><Icon name="bell" /> "Mute session"</button>
            </ServerForm>
        </When>
        <When is=is_muted>
            <ServerForm action={FormAction::new::<Unmute>()}>
                <p class="item" role="status"><Icon name="done" /> "Muted"</p>
                <button class="item" name=field!(Unmute.uid) value=uid()><Icon name="bell" /> "Unmute"</button>
            </ServerForm>
        </When>
    }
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

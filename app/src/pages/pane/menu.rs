//! A pane's menu: its particulars, its tags, what has happened in it, and the ways to end it.

use leptos::{html::Div, prelude::*};
use model::{Event, Pane, age};

use super::{kill::KillButtons, text_settings::TextControls};
use crate::{
    api::{
        Target, field,
        panes::{TagPane, TagSession},
    },
    components::{FormAction, Keyed, LastNotification, Quota, ServerForm, no_autocorrect},
    display::describe_usage,
    state::use_app_state,
    urls::with_query,
};

pub const MENU_ID: &str = "pane-menu";

#[component]
pub fn Menu(pane: RwSignal<Pane>) -> impl IntoView {
    let (may_act, menu) = (use_app_state().may_act, NodeRef::<Div>::new());
    let may_change = use_app_state().may_act_on(&pane.read_untracked());
    let mute = move || with_query("/settings", &[("mute", pane.read().uid.as_str())]) + "#muted";
    let notification = move || {
        pane.read().notice.clone().map(|notification| view! { <LastNotification notification /> })
    };
    view! {
        <div node_ref=menu id=MENU_ID class="sheet menu" popover="auto">
            <Facts pane />
            <Quota pane />
            <div class="notes">
                {may_change.then(|| view! { <TagForms pane menu /> })}
                {notification}
                <RecentEvents pane />
            </div>
            <TextControls />
            {may_act.then(|| view! {
                <a class="button" href=mute>"Mute notifications…"</a>
                {may_change.then(|| view! { <KillButtons pane /> })}
            })}
        </div>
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
            ("Directory", pane.path),
            ("Command", pane.command),
            ("Title", pane.title),
            ("Process", pane.pid.to_string()),
            ("Ports", ports.join(", ")),
            ("Size", format!("{}×{}", pane.width, pane.height)),
        ];
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        known.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()
    };
    view! { <dl class="facts">{facts}</dl> }.into_any()
}

#[component]
fn RecentEvents(pane: RwSignal<Pane>) -> impl IntoView {
    let now = use_app_state().board.now;
    let row = move |event: &Event| {
        view! { <dt>{age(now.get(), event.time)}</dt><dd>{event.text.clone()}</dd> }
    };
    let rows = move || pane.read().events.iter().rev().map(row).collect_view();
    view! { <dl class="facts events" aria-label="Recent events">{rows}</dl> }.into_any()
}

#[component]
fn TagForms(pane: RwSignal<Pane>, menu: NodeRef<Div>) -> impl IntoView {
    let target = Signal::derive(move || Target::of(&pane.read()));
    // The menu would cover both the pane's new name and a refusal.
    let close = move || _ = menu.try_get_untracked().flatten().map(|menu| menu.hide_popover());
    let tag_pane = FormAction::on_result::<TagPane>(move |_, _| close());
    let tag_session = FormAction::on_result::<TagSession>(move |_, _| close());
    let own = Signal::derive(move || pane.read().own_tags().join(", "));
    let of_session = Signal::derive(move || pane.read().session_tags.join(", "));
    view! {
        <ServerForm action=tag_pane target class="tags">
            <TagField label="Pane tags" name=field!(TagPane.tags) tags=own />
        </ServerForm>
        <ServerForm action=tag_session target class="tags">
            <input type="hidden" name=field!(TagSession.session) value=move || pane.read().session.clone() />
            <TagField label="Session tags" name=field!(TagSession.tags) tags=of_session />
        </ServerForm>
    }
    .into_any()
}

/// A field for tags. What is typed in the field stays until the tags themselves change.
#[component]
fn TagField(label: &'static str, name: &'static str, tags: Signal<String>) -> impl IntoView {
    view! {
        <Keyed key=Signal::derive(move || Some(tags.get()))>
            <label>
                <span>{label}</span>
                <input
                    class="field"
                    name=name
                    value=tags.get_untracked()
                    placeholder="Separated by commas"
                    autocapitalize="none"
                    {..no_autocorrect()}
                />
            </label>
        </Keyed>
        <button class="button">"Save"</button>
    }
    .into_any()
}

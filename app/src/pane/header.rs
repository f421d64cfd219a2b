//! The top of a pane's page, and the menu that opens from it.

use leptos::prelude::*;
use model::{Pane, Status};

use super::{kill::KillButtons, notes::Notes, settings::ViewSettings};
use crate::{
    parts::{Metadata, PaneName, StatusLine, icon, program},
    state::State,
};

#[component]
pub fn Header(pane: RwSignal<Pane>) -> impl IntoView {
    let state = State::get();
    let others_waiting = move || {
        let own = usize::from(pane.read().standing() == Status::Waiting);
        let count = state.board.count(Status::Waiting).saturating_sub(own);
        (count > 0).then(|| view! { <b class="badge">{count.to_string()}</b> })
    };
    let step = move |forward: bool, label: &'static str, name: &'static str| {
        let href = move || state.neighbour(forward).map(|id| id.page());
        view! { <a class="tool step" href=href title=label>{icon(name)} <span class="unseen">{label}</span></a> }
    };
    view! {
        <header class="pane-header">
            <a class="tool back" href="/">{icon("back")} <span class="unseen">"All panes "</span> {others_waiting}</a>
            <h2><PaneName pane /></h2>
            <bdi class="tag program">{move || program(&pane.read())}</bdi>
            {step(false, "Previous pane", "up")}
            {step(true, "Next pane", "down")}
            <button class="tool" popovertarget="pane-menu" aria-label="Pane menu">{icon("more")}</button>
        </header>
        <div class="pane-status">
            <StatusLine pane />
            <p class="whereabouts">
                <bdi>{move || pane.read().target.clone()}</bdi>
                <bdi class="path">{move || pane.read().path.clone()}</bdi>
                <span>{move || format!("pid {}", pane.read().pid)}</span>
            </p>
            <Metadata pane whole=true />
        </div>
        <Menu pane />
    }
    .into_any()
}

/// The pane's particulars in full, and the ways to end it.
#[component]
fn Menu(pane: RwSignal<Pane>) -> impl IntoView {
    let facts = move || {
        let pane = pane.get();
        let facts = [
            ("Target", format!("{} ({})", pane.target, pane.id)),
            ("Directory", pane.path),
            ("Command", pane.command),
            ("Title", pane.title),
            ("Process", pane.pid.to_string()),
            ("Size", format!("{}×{}", pane.width, pane.height)),
        ];
        facts.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> })
    };
    view! {
        <div id="pane-menu" class="sheet menu" popover="auto">
            <dl class="facts">{facts}</dl>
            <Notes pane />
            <ViewSettings />
            {State::get().may_act.then(|| {
                let href = move || format!("/settings?mute={}#muted", pane.read().uid);
                view! { <a class="button" href=href>"Mute notifications…"</a> }
            })}
            {State::get().may_act.then(|| view! { <KillButtons pane /> })}
        </div>
    }
    .into_any()
}

//! In a pane's menu: its tags, to edit, and what has happened in it.

use std::sync::Arc;

use leptos::prelude::*;
use model::Pane;

use crate::{
    browser::find,
    parts::{Aim, Deed, DeedForm, Outcome, age, anew, notice},
    state::State,
};

#[component]
pub fn Notes(pane: RwSignal<Pane>) -> impl IntoView {
    let State { board, may_act, .. } = State::get();
    let events = move || {
        let row = |event: &model::Event| {
            view! { <dt>{age(board.now.get(), event.time)}</dt><dd>{event.text.clone()}</dd> }
        };
        pane.read().events.iter().rev().map(row).collect_view()
    };
    let tags = move |deed| may_act.then(|| tags(pane, deed));
    view! {
        <div class="notes">
            {tags(Deed::TagPane)}
            {tags(Deed::TagSession)}
            {move || pane.read().notice.clone().map(|last| notice(last, board.now.get()))}
            <dl class="facts events" aria-label="Recent events">{events}</dl>
        </div>
    }
    .into_any()
}

fn tags(pane: RwSignal<Pane>, deed: Deed) -> AnyView {
    let (label, read): (_, fn(&Pane) -> Vec<String>) = match deed {
        Deed::TagSession => ("Session tags", |pane| pane.session_tags.clone()),
        _ => ("Pane tags", Pane::own_tags),
    };
    let now = move || read(&pane.read()).join(", ");
    let aim = Signal::derive(move || Aim::at(&pane.read()));
    // The menu would cover both the new name and a refusal.
    let then: Outcome = Arc::new(|_| _ = find("#pane-menu").map(|menu| menu.hide_popover()));
    let field = move || {
        view! {
            <label>
                <span>{label}</span>
                <input class="field" name="tags" value=now() placeholder="Separated by commas" autocapitalize="none" />
            </label>
        }
        .into_any()
    };
    view! {
        <DeedForm deed aim class="tags" then>
            <input type="hidden" name="session" value=move || pane.read().session.clone() />
            {anew(move || Some(now()), field)}
            <button class="button" >"Save"</button>
        </DeedForm>
    }
    .into_any()
}

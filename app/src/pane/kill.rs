//! Ending a pane or its session, each behind a dialog that names what will end.

use std::sync::Arc;

use leptos::{html::Dialog, prelude::*};
use model::Pane;

use crate::{
    browser::navigation::go,
    parts::{Aim, Deed, DeedForm, Outcome, icon, program, status_word},
    route::Route,
    state::State,
};

#[component]
pub fn KillButtons(pane: RwSignal<Pane>) -> impl IntoView {
    view! {
        <div class="kills">
            <Kill pane deed=Deed::KillPane label="Kill pane" />
            <Kill pane deed=Deed::KillSession label="Kill tmux session" />
        </div>
    }
    .into_any()
}

#[component]
fn Kill(pane: RwSignal<Pane>, deed: Deed, label: &'static str) -> impl IntoView {
    let state = State::get();
    let (dialog, asking) = (NodeRef::<Dialog>::new(), RwSignal::new(false));
    let close = move || _ = dialog.try_get_untracked().flatten().map(|dialog| dialog.close());
    let ask = move |_| {
        asking.set(true);
        dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    let then: Outcome = Arc::new(move |sent| {
        close();
        // Unless the person has moved on meanwhile.
        if sent.is_some() && !asking.is_disposed() {
            go(state, Route::Dashboard);
        }
    });
    let title = move || match deed {
        Deed::KillSession => format!("Kill the session {}?", pane.read().session),
        _ => format!("Kill the pane {}?", pane.read().target),
    };
    let doomed = move || {
        let own = pane.get();
        let ends = |other: &Pane| match deed {
            Deed::KillSession => other.session == own.session && other.id.scope() == own.id.scope(),
            _ => other.id == own.id,
        };
        let entries = state.board.entries.read();
        let panes = entries.iter().map(|entry| entry.pane.read()).filter(|other| ends(other));
        panes.map(|other| casualty(&other)).collect_view()
    };
    let aim = Signal::derive(move || Aim::at(&pane.read()));
    view! {
        <button class="button danger" on:click=ask>{label}</button>
        <dialog node_ref=dialog class="sheet" aria-label=label on:close=move |_| _ = asking.try_set(false)>
            <h2>{title}</h2>
            <p>"This ends the following, and can't be undone."</p>
            <ul class="doomed">{move || asking.get().then(doomed)}</ul>
            <DeedForm deed aim class="confirm" then>
                <input type="hidden" name="session" value=move || pane.read().session.clone() />
                <button type="button" class="button" autofocus on:click=move |_| close()>"Cancel"</button>
                <button class="button destroy">{label}</button>
            </DeedForm>
        </dialog>
    }
    .into_any()
}

fn casualty(pane: &Pane) -> AnyView {
    view! {
        <li data-status=pane.status.as_str()>
            <bdi>{format!("{} in {}", program(pane), pane.target)}</bdi>
            <b class="status">{icon("status")} {status_word(pane.status)}</b>
        </li>
    }
    .into_any()
}

//! Ending a pane or its session, each behind a dialog that names what will end.

use leptos::{html::Dialog, prelude::*};
use leptos_router::hooks::use_navigate;
use model::Pane;

use crate::{
    api::{
        Target, field,
        panes::{KillPane, KillSession},
    },
    components::{FormAction, ServerForm, StatusBadge, program},
    display::Icon,
    reactive::{When, live},
    state::use_app_state,
};

/// How much is killed.
#[derive(Clone, Copy)]
enum Extent {
    Pane,
    Session,
}

impl Extent {
    fn label(self) -> &'static str {
        match self {
            Self::Pane => "Kill pane",
            Self::Session => "Kill tmux session",
        }
    }

    fn question(self, pane: &Pane) -> String {
        match self {
            Self::Pane => format!("Kill the pane {}?", pane.target),
            Self::Session => format!("Kill the session {}?", pane.session),
        }
    }

    /// Whether killing `pane` to this extent also affects `other`.
    fn includes(self, pane: &Pane, other: &Pane) -> bool {
        match self {
            Self::Pane => other.id == pane.id,
            Self::Session => {
                other.sessions().any(|name| *name == pane.session)
                    && other.id.scope() == pane.id.scope()
            }
        }
    }

    /// Another session in which `other` keeps running.
    fn keeper(self, pane: &Pane, other: &Pane) -> Option<String> {
        match self {
            Self::Pane => None,
            Self::Session => other.sessions().find(|name| **name != pane.session).cloned(),
        }
    }
}

#[component]
pub fn KillButtons(pane: RwSignal<Pane>) -> impl IntoView {
    view! {
        <div class="kills">
            <KillButton pane extent=Extent::Pane />
            <KillButton pane extent=Extent::Session />
        </div>
    }
    .into_any()
}

#[component]
fn KillButton(pane: RwSignal<Pane>, extent: Extent) -> impl IntoView {
    let (dialog, is_open, navigate) =
        (NodeRef::<Dialog>::new(), RwSignal::new(false), use_navigate());
    // The dialog must name every pane that ends.
    let is_whole = use_app_state().board.is_whole;
    let open = move |_| {
        is_open.set(true);
        dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    let finish = move |killed: bool| {
        // There is no dialog if the person has gone to another page meanwhile.
        if let Some(dialog) = dialog.try_get_untracked().flatten() {
            dialog.close();
            if killed {
                navigate("/", Default::default());
            }
        }
    };
    let action = match extent {
        Extent::Pane => FormAction::on_result::<KillPane>(move |_, result| finish(result.is_ok())),
        Extent::Session => {
            FormAction::on_result::<KillSession>(move |_, result| finish(result.is_ok()))
        }
    };
    let cancel = move |_| _ = dialog.get_untracked().map(|dialog| dialog.close());
    view! {
        <button class="item danger" disabled=move || !is_whole.get() on:click=open>
            <Icon name="close" /> {extent.label()}
        </button>
        <dialog node_ref=dialog class="sheet" aria-label=extent.label() on:close=move |_| _ = is_open.try_set(false)>
            <h2>{live(move || extent.question(&pane.read()))}</h2>
            <When is=move || is_open.get()><AffectedPanes pane extent /></When>
            <ServerForm action target=Signal::derive(move || Target::of(&pane.read())) class="confirm">
                <input type="hidden" name=field!(KillSession.session) value=move || pane.read().session.clone() />
                <button type="button" class="button" autofocus on:click=cancel>"Cancel"</button>
                <button class="button destroy">{extent.label()}</button>
            </ServerForm>
        </dialog>
    }
    .into_any()
}

#[component]
fn AffectedPanes(pane: RwSignal<Pane>, extent: Extent) -> impl IntoView {
    let board = use_app_state().board;
    move || {
        let (own, entries) = (pane.get(), board.entries.read());
        let panes = entries.iter().map(|entry| entry.pane.read());
        let affected: Vec<_> = panes.filter(|other| extent.includes(&own, other)).collect();
        let row = |pane: &Pane| {
            let name = match (extent.keeper(&own, pane), extent) {
                (Some(session), _) => format!("{} keeps running in {session}", program(pane)),
                (None, Extent::Pane) if !pane.other_sessions.is_empty() => {
                    format!(
                        "{} in {}, and in {}",
                        program(pane),
                        pane.target,
                        pane.other_sessions.join(", ")
                    )
                }
                (None, _) => format!("{} in {}", program(pane), pane.target),
            };
            let status = pane.status;
            view! { <li><bdi>{name}</bdi> <StatusBadge status /></li> }
        };
        let warning = match affected.iter().any(|other| extent.keeper(&own, other).is_some()) {
            true => {
                "A pane that another session has too keeps running. The others end, which can't be undone."
            }
            false => "This ends the following, and can't be undone.",
        };
        let rows = affected.iter().map(|other| row(other)).collect_view();
        view! { <p>{warning}</p> <ul class="affected">{rows}</ul> }
    }
}

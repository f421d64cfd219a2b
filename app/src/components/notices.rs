//! The messages that can appear on any page.

use leptos::prelude::*;

use crate::{
    browser::popover,
    display::Icon,
    reactive::{effect, live},
    state::{Connection, use_app_state},
};

/// Shows a warning whenever what is on screen may be out of date.
#[component]
pub fn Banners() -> impl IntoView {
    let state = use_app_state();
    let banners = move || {
        let mut messages = state.board.trouble.get();
        if state.connection.get() == Connection::Lost {
            messages.insert(0, "Out of date: no connection to the server. Trying again…".into());
        }
        let banner = |message| view! { <p class="banner"><Icon name="warning" /> <span>{message}</span></p> };
        messages.into_iter().map(banner).collect_view()
    };
    view! { <div role="status">{live(banners)}</div> }.into_any()
}

/// Why the last action was refused. The notice outlives the form that sent the action, which may be
/// gone by now.
#[component]
pub fn Notice() -> impl IntoView {
    let notice = use_app_state().notice;
    // A menu or a dialog would cover the notice.
    effect(move || _ = notice.read().is_some().then(popover::close_all));
    let body = move |message: String| {
        view! {
            <Icon name="warning" />
            <p>{message}</p>
            <button class="tool" aria-label="Dismiss" on:click=move |_| notice.set(None)>
                <Icon name="close" />
            </button>
        }
    };
    view! { <div class="notice" role="alert" data-overlay>{live(move || notice.get().map(body))}</div> }
        .into_any()
}

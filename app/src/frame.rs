//! What every page has: the list of panes, the open page beside or over it, and the notices.

use leptos::prelude::*;

use crate::{
    browser::{self, shortcuts::ShortcutHelp},
    dashboard::Dashboard,
    first::FirstView,
    pane::{PanePage, settings::remember_settings},
    parts::{anew, icon},
    route::Route,
    state::{Link, State},
    team::TeamPage,
};

/// The whole app.
#[component]
pub fn Frame(first: FirstView) -> impl IntoView {
    let state = State::new(first);
    provide_context(state);
    Effect::new(move || {
        remember_settings(state);
        untrack(|| browser::start(state));
    });

    let on_dashboard = Memo::new(move |_| state.route.get() == Some(Route::Dashboard));
    // One page serves every pane in turn.
    let page = Memo::new(move |_| match state.route.get() {
        Some(Route::Dashboard) => None,
        Some(team @ Route::Team(_)) => Some(team.path()),
        _ => Some(String::new()),
    });
    view! {
        <div id="app" data-link=move || state.link.get().as_str()>
            <Banners />
            <main class=move || if on_dashboard.get() { "pages" } else { "pages split" }>
                <Dashboard />
                {anew(move || page.get(), move || match state.route.get() {
                    Some(Route::Team(lead)) => view! { <TeamPage lead /> }.into_any(),
                    _ => view! { <PanePage /> }.into_any(),
                })}
                <Notice />
            </main>
            <ShortcutHelp />
        </div>
    }
    .into_any()
}

/// Says so whenever what is on screen may not be the truth.
#[component]
fn Banners() -> impl IntoView {
    let state = State::get();
    let messages = move || {
        let mut messages = state.board.trouble.get();
        if state.link.get() == Link::Lost {
            messages.insert(0, "Out of date: no connection to the server. Trying again…".into());
        }
        let banner =
            |message| view! { <p class="banner">{icon("warning")} <span>{message}</span></p> };
        messages.into_iter().map(banner).collect_view()
    };
    view! { <div role="status">{messages}</div> }.into_any()
}

/// Why the last action was refused. It outlives the form that sent it, which may be gone by now.
#[component]
fn Notice() -> impl IntoView {
    let notice = State::get().notice;
    let body = move |message: String| {
        view! {
            {icon("warning")}
            <p>{message}</p>
            <button class="tool" aria-label="Dismiss" on:click=move |_| notice.set(None)>
                {icon("close")}
            </button>
        }
    };
    view! { <div class="notice" role="alert">{move || notice.get().map(body)}</div> }.into_any()
}

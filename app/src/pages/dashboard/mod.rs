//! The list of panes: the whole page at `/`, and a column beside an open pane on a wide screen.

mod card;
mod filters;
mod list;
mod machines;
mod next_step;
mod order_freeze;
mod shortcuts;
mod tags;

use leptos::prelude::*;
use leptos_router::{components::Outlet, hooks::use_location};

use self::{
    filters::{Counts, Search, keep_filter_in_address},
    list::List,
    machines::Machines,
    next_step::NextStep,
    shortcuts::{SHORTCUT_HELP_ID, Shortcuts},
    tags::Tags,
};
use crate::{
    components::{Quota, RepliesWithoutPane},
    display::Icon,
    state::{Connection, use_app_state},
};

/// The list, and beside or over it the pane or team that the address names.
#[component]
pub fn Dashboard() -> impl IntoView {
    let path = use_location().pathname;
    keep_filter_in_address();
    view! {
        <main class=move || if *path.read() == "/" { "pages" } else { "pages split" }>
            <section class="dashboard" aria-label="Panes">
                <Masthead />
                <Counts />
                <Machines />
                <Tags />
                <RepliesWithoutPane />
                <List />
                <Quota />
                <NextStep />
            </section>
            <Outlet />
        </main>
        <Shortcuts />
    }
    .into_any()
}

#[component]
fn Masthead() -> impl IntoView {
    let state = use_app_state();
    let connection = move || match state.connection.get() {
        Connection::Connecting => "Connecting",
        Connection::Live => "Live",
        Connection::Lost => "Offline",
    };
    view! {
        <header class="masthead">
            <h1><a href="/"><img src="/icon.svg" alt="" /><span>"Agent Monitor"</span></a></h1>
            <span class="link-state">{connection}</span>
            {(!state.may_act).then(|| view! { <span class="tag">"Read-only"</span> })}
            <Search />
            <button class="tool keyboard" popovertarget=SHORTCUT_HELP_ID aria-label="Keyboard shortcuts">
                <Icon name="keyboard" />
            </button>
            {state.may_act.then(|| view! { // An empty list has a button of its own.
                <a class="tool" href="/new" aria-label="New session" hidden=move || state.board.entries.read().is_empty()><Icon name="plus" /></a> })}
            <a class="tool" href="/settings" aria-label="Settings"><Icon name="settings" /></a>
        </header>
    }
    .into_any()
}

//! The list of panes: the whole page at `/`, and a column beside an open pane on a wide screen.

mod filters;
mod list;
mod machines;
mod next_step;
mod order_freeze;
mod palette;
mod row;
mod shortcuts;
mod tags;
mod unsent;

use leptos::prelude::*;

use self::{
    filters::{Counts, Search, keep_filter_in_address},
    list::List,
    machines::Machines,
    next_step::NextStep,
    palette::{PALETTE_ID, Palette},
    shortcuts::{SHORTCUT_HELP_ID, Shortcuts},
    tags::Tags,
};
use crate::{
    client::push,
    display::Icon,
    reactive::{effect, live},
    state::{Connection, use_app_state},
};

#[component]
pub fn Dashboard() -> impl IntoView {
    let state = use_app_state();
    let is_whole = state.board.is_whole;
    effect(move || untrack(|| push::watch(state)));
    keep_filter_in_address();
    // Counts of some of the panes would be untrue.
    let panes = move || match is_whole.get() {
        true => {
            untrack(|| view! { <Counts /> <Machines /> <Tags /> <List /> <NextStep /> }.into_any())
        }
        false => view! { <div class="unloaded"></div> }.into_any(),
    };
    view! {
        <section class="dashboard" aria-label="Panes"><Masthead /> {live(panes)}</section>
        <Shortcuts />
        <Palette />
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
            <h1>"Agent Monitor"</h1>
            <span class="link-state">{live(connection)}</span>
            {(!state.may_act).then(|| view! { <span class="tag">"Read-only"</span> })}
            <Search />
            <button class="tool keyboard" popovertarget=PALETTE_ID aria-label="Command palette" title="Command palette (Ctrl-K or ⌘K)">
                <Icon name="command" />
            </button>
            <button class="tool keyboard help" popovertarget=SHORTCUT_HELP_ID aria-label="Keyboard shortcuts">
                <Icon name="keyboard" />
            </button>
        </header>
    }
    .into_any()
}

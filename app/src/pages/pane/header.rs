//! The top of a pane's page.

use leptos::prelude::*;
use model::{Pane, Status};

use super::menu::{MENU_ID, Menu};
use crate::{
    components::{Metadata, NextUnread, PaneName, StatusLine, program},
    display::Icon,
    state::use_app_state,
};

#[component]
pub fn Header(pane: RwSignal<Pane>, gone: RwSignal<bool>) -> impl IntoView {
    let state = use_app_state();
    let others_waiting = move || {
        let own = usize::from(pane.read().team_status() == Status::Waiting);
        let count = state.board.count(Status::Waiting).saturating_sub(own);
        (count > 0).then(|| view! { <b class="badge">{count.to_string()}</b> })
    };
    let step = move |forward: bool, label: &'static str, name: &'static str| {
        let href = move || state.neighbour(forward).map(|id| id.page());
        view! { <a class="tool step" href=href title=label><Icon name /> <span class="unseen">{label}</span></a> }
    };
    view! {
        <header class="pane-header">
            <a class="tool back" href="/"><Icon name="back" /> <span class="unseen">"All panes "</span> {others_waiting}</a>
            <h2><PaneName pane /></h2>
            <bdi class="tag program">{move || program(&pane.read())}</bdi>
            <NextUnread />
            {step(false, "Previous pane", "up")}
            {step(true, "Next pane", "down")}
            <button class="tool" popovertarget=MENU_ID aria-label="Pane menu"><Icon name="more" /></button>
        </header>
        <div class="pane-status">
            <Show when=move || !gone.get()><StatusLine pane /></Show>
            <Metadata pane detailed=true />
        </div>
        <Menu pane />
    }
    .into_any()
}

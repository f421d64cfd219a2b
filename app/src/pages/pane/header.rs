//! The top of a pane's page.

use leptos::prelude::*;
use model::Status;

use super::{MENU, OpenPane};
use crate::{
    components::{NextUnread, Notes, PaneName, Sheet, StatusLine, Under},
    display::Icon,
    reactive::{When, live},
    state::use_app_state,
    urls::team_page,
};

const MENU_ID: &str = "pane-menu";

#[component]
pub fn Header() -> impl IntoView {
    let (state, OpenPane { pane, gone, .. }) = (use_app_state(), expect_context());
    let others_waiting = move || {
        let own = usize::from(pane.read().team_status() == Status::Waiting);
        let count = state.board.count(Status::Waiting).saturating_sub(own);
        if count > 0 { count.to_string() } else { String::new() }
    };
    let team = move || pane.read().team.as_ref().map(|team| team_page(&team.lead));
    view! {
        <header class="pane-header">
            // Until the socket has brought the other panes, only the server can list them.
            <a class="tool back" href="/" rel=move || (!state.board.is_whole.get()).then_some("external")>
                <Icon name="back" /> <span class="unseen">"All panes "</span> <b class="badge" data-count=others_waiting>{live(others_waiting)}</b>
            </a>
            <div class="pane-status">
                <h2><PaneName pane /></h2>
                <When is=move || !gone.get()><StatusLine pane under=Under::Header /></When>
            </div>
            <NextUnread />
            <a class="tool" href=team hidden=move || team().is_none() aria-label="Team"><Icon name="team" /></a>
            <button class="tool" popovertarget=MENU_ID aria-label="Pane menu"><Icon name="more" /></button>
        </header>
        <Notes pane />
        <Sheet id=MENU_ID class="sheet menu" label="Pane menu" content=MENU />
    }
    .into_any()
}

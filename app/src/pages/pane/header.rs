//! The top of a pane's page.

use leptos::prelude::*;
use model::Status;
use web_sys::ToggleEvent;

use super::{MENU, OpenPane};
use crate::{
    components::{NextUnread, Notes, PaneName, StatusLine, Under},
    display::Icon,
    state::use_app_state,
    urls::team_page,
};

pub const MENU_ID: &str = "pane-menu";

#[component]
pub fn Header() -> impl IntoView {
    let (state, OpenPane { pane, gone, .. }) = (use_app_state(), expect_context());
    let others_waiting = move || {
        let own = usize::from(pane.read().team_status() == Status::Waiting);
        let count = state.board.count(Status::Waiting).saturating_sub(own);
        if count > 0 { count.to_string() } else { String::new() }
    };
    let team = move || pane.read().team.as_ref().map(|team| team_page(&team.lead));
    let was_opened = RwSignal::new(false);
    view! {
        <header class="pane-header">
            // Until the socket has brought the other panes, only the server can list them.
            <a class="tool back" href="/" rel=move || (!state.board.is_whole.get()).then_some("external")>
                <Icon name="back" /> <span class="unseen">"All panes "</span> <b class="badge" data-count=others_waiting>{others_waiting}</b>
            </a>
            <div class="pane-status">
                <h2><PaneName pane /></h2>
                <div hidden=gone><StatusLine pane under=Under::Header /></div>
            </div>
            <NextUnread />
            <a class="tool" href=team hidden=move || team().is_none() aria-label="Team"><Icon name="team" /></a>
            <button class="tool" popovertarget=MENU_ID aria-label="Pane menu"><Icon name="more" /></button>
        </header>
        <Notes pane />
        <div id=MENU_ID class="sheet menu" popover="auto" on:beforetoggle=move |_: ToggleEvent| was_opened.set(true)>
            {MENU.view_when(was_opened.into())}
        </div>
    }
    .into_any()
}

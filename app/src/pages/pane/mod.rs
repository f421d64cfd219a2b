//! One pane's page: its output, its prompt, and the means to type into it.

mod changes;
mod conversation;
mod dock;
mod header;
pub(super) mod key_bar;
mod kill;
pub(super) mod live_keys;
mod menu;
mod modes;
mod quick_bar;
mod refetch;
mod replies_sheet;
mod tabs;
mod tags;
mod text_settings;

use leptos::prelude::*;
use model::{Code, Pane};

use self::{
    changes::Changes,
    conversation::Conversation,
    dock::Dock,
    header::Header,
    tabs::{Remarks, Tab, TabBar, Tabs},
};
use crate::{
    components::{Keyed, Terminal, chunk, reply::ReplyField, set_response_status},
    display::Icon,
    reactive::{When, memo},
    state::{Entry, use_app_state},
    urls::use_pane_id,
};

chunk!(review {
    pub CHANGES: {
        let OpenPane { pane, tabs, .. } = expect_context();
        view! { <Changes pane tabs /> }
    }
});
chunk!(sheets {
    MENU: menu::Menu(),
    MODES: modes::Modes(),
    REPLIES: replies_sheet::RepliesSheet()
});

/// The pane whose page this is, as context for the page's parts.
#[derive(Clone, Copy)]
struct OpenPane {
    pane: RwSignal<Pane>,
    gone: RwSignal<bool>,
    tabs: Tabs,
}

#[component]
pub fn PanePage() -> impl IntoView {
    let (board, id) = (use_app_state().board, use_pane_id());
    // A pane that closes stays on its page, with its last output and any unsent reply.
    let open = Memo::new(move |before: Option<&Option<Entry>>| {
        let id = id.get()?;
        board.find(&id).or_else(|| before?.clone().filter(|entry| entry.id == id))
    });
    let offline = memo(move || board.offline_machine_of(&id.get()?));
    let key = move || match open.get() {
        Some(entry) => Some(entry.key.to_string()),
        None => Some(format!("{:?} {}", offline.get(), board.is_whole.get())),
    };
    let page = move || match (open.get(), offline.get()) {
        (Some(entry), _) => view! { <Page entry /> }.into_any(),
        (None, Some(machine)) => view! { <MachineOffline machine /> }.into_any(),
        _ if !board.is_whole.get() => {
            view! { <section class="pane unloaded"></section> }.into_any()
        }
        (None, None) => view! { <NoSuchPane /> }.into_any(),
    };
    view! { <Keyed key=Signal::derive(key)>{page()}</Keyed> }.into_any()
}

#[component]
fn MachineOffline(machine: String) -> impl IntoView {
    view! {
        <section class="pane empty" aria-label="Pane">
            <Icon name="warning" />
            <h2>{machine + " is offline"}</h2>
            <p>"This pane shows here as soon as that machine is back."</p>
            <a class="button" href="/">"Show all panes"</a>
        </section>
    }
}

#[component]
fn NoSuchPane() -> impl IntoView {
    set_response_status(Code::NotFound);
    view! {
        <section class="pane empty" aria-label="Pane">
            <Icon name="terminal" />
            <h2>"No such pane"</h2>
            <p>"It may have closed, or tmux may have restarted."</p>
            <a class="button" href="/">"Show all panes"</a>
        </section>
    }
}

#[component]
fn Page(entry: Entry) -> impl IntoView {
    let state = use_app_state();
    let initial_output = state.initial_output.write_value().take();
    state.provide_output(entry.id, initial_output.unwrap_or_default());
    ReplyField::provide();
    let (pane, gone) = (RwSignal::from(entry.pane), RwSignal::from(entry.gone));
    let tabs = Tabs::new(pane);
    provide_context(OpenPane { pane, gone, tabs });
    let shows_terminal = move || tabs.shown.get() == Tab::Terminal;
    let shows_changes = move || tabs.is_beside.get() || tabs.addressed.read().is_some();
    view! {
        <section
            class=move || if tabs.has_column.get() { "pane two-columns" } else { "pane" }
            aria-label="Pane"
            data-status=move || (!gone.get()).then(|| pane.read().status.as_str())
            data-tab=move || tabs.shown.get().name()
        >
            <Header />
            <TabBar tabs />
            <Remarks tabs />
            <Conversation pane tabs />
            <When is=shows_terminal><Terminal pane /></When>
            <div class="review">
                <TabBar tabs in_column=true />
                <When is=shows_changes>{CHANGES.view()}</When>
            </div>
            <Dock />
        </section>
    }
    .into_any()
}

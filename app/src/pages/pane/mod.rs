//! One pane's page: its output, its prompt, and the means to type into it.

mod changes;
mod conversation;
mod header;
pub(super) mod key_bar;
mod kill;
pub(super) mod live_keys;
mod menu;
mod quick_bar;
mod refetch;
mod tabs;
mod text_settings;

use leptos::prelude::*;
use model::{Code, Pane, PromptKind};

use self::{
    changes::Changes,
    conversation::Conversation,
    header::Header,
    key_bar::KeyBar,
    live_keys::{LiveKeys, LiveKeysField},
    quick_bar::QuickBar,
    tabs::{Tab, TabBar, Tabs},
};
use crate::{
    components::{
        Keyed, Placement, PromptPanel, Scheduled, Terminal,
        reply::{ReplyBox, ReplyField, use_seen_target},
        set_response_status,
    },
    display::Icon,
    state::{Entry, use_app_state},
    urls::use_pane_id,
};

/// The id of the reply box's form. One of its buttons stands in the key bar.
const REPLY_FORM_ID: &str = "reply";

#[component]
pub fn PanePage() -> impl IntoView {
    let (board, id) = (use_app_state().board, use_pane_id());
    // A pane that closes stays on its page, with its last output and any unsent reply.
    let open = Memo::new(move |before: Option<&Option<Entry>>| {
        let id = id.get()?;
        board.find(&id).or_else(|| before?.clone().filter(|entry| entry.id == id))
    });
    let offline = Memo::new(move |_| board.offline_machine_of(&id.get()?));
    let key = move || match open.get() {
        Some(entry) => Some(entry.key.to_string()),
        None => Some(format!("{:?}", offline.get())),
    };
    let page = move || match (open.get(), offline.get()) {
        (Some(entry), _) => view! { <OpenPane entry /> }.into_any(),
        (None, Some(machine)) => view! { <MachineOffline machine /> }.into_any(),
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
fn OpenPane(entry: Entry) -> impl IntoView {
    let state = use_app_state();
    let initial_output = state.initial_output.write_value().take();
    state.provide_output(entry.id, initial_output.unwrap_or_default());
    ReplyField::provide();
    let (pane, gone) = (RwSignal::from(entry.pane), RwSignal::from(entry.gone));
    let tabs = Tabs::new(pane);
    view! {
        <section
            class="pane"
            aria-label="Pane"
            data-status=move || (!gone.get()).then(|| pane.read().status.as_str())
            data-tab=move || tabs.shown.get().name()
        >
            <Header pane gone />
            <TabBar tabs />
            <Conversation pane tabs />
            <Changes pane tabs />
            <Terminal pane />
            <Dock pane gone tabs />
        </section>
    }
    .into_any()
}

/// Below the output: the prompt, the keys and the reply box. Its class tells the style sheet which
/// of them to show.
#[component]
fn Dock(pane: RwSignal<Pane>, gone: RwSignal<bool>, tabs: Tabs) -> impl IntoView {
    let state = use_app_state();
    let target = use_seen_target(pane);
    let live_keys = LiveKeys::new(target);
    // What is typed live shows only in the terminal.
    Effect::new(move || _ = live_keys.on.get().then(|| tabs.choose(Tab::Terminal)));
    Effect::new(move || _ = (tabs.shown.get() != Tab::Terminal).then(|| live_keys.on.set(false)));
    let is_offline = move || state.board.offline_machine_of(&pane.read().id).is_some();
    let may_act = Memo::new(move |_| state.may_act_on(&pane.read()));
    // A teammate's request is shown, and answered, in its lead's pane.
    let asking_lead = Memo::new(move |_| {
        let pane = pane.read();
        let (team, lead) = (pane.team.as_ref()?, state.board.find(pane.lead()?)?);
        let asks = lead.pane.read().team.as_ref()?.asker == team.member;
        (asks && pane.prompt.is_none()).then_some(lead)
    });
    let ending = Memo::new(move |_| match (gone.get(), pane.read().dead) {
        (true, _) if is_offline() => Some("This pane's machine is offline."),
        (true, _) => Some("This pane has closed."),
        (_, true) => Some("Its program has ended, so this pane takes no input."),
        _ if state.may_act && !may_act.get() => Some("This pane's machine is read-only."),
        _ => None,
    });
    let class = move || match pane.read().prompt.as_ref().map(|prompt| prompt.kind) {
        _ if gone.get() || pane.read().dead => "dock ended",
        _ if live_keys.on.get() => "dock live",
        Some(PromptKind::Secret) => "dock secret",
        _ if asking_lead.read().is_some() => "dock",
        _ if pane.with(|pane| pane.agent.is_some() && pane.accepts_text) => "dock listening",
        _ => "dock",
    };
    // The Terminal tab shows what stands in the reply's way, and has the keys to deal with it.
    let on_unconfirmed = Callback::new(move |()| tabs.choose(Tab::Terminal));
    let controls = move || {
        view! {
            <QuickBar pane target />
            <KeyBar target live_keys reply_form=REPLY_FORM_ID />
            <LiveKeysField keys=live_keys />
            <ReplyBox pane target id=REPLY_FORM_ID on_unconfirmed />
        }
    };
    view! {
        <div class=class>
            {move || ending.get().map(|text| view! { <p class="ending" role="status">{text}</p> })}
            <PromptPanel pane placement=Placement::Page />
            <For each=move || asking_lead.get() key=|lead| lead.key let:lead>
                <PromptPanel pane=RwSignal::from(lead.pane) placement=Placement::Page />
            </For>
            <Scheduled pane />
            <Show when=move || may_act.get()>{untrack(controls)}</Show>
        </div>
    }
    .into_any()
}

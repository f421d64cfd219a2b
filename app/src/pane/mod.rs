//! One pane's page: its output, its prompt, and the means to type into it.

mod attach;
mod changes;
pub mod chat;
mod colour;
mod conversation;
mod follow;
mod header;
mod keys;
mod kill;
pub mod line;
mod live_keys;
mod notes;
mod pin;
mod quick;
pub mod reply;
pub mod settings;
mod tabs;
pub mod terminal;

use leptos::prelude::*;
use model::{Pane, PromptKind};

use self::{
    changes::Changes,
    conversation::Conversation,
    header::Header,
    keys::KeyBar,
    live_keys::{LiveField, LiveKeys},
    quick::QuickBar,
    reply::ReplyBox,
    tabs::{Tab, TabBar, Tabs},
    terminal::Terminal,
};
use crate::{
    parts::{Aim, anew, icon},
    prompt::{MOMENT, Place, PromptPanel},
    state::{Entry, State},
};

#[component]
pub fn PanePage() -> impl IntoView {
    let state = State::get();
    // A pane that closes stays on its page, with its last output and any unsent reply.
    let open = Memo::new(move |before: Option<&Option<Entry>>| {
        let id = state.open_pane()?;
        state.board.find(&id).or_else(|| before?.clone().filter(|entry| entry.id == id))
    });
    let key =
        move || Some(open.get().map(|it| format!("{} {}", it.id, it.uid)).unwrap_or_default());
    anew(key, move || match open.get() {
        Some(entry) => view! { <Open entry /> }.into_any(),
        None => view! {
            <section class="pane empty" aria-label="Pane">
                {icon("terminal")}
                <h2>"No such pane"</h2>
                <p>"It may have closed, or tmux may have restarted."</p>
                <a class="button" href="/">"Show all panes"</a>
            </section>
        }
        .into_any(),
    })
}

#[component]
fn Open(entry: Entry) -> impl IntoView {
    let may_act = State::get().may_act;
    let (pane, gone) = (RwSignal::from(entry.pane), RwSignal::from(entry.gone));
    let machines = State::get().board.machines;
    let is_offline =
        move || machines.read().iter().any(|it| !it.online && it.name == pane.read().machine);
    let ending = Memo::new(move |_| match (gone.get(), pane.read().dead) {
        (true, _) if is_offline() => Some("This pane's machine is offline."),
        (true, _) => Some("This pane has closed."),
        (_, true) => Some("Its program has ended, so this pane takes no input."),
        _ => None,
    });
    let (tabs, live) = (Tabs::new(pane), RwSignal::new(false));
    Effect::new(move || {
        if tabs.shown.get() != Tab::Terminal {
            live.set(false);
        }
    });
    let class = move || match pane.read().prompt.as_ref().map(|prompt| prompt.kind) {
        _ if ending.get().is_some() => "dock ended",
        _ if live.get() => "dock live",
        Some(PromptKind::Secret) => "dock secret",
        _ if pane.with(|pane| pane.agent.is_some() && pane.accepts_text) => "dock listening",
        _ => "dock",
    };
    let controls = may_act.then(|| {
        let aim = read_aim(pane);
        let keys = LiveKeys::new(aim, live);
        view! {
            <QuickBar pane aim />
            <KeyBar aim keys tabs />
            <LiveField keys />
            <ReplyBox pane aim />
        }
    });
    view! {
        <section class="pane" aria-label="Pane" data-status=move || pane.read().status.as_str() data-tab=move || tabs.shown.get().name()>
            <Header pane />
            <TabBar tabs />
            <Conversation pane tabs />
            <Changes pane tabs />
            <Terminal pane />
            <div class=class>
                {move || ending.get().map(|text| view! { <p class="ending" role="status">{text}</p> })}
                <PromptPanel pane place=Place::Page />
                {controls}
            </div>
        </section>
    }
    .into_any()
}

/// A pane's prompt and reply box, for a page that shows several panes.
#[component]
pub fn Dock(pane: RwSignal<Pane>) -> impl IntoView {
    let class = move || match pane.read() {
        pane if pane.dead => "dock ended",
        pane if pane.prompt.as_ref().is_some_and(|it| it.kind == PromptKind::Secret) => {
            "dock secret"
        }
        _ => "dock",
    };
    let reply = State::get().may_act.then(|| view! { <ReplyBox pane aim=read_aim(pane) /> });
    view! { <div class=class><PromptPanel pane place=Place::Page /> {reply}</div> }.into_any()
}

/// The pane as the person has had time to see it. A prompt counts only after a moment on screen, so
/// an Enter that was already on its way down is `stale` and approves nothing.
fn read_aim(pane: RwSignal<Pane>) -> Signal<Aim> {
    let shown = Memo::new(move |_| Aim::at(&pane.read()));
    let read = RwSignal::new(shown.read_untracked().prompt.clone());
    Effect::new(move || {
        let prompt = shown.read().prompt.clone();
        match prompt.is_empty() {
            true => read.set(prompt),
            false => set_timeout(move || _ = read.try_set(prompt), MOMENT),
        }
    });
    Signal::derive(move || match shown.get() {
        aim if aim.prompt.is_empty() => aim,
        aim => Aim { prompt: read.get(), ..aim },
    })
}

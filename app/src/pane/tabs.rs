//! What fills an agent's page: its conversation, its terminal, or its repository's changes.

use leptos::prelude::*;
use model::{Agent, Pane};

use super::chat::Chat;
use crate::{browser::storage, state::State};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Conversation,
    Terminal,
    Changes,
}

impl Tab {
    pub fn name(self) -> &'static str {
        match self {
            Self::Conversation => "Conversation",
            Self::Terminal => "Terminal",
            Self::Changes => "Changes",
        }
    }
}

/// The tabs of the open pane.
#[derive(Clone, Copy)]
pub struct Tabs {
    /// Those that this pane has.
    offered: Memo<&'static [Tab]>,
    /// The person's choice, as far as this pane has that tab.
    pub chosen: Memo<Tab>,
    /// The same, but the terminal stands in for a conversation that can't be had.
    pub shown: Memo<Tab>,
    pub chat: RwSignal<Chat>,
    choice: RwSignal<Tab>,
}

impl Tabs {
    pub fn new(pane: RwSignal<Pane>) -> Self {
        let chat = RwSignal::new(State::get().chat.write_value().take().unwrap_or_default());
        let choice = RwSignal::new(Tab::Conversation);
        Effect::new(move || {
            if storage::setting("tab").as_deref() == Some(Tab::Terminal.name()) {
                choice.set(Tab::Terminal);
            }
        });
        // What another program said must not show for even a moment.
        Effect::new(move |before: Option<String>| {
            let job = pane.read().job.clone();
            if before.is_some_and(|before| before != job) {
                chat.set(Chat::default());
            }
            job
        });
        let offered = Memo::new(move |_| match pane.read().agent {
            Some(Agent::Claude | Agent::Codex) => {
                &[Tab::Conversation, Tab::Terminal, Tab::Changes][..]
            }
            Some(_) => &[Tab::Terminal, Tab::Changes],
            None => &[],
        });
        let chosen = Memo::new(move |_| {
            Some(choice.get()).filter(|tab| offered.get().contains(tab)).unwrap_or(Tab::Terminal)
        });
        let shown = Memo::new(move |_| match chosen.get() {
            Tab::Conversation if !chat.read().unavailable.is_empty() => Tab::Terminal,
            tab => tab,
        });
        Self { offered, chosen, shown, chat, choice }
    }

    pub fn choose(self, tab: Tab) {
        self.choice.set(tab);
    }
}

#[component]
pub fn TabBar(tabs: Tabs) -> impl IntoView {
    let following = State::get().following;
    let button = move |&tab: &Tab| {
        let choose = move |_| {
            tabs.choose(tab);
            following.set(true);
            // The next pane opens the same way, unless this one left no choice.
            if tab != Tab::Changes && tabs.offered.get_untracked().contains(&Tab::Conversation) {
                storage::save_setting("tab", tab.name());
            }
        };
        let selected = move || if tabs.shown.get() == tab { "true" } else { "false" };
        view! { <button role="tab" aria-selected=selected on:click=choose>{tab.name()}</button> }
    };
    let remarks = Memo::new(move |_| match &*tabs.chat.read() {
        chat if chat.first_message.is_empty() && tabs.chosen.get() == Tab::Conversation => {
            chat.unavailable.clone()
        }
        chat => chat.first_message.clone(),
    });
    view! {
        <div class="tabs" role="tablist" hidden=move || tabs.offered.get().is_empty()>
            {move || tabs.offered.get().iter().map(button).collect_view()}
        </div>
        <div class="remarks" inner_html=move || remarks.get()></div>
    }
    .into_any()
}

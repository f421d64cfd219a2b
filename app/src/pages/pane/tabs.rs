//! What fills a pane's page: its conversation, its terminal, or its repository's changes or files.

use leptos::{ev::MouseEvent, prelude::*};
use leptos_router::hooks::use_navigate;
use model::{JobId, Pane};

use crate::{
    browser::{copy_on_click, storage},
    state::{OutputView, use_app_state},
    urls::{use_query_string, with_query},
    wire::RenderedConversation,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Conversation,
    Terminal,
    Changes,
    Files,
    /// A subagent's conversation, which is reached by a link and has no place in the bar.
    Subagent,
}

impl Tab {
    pub fn name(self) -> &'static str {
        match self {
            Self::Conversation => "Conversation",
            Self::Terminal => "Terminal",
            Self::Changes => "Changes",
            Self::Files => "Files",
            Self::Subagent => "Subagent",
        }
    }

    /// The `view` parameter of the tab's address. Conversation and Terminal share the pane's plain
    /// address.
    fn view(self) -> Option<&'static str> {
        match self {
            Self::Changes => Some("changes"),
            Self::Files => Some("files"),
            Self::Conversation | Self::Terminal | Self::Subagent => None,
        }
    }
}

/// The tabs of the open pane.
#[derive(Clone, Copy)]
pub struct Tabs {
    /// The tabs that this pane has.
    offered: Memo<&'static [Tab]>,
    /// The tab that the person chose, or the terminal if this pane has no such tab.
    pub chosen: Memo<Tab>,
    /// The tab on screen. It is the chosen tab, except that the terminal replaces a conversation
    /// that is unavailable.
    pub shown: Memo<Tab>,
    pub conversation: RwSignal<RenderedConversation>,
    /// The tab that the address names.
    pub addressed: Memo<Option<Tab>>,
    choice: RwSignal<Tab>,
    /// Fires to go to the pane's plain address.
    leave: Trigger,
    pane: RwSignal<Pane>,
}

impl Tabs {
    pub fn new(pane: RwSignal<Pane>) -> Self {
        let initial = use_app_state().initial_conversation.write_value().take();
        let conversation = RwSignal::new(initial.unwrap_or_default());
        let choice = RwSignal::new(Tab::Conversation);
        Effect::new(move || {
            if storage::setting("tab").as_deref() == Some(Tab::Terminal.name()) {
                choice.set(Tab::Terminal);
            }
        });
        // When the pane's program changes, the old program's conversation must not show for even a
        // moment.
        Effect::new(move |before: Option<JobId>| {
            let job = pane.read().job.clone();
            if before.is_some_and(|before| before != job) {
                conversation.set(RenderedConversation::default());
            }
            job
        });
        let query = use_query_string();
        let addressed = Memo::new(move |_| match query.read().get("view")?.as_str() {
            "changes" | "commit" => Some(Tab::Changes),
            "files" => Some(Tab::Files),
            "subagent" => Some(Tab::Subagent),
            _ => None,
        });
        let (leave, navigate) = (Trigger::new(), use_navigate());
        let go = move || navigate(&pane.read_untracked().id.page(), Default::default());
        Effect::watch(move || leave.track(), move |_, _, _| go(), false);
        let offered = Memo::new(move |_| match &*pane.read() {
            pane if pane.abilities().conversation => {
                &[Tab::Conversation, Tab::Terminal, Tab::Changes, Tab::Files][..]
            }
            pane if pane.agent.is_some() || pane.git.is_some() || addressed.read().is_some() => {
                &[Tab::Terminal, Tab::Changes, Tab::Files]
            }
            _ => &[],
        });
        let chosen = Memo::new(move |_| {
            let plain = Some(choice.get()).filter(|tab| offered.get().contains(tab));
            addressed.get().or(plain).unwrap_or(Tab::Terminal)
        });
        let shown = Memo::new(move |_| match chosen.get() {
            Tab::Conversation if !conversation.read().unavailable.is_empty() => Tab::Terminal,
            tab => tab,
        });
        Self { offered, chosen, shown, conversation, addressed, choice, leave, pane }
    }

    /// Shows the conversation or the terminal.
    pub fn choose(self, tab: Tab) {
        self.choice.set(tab);
        if self.addressed.try_get_untracked().flatten().is_some() {
            self.leave.notify();
        }
    }
}

#[component]
pub fn TabBar(tabs: Tabs) -> impl IntoView {
    let following = expect_context::<OutputView>().following;
    let button = move |&tab: &Tab| {
        let choose = move |event: MouseEvent| {
            if tab.view().is_some() {
                return;
            }
            event.prevent_default();
            tabs.choose(tab);
            following.set(true);
            // The next pane opens on the same tab, unless this pane has no conversation and so
            // offered no choice.
            if tabs.offered.get_untracked().contains(&Tab::Conversation) {
                storage::save_setting("tab", tab.name());
            }
        };
        let selected = move || (tabs.shown.get() == tab).to_string();
        let href = with_query(
            &tabs.pane.read_untracked().id.page(),
            &[("view", tab.view().unwrap_or_default())],
        );
        view! { <a role="tab" href=href aria-selected=selected on:click=choose>{tab.name()}</a> }
    };
    let remarks = Memo::new(move |_| match &*tabs.conversation.read() {
        conversation
            if conversation.first_message.is_empty() && tabs.chosen.get() == Tab::Conversation =>
        {
            conversation.unavailable.clone()
        }
        conversation => conversation.first_message.clone(),
    });
    let heading = Memo::new(move |_| tabs.conversation.read().inside_heading.clone());
    let inside = Memo::new(move |_| tabs.conversation.read().inside.clone());
    view! {
        <div class="tabs" role="tablist" hidden=move || tabs.offered.get().is_empty()>
            {move || tabs.offered.get().iter().map(button).collect_view()}
        </div>
        <div class="remarks" inner_html=move || remarks.get() on:click=|event| _ = copy_on_click(&event)></div>
        <details class="inside">
            <summary inner_html=move || heading.get()></summary>
            <div tabindex="0" inner_html=move || inside.get()></div>
        </details>
    }
    .into_any()
}

//! What fills a pane's page: its conversation, its terminal, or its repository's changes or files.

use leptos::{ev::MouseEvent, prelude::*};
use leptos_router::hooks::use_navigate;
use model::{JobId, Pane};

use crate::{
    browser::{copy_on_click, storage, use_media},
    reactive::{live, memo},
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

    /// Whether the tab stands in a column of its own, where there is one.
    fn is_review(self) -> bool {
        !matches!(self, Self::Conversation | Self::Terminal)
    }
}

/// The tabs of the open pane.
#[derive(Clone, Copy)]
pub struct Tabs {
    /// The tabs that this pane has.
    offered: Memo<&'static [Tab]>,
    /// Whether a wide screen has a column for the changes.
    pub has_column: Memo<bool>,
    /// Whether that column is on screen. `chosen` and `shown` are then about the other column.
    pub is_beside: Memo<bool>,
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
        let state = use_app_state();
        let initial = state.initial_conversation.write_value().take();
        let conversation = RwSignal::new(initial.unwrap_or_default());
        let first =
            if state.prefers_terminal.get_value() { Tab::Terminal } else { Tab::Conversation };
        let choice = RwSignal::new(first);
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
        let addressed = memo(move || match query.read().get("view")?.as_str() {
            "changes" | "commit" => Some(Tab::Changes),
            "files" => Some(Tab::Files),
            "subagent" => Some(Tab::Subagent),
            _ => None,
        });
        let (leave, navigate) = (Trigger::new(), use_navigate());
        let go = move || navigate(&pane.read_untracked().id.page(), Default::default());
        Effect::watch(move || leave.track(), move |_, _, _| go(), false);
        let offered = memo(move || match &*pane.read() {
            pane if pane.abilities().conversation => {
                &[Tab::Conversation, Tab::Terminal, Tab::Changes, Tab::Files][..]
            }
            pane if pane.agent.is_some() || pane.git.is_some() || addressed.read().is_some() => {
                &[Tab::Terminal, Tab::Changes, Tab::Files]
            }
            _ => &[],
        });
        let has_column = memo(move || pane.with(|pane| pane.agent.is_some() && pane.git.is_some()));
        let is_wide = use_media("(width >= 1280px)");
        let is_beside = memo(move || has_column.get() && is_wide.get());
        let chosen = memo(move || {
            let plain = Some(choice.get()).filter(|tab| offered.get().contains(tab));
            addressed.get().filter(|_| !is_beside.get()).or(plain).unwrap_or(Tab::Terminal)
        });
        let shown = memo(move || match chosen.get() {
            Tab::Conversation if !conversation.read().unavailable.is_empty() => Tab::Terminal,
            tab => tab,
        });
        Self {
            offered,
            has_column,
            is_beside,
            chosen,
            shown,
            conversation,
            addressed,
            choice,
            leave,
            pane,
        }
    }

    /// Shows the conversation or the terminal.
    pub fn choose(self, tab: Tab) {
        self.choice.set(tab);
        let covers = self.addressed.try_get_untracked().flatten().is_some();
        if covers && !self.is_beside.get_untracked() {
            self.leave.notify();
        }
    }
}

#[component]
pub fn TabBar(
    tabs: Tabs,
    /// Whether this is the bar of the column for the changes.
    #[prop(optional)]
    in_column: bool,
) -> impl IntoView {
    let (state, following) = (use_app_state(), expect_context::<OutputView>().following);
    let button = move |&tab: &Tab| {
        // The address of these two tabs is for a page that has no wasm yet.
        let choose = move |event: MouseEvent| {
            if tab.is_review() {
                return;
            }
            event.prevent_default();
            tabs.choose(tab);
            following.set(true);
            // The next pane opens on the same tab, unless this pane has no conversation and so
            // offered no choice.
            if tabs.offered.get_untracked().contains(&Tab::Conversation) {
                state.prefers_terminal.set_value(tab == Tab::Terminal);
                storage::save_tab(tab == Tab::Terminal);
            }
        };
        let selected = move || match in_column {
            true => tabs.addressed.get().unwrap_or(Tab::Changes) == tab,
            false => tabs.shown.get() == tab,
        };
        let view = tab.name().to_ascii_lowercase();
        let href = with_query(&tabs.pane.read_untracked().id.page(), &[("view", &view)]);
        view! {
            <a role="tab" href=href data-view=view aria-selected=move || selected().to_string() on:click=choose>
                {tab.name()}
            </a>
        }
    };
    let buttons = move || {
        let offered = tabs.offered.get().iter();
        offered.filter(|tab| !in_column || tab.is_review()).map(button).collect_view()
    };
    let is_hidden =
        move || if in_column { !tabs.has_column.get() } else { tabs.offered.get().is_empty() };
    view! { <div class="tabs" role="tablist" hidden=is_hidden>{live(buttons)}</div> }.into_any()
}

/// What stands above any tab: why there is no conversation, and the agent's to-do list.
#[component]
pub fn Remarks(tabs: Tabs) -> impl IntoView {
    let remarks = memo(move || match &*tabs.conversation.read() {
        conversation
            if conversation.first_message.is_empty() && tabs.chosen.get() == Tab::Conversation =>
        {
            conversation.unavailable.clone()
        }
        conversation => conversation.first_message.clone(),
    });
    let heading = memo(move || tabs.conversation.read().inside_heading.clone());
    let inside = memo(move || tabs.conversation.read().inside.clone());
    view! {
        <div class="remarks" inner_html=move || remarks.get() on:click=|event| _ = copy_on_click(&event)></div>
        <details class="inside">
            <summary inner_html=move || heading.get()></summary>
            <div tabindex="0" inner_html=move || inside.get()></div>
        </details>
    }
    .into_any()
}

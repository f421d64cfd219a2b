//! The row above an agent's reply box: Stop, its mode, and replies that need no typing.

use leptos::prelude::*;
use model::{Pane, Status, UNNAMED_MODE};

use super::{MODES, REPLIES};
use crate::{
    api::{Target, input::Interrupt},
    browser::storage,
    components::{
        FormAction, ServerForm, Sheet, keep_focus,
        reply::{ReplyField, recent},
    },
    display::Icon,
    reactive::{effect, live},
};

const MODES_ID: &str = "modes";
const REPLIES_ID: &str = "replies";

/// The quick replies, one to a line, that a person has before editing them.
const DEFAULT_QUICK_REPLIES: &str = "Continue\nYes\nRun the tests\nCommit this";

/// The replies that need no typing, as context for their sheet.
#[derive(Clone, Copy)]
pub struct ReplyLists {
    /// One to a line.
    pub quick: RwSignal<String>,
    pub recent: RwSignal<Vec<String>>,
}

#[component]
pub fn QuickBar(pane: RwSignal<Pane>, target: Signal<Target>) -> impl IntoView {
    let field = expect_context::<ReplyField>();
    let quick = RwSignal::new(DEFAULT_QUICK_REPLIES.to_owned());
    effect(move || _ = storage::setting("quick").map(|stored| quick.set(stored)));
    let quick_replies = Signal::derive(move || quick.read().lines().map(str::to_owned).collect());
    let recent = RwSignal::new(Vec::new());
    provide_context(ReplyLists { quick, recent });
    let mode = move || pane.read().current_mode().unwrap_or(UNNAMED_MODE).to_owned();
    let can_stop =
        move || pane.with(|pane| pane.status == Status::Running && pane.abilities().stop);
    view! {
        <div class="quick" on:mousedown=keep_focus>
            <div class="strip">
                <button class="key mode" popovertarget=MODES_ID hidden=move || !pane.read().abilities().mode>
                    <span class="unseen">"Mode: "</span> {live(mode)} <Icon name="down" />
                </button>
                <Replies replies=quick_replies on_pick=Callback::new(move |reply: String| field.insert_words(&reply)) />
            </div>
            // Stop is far from Mode, because a tap that comes just as the turn ends and Stop
            // vanishes must not land on Mode.
            <ServerForm action={FormAction::new::<Interrupt>()} target class="stop">
                <button class="key" hidden=move || !can_stop()><Icon name="stop" /> "Stop"</button>
            </ServerForm>
            <button class="key" popovertarget=REPLIES_ID aria-label="Recent and quick replies" on:click=move |_| recent.set(recent::all())>
                <Icon name="clock" />
            </button>
        </div>
        <Sheet id=MODES_ID class="sheet" label="Mode" content=MODES />
        <Sheet id=REPLIES_ID class="sheet" label="Recent and quick replies" content=REPLIES />
    }
    .into_any()
}

/// A button for each reply. A tap puts its words in the reply box, and never sends them.
#[component]
pub fn Replies(replies: Signal<Vec<String>>, on_pick: Callback<String>) -> impl IntoView {
    let button = move |reply: &str| {
        let (label, words) = (reply.to_owned(), reply.to_owned());
        view! { <button class="key words" on:click=move |_| on_pick.run(words.clone())>{label}</button> }
    };
    let buttons = move || {
        replies
            .read()
            .iter()
            .map(|reply| reply.trim())
            .filter(|reply| !reply.is_empty())
            .map(button)
            .collect_view()
    };
    live(buttons)
}

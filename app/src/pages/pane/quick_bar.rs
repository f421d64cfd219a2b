//! The row above an agent's reply box: Stop, its mode, and replies that need no typing.

use leptos::{html::Div, prelude::*};
use model::{Pane, Status};

use crate::{
    api::{
        Target,
        input::{Interrupt, SwitchMode},
    },
    browser::storage,
    components::{
        FormAction, ServerForm, keep_focus,
        reply::{ReplyField, recent},
    },
    display::Icon,
};

const SHEET_ID: &str = "replies";

/// The quick replies, one to a line, that a person has before editing them.
const DEFAULT_QUICK_REPLIES: &str = "Continue\nYes\nRun the tests\nCommit this";

#[component]
pub fn QuickBar(pane: RwSignal<Pane>, target: Signal<Target>) -> impl IntoView {
    let field = expect_context::<ReplyField>();
    let quick = RwSignal::new(DEFAULT_QUICK_REPLIES.to_owned());
    Effect::new(move || _ = storage::setting("quick").map(|stored| quick.set(stored)));
    let quick_replies = Signal::derive(move || quick.read().lines().map(str::to_owned).collect());
    let mode = move || match &pane.read().mode {
        Some(name) => format!("Mode: {name}"),
        None => "Mode".to_owned(),
    };
    let can_stop =
        move || pane.with(|pane| pane.status == Status::Running && pane.abilities().stop);
    view! {
        <div class="quick" on:mousedown=keep_focus>
            <div class="strip">
                <ServerForm action={FormAction::new::<SwitchMode>()} target class="mode">
                    <button class="key" hidden=move || !pane.read().abilities().mode>{mode}</button>
                </ServerForm>
                <Replies replies=quick_replies on_pick=Callback::new(move |reply: String| field.insert_words(&reply)) />
            </div>
            // Stop is far from Mode, because a tap that comes just as the turn ends and Stop
            // vanishes must not land on Mode.
            <ServerForm action={FormAction::new::<Interrupt>()} target class="stop">
                <button class="key" hidden=move || !can_stop()><Icon name="stop" /> "Stop"</button>
            </ServerForm>
            <button class="key" popovertarget=SHEET_ID aria-label="Recent and quick replies">
                <Icon name="clock" />
            </button>
        </div>
        <RepliesSheet quick />
    }
    .into_any()
}

/// The recent replies, and the list of quick ones to edit.
#[component]
fn RepliesSheet(quick: RwSignal<String>) -> impl IntoView {
    let (field, sheet) = (expect_context::<ReplyField>(), NodeRef::<Div>::new());
    let replies = RwSignal::new(Vec::new());
    let on_pick = Callback::new(move |reply: String| {
        sheet.get_untracked().map(|sheet| sheet.hide_popover());
        field.insert_words(&reply);
    });
    let forget = move |_| {
        recent::clear();
        replies.set(Vec::new());
    };
    let edit = move |event| {
        quick.set(event_target_value(&event));
        storage::save_setting("quick", &quick.read_untracked());
    };
    view! {
        <div node_ref=sheet id=SHEET_ID class="sheet" popover="auto" on:beforetoggle=move |_: web_sys::ToggleEvent| replies.set(recent::all())>
            <h2>"Recent replies"</h2>
            <div class="recent"><Replies replies=replies.into() on_pick /></div>
            <button class="button" hidden=move || replies.read().is_empty() on:click=forget>"Forget these"</button>
            <h2>"Quick replies"</h2>
            <textarea class="field" rows="5" aria-label="Quick replies, one to a line" prop:value=quick on:input=edit></textarea>
            <p>"One to a line. Both lists stay in this browser."</p>
        </div>
    }
    .into_any()
}

/// A button for each reply. A tap puts its words in the reply box, and never sends them.
#[component]
fn Replies(replies: Signal<Vec<String>>, on_pick: Callback<String>) -> impl IntoView {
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
    buttons.into_any()
}

//! The row above an agent's reply box: Stop, its mode, and replies that need no typing.

use leptos::prelude::*;
use model::{Pane, Status};

use super::reply::{insert, keep_focus};
use crate::{
    browser::{find, storage},
    parts::{Aim, Deed, DeedForm, icon},
    state::State,
};

/// One to a line, until the person edits them.
const QUICK: &str = "Continue\nYes\nRun the tests\nCommit this";

const RECENT_KEPT: usize = 12;
/// A longer one was pasted, and can be pasted again.
const RECENT_BYTES: usize = 2000;
/// A reply can't hold this character.
const SEPARATOR: &str = "\x1e";

/// How an agent's footer names a mode, and what the button then says.
const MODES: [(&str, &str); 6] = [
    ("manual mode on", "Manual"),
    ("accept edits on", "Accept edits"),
    ("plan mode on", "Plan"),
    ("auto mode on", "Auto"),
    ("bypass permissions on", "Bypass"),
    ("Plan mode", "Plan"),
];

/// Keeps a reply to an agent, in this browser. What is typed into a shell may be a password.
pub fn remember(reply: &str) {
    if !reply.trim().is_empty() && reply.len() <= RECENT_BYTES {
        let stored = storage::setting("recent").unwrap_or_default();
        let earlier = stored.split(SEPARATOR).filter(|it| *it != reply && !it.is_empty());
        let recent: Vec<&str> = [reply].into_iter().chain(earlier).take(RECENT_KEPT).collect();
        storage::save_setting("recent", &recent.join(SEPARATOR));
    }
}

#[component]
pub fn QuickBar(pane: RwSignal<Pane>, aim: Signal<Aim>) -> impl IntoView {
    let scrollback = State::get().scrollback;
    let (quick, recent) = (RwSignal::new(QUICK.to_owned()), RwSignal::new(String::new()));
    Effect::new(move || _ = storage::setting("quick").map(|stored| quick.set(stored)));
    let edited = move |event| {
        quick.set(event_target_value(&event));
        storage::save_setting("quick", &quick.read_untracked());
    };
    let forget = move |_| {
        storage::save_setting("recent", "");
        recent.set(String::new());
    };
    let mode = Memo::new(move |_| {
        let footer = scrollback.read().last_lines(2);
        let mode = MODES.iter().find(|(words, _)| footer.contains(words));
        mode.map_or_else(|| "Mode".to_owned(), |(_, name)| format!("Mode: {name}"))
    });
    view! {
        <div class="quick" on:mousedown=keep_focus>
            <div class="strip">
                <DeedForm deed=Deed::SwitchMode aim class="mode">
                    <button class="key">{move || mode.get()}</button>
                </DeedForm>
                {move || replies(&quick.read(), "\n")}
            </div>
            // Far from Mode: a tap that comes just as the turn ends must not land on that.
            <DeedForm deed=Deed::Interrupt aim class="stop">
                <button class="key" hidden=move || pane.read().status != Status::Running>{icon("stop")} "Stop"</button>
            </DeedForm>
            <button
                class="key"
                popovertarget="replies"
                aria-label="Recent and quick replies"
                on:click=move |_| recent.set(storage::setting("recent").unwrap_or_default())
            >
                {icon("clock")}
            </button>
        </div>
        <div id="replies" class="sheet" popover="auto">
            <h2>"Recent replies"</h2>
            <div class="recent">{move || replies(&recent.read(), SEPARATOR)}</div>
            <button class="button" hidden=move || recent.read().is_empty() on:click=forget>"Forget these"</button>
            <h2>"Quick replies"</h2>
            <textarea class="field" rows="5" aria-label="Quick replies, one to a line" prop:value=move || quick.get() on:input=edited></textarea>
            <p>"One to a line. Both lists stay in this browser."</p>
        </div>
    }
    .into_any()
}

/// A tap puts the words in the reply box. It never sends them.
fn replies(all: &str, separator: &str) -> AnyView {
    let button = |reply: &str| {
        let words = reply.to_owned();
        let take = move |_| {
            find("#replies:popover-open").map(|sheet| sheet.hide_popover());
            insert(&words, true);
        };
        view! { <button class="key words" on:click=take>{reply.to_owned()}</button> }
    };
    all.split(separator)
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(button)
        .collect_view()
        .into_any()
}

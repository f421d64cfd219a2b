//! The replies that were being written to panes which have closed since.

use leptos::{ev::MouseEvent, prelude::*};
use model::is_offline;

use crate::{
    browser::{copy_on_click, storage},
    display::Icon,
    state::{Connection, use_app_state},
};

#[component]
pub fn UnsentReplies() -> impl IntoView {
    let state = use_app_state();
    let board = state.board;
    let replies = Memo::new(move |before: Option<&Vec<(String, String)>>| {
        // Only a live page knows which panes there are.
        if state.connection.get() != Connection::Live || !board.trouble.read().is_empty() {
            return before.cloned().unwrap_or_default();
        }
        state.draft_stored.track();
        let (entries, machines) = (board.entries.read(), board.machines.read());
        let may_be_open = |uid: &str| {
            entries.iter().any(|entry| entry.uid.as_str() == uid)
                || uid.split_once('/').is_some_and(|(name, _)| is_offline(&machines, name))
        };
        storage::reply_drafts().into_iter().filter(|(uid, _)| !may_be_open(uid)).collect()
    });
    let row = move |(uid, text): (String, String)| {
        let discard = move |_| {
            storage::save_draft(&uid, "", "");
            state.draft_stored.notify();
        };
        let copy = |event: MouseEvent| _ = copy_on_click(&event);
        view! {
            <div class="later" role="group" aria-label="Unsent reply">
                <Icon name="pencil" />
                <p><b>"Unsent reply to a pane that has closed"</b> <q tabindex="0">{text.clone()}</q></p>
                <button class="copy" aria-label="Copy reply" data-text=text on:click=copy></button>
                <button class="button" data-acts on:click=discard>"Discard"</button>
            </div>
        }
    };
    view! {
        <div class="scheduled"><For each=move || replies.get() key=|(uid, _)| uid.clone() children=row /></div>
    }
    .into_any()
}

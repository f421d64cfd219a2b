//! The sheet with the recent replies, and the list of quick ones to edit.

use leptos::prelude::*;

use super::quick_bar::{Replies, ReplyLists};
use crate::{
    browser::{popover, storage},
    components::reply::{ReplyField, recent},
};

#[component]
pub fn RepliesSheet() -> impl IntoView {
    let (field, ReplyLists { quick, recent }) = (expect_context::<ReplyField>(), expect_context());
    let on_pick = Callback::new(move |reply: String| {
        popover::close_all();
        field.insert_words(&reply);
    });
    let forget = move |_| {
        recent::clear();
        recent.set(Vec::new());
    };
    let edit = move |event| {
        quick.set(event_target_value(&event));
        storage::save_setting("quick", &quick.read_untracked());
    };
    view! {
        <h2>"Recent replies"</h2>
        <div class="recent"><Replies replies=recent.into() on_pick /></div>
        <button class="button" hidden=move || recent.read().is_empty() on:click=forget>"Forget these"</button>
        <h2>"Quick replies"</h2>
        <textarea class="field" rows="5" aria-label="Quick replies, one to a line" prop:value=quick on:input=edit></textarea>
        <p>"One to a line. Both lists stay in this browser."</p>
    }
    .into_any()
}

//! A page of a subagent's own conversation.

use leptos::prelude::*;
use model::view::Address;

use super::{
    loader::Loader,
    parts::{buttons, note, title_bar, titled},
};
use crate::{
    pages::pane::conversation::messages::Messages,
    reactive::live,
    wire::{ReviewContent, SubagentPage},
};

#[component]
pub fn SubagentView(address: Address) -> impl IntoView {
    let loader = expect_context::<Loader>();
    let page = Signal::derive(move || match loader.page.get().as_ref().map(|page| &page.content) {
        Some(ReviewContent::Subagent(page)) => page.clone(),
        _ => SubagentPage::default(),
    });
    let latest = buttons(&[("Latest messages", (address.from > 0).then(|| address.page_at(0)))]);
    let start = move || {
        let SubagentPage { task, status, start, messages } = page.get();
        let remark = status.map_or("Subagent".into(), |status| format!("Subagent · {status}"));
        view! {
            {title_bar("Back to the conversation", address.pane.page(), titled(&task, &remark))}
            {buttons(&[("Earlier messages", (start > 0).then(|| address.page_at(start as usize)))])}
            {messages.is_empty().then(|| note("No messages yet"))}
        }
    };
    let messages = Signal::derive(move || page.get().messages);
    view! { {live(start)} <div class="subagent"><Messages messages /></div> {latest} }.into_any()
}

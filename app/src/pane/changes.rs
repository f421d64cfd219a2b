//! The changes in a pane's repository: a list of files, or one file's diff.

use std::time::Duration;

use leptos::{html::Div, prelude::*, task::spawn_local};
use model::{Pane, Refusal};

use super::{
    chat::Piece,
    follow::{Fetch, follow},
    tabs::{Tab, Tabs},
};
use crate::browser::{
    call::{call, fields},
    closest,
};

/// Between two runs of git, while the screen keeps changing.
const GAP: Duration = Duration::from_secs(4);

#[component]
pub fn Changes(pane: RwSignal<Pane>, tabs: Tabs) -> impl IntoView {
    let scroller = NodeRef::<Div>::new();
    let (open, stamp) = (StoredValue::new(String::new()), StoredValue::new(0));
    let (html, problem) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    // Where the list was scrolled to, to come back to.
    let list_top = StoredValue::new(0);
    let fetch = move |scroll_to: Option<i32>| -> Fetch {
        let (asked, pane) = (open.get_value(), pane.read_untracked().id.to_string());
        let shown = stamp.get_value().to_string();
        let request = fields(&[("pane", &pane), ("open", &asked), ("stamp", &shown)]);
        Box::pin(async move {
            let answer: Result<Option<Piece>, Refusal> = call("changes", &request).await;
            if open.try_get_value() != Some(asked) {
                return;
            }
            problem.set(answer.as_ref().err().map(|it| it.error.clone()).unwrap_or_default());
            if let Ok(Some(Piece(_, new, content))) = answer {
                stamp.set_value(new);
                html.set(content.to_string());
            }
            if let (Some(top), Some(scroller)) = (scroll_to, scroller.get_untracked()) {
                request_animation_frame(move || scroller.set_scroll_top(top));
            }
        })
    };
    let wanted = Signal::derive(move || tabs.shown.get() == Tab::Changes);
    follow(pane, wanted, GAP, Callback::new(move |()| fetch(None)));

    let on_click = move |event: leptos::ev::MouseEvent| {
        let key = closest(&event, "[data-open]")?.get_attribute("data-open")?;
        if open.read_value().is_empty() {
            list_top.set_value(scroller.get_untracked()?.scroll_top());
        }
        let top = if key.is_empty() { list_top.get_value() } else { 0 };
        open.set_value(key);
        spawn_local(fetch(Some(top)));
        Some(())
    };
    view! {
        <div class="changes">
            <div node_ref=scroller role="region" aria-label="Changes" tabindex="0" on:click=move |event| _ = on_click(event)>
                <p class="refusal">{move || problem.get()}</p>
                <div inner_html=move || html.get()></div>
            </div>
        </div>
    }
    .into_any()
}

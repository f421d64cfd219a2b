//! Builds a part of the page afresh when its subject, such as a pane or a prompt, changes.

use leptos::prelude::*;

/// Shows its children while there is a key, and builds them afresh for each new key.
///
/// Leptos would otherwise reuse the elements, and text or ticks that were meant for one pane or
/// prompt would stand in the form of the next.
#[component]
pub fn Keyed(#[prop(into)] key: Signal<Option<String>>, children: ChildrenFn) -> impl IntoView {
    let children = move |_| untrack(|| children());
    view! { <For each=move || key.get() key=String::clone children /> }.into_any()
}

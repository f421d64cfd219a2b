//! Builds a part of the page afresh when its subject, such as a pane or a prompt, changes.

use leptos::prelude::*;

use crate::reactive::keyed_list;

/// Shows its children while there is a key, and builds them afresh for each new key.
///
/// Leptos would otherwise reuse the elements, and text or ticks that were meant for one pane or
/// prompt would stand in the form of the next.
#[component]
pub fn Keyed(#[prop(into)] key: Signal<Option<String>>, children: ChildrenFn) -> impl IntoView {
    keyed_list(move || Vec::from_iter(key.get()), String::clone, move |_| children())
}

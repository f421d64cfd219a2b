//! A switch for each tag in use. A switch puts `#tag` in the search box.

use leptos::prelude::*;

use crate::{
    reactive::{live, memo},
    state::{AppState, use_app_state},
};

#[component]
pub fn Tags() -> impl IntoView {
    let AppState { board, filter, .. } = use_app_state();
    let tags = memo(move || {
        board.recount.track();
        let mut tags: Vec<String> = Vec::new();
        for entry in board.entries.read_untracked().iter() {
            for tag in &entry.pane.read_untracked().tags {
                _ = tags.binary_search(tag).map_err(|place| tags.insert(place, tag.clone()));
            }
        }
        tags
    });
    let switch = move |tag: String| {
        let search = StoredValue::new(format!("#{tag}"));
        let chosen = move || filter.read().search == *search.read_value();
        let toggle = move |_| {
            let search = if chosen() { String::new() } else { search.get_value() };
            filter.write().search = search;
        };
        view! {
            <button aria-pressed=move || chosen().to_string() on:click=toggle>
                <bdi>{search.get_value()}</bdi>
            </button>
        }
    };
    let switches = move || tags.get().into_iter().map(switch).collect_view();
    view! { <nav class="tag-bar" aria-label="Filter by tag">{live(switches)}</nav> }.into_any()
}

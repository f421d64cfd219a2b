//! A switch for each tag in use. It puts `#tag` in the search box.

use leptos::prelude::*;

use crate::state::State;

#[component]
pub fn Tags() -> impl IntoView {
    let State { board, filter, .. } = State::get();
    let tags = Memo::new(move |_| {
        board.tally.track();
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
            <button aria-pressed=move || if chosen() { "true" } else { "false" } on:click=toggle>
                <bdi>{search.get_value()}</bdi>
            </button>
        }
    };
    let switches = move || tags.get().into_iter().map(switch).collect_view();
    view! { <nav class="tag-bar" aria-label="Filter by tag">{switches}</nav> }.into_any()
}

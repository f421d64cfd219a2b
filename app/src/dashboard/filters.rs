//! The search box and the counts. Without the wasm they are one plain form that loads `/?q=…&status=…`.

use leptos::{ev::MouseEvent, html::Input, prelude::*};
use model::Status;

use crate::{
    parts::{icon, status_word},
    state::State,
};

#[component]
pub fn Search() -> impl IntoView {
    let filter = State::get().filter;
    let input = NodeRef::<Input>::new();
    let read = move || {
        if let Some(input) = input.get_untracked() {
            filter.write().search = input.value();
        }
    };
    Effect::new(move |ran: Option<()>| {
        let search = filter.read().search.clone();
        match (ran, input.get_untracked()) {
            // Text typed before hydration is newer than the filter.
            (None, _) => read(),
            (_, Some(input)) if input.value() != search => input.set_value(&search),
            _ => {}
        }
    });
    view! {
        <form id="filter" class="search" role="search" action="/" on:submit=|event| event.prevent_default()>
            <label>
                {icon("search")}
                <input
                    node_ref=input
                    type="search"
                    name="q"
                    value=filter.read_untracked().search.clone()
                    placeholder="Search"
                    aria-label="Search panes"
                    autocomplete="off"
                    autocapitalize="none"
                    on:input=move |_| read()
                />
            </label>
            // Enter presses a form's first button, which must not be a count.
            <button hidden></button>
        </form>
    }
    .into_any()
}

/// How many panes have each status. A count is also a switch that shows only those panes.
#[component]
pub fn Counts() -> impl IntoView {
    let State { board, filter, .. } = State::get();
    let count = move |status: Status| {
        let chosen = move || filter.read().status == Some(status);
        let toggle = move |event: MouseEvent| {
            event.prevent_default();
            filter.update(|it| it.status = Some(status).filter(|_| it.status != Some(status)));
        };
        view! {
            <button
                form="filter"
                name="status"
                value=move || if chosen() { "all" } else { status.as_str() }
                class=move || if board.count(status) == 0 { "count none" } else { "count" }
                data-status=status.as_str()
                aria-pressed=move || if chosen() { "true" } else { "false" }
                on:click=toggle
            >
                <b>{icon("status")} {move || board.count(status).to_string()}</b>
                " "
                <span>{status_word(status)}</span>
            </button>
        }
    };
    view! { <nav class="counts" aria-label="Filter by status">{Status::ALL.map(count)}</nav> }
        .into_any()
}

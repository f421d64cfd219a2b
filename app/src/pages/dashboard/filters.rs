//! The search box and the counts. Without the wasm they are one plain form that loads
//! `/?q=…&status=…`.

use std::time::Duration;

use leptos::{ev::MouseEvent, html::Input, prelude::*};
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
};
use model::Status;

use crate::{
    browser::{
        now,
        shortcuts::{Shortcut, use_shortcut},
    },
    components::{no_autocorrect, status_word},
    display::Icon,
    reactive::{effect, live, memo},
    state::{AppState, Filter, use_app_state},
    urls::QueryString,
};

/// The id of the filter's form. The counts and the choice of machine are outside the form element,
/// and refer to it by this id.
pub const FILTER_FORM_ID: &str = "filter";

/// Safari limits how often a page may change its address, and typing a search would exceed that
/// limit.
const ADDRESS_INTERVAL: Duration = Duration::from_millis(350);

/// With more panes than this, the counts may not fit on one line.
const MANY_PANES: usize = 30;

/// Writes the filter in the dashboard's address, so that a reload or a bookmark keeps it.
pub fn keep_filter_in_address() {
    let (filter, location, navigate) = (use_app_state().filter, use_location(), use_navigate());
    let written_at = StoredValue::new(0);
    // After a reload on another page, only the address that Back returns to has the filter.
    let (pathname, search) = (location.pathname, location.search);
    let adopt = move || {
        if *pathname.read_untracked() == "/" && !search.read_untracked().is_empty() {
            filter.set(Filter::from_query(&QueryString::parse(&search.read_untracked())));
        }
    };
    adopt();
    Effect::watch(move || pathname.track(), move |_, _, _| adopt(), false);
    effect(move || {
        let (address, search) = (filter.read().address(), location.search.get());
        if *location.pathname.read() != "/" || address.trim_start_matches(['/', '?']) == search {
            return;
        }
        let navigate = navigate.clone();
        let write = move || {
            written_at.set_value(now());
            navigate(
                &address,
                NavigateOptions { replace: true, scroll: false, ..Default::default() },
            );
        };
        let elapsed = Duration::from_millis(now().saturating_sub(written_at.get_value()));
        _ = set_timeout(write, ADDRESS_INTERVAL.saturating_sub(elapsed));
    });
}

#[component]
pub fn Search() -> impl IntoView {
    let filter = use_app_state().filter;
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
    use_shortcut(Shortcut::SEARCH, move || _ = input.get_untracked().map(|input| input.focus()));
    view! {
        <form id=FILTER_FORM_ID class="search" role="search" action="/" on:submit=|event| event.prevent_default()>
            <label>
                <Icon name="search" />
                <input
                    node_ref=input
                    type="search"
                    name="q"
                    value=filter.read_untracked().search.clone()
                    placeholder="Search"
                    aria-label="Search panes"
                    autocomplete="off"
                    autocapitalize="none"
                    {..no_autocorrect()}
                    on:input=move |_| read()
                />
            </label>
            // Enter presses a form's first button, which must not be a count.
            <button hidden></button>
        </form>
    }
    .into_any()
}

/// Groups the list by repository, once any pane is in one.
#[component]
pub fn Grouping() -> impl IntoView {
    let AppState { board, filter, .. } = use_app_state();
    let is_on = move || filter.read().by_repository;
    let is_offered = memo(move || {
        board.recount.track();
        is_on()
            || board
                .entries
                .read_untracked()
                .iter()
                .any(|entry| entry.pane.read_untracked().git.is_some())
    });
    let toggle = move |event: MouseEvent| {
        event.prevent_default();
        filter.update(|filter| filter.by_repository = !filter.by_repository);
    };
    view! {
        <button
            form=FILTER_FORM_ID
            name="group"
            value=move || if is_on() { "" } else { "repository" }
            hidden=move || !is_offered.get()
            aria-pressed=move || is_on().to_string()
            on:click=toggle
        >
            <span>"By repository"</span>
        </button>
    }
    .into_any()
}

/// How many panes have each status. A count is also a switch that shows only those panes.
#[component]
pub fn Counts() -> impl IntoView {
    let AppState { board, filter, .. } = use_app_state();
    let count = move |status: Status| {
        let chosen = move || filter.read().status == Some(status);
        let toggle = move |event: MouseEvent| {
            event.prevent_default();
            filter.update(|filter| {
                filter.status = Some(status).filter(|_| filter.status != Some(status))
            });
        };
        view! {
            <button
                form=FILTER_FORM_ID
                name="status"
                value=move || if chosen() { "all" } else { status.as_str() }
                class=move || if board.count(status) == 0 { "count none" } else { "count" }
                data-status=status.as_str()
                aria-pressed=move || chosen().to_string()
                on:click=toggle
            >
                <b>{live(move || board.count(status).to_string())}</b>
                " "
                <span>{status_word(status)}</span>
            </button>
        }
    };
    let class = move || match Status::ALL.map(|status| board.count(status)).iter().sum::<usize>() {
        ..=MANY_PANES => "counts",
        _ => "counts many",
    };
    view! { <nav class=class aria-label="Filter by status">{Status::ALL.map(count)}</nav> }
        .into_any()
}

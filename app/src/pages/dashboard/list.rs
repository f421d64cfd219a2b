//! The rows, under the headings of their groups.

use std::collections::HashSet;

use leptos::{html::Div, prelude::*};

use super::{filters::Grouping, order_freeze::OrderFreeze, row::Row, unsent::UnsentReplies};
use crate::{
    components::{NextUnread, Quota, RepliesWithoutPane},
    display::Icon,
    pages::restore::RestoreOffer,
    reactive::{When, live, memo},
    state::{AppState, Entry, Group, repository_heading, use_app_state},
};

/// How many more panes are drawn at each request. Panes that need a person come first.
const PAGE_SIZE: usize = 100;

/// How many panes are drawn at first on a single machine, which as a rule is all of them. A fleet's
/// thousands of panes change places too often to draw them all, so a fleet starts with one page.
const SINGLE_MACHINE_SIZE: usize = 500;

#[derive(Clone)]
enum Item {
    Heading(String),
    Pane(Entry),
}

#[component]
pub fn List() -> impl IntoView {
    let (state, rows) = (use_app_state(), NodeRef::<Div>::new());
    let freeze = OrderFreeze::new(rows);
    let is_fleet = !state.board.machines.read_untracked().is_empty();
    let drawn = RwSignal::new(if is_fleet { PAGE_SIZE } else { SINGLE_MACHINE_SIZE });
    let items = move || {
        let by_repository = state.filter.read().by_repository;
        if by_repository {
            state.board.recount.track();
        }
        freeze.listed.with(|all| with_headings(&all[..all.len().min(drawn.get())], by_repository))
    };
    let undrawn = memo(move || freeze.listed.read().len().saturating_sub(drawn.get()));
    let is_empty = memo(move || freeze.listed.read().is_empty());
    // A row keeps its element from group to group.
    let key = |item: &Item| match item {
        Item::Pane(entry) => entry.key.to_string(),
        Item::Heading(text) => format!("heading {text}"),
    };
    let children = |item: Item| match item {
        Item::Heading(text) => view! { <h2 class="group">{text}</h2> }.into_any(),
        Item::Pane(entry) => view! { <Row entry /> }.into_any(),
    };
    view! {
        <div
            class="list"
            on:pointerdown=move |event| freeze.press(&event)
            on:pointermove=move |_| freeze.extend()
            on:focusin=move |_| freeze.extend()
            on:scroll=move |_| freeze.extend()
        >
            <RestoreOffer />
            <RepliesWithoutPane />
            <UnsentReplies />
            <div class="list-tools"><NextUnread /> <Grouping /></div>
            <div node_ref=rows class=move || if state.filter.read().by_repository { "panes" } else { "panes by-need" }><For each=items key children /></div>
            <button class="button more" hidden=move || undrawn.get() == 0 on:click=move |_| *drawn.write() += PAGE_SIZE>
                {live(move || format!("Show more ({} left)", undrawn.get()))}
            </button>
            <When is=move || is_empty.get()><Empty /></When>
            <Quota />
            <p class="list-footer" hidden=move || !state.may_act || (is_empty.get() && !state.board.entries.read().is_empty())>
                <a class="button" href="/tidy">"Tidy up sessions"</a>
            </p>
        </div>
    }
    .into_any()
}

fn with_headings(listed: &[(Group, Entry)], by_repository: bool) -> Vec<Item> {
    let (mut items, mut headings) = (Vec::new(), HashSet::new());
    for (group, entry) in listed.iter().cloned() {
        let pane = entry.pane.read_untracked();
        let heading = if by_repository { repository_heading(&pane) } else { group.heading() };
        if headings.insert(heading.to_owned()) {
            items.push(Item::Heading(heading.to_owned()));
        }
        items.push(Item::Pane(entry));
    }
    items
}

/// Why the list is empty, and what to do about it.
#[component]
fn Empty() -> impl IntoView {
    let AppState { board, filter, may_act, .. } = use_app_state();
    let no_panes = memo(move || board.entries.read().is_empty());
    let explanation = move || match no_panes.get() {
        true => view! {
            <h2>"No tmux panes yet"</h2>
            <p>"Each agent, test or build that runs in tmux shows up here by itself."</p>
            {may_act.then(|| view! { <a class="button main" href="/new">"New task"</a> })}
        }
        .into_any(),
        false => view! {
            <h2>"No pane matches"</h2>
            <a class="button" href="/" on:click=move |_| filter.set(Default::default())>
                "Show all panes"
            </a>
        }
        .into_any(),
    };
    view! { <div class="empty"><Icon name="terminal" /> {live(explanation)}</div> }.into_any()
}

//! The list of panes: the whole page at `/`, and a column beside an open pane on a wide screen.

mod card;
mod filters;
mod machines;
mod steady;
mod tags;

use leptos::prelude::*;

use self::{
    card::{Card, QuietRow},
    filters::{Counts, Search},
    machines::Machines,
    steady::Steady,
    tags::Tags,
};
use crate::{
    browser::find,
    parts::icon,
    state::{Entry, Group, Link, State},
};

/// How many more panes are drawn at each request. Those that need a person come first.
const PAGE: usize = 100;

/// One machine's panes are as a rule all drawn. A fleet's thousands change places too often for that.
const PAGES_OF_ONE_MACHINE: usize = 5;

/// A pane in its group, or that group's heading.
type Item = (Group, Option<Entry>);

#[component]
pub fn Dashboard() -> impl IntoView {
    let state = State::get();
    let link = move || match state.link.get() {
        Link::Connecting => "Connecting",
        Link::Live => "Live",
        Link::Lost => "Offline",
    };
    view! {
        <section class="dashboard" aria-label="Panes">
            <header class="masthead">
                <h1><a href="/"><img src="/icon.svg" alt="" /><span>"Agent Monitor"</span></a></h1>
                <span class="link-state">{link}</span>
                {(!state.may_act).then(|| view! { <span class="tag">"Read-only"</span> })}
                <Search />
                <button class="tool keyboard" popovertarget="shortcuts" aria-label="Keyboard shortcuts">
                    {icon("keyboard")}
                </button>
                {state.may_act.then(|| view! { <a class="tool" href="/new" aria-label="New session">{icon("plus")}</a> })}
                <a class="tool" href="/settings" aria-label="Settings">{icon("settings")}</a>
            </header>
            <Counts />
            <Machines />
            <Tags />
            <List />
        </section>
    }
    .into_any()
}

#[component]
fn List() -> impl IntoView {
    let state = State::get();
    let steady = Steady::new(state);
    let is_alone = state.board.machines.read_untracked().is_empty();
    let drawn = RwSignal::new(PAGE * if is_alone { PAGES_OF_ONE_MACHINE } else { 1 });
    let items = move || steady.listed.with(|all| with_headings(&all[..all.len().min(drawn.get())]));
    let undrawn = Memo::new(move |_| steady.listed.read().len().saturating_sub(drawn.get()));
    // A card and a row are different elements, but a card keeps its own from group to group.
    let key = |(group, entry): &Item| match entry {
        Some(entry) => format!("{} {} {}", entry.id, entry.uid, *group == Group::Quiet),
        None => group.heading().into(),
    };
    let children = |item: Item| match item {
        (group, None) => view! { <h2 class="group">{group.heading()}</h2> }.into_any(),
        (Group::Quiet, Some(entry)) => view! { <QuietRow entry /> }.into_any(),
        (_, Some(entry)) => view! { <Card entry /> }.into_any(),
    };
    Effect::new(move || {
        state.route.track();
        request_animation_frame(|| _ = reveal_open_pane());
    });
    let is_empty = Memo::new(move |_| steady.listed.read().is_empty());
    view! {
        <div
            class="list"
            on:pointerdown=move |event| steady.press(&event)
            on:pointermove=move |_| steady.linger()
            on:focusin=move |_| steady.linger()
            on:scroll=move |_| steady.linger()
        >
            <div class="cards"><For each=items key children /></div>
            <button class="button more" hidden=move || undrawn.get() == 0 on:click=move |_| *drawn.write() += PAGE>
                {move || format!("Show more ({} left)", undrawn.get())}
            </button>
            {move || is_empty.get().then(|| view! { <Empty /> })}
            <p class="chores" hidden=move || !state.may_act || is_empty.get()><a class="button" href="/tidy">"Tidy up sessions"</a></p>
        </div>
    }
    .into_any()
}

/// Scrolls the list, where it stands beside a pane, until that pane's card is in view.
fn reveal_open_pane() -> Option<()> {
    let (list, card) = (find(".list")?, find("article:has([aria-current])")?);
    let (frame, card) = (list.get_bounding_client_rect(), card.get_bounding_client_rect());
    let by = (card.bottom() - frame.bottom()).max(0.0).min(card.top() - frame.top());
    list.set_scroll_top(list.scroll_top() + by as i32);
    Some(())
}

fn with_headings(listed: &[(Group, Entry)]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for (group, entry) in listed.iter().cloned() {
        if items.last().is_none_or(|(last, _)| *last != group) {
            items.push((group, None));
        }
        items.push((group, Some(entry)));
    }
    items
}

/// Why the list is empty, and what to do about it.
#[component]
fn Empty() -> impl IntoView {
    let State { board, filter, .. } = State::get();
    let no_panes = Memo::new(move |_| board.entries.read().is_empty());
    let explanation = move || match no_panes.get() {
        true => view! {
            <h2>"No tmux panes yet"</h2>
            <p>"Start tmux on this machine, and run an agent, a test or a build in it."</p>
            <pre>"tmux new -s work\nclaude"</pre>
            <p>"Each pane shows up here by itself."</p>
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
    view! { <div class="empty">{icon("terminal")} {explanation}</div> }.into_any()
}

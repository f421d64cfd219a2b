//! Keyboard shortcuts. None of them sends anything to a pane.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use super::{closest, find, listen, navigation::go};
use crate::{
    route::Route,
    state::{Group, State},
};

/// A key, what the help says of it, and what it does.
type Shortcut = (&'static str, &'static str, fn(State));

const SHORTCUTS: [Shortcut; 9] = [
    ("j", "Next pane", |state| step(state, true)),
    ("k", "Previous pane", |state| step(state, false)),
    ("n", "Next pane that needs you", next_in_need),
    ("a", "Go to the prompt's answers", |_| focus(".pane .prompt")),
    ("r", "Write a reply", |_| focus(".reply textarea")),
    ("w", "Wrap lines, or show the grid", |state| state.wrap.update(|wrap| *wrap = !*wrap)),
    ("/", "Search", |_| focus(".search input")),
    ("Escape", "Leave the text box, or the pane", |state| go(state, Route::Dashboard)),
    ("?", "Show these shortcuts", |_| _ = find("#shortcuts").map(|help| help.show_popover())),
];

pub fn start(state: State) {
    listen(&window(), "keydown", move |event| {
        // Autofill sends `keydown` events that have no key.
        let Some(press) = event.dyn_ref::<KeyboardEvent>() else { return };
        let modified = press.ctrl_key() || press.meta_key() || press.alt_key();
        if modified || press.is_composing() || find("dialog[open], :popover-open").is_some() {
            return;
        }
        let key = press.key();
        if let Some(field) = closest(&event, "input, textarea") {
            if key == "Escape" {
                _ = field.blur();
            }
        } else if let Some((.., run)) = SHORTCUTS.iter().find(|(name, ..)| *name == key) {
            event.prevent_default();
            run(state);
        }
    });
}

fn step(state: State, forward: bool) {
    if let Some(id) = state.neighbour(forward) {
        go(state, Route::Pane(id));
    }
}

fn next_in_need(state: State) {
    let (listed, open) = (state.listed.get(), state.open_pane());
    let in_need =
        listed.iter().filter(|(group, _)| *group == Group::NeedsYou).map(|(_, it)| &it.id);
    let after_open = in_need.clone().skip_while(|id| Some(*id) != open.as_ref()).skip(1);
    if let Some(id) = after_open.chain(in_need).next() {
        go(state, Route::Pane(id.clone()));
    }
}

fn focus(selector: &str) {
    find(selector).map(|element| element.focus());
}

/// The list that `?` opens.
#[component]
pub fn ShortcutHelp() -> impl IntoView {
    let row = |(key, meaning, _): Shortcut| view! { <dt><kbd>{key}</kbd></dt><dd>{meaning}</dd> };
    view! {
        <aside id="shortcuts" class="sheet" popover="auto" aria-label="Keyboard shortcuts">
            <h2>"Keyboard shortcuts"</h2>
            <dl class="facts">{SHORTCUTS.into_iter().map(row).collect_view()}</dl>
        </aside>
    }
    .into_any()
}

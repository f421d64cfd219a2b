//! Keeps cards from jumping under a finger: while the list is in use it keeps its order, and the
//! cards above a touched one keep their heights.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, PointerEvent};

use crate::{
    browser::{closest, find, listen, now},
    state::{Entry, Group, State},
};

/// Long enough for the second tap of two, and short enough to pass for live.
const LINGER: Duration = Duration::from_millis(1000);

#[derive(Clone, Copy)]
pub struct Steady {
    /// [`State::listed`], as it was when the list came into use.
    pub listed: Memo<Vec<(Group, Entry)>>,
    state: State,
    held: RwSignal<bool>,
    pressed: StoredValue<bool>,
    used_at: StoredValue<u64>,
}

impl Steady {
    pub fn new(state: State) -> Self {
        let held = RwSignal::new(false);
        // A new filter is the person's own doing, and shows at once.
        let shown = Memo::new(move |before: Option<&(_, Vec<_>)>| {
            let filter = state.filter.get();
            match before {
                Some(before) if held.get() && before.0 == filter && !before.1.is_empty() => {
                    before.clone()
                }
                _ => {
                    held.track();
                    (filter, state.listed.get())
                }
            }
        });
        let listed = Memo::new(move |_| shown.read().1.clone());
        let (pressed, used_at) = (StoredValue::new(false), StoredValue::new(0));
        let this = Self { listed, state, held, pressed, used_at };
        Effect::new(move || {
            listed.track();
            state.board.changed.notify();
        });
        Effect::new(move || {
            for name in ["pointerup", "pointercancel", "blur"] {
                listen(&window(), name, move |_| this.lift());
            }
        });
        this
    }

    pub fn press(self, event: &PointerEvent) {
        self.pressed.set_value(true);
        self.linger();
        let before = |card: &Element| card.previous_element_sibling();
        let first = closest(event, ".cards > *").and_then(|card| before(&card));
        // All are measured before any is set, so that the page is laid out once.
        let measure = |card: Element| (card.unchecked_ref::<HtmlElement>().offset_height(), card);
        for (height, card) in std::iter::successors(first, before).map(measure).collect::<Vec<_>>()
        {
            _ = card.set_attribute("style", &format!("height:{height}px"));
        }
    }

    /// Notes that the list is in use.
    pub fn linger(self) {
        self.used_at.set_value(now());
        if !self.held.get_untracked() {
            self.held.set(true);
            self.release_when_unused();
        }
    }

    fn lift(self) {
        if self.pressed.get_value() {
            self.pressed.set_value(false);
            self.linger();
        }
    }

    fn release_when_unused(self) {
        let unused = Duration::from_millis(now().saturating_sub(self.used_at.get_value()));
        // Moving a card in the DOM would take the focus from a field in it.
        let typing = find(".cards input:focus:not([type=checkbox])").is_some();
        if unused < LINGER || typing || self.pressed.get_value() {
            return set_timeout(move || self.release_when_unused(), LINGER / 4);
        }
        let first = find(".cards > *").map(Element::from);
        for card in std::iter::successors(first, Element::next_element_sibling) {
            _ = card.remove_attribute("style");
        }
        self.held.set(false);
        self.state.board.changed.notify();
    }
}

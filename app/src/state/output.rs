//! A pane's output while it is on screen.

use std::ops::RangeInclusive;

use leptos::{html::Div, prelude::*};
use model::{Output, PaneId};

use super::Scrollback;
use crate::browser::{has_selection, storage};

/// One pane's output. It is context for that pane's terminal and for the controls around it.
#[derive(Clone, Copy)]
pub struct OutputView {
    pub pane: StoredValue<PaneId>,
    pub scrollback: RwSignal<Scrollback>,
    /// Whether the output is scrolled to its end.
    pub following: RwSignal<bool>,
    /// Whether live keys are on. Following then keeps the cursor in view, and not the end.
    pub live: RwSignal<bool>,
    /// The element that the lines scroll in.
    pub scroller: NodeRef<Div>,
}

impl OutputView {
    pub(super) fn new(pane: PaneId, initial: Output) -> Self {
        Self {
            pane: StoredValue::new(pane),
            scrollback: RwSignal::new(Scrollback::new(initial)),
            following: RwSignal::new(true),
            live: RwSignal::new(false),
            scroller: NodeRef::new(),
        }
    }

    /// Whether someone has scrolled up or selected text, so that older lines must stay.
    pub fn is_being_read(self) -> bool {
        !self.following.get_untracked()
            || self.scroller.get_untracked().is_some_and(|scroller| has_selection(&scroller))
    }
}

/// How this browser shows output.
#[derive(Clone, Copy)]
pub struct TextSettings {
    /// Whether long lines wrap, or keep the terminal's grid.
    pub wrap: RwSignal<bool>,
    /// The text size in pixels.
    pub size: RwSignal<u8>,
}

impl TextSettings {
    /// The smallest size fits an 80-column grid on a phone, and the largest is large print.
    pub const SIZES: RangeInclusive<u8> = 7..=24;
    const DEFAULT_SIZE: u8 = 13;

    /// In the browser, restores the stored settings and then stores each change.
    pub fn new() -> Self {
        let (wrap, size) = (RwSignal::new(true), RwSignal::new(Self::DEFAULT_SIZE));
        Effect::new(move |restored: Option<()>| {
            if restored.is_none() {
                wrap.set(storage::setting("layout").as_deref() != Some("grid"));
                let stored = storage::setting("text-size").and_then(|size| size.parse().ok());
                size.set(
                    stored.filter(|size| Self::SIZES.contains(size)).unwrap_or(Self::DEFAULT_SIZE),
                );
            }
            storage::save_setting("layout", if wrap.get() { "wrap" } else { "grid" });
            storage::save_setting("text-size", &size.get().to_string());
        });
        Self { wrap, size }
    }
}

//! Keeps a scroller at its end while it grows, unless a person has scrolled up or is selecting.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{HtmlDivElement, ResizeObserver};

use crate::{browser::selecting_output, state::State};

/// Scrolled to within this many pixels of the end counts as at the end.
const SLACK: i32 = 16;

#[derive(Clone, Copy)]
pub struct Pin {
    pub scroller: NodeRef<Div>,
    following: RwSignal<bool>,
    last_top: StoredValue<i32>,
    /// Set while older content is put in above: the distance from the end that must stay the same.
    anchor: StoredValue<Option<i32>>,
}

impl Pin {
    pub fn new() -> Self {
        let (last_top, anchor) = (StoredValue::new(0), StoredValue::new(None));
        Self { scroller: NodeRef::new(), following: State::get().following, last_top, anchor }
    }

    /// Takes over from the style sheet, which has pinned it by counting from the end. From then
    /// on, calls `resized` before each paint in which the scroller or its content has another size.
    pub fn start(self, resized: Box<dyn Fn()>) -> Option<()> {
        let scroller = self.scroller.get()?;
        let from_end = -scroller.scroll_top();
        _ = scroller.set_attribute("data-scripted", "");
        scroller.set_scroll_top(scroller.scroll_height() - scroller.client_height() - from_end);
        if from_end > SLACK {
            self.following.set(false);
        }
        let callback = Closure::wrap(resized);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&scroller);
        scroller.first_element_child().inspect(|content| observer.observe(content));
        let held = StoredValue::new_local((observer, callback));
        on_cleanup(move || _ = held.try_with_value(|(observer, _)| observer.disconnect()));
        Some(())
    }

    /// Scrolls to where it belongs now.
    pub fn settle(self) {
        let Some(scroller) = self.shown() else { return };
        match self.anchor.write_value().take() {
            Some(distance) => scroller.set_scroll_top(scroller.scroll_height() - distance),
            None if self.following.get_untracked() && !selecting_output() => {
                scroller.set_scroll_top(scroller.scroll_height());
            }
            None => {}
        }
        self.last_top.set_value(scroller.scroll_top());
    }

    /// Gives the distance from the top. Content that grows leaves the end too, so only a move
    /// upward stops the following.
    pub fn note_scroll(self) -> Option<i32> {
        let scroller = self.shown()?;
        let (top, followed) = (scroller.scroll_top(), self.following.get_untracked());
        let at_end = scroller.scroll_height() - scroller.client_height() - top <= SLACK;
        let follows = at_end || (followed && top >= self.last_top.get_value());
        self.last_top.set_value(top);
        if follows != followed {
            self.following.set(follows);
        }
        Some(top)
    }

    /// Has a reader's place outlast what is about to be put in above.
    pub fn keep_place(self) {
        if let Some(scroller) = self.shown() {
            self.anchor.set_value(Some(scroller.scroll_height() - scroller.scroll_top()));
        }
    }

    fn shown(self) -> Option<HtmlDivElement> {
        self.scroller.try_get_untracked()?.filter(|it| it.client_height() > 0)
    }
}

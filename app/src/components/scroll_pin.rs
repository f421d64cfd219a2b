//! Keeps a scroller at its end while it grows, unless a person has scrolled up or is selecting.

use leptos::{html::Div, prelude::*};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{HtmlDivElement, ResizeObserver};

use crate::browser::has_selection;

/// Scrolled to within this many pixels of the end counts as at the end.
const END_TOLERANCE: i32 = 16;

#[derive(Clone, Copy)]
pub struct ScrollPin {
    pub scroller: NodeRef<Div>,
    following: RwSignal<bool>,
    /// The scroller's position and height when they were last measured.
    last: StoredValue<(i32, i32)>,
    /// Set while older content is put in above: the distance from the end that must stay the same.
    anchor: StoredValue<Option<i32>>,
}

impl ScrollPin {
    /// `following` says whether the scroller is at its end. The pin keeps that signal up to date.
    pub fn new(scroller: NodeRef<Div>, following: RwSignal<bool>) -> Self {
        let (last, anchor) = (StoredValue::new((0, 0)), StoredValue::new(None));
        Self { scroller, following, last, anchor }
    }

    /// Takes over from the style sheet, which has pinned the scroller by measuring its position
    /// from the end. From then on, calls `resized` before each paint in which the scroller or its
    /// content has another size.
    pub fn start(self, resized: Box<dyn Fn()>) -> Option<()> {
        let scroller = self.scroller.get()?;
        let from_end = -scroller.scroll_top();
        _ = scroller.set_attribute("data-scripted", "");
        scroller.set_scroll_top(scroller.scroll_height() - scroller.client_height() - from_end);
        if from_end > END_TOLERANCE {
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

    /// Scrolls to the reader's place if content was put in above it, or else to the end while
    /// following.
    pub fn settle(self) {
        let Some(scroller) = self.shown() else { return };
        match self.anchor.write_value().take() {
            Some(distance) => scroller.set_scroll_top(scroller.scroll_height() - distance),
            None if self.following.get_untracked() && !has_selection(&scroller) => {
                scroller.set_scroll_top(scroller.scroll_height());
            }
            None => {}
        }
        self.last.set_value((scroller.scroll_top(), scroller.client_height()));
    }

    /// While following, scrolls the element that matches `selector` to the middle. That is not the
    /// person's own scrolling, so following goes on.
    pub fn reveal(self, selector: &str) -> Option<()> {
        let scroller = self
            .shown()
            .filter(|scroller| self.following.get_untracked() && !has_selection(scroller))?;
        let wanted = scroller.query_selector(selector).ok()??.get_bounding_client_rect();
        let frame = scroller.get_bounding_client_rect();
        let is_beside = wanted.left() < frame.left() || wanted.right() > frame.right();
        let across = wanted.left() - frame.left() - frame.width() / 2.0;
        let down = wanted.top() - frame.top() - frame.height() / 2.0;
        scroller.scroll_by_with_x_and_y(if is_beside { across } else { 0.0 }, down);
        self.last.set_value((scroller.scroll_top(), scroller.client_height()));
        Some(())
    }

    /// Handles a scroll event, and returns the distance from the top. Growing content also moves
    /// the end away, so only a move upward stops the following.
    pub fn note_scroll(self) -> Option<i32> {
        let scroller = self.shown()?;
        let (top, followed) = (scroller.scroll_top(), self.following.get_untracked());
        let at_end = scroller.scroll_height() - scroller.client_height() - top <= END_TOLERANCE;
        // When the scroller gets taller, the browser scrolls it up by as much. That move is not the
        // person's.
        let ((last_top, last_height), height) = (self.last.get_value(), scroller.client_height());
        let growth = if height > last_height { height - last_height + 1 } else { 0 };
        let follows = at_end || (followed && top + growth >= last_top);
        self.last.set_value((top, height));
        if follows != followed {
            self.following.set(follows);
        }
        Some(top)
    }

    /// Keeps the reader's place when content is next put in above it.
    pub fn keep_place(self) {
        if let Some(scroller) = self.shown() {
            self.anchor.set_value(Some(scroller.scroll_height() - scroller.scroll_top()));
        }
    }

    fn shown(self) -> Option<HtmlDivElement> {
        self.scroller.try_get_untracked()?.filter(|scroller| scroller.client_height() > 0)
    }
}

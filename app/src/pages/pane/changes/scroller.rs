//! The part of the view that scrolls, and the reader's place in it.

use std::cell::RefCell;

use leptos::{html::Div, prelude::*};
use model::view::{Address, View};

use super::observers::on_resize;
use crate::browser::before_paint;

/// How many addresses' places are remembered.
const REMEMBERED: usize = 50;

thread_local! {
    /// Where each address was left, for going back to it. The latest is last.
    static PLACES: RefCell<Vec<(String, Place)>> = const { RefCell::new(Vec::new()) };
}

/// A number of pixels below the top of a changed file, or else of the view. The diffs above a file
/// load later, so only a place that is counted from the file stays true.
#[derive(Clone)]
pub struct Place {
    pub file: Option<String>,
    pub offset: f64,
}

#[derive(Clone, Copy)]
pub struct Scroller {
    pub element: NodeRef<Div>,
    /// How far the view is scrolled.
    pub top: RwSignal<i32>,
    /// The place that is to be scrolled to. The file that it names does that.
    pub wanted: RwSignal<Option<Place>>,
    url: StoredValue<String>,
}

impl Scroller {
    pub fn provide(asked: &Address) -> Self {
        let (top, wanted, url) =
            (RwSignal::new(0), RwSignal::new(None), StoredValue::new(asked.url()));
        let scroller = Self { element: NodeRef::new(), top, wanted, url };
        let names_place =
            asked.line.is_some() || asked.file.is_some() && asked.view == View::Changes;
        Effect::new(move |_| {
            let left = scroller.place().filter(|_| !names_place)?;
            match left.file {
                Some(_) => wanted.set(Some(left)),
                None => before_paint(move || _ = scroller.scroll_by(left.offset)),
            }
            Some(())
        });
        provide_context(scroller);
        scroller
    }

    pub fn note_scroll(self) {
        if let Some(element) = self.element.try_get_untracked().flatten() {
            self.remember(Place { file: None, offset: element.scroll_top().into() });
            self.top.set(element.scroll_top());
        }
    }

    pub fn remember(self, place: Place) {
        let url = self.url.get_value();
        PLACES.with_borrow_mut(|places| {
            places.retain(|(other, _)| *other != url);
            places.drain(..places.len().saturating_sub(REMEMBERED));
            places.push((url, place));
        });
    }

    /// Stays at the same place in the same file, although files come and go above it.
    pub fn keep_place(self) {
        let is_scrolled = self.top.get_untracked() > 0;
        self.wanted.set(self.place().filter(|place| is_scrolled && place.file.is_some()));
    }

    /// How far the top and the bottom of `element` are below the top of what is shown, and the
    /// height of what is shown.
    pub fn measure(self, element: NodeRef<Div>) -> Option<(f64, f64, f64)> {
        let frame = self.element.try_get_untracked()??.get_bounding_client_rect();
        let rect = element.try_get_untracked()??.get_bounding_client_rect();
        Some((rect.top() - frame.top(), rect.bottom() - frame.top(), frame.height()))
    }

    pub fn scroll_by(self, pixels: f64) -> Option<()> {
        self.element.try_get_untracked()??.scroll_by_with_x_and_y(0.0, pixels);
        Some(())
    }

    /// Scrolls `element` to a third of the way down.
    pub fn reveal(self, element: NodeRef<Div>) -> Option<()> {
        let (top, _, height) = self.measure(element)?;
        self.scroll_by(top - height / 3.0)
    }

    /// Keeps what is on screen still when `element` changes its height above it. Safari has no
    /// scroll anchoring of its own.
    pub fn anchor_below(self, element: NodeRef<Div>) {
        let last_height = StoredValue::new(0.0);
        on_resize(element, move |_| {
            let Some((top, bottom, _)) = self.measure(element) else { return };
            let last = last_height.try_update_value(|last| std::mem::replace(last, bottom - top));
            let above = last.filter(|last| *last > 0.0 && top + last <= 1.0);
            // At the very end, the browser has scrolled back already when something has shrunk.
            let growth = above.map(|last| bottom - top - last);
            if let Some(growth) = growth.filter(|growth| *growth > 0.0 || !self.is_at_end()) {
                self.scroll_by(growth);
            }
        });
    }

    fn is_at_end(self) -> bool {
        let view = self.element.try_get_untracked().flatten();
        view.is_some_and(|view| {
            view.scroll_height() - view.client_height() - view.scroll_top() <= 1
        })
    }

    fn place(self) -> Option<Place> {
        let url = self.url.get_value();
        PLACES.with_borrow(|places| Some(places.iter().find(|(other, _)| *other == url)?.1.clone()))
    }
}

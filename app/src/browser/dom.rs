//! Small helpers for events, selections and the clock.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{
    Element, Event, EventTarget, HtmlElement,
    js_sys::{Date, Math},
};

/// Listens for as long as the tab is open.
pub fn listen(target: &EventTarget, name: &str, handler: impl Fn(Event) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(move |event| untrack(|| handler(event)));
    _ = target.add_event_listener_with_callback(name, handler.into_js_value().unchecked_ref());
}

/// Listens on the window until the calling component is removed.
pub fn listen_while_mounted(name: &'static str, handler: impl Fn(Event) + 'static) {
    let listener = window_event_listener_untyped(name, handler);
    on_cleanup(move || listener.remove());
}

/// The event's target, or the nearest element around it, that matches `selector`. Use it for HTML
/// that no component has built, and for the handlers that watch the whole document.
pub fn closest(event: &Event, selector: &str) -> Option<HtmlElement> {
    let target = event.target()?.dyn_into::<Element>().ok()?;
    target.closest(selector).ok()?.map(JsCast::unchecked_into)
}

/// Whether some text in `element` is selected.
pub fn has_selection(element: &Element) -> bool {
    let selection =
        window().get_selection().ok().flatten().filter(|selection| !selection.is_collapsed());
    selection.is_some_and(|selection| element.contains(selection.anchor_node().as_ref()))
}

/// The browser's clock, in milliseconds.
pub fn now() -> u64 {
    Date::now() as u64
}

/// An id that no other request has. `crypto.randomUUID` is missing over plain HTTP.
pub fn new_request_id() -> String {
    format!("{}-{}", now(), (Math::random() * 1e15) as u64)
}

//! Browser interfaces that belong to no one component. None of this may run on the server: call it
//! from effects and event handlers only. The `use_…` and `listen_…` functions are safe anywhere.

mod activity;
mod clipboard;
pub mod focus;
pub mod installation;
pub mod passkey;
mod popover;
pub mod push;
pub mod script;
pub mod shortcuts;
mod socket;
pub mod speech;
pub mod storage;
pub mod tap_guard;
mod timers;
mod tray;
mod viewport;

use leptos::prelude::*;
use model::Status;
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{
    Element, Event, EventTarget, HtmlElement,
    js_sys::{Date, Math},
};

pub use self::{
    clipboard::copy_on_click,
    timers::{after, before_paint, sleep},
};
use crate::state::AppState;

/// Starts everything that runs for as long as the tab is open. `app` fills the screen.
pub fn start(state: AppState, app: &Element) {
    tap_guard::start();
    focus::start();
    popover::start(app);
    socket::start(state);
    viewport::start(app);
    state.installation.start();
    push::start(state);
    tray::start(state);
    activity::start(state);
    storage::drop_old_drafts();
    let waiting = Memo::new(move |_| state.board.count(Status::Waiting));
    Effect::new(move || {
        installation::set_badge(waiting.get());
        match waiting.get() {
            0 => document().set_title("Agent Monitor"),
            count => document().set_title(&format!("({count}) Agent Monitor")),
        }
    });
}

/// Listens for as long as the tab is open.
fn listen(target: &EventTarget, name: &str, handler: impl Fn(Event) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(move |event| untrack(|| handler(event)));
    _ = target.add_event_listener_with_callback(name, handler.into_js_value().unchecked_ref());
}

/// Listens on the window until the calling component is removed.
pub fn listen_while_mounted(name: &'static str, handler: impl Fn(Event) + 'static) {
    let listener = window_event_listener_untyped(name, handler);
    on_cleanup(move || listener.remove());
}

/// The event's target, or the nearest element around it, that matches `selector`. It is for HTML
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

/// A name that no other request has. `crypto.randomUUID` is missing over plain HTTP.
pub fn new_request_id() -> String {
    format!("{}-{}", now(), (Math::random() * 1e15) as u64)
}

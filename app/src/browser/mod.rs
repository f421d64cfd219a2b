//! Everything that touches the browser outside a component. None of it may run on the server:
//! call it from effects and event handlers only.

pub mod call;
mod copy;
mod live;
pub mod navigation;
pub mod script;
pub mod shortcuts;
pub mod storage;
mod viewport;

use leptos::prelude::*;
use model::Status;
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, Event, EventTarget, HtmlElement};

use crate::state::State;

/// Brings a hydrated page to life.
pub fn start(state: State) {
    state.hydrated.set(true);
    live::start(state);
    navigation::start(state);
    shortcuts::start(state);
    viewport::start();
    copy::start();
    storage::drop_old_drafts();
    Effect::new(move || {
        let waiting = state.board.count(Status::Waiting);
        match waiting {
            0 => document().set_title("Agent Monitor"),
            _ => document().set_title(&format!("({waiting}) Agent Monitor")),
        }
        // `pwa.js` puts it on the app's icon.
        find("html").map(|root| root.set_attribute("data-waiting", &waiting.to_string()));
    });
}

/// Listens for as long as the page lives.
pub fn listen(target: &EventTarget, name: &str, handler: impl Fn(Event) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(move |event| untrack(|| handler(event)));
    _ = target.add_event_listener_with_callback(name, handler.into_js_value().unchecked_ref());
}

/// The first element that matches `selector`.
pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()?.map(JsCast::unchecked_into)
}

/// The event's target, or the nearest element around it, that matches `selector`.
pub fn closest(event: &Event, selector: &str) -> Option<HtmlElement> {
    let target = event.target()?.dyn_into::<Element>().ok()?;
    target.closest(selector).ok()?.map(JsCast::unchecked_into)
}

/// Whether some of the pane's output is selected.
pub fn selecting_output() -> bool {
    let selection = window().get_selection().ok().flatten().filter(|it| !it.is_collapsed());
    let anchor = selection.and_then(|selection| selection.anchor_node());
    let element = anchor.and_then(|node| node.parent_element());
    element.is_some_and(|element| element.closest(".output").is_ok_and(|it| it.is_some()))
}

/// The browser's clock, in milliseconds.
pub fn now() -> u64 {
    web_sys::js_sys::Date::now() as u64
}

//! Closes menus and dialogs.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement, HtmlElement};

use super::{closest, listen};

/// Closes a menu at a tap outside it, which iOS does by itself only from version 18.3. The
/// listener is on `app`, because iOS sends a tap only to an element that has a listener.
pub fn start(app: &Element) {
    listen(app, "pointerdown", |event| {
        // A menu's own button closes it with the click, and would open the menu again if this
        // handler had closed it already.
        if closest(&event, "[popover], [popovertarget], dialog").is_none()
            && let Ok(Some(open)) = document().query_selector(":popover-open")
        {
            _ = open.unchecked_into::<HtmlElement>().hide_popover();
        }
    });
}

/// Closes whatever menus and dialogs are open.
pub fn close_all() {
    while let Ok(Some(open)) = document().query_selector("dialog[open]") {
        open.unchecked_into::<HtmlDialogElement>().close();
    }
    while let Ok(Some(open)) = document().query_selector(":popover-open")
        && open.unchecked_into::<HtmlElement>().hide_popover().is_ok()
    {}
}

//! Knows whether the person is typing, even after their text field has vanished.
//!
//! A field that is hidden or removed drops the focus on the page. The keys that follow were meant
//! for that field, and must not be taken for shortcuts.

use std::cell::Cell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

use super::{closest, listen};

const TEXT_FIELDS: &str = "textarea, input:not([type=checkbox], [type=radio], [type=file])";

thread_local! {
    static TYPING: Cell<bool> = const { Cell::new(false) };
}

pub fn start() {
    let note_target = |event: Event| TYPING.set(closest(&event, TEXT_FIELDS).is_some());
    TYPING.set(focused_field().is_some());
    listen(&window(), "focusin", note_target);
    listen(&window(), "input", note_target);
    listen(&window(), "keydown", |event| {
        let is_escape = |key: &KeyboardEvent| key.key() == "Escape" && !key.is_composing();
        if is_typing() && event.dyn_ref().is_some_and(is_escape) && !is_in_sheet() {
            event.prevent_default();
            leave_field();
        }
    });
    // A tap on Send leaves the focus in the text field, so the focus is checked and not the tap's
    // target.
    listen(&window(), "click", |_| TYPING.set(focused_field().is_some()));
}

/// Whether the person has entered a text field, and has not left it by their own doing.
pub fn is_typing() -> bool {
    TYPING.get()
}

/// Whether a dialog or a menu is open. Key presses then belong to the dialog or menu.
pub fn is_in_sheet() -> bool {
    document().query_selector("dialog[open], :popover-open").is_ok_and(|sheet| sheet.is_some())
}

/// The text field that has the focus.
fn focused_field() -> Option<HtmlElement> {
    let element = document().active_element()?;
    element.matches(TEXT_FIELDS).ok()?.then(|| element.unchecked_into())
}

/// Whether the text field that has the focus is in `element`.
pub fn is_typing_in(element: &Element) -> bool {
    focused_field().is_some_and(|field| element.contains(Some(&field)))
}

/// Takes the focus out of the text field that has it, as the person would.
pub fn leave_field() {
    focused_field().map(|field| field.blur());
    TYPING.set(false);
}

/// Moves the focus to `field` if the person was typing in `replaced`, or in a field that is gone.
pub fn take_over(field: &HtmlElement, replaced: Option<&Element>) {
    if is_typing() && focused_field().is_none_or(|focused| Some(&*focused) == replaced) {
        _ = field.focus();
    }
}

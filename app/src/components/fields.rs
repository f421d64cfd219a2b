//! Browser quirks of text fields.

use leptos::{
    attr::{Attribute, custom::custom_attribute},
    ev::{KeyboardEvent, MouseEvent},
};

/// Safari reports the Enter that confirms an input method's candidate by this key code alone.
const IME_KEY_CODE: u32 = 229;

/// For a field that takes a command, a path or a code. iOS would autocorrect the text even as it is
/// sent.
pub fn no_autocorrect() -> impl Attribute {
    custom_attribute("autocorrect", "off")
}

/// Whether this key belongs to an input method, and not to the page.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == IME_KEY_CODE
}

/// On a button's `mousedown`, this leaves the focus in its field, so that the keyboard stays open.
pub fn keep_focus(event: MouseEvent) {
    event.prevent_default();
}

/// A text area's content. Leptos does not escape its children, and the parser drops a first
/// newline.
pub fn as_textarea_markup(text: &str) -> String {
    format!("\n{}", text.replace('&', "&amp;").replace('<', "&lt;"))
}

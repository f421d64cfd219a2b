//! Reads and writes elements directly.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTextAreaElement};

/// The elements in `root` that match `selector`. The server rendered them, so no component has a
/// handle to them.
pub fn select_all(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(all) = root.query_selector_all(selector) else { return Vec::new() };
    (0..all.length()).filter_map(|index| all.get(index)).map(JsCast::unchecked_into).collect()
}

pub fn attribute(element: &Element, name: &str) -> String {
    element.get_attribute(name).unwrap_or_default()
}

/// Sets a text area's text only if it differs, since setting it moves the caret.
pub fn fill(area: &HtmlTextAreaElement, text: &str) {
    if area.value() != text {
        area.set_value(text);
    }
}

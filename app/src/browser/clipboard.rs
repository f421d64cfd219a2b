//! The copy buttons in HTML that the server rendered.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlDocument, HtmlTextAreaElement};

use super::{after, closest};

/// How long the button shows a tick.
const TICK_TIME: Duration = Duration::from_millis(1500);

/// If `click` is on a copy button, copies its `data-text` or else the code beside it. The text is
/// copied by selecting it, since the Clipboard API is missing over plain HTTP.
pub fn copy_on_click(click: &Event) -> Option<()> {
    let button = closest(click, ".copy")?;
    let code =
        || Some(button.next_element_sibling()?.text_content()?.trim_end_matches('\n').into());
    let area: HtmlTextAreaElement = document().create_element("textarea").ok()?.unchecked_into();
    area.set_value(&button.get_attribute("data-text").or_else(code)?);
    area.set_class_name("unseen");
    area.set_read_only(true);
    button.after_with_node_1(&area).ok()?;
    area.select();
    _ = area.set_selection_range(0, area.text_length());
    let copied = document().unchecked_into::<HtmlDocument>().exec_command("copy");
    area.remove();
    _ = button.focus();
    if copied.ok()? {
        button.set_attribute("data-copied", "").ok()?;
        after(TICK_TIME, move || _ = button.remove_attribute("data-copied"));
    }
    Some(())
}

//! The copy buttons in HTML that the server rendered. One copies its `data-text`, or the code beside it.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlTextAreaElement};

use super::{closest, listen, script::invoke};

/// How long the button shows a tick.
const TICK_TIME: Duration = Duration::from_millis(1500);

pub fn start() {
    listen(&window(), "click", |event| _ = copy(&event));
}

/// By selection, since the clipboard's own interface is missing over plain HTTP.
fn copy(event: &Event) -> Option<()> {
    let button = closest(event, ".copy")?;
    let code =
        || Some(button.next_element_sibling()?.text_content()?.trim_end_matches('\n').into());
    let area: HtmlTextAreaElement = document().create_element("textarea").ok()?.unchecked_into();
    area.set_value(&button.get_attribute("data-text").or_else(code)?);
    area.set_class_name("unseen");
    area.set_read_only(true);
    button.after_with_node_1(&area).ok()?;
    area.select();
    _ = area.set_selection_range(0, area.text_length());
    let copied = invoke(&document(), "execCommand", "copy");
    area.remove();
    _ = button.focus();
    if copied?.is_truthy() {
        button.set_attribute("data-copied", "").ok()?;
        set_timeout(move || _ = button.remove_attribute("data-copied"), TICK_TIME);
    }
    Some(())
}

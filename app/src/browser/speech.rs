//! Reads an answer aloud, with the browser's own voice.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{
    Element, Event, HtmlElement,
    js_sys::{Array, Function, Reflect},
};

use super::{
    closest,
    script::{call_method, get},
};
use crate::reactive::effect;

const PRESSED: &str = "aria-pressed";

/// Shows the Read aloud buttons if this browser can speak. Speech stops when the calling component
/// is removed.
pub fn use_speech() {
    effect(move || {
        if let Some(root) = document().document_element().filter(|_| voice().is_object()) {
            _ = root.set_attribute("data-speaks", "");
            on_cleanup(stop);
        }
    });
}

/// If `click` is on an answer's speaker button, starts reading that answer or stops.
pub fn speak_on_click(click: &Event) -> Option<()> {
    let button = closest(click, ".speak")?;
    let was_speaking = button.get_attribute(PRESSED).as_deref() == Some("true");
    stop();
    if was_speaking {
        return Some(());
    }
    let constructor: Function = get(&window(), "SpeechSynthesisUtterance").dyn_into().ok()?;
    let prose = button.parent_element()?.query_selector(".prose").ok()??;
    // Some voices give up in the middle of a long text, so each line is spoken by itself.
    let mut last = None;
    for line in spoken_text(&prose).lines().filter(|line| !line.trim().is_empty()) {
        let utterance = Reflect::construct(&constructor, &Array::of1(&line.into())).ok()?;
        call_method(&voice(), "speak", &utterance)?;
        last = Some(utterance);
    }
    let last = last?;
    button.set_attribute(PRESSED, "true").ok()?;
    // An utterance that was cancelled ends later, when the button may be speaking anew.
    Reflect::set(&button, &"utterance".into(), &last).ok()?;
    let ours = last.clone();
    let release = Closure::<dyn Fn()>::new(move || {
        if get(&button, "utterance") == ours {
            _ = button.set_attribute(PRESSED, "false");
        }
    });
    let release = release.into_js_value();
    for event in ["onend", "onerror"] {
        Reflect::set(&last, &event.into(), &release).ok()?;
    }
    Some(())
}

/// The answer's words. A block of code is named, and not spelt out.
fn spoken_text(prose: &Element) -> String {
    let blocks = std::iter::successors(prose.first_element_child(), Element::next_element_sibling);
    let words = |block: Element| match block.matches(".code") {
        Ok(true) => "Code block.".to_owned(),
        _ => block.unchecked_into::<HtmlElement>().inner_text(),
    };
    blocks.map(words).collect::<Vec<_>>().join("\n")
}

fn stop() {
    if let Ok(Some(button)) = document().query_selector(".speak[aria-pressed=true]") {
        _ = button.set_attribute(PRESSED, "false");
    }
    call_method(&voice(), "cancel", &JsValue::UNDEFINED);
}

fn voice() -> JsValue {
    get(&window(), "speechSynthesis")
}

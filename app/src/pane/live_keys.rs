//! Live keys: each keystroke goes to the pane as it is typed, in order.

use leptos::{ev::KeyboardEvent, prelude::*, task::spawn_local};
use model::limits::KEYSTROKES;
use wasm_bindgen::JsValue;
use web_sys::{Event, HtmlInputElement, js_sys::JSON};

use super::reply::{is_composing, keep_focus};
use crate::{
    browser::{
        call::{TIMEOUT_MS, api},
        script::get,
    },
    parts::Aim,
    state::State,
};

/// The browser's names of keys that are no character, and the API's.
const NAMES: [(&str, &str); 13] = [
    ("Enter", "Enter"),
    ("Escape", "Escape"),
    ("Tab", "Tab"),
    ("Backspace", "BSpace"),
    ("Delete", "DC"),
    ("ArrowUp", "Up"),
    ("ArrowDown", "Down"),
    ("ArrowLeft", "Left"),
    ("ArrowRight", "Right"),
    ("Home", "Home"),
    ("End", "End"),
    ("PageUp", "PageUp"),
    ("PageDown", "PageDown"),
];

#[derive(Clone, Copy)]
pub struct LiveKeys {
    pub on: RwSignal<bool>,
    /// Held for the next key.
    ctrl: RwSignal<bool>,
    alt: RwSignal<bool>,
    /// Keystrokes as JSON. The first few are under way, so the rest wait and none overtakes.
    queue: StoredValue<Vec<String>>,
    aim: Signal<Aim>,
    state: State,
}

impl LiveKeys {
    pub fn new(aim: Signal<Aim>, on: RwSignal<bool>) -> Self {
        let [ctrl, alt] = [(); 2].map(|()| RwSignal::new(false));
        Self { on, ctrl, alt, queue: StoredValue::new(Vec::new()), aim, state: State::get() }
    }

    /// `key` is a character, or a name in the API.
    pub fn press(self, key: &str, [ctrl, alt, shift]: [bool; 3]) {
        let let_go = |held: RwSignal<bool>| std::mem::take(&mut *held.write());
        let (ctrl, alt, key) = (let_go(self.ctrl) || ctrl, let_go(self.alt) || alt, quoted(key));
        let stroke = format!(r#"{{"key":{key},"ctrl":{ctrl},"alt":{alt},"shift":{shift}}}"#);
        self.queue.write_value().push(stroke);
        if self.queue.read_value().len() == 1 {
            spawn_local(self.drain());
        }
    }

    async fn drain(self) {
        while let Some(queue) = self.queue.try_get_value().filter(|queue| !queue.is_empty()) {
            let (batch, aim) = (&queue[..queue.len().min(KEYSTROKES)], self.aim.get_untracked());
            let (pane, uid, keys) =
                (quoted(&aim.pane.to_string()), quoted(&aim.uid), batch.join(","));
            let body = format!(r#"{{"paneId":{pane},"uid":{uid},"keys":[{keys}]}}"#);
            let refusal = api("keys", &body.into(), TIMEOUT_MS).await.err();
            // Keys that follow lost ones would mean something else, so they go too.
            self.queue.try_update_value(|queue| {
                _ = queue.drain(..if refusal.is_some() { queue.len() } else { batch.len() });
            });
            if let Some(refusal) = refusal {
                self.state.notice.set(Some(refusal.error));
            }
        }
    }
}

fn quoted(text: &str) -> String {
    JSON::stringify(&JsValue::from(text)).map(String::from).unwrap_or_default()
}

/// Stands in for the reply box. It stays empty: what is typed shows in the pane.
#[component]
pub fn LiveField(keys: LiveKeys) -> impl IntoView {
    let on_key = move |event: KeyboardEvent| {
        let key = event.key();
        let named = NAMES.iter().find(|(name, _)| *name == key).map(|(_, name)| *name);
        // AltGr, and Option on a Mac, make characters of their own.
        let chord = event.ctrl_key() != event.alt_key() && key.len() == 1;
        if (named.is_some() || chord) && !is_composing(&event) && !event.meta_key() {
            event.prevent_default();
            event.stop_propagation();
            let shift = event.shift_key() && named.is_some_and(|name| name != "BSpace");
            keys.press(named.unwrap_or(&key), [event.ctrl_key(), event.alt_key(), shift]);
        }
    };
    // A phone's keyboard names no keys, and an input method has nothing final until it ends.
    let on_text = move |event: &Event| {
        if !get(event, "isComposing").is_truthy() {
            let field = event_target::<HtmlInputElement>(event);
            field.value().chars().for_each(|c| keys.press(c.encode_utf8(&mut [0; 4]), [false; 3]));
            field.set_value("");
        }
    };
    let modifier = |name: &'static str, held: RwSignal<bool>| {
        let pressed = move || if held.get() { "true" } else { "false" };
        let toggle = move |_| held.update(|held| *held = !*held);
        view! { <button class="key" aria-pressed=pressed on:mousedown=keep_focus on:click=toggle>{name}</button> }
    };
    let field = view! {
        <input
            class="field"
            aria-label="Live keys"
            placeholder="Type live"
            inputmode="email"
            autocomplete="off"
            autocapitalize="none"
            spellcheck="false"
            on:keydown=on_key
            on:input=move |event| on_text(&event)
            on:compositionend=move |event| on_text(&event)
        />
    };
    view! {
        <div class="live-keys" hidden=move || !keys.on.get()>
            {modifier("Ctrl", keys.ctrl)}
            {modifier("Alt", keys.alt)}
            {field.attr("autocorrect", "off")}
            <button class="key" on:click=move |_| keys.on.set(false)>"Done"</button>
        </div>
    }
    .into_any()
}

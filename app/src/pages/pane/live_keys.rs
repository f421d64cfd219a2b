//! Live keys: each keystroke goes to the pane as it is typed, in order.

use leptos::{
    ev::KeyboardEvent,
    html::{Div, Input},
    prelude::*,
    task::spawn_local,
};
use model::{Key, Keystroke, NamedKey, limits::KEYSTROKES};
use web_sys::{DataTransfer, Event, HtmlInputElement};

use crate::{
    api::{Target, input::type_keys, with_timeout},
    browser::{new_request_id, script::get},
    components::{is_composing, keep_focus, no_autocorrect},
    state::{OutputView, use_app_state},
};

const SEVERAL_LINES: &str = "Live keys can't paste a line break, so nothing was typed. Tap Done, \
    and paste it in the reply box.";

/// An invisible character that is in the field while the field has the focus. Android's keyboards
/// name no keys, so their Backspace can be noticed only when there is something to delete.
const UNSEEN_CHARACTER: &str = "\u{200b}";

#[derive(Clone, Copy)]
pub struct LiveKeys {
    pub on: RwSignal<bool>,
    /// Whether Ctrl and Alt are held down for the next key.
    ctrl: RwSignal<bool>,
    alt: RwSignal<bool>,
    /// The keystrokes to send. The first few are being sent, and the rest wait, so that none
    /// overtakes another.
    queue: StoredValue<Vec<Keystroke>>,
    target: Signal<Target>,
    following: RwSignal<bool>,
    row: NodeRef<Div>,
    input: NodeRef<Input>,
    notice: RwSignal<Option<String>>,
}

impl LiveKeys {
    /// Needs an [`OutputView`] as context.
    pub fn new(target: Signal<Target>) -> Self {
        let OutputView { live: on, following, .. } = expect_context();
        let [ctrl, alt] = [(); 2].map(|()| RwSignal::new(false));
        let (queue, row, input) = (StoredValue::default(), NodeRef::new(), NodeRef::new());
        Self { on, ctrl, alt, queue, target, following, row, input, notice: use_app_state().notice }
    }

    pub fn turn_on(self) {
        self.on.set(true);
        self.following.set(true);
        // iOS opens its keyboard only for a focus within the tap, so this can't wait for the
        // render.
        self.row.get_untracked().inspect(|row| row.set_hidden(false));
        self.input.get_untracked().map(|input| input.focus());
    }

    /// Sends a keystroke, with any modifier that is held for it.
    pub fn press(self, mut stroke: Keystroke) {
        stroke.ctrl |= std::mem::take(&mut *self.ctrl.write());
        stroke.alt |= std::mem::take(&mut *self.alt.write());
        self.queue.write_value().push(stroke);
        if self.queue.read_value().len() == 1 {
            spawn_local(self.send_queued());
        }
    }

    async fn send_queued(self) {
        while let Some(mut batch) = self.queue.try_get_value().filter(|queue| !queue.is_empty()) {
            batch.truncate(KEYSTROKES);
            let (count, target) = (batch.len(), self.target.get_untracked());
            match with_timeout(type_keys(target, new_request_id(), batch)).await {
                Ok(()) => _ = self.queue.try_update_value(|queue| _ = queue.drain(..count)),
                Err(error) => {
                    // Keys that follow lost ones would mean something else, so they are dropped
                    // too.
                    self.queue.try_update_value(Vec::clear);
                    self.notice.set(Some(error.message));
                }
            }
        }
    }
}

/// The keystroke of a key that puts no text in a field: a named key, or a chord.
fn keystroke_of(event: &KeyboardEvent) -> Option<Keystroke> {
    let (ctrl, alt) = (event.ctrl_key(), event.alt_key());
    let named = match event.key().as_str() {
        _ if is_composing(event) || event.meta_key() => return None,
        "Enter" => NamedKey::Enter,
        "Escape" => NamedKey::Escape,
        "Tab" => NamedKey::Tab,
        "Backspace" => NamedKey::Backspace,
        "Delete" => NamedKey::Delete,
        "ArrowUp" => NamedKey::Up,
        "ArrowDown" => NamedKey::Down,
        "ArrowLeft" => NamedKey::Left,
        "ArrowRight" => NamedKey::Right,
        "Home" => NamedKey::Home,
        "End" => NamedKey::End,
        "PageUp" => NamedKey::PageUp,
        "PageDown" => NamedKey::PageDown,
        other => {
            // AltGr, and Option on a Mac, make characters of their own, which come as text.
            let character = other.parse().ok().filter(|c: &char| c.is_ascii() && ctrl != alt)?;
            return Some(Keystroke { key: Key::Char(character), ctrl, alt, shift: false });
        }
    };
    let shift = event.shift_key() && named != NamedKey::Backspace;
    Some(Keystroke { key: Key::Named(named), ctrl, alt, shift })
}

/// The field that replaces the reply box while live keys are on. It stays empty, because what is
/// typed shows in the pane.
#[component]
pub fn LiveKeysField(keys: LiveKeys) -> impl IntoView {
    let on_key = move |event: KeyboardEvent| {
        if let Some(stroke) = keystroke_of(&event) {
            event.prevent_default();
            event.stop_propagation();
            keys.press(stroke);
        }
    };
    // A phone's keyboard names no keys, and an input method has nothing final until it ends.
    let on_text = move |event: &Event| {
        if !get(event, "isComposing").is_truthy() {
            let field = event_target::<HtmlInputElement>(event);
            let (text, input_type) = (field.value(), get(event, "inputType"));
            if text.is_empty() && input_type == "deleteContentBackward" {
                keys.press(NamedKey::Backspace.into());
            }
            let typed = text.replacen(UNSEEN_CHARACTER, "", 1);
            typed.chars().for_each(|character| keys.press(character.into()));
            field.set_value(UNSEEN_CHARACTER);
        }
    };
    let fill =
        move |text| _ = keys.input.try_get_untracked().flatten().map(|input| input.set_value(text));
    // A one-line field would join the lines, and pressing Enter between them would run each.
    let refuse_lines = move |event: &Event, source: Option<DataTransfer>| {
        let text = source.and_then(|source| source.get_data("text/plain").ok());
        if text.is_some_and(|text| text.contains(['\n', '\r'])) {
            event.prevent_default();
            keys.notice.set(Some(SEVERAL_LINES.into()));
        }
    };
    view! {
        <div node_ref=keys.row class="live-keys" hidden=move || !keys.on.get()>
            <Modifier name="Ctrl" held=keys.ctrl />
            <Modifier name="Alt" held=keys.alt />
            <input
                node_ref=keys.input
                class="field"
                aria-label="Live keys"
                placeholder="Type live"
                inputmode="email"
                autocomplete="off"
                autocapitalize="none"
                spellcheck="false"
                {..no_autocorrect()}
                on:focus=move |_| fill(UNSEEN_CHARACTER)
                on:blur=move |_| fill("")
                on:keydown=on_key
                on:input=move |event| on_text(&event)
                on:compositionend=move |event| on_text(&event)
                on:paste=move |event| refuse_lines(&event, event.clipboard_data())
                on:drop=move |event| refuse_lines(&event, event.data_transfer())
            />
            <button class="key" on:click=move |_| keys.on.set(false)>"Done"</button>
        </div>
    }
    .into_any()
}

#[component]
fn Modifier(name: &'static str, held: RwSignal<bool>) -> impl IntoView {
    view! {
        <button
            class="key"
            aria-pressed=move || held.get().to_string()
            on:mousedown=keep_focus
            on:click=move |_| held.update(|held| *held = !*held)
        >
            {name}
        </button>
    }
}

//! A handle to the reply box's text area.

use std::cell::Cell;

use leptos::{html::Textarea, prelude::*};
use web_sys::{Event, HtmlTextAreaElement};

use crate::browser::now;

/// What is typed this soon after Enter, as a password prompt appears, was meant for that prompt.
const TYPE_AHEAD_MS: u64 = 3000;

thread_local! {
    static ENTERED_AT: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn note_enter() {
    ENTERED_AT.set(now());
}

/// The text area of one pane's reply box. It is context for the controls around the box, such as
/// quick replies.
#[derive(Clone, Copy)]
pub struct ReplyField(pub(super) NodeRef<Textarea>);

impl ReplyField {
    pub fn provide() {
        provide_context(Self(NodeRef::new()));
    }

    /// `None` on the server, on a read-only device, and once the box has left the page.
    pub fn element(self) -> Option<HtmlTextAreaElement> {
        self.0.try_get_untracked()?
    }

    pub fn focus(self) {
        self.element().map(|area| area.focus());
    }

    /// Takes out what has been typed since a line was sent with Enter just now.
    pub fn take_typed_ahead(self) -> Option<String> {
        let area = self.element().filter(|_| now() < ENTERED_AT.get() + TYPE_AHEAD_MS)?;
        // While the answer is on its way, the box still holds the line that was sent.
        area.form().filter(|form| !form.has_attribute("aria-busy"))?;
        let text = area.value();
        area.set_value("");
        self.insert("");
        Some(text)
    }

    /// Puts `text` at the caret, as if it had been typed. The on-screen keyboard does not open.
    pub fn insert(self, text: &str) {
        let Some(area) = self.element() else { return };
        let start = area.selection_start().ok().flatten().unwrap_or_default();
        let caret = start + text.encode_utf16().count() as u32;
        _ = area.set_range_text(text);
        _ = area.set_selection_range(caret, caret);
        _ = Event::new("input").map(|event| area.dispatch_event(&event));
    }

    /// Adds `text` as a new paragraph at the end of the box.
    pub fn append(self, text: &str) {
        let Some(area) = self.element() else { return };
        let end = area.text_length();
        _ = area.set_selection_range(end, end);
        self.insert(&format!("{}{text}", if end == 0 { "" } else { "\n\n" }));
    }

    /// Inserts `words` at the caret, after a space if the box ends in a word.
    pub fn insert_words(self, words: &str) {
        let text = self.element().map(|area| area.value()).unwrap_or_default();
        let space = if text.ends_with(|c: char| !c.is_whitespace()) { " " } else { "" };
        self.insert(&format!("{space}{words}"));
    }
}

//! Keyboard shortcuts. None of them sends anything to a pane.

use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use super::{focus, listen_while_mounted};

#[derive(Clone, Copy)]
pub struct Shortcut {
    pub key: &'static str,
    pub meaning: &'static str,
}

impl Shortcut {
    pub const NEXT_PANE: Self = Self { key: "j", meaning: "Next pane" };
    pub const PREVIOUS_PANE: Self = Self { key: "k", meaning: "Previous pane" };
    pub const NEXT_IN_NEED: Self = Self { key: "n", meaning: "Next pane that needs you" };
    pub const NEXT_UNREAD: Self = Self { key: "u", meaning: "Next unread turn" };
    pub const ANSWERS: Self = Self { key: "a", meaning: "Go to the prompt's answers" };
    pub const REPLY: Self = Self { key: "r", meaning: "Write a reply" };
    pub const WRAP: Self = Self { key: "w", meaning: "Wrap lines, or show the grid" };
    pub const SEARCH: Self = Self { key: "/", meaning: "Search" };
    pub const LEAVE: Self = Self { key: "Escape", meaning: "Leave the text box, or the pane" };
    pub const HELP: Self = Self { key: "?", meaning: "Show these shortcuts" };

    pub const ALL: [Self; 10] = [
        Self::NEXT_PANE,
        Self::PREVIOUS_PANE,
        Self::NEXT_IN_NEED,
        Self::NEXT_UNREAD,
        Self::ANSWERS,
        Self::REPLY,
        Self::WRAP,
        Self::SEARCH,
        Self::LEAVE,
        Self::HELP,
    ];
}

/// Runs `action` when `shortcut` is pressed, until the calling component is removed. If several
/// components ask for the same shortcut, the first gets it.
pub fn use_shortcut(shortcut: Shortcut, action: impl Fn() + 'static) {
    listen_while_mounted("keydown", move |event| {
        // Autofill sends `keydown` events that have no key.
        if event.dyn_ref().is_some_and(|press| is_press_of(shortcut, press)) {
            event.prevent_default();
            action();
        }
    });
}

fn is_press_of(shortcut: Shortcut, press: &KeyboardEvent) -> bool {
    let modified = press.ctrl_key() || press.meta_key() || press.alt_key();
    let is_taken = press.default_prevented() || press.is_composing() || focus::is_typing();
    press.key() == shortcut.key && !modified && !is_taken && !focus::is_in_sheet()
}

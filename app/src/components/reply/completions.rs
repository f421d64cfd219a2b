//! Offers the agent's commands after `/` and the repository's files after `@`. Picking a match
//! changes only the reply box.

use std::time::Duration;

use leptos::{ev::KeyboardEvent, prelude::*, task::spawn_local};
use model::{Completion, Pane};
use web_sys::HtmlTextAreaElement;

use super::ReplyField;
use crate::{
    api::{with_timeout, writing::complete},
    browser::sleep,
    components::{is_composing, keep_focus},
    reactive::{effect, live},
};

/// The server is asked once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Completer {
    pane: RwSignal<Pane>,
    field: ReplyField,
    /// The word that is being completed.
    word: RwSignal<Option<String>>,
    matches: RwSignal<Vec<Completion>>,
    /// The match that the arrow keys have gone to.
    selected: RwSignal<Option<usize>>,
}

impl Completer {
    pub fn new(pane: RwSignal<Pane>, field: ReplyField) -> Self {
        let (word, matches, selected) = Default::default();
        Self { pane, field, word, matches, selected }
    }

    /// Looks for matches again. Call it when the text or the caret has changed.
    pub fn update(self) {
        let Some(area) = self.field.element() else { return };
        let is_agent = self.pane.read_untracked().agent.is_some();
        let word = word_to_complete(&before_caret(&area)).filter(|_| is_agent).map(str::to_owned);
        if word == self.word.get_untracked() {
            return;
        }
        let Some(word) = word else { return self.close() };
        self.word.set(Some(word.clone()));
        self.selected.set(None);
        let pane = self.pane.read_untracked().id.clone();
        spawn_local(async move {
            let is_current = || self.word.try_get_untracked().flatten().as_ref() == Some(&word);
            sleep(PAUSE).await;
            if is_current() {
                let found = with_timeout(complete(pane, word.clone())).await;
                if is_current() {
                    self.selected.set(None);
                    self.matches.set(found.unwrap_or_default());
                }
            }
        });
    }

    pub fn close(self) {
        self.word.try_set(None);
        self.selected.try_set(None);
        self.matches.try_set(Vec::new());
    }

    /// Handles a key press, and returns whether the list used it. Enter still sends the reply,
    /// unless a match was selected.
    pub fn takes_key(self, event: &KeyboardEvent) -> bool {
        let (count, selected) =
            (self.matches.read_untracked().len(), self.selected.get_untracked());
        if count == 0 || event.shift_key() || is_composing(event) {
            return false;
        }
        match (event.key().as_str(), selected) {
            ("ArrowDown", _) => {
                self.selected.set(Some(selected.map_or(0, |index| (index + 1) % count)))
            }
            ("ArrowUp", _) => self.selected.set(Some((selected.unwrap_or(0) + count - 1) % count)),
            ("Tab", _) | ("Enter", Some(_)) => self.pick(selected.unwrap_or(0)),
            ("Escape", _) => self.close(),
            _ => return false,
        }
        event.prevent_default();
        event.stop_propagation();
        true
    }

    fn pick(self, index: usize) {
        let picked = self.matches.read_untracked().get(index).cloned();
        let Some((area, picked)) = self.field.element().zip(picked) else { return };
        let before = before_caret(&area);
        if let Some(word) = word_to_complete(&before) {
            let units = |text: &str| text.encode_utf16().count() as u32;
            _ = area.set_selection_range(units(&before) - units(word), units(&before));
            self.field.insert(&format!("{} ", picked.text));
        }
        self.close();
    }
}

fn before_caret(area: &HtmlTextAreaElement) -> String {
    let caret = area.selection_end().ok().flatten().unwrap_or_default();
    String::from_utf16_lossy(&Vec::from_iter(area.value().encode_utf16().take(caret as usize)))
}

/// The last word, if it is a command that starts the reply, a file, or a skill as Codex writes it.
fn word_to_complete(text: &str) -> Option<&str> {
    let word = text.rsplit(char::is_whitespace).next()?;
    (word.starts_with(['@', '$']) || word.starts_with('/') && word == text).then_some(word)
}

#[component]
pub fn CompletionList(completer: Completer) -> impl IntoView {
    let option = move |(index, Completion { text, description }): (usize, Completion)| {
        let (element, is_selected) = (NodeRef::<leptos::html::Button>::new(), move || {
            completer.selected.get() == Some(index)
        });
        effect(move || {
            _ = element
                .get()
                .filter(|_| is_selected())
                .map(|button| button.scroll_into_view_with_bool(false))
        });
        view! {
            <button node_ref=element type="button" role="option" tabindex="-1" aria-selected=move || is_selected().to_string() on:click=move |_| completer.pick(index)>
                <bdi>{text}</bdi> " " <small>{description}</small>
            </button>
        }
    };
    let list = move || {
        let matches = Some(completer.matches.get()).filter(|matches| !matches.is_empty())?;
        Some(view! {
            <div class="completions" role="listbox" aria-label="Completions" data-overlay on:mousedown=keep_focus>
                {matches.into_iter().enumerate().map(option).collect_view()}
            </div>
        })
    };
    live(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slash_counts_only_at_the_start_and_an_at_sign_at_the_start_of_any_word() {
        assert_eq!(word_to_complete("/rev"), Some("/rev"));
        assert_eq!(word_to_complete("fix 继\n@src/ca"), Some("@src/ca"));
        for text in ["", "see /tmp", "/review ", "mail a@b.c"] {
            assert_eq!(word_to_complete(text), None, "{text}");
        }
    }
}

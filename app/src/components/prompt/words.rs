//! Keeps the words and ticks that go with an answer, such as a reason to deny, until they are sent.

use std::hash::{DefaultHasher, Hash, Hasher};

use leptos::{html::Input, prelude::*};
use model::{PaneUid, Prompt};
use web_sys::Event;

use crate::{
    browser::{focus, storage},
    reactive::effect,
    state::use_app_state,
};

/// The unsent words of one prompt, as a stored draft for each option.
#[derive(Clone, Copy)]
pub struct StoredWords {
    uid: StoredValue<PaneUid>,
    /// A hash that identifies the question. A prompt's id would not do, since it changes when the
    /// pane is resized or the server restarts.
    question: u64,
    options: usize,
    changed: Trigger,
}

impl StoredWords {
    pub fn new(uid: &PaneUid, prompt: &Prompt) -> Self {
        let mut hasher = DefaultHasher::new();
        let text =
            prompt.question.chars().chain(prompt.detail.iter().flat_map(|detail| detail.chars()));
        // Spaces and borders depend on where the lines wrap.
        text.filter(|c| c.is_alphanumeric()).for_each(|c| c.hash(&mut hasher));
        Self {
            uid: StoredValue::new(uid.clone()),
            question: hasher.finish(),
            options: prompt.options.len(),
            changed: use_app_state().draft_stored,
        }
    }

    /// Keeps `input` filled with an option's words, which the pane's row and page share. Calls
    /// `on_restored` after filling in stored words.
    pub fn restore(self, option: usize, input: NodeRef<Input>, on_restored: impl Fn() + 'static) {
        effect(move || {
            let field = input.get().filter(|field| !focus::is_typing_in(field));
            if let (Some(field), Some(text)) = (field, self.stored(option))
                && text != field.value()
            {
                field.set_value(&text);
                on_restored();
            }
        });
    }

    /// Restores the tick of the option with this `label`, and returns the event handler that stores
    /// the tick.
    pub fn keep_tick(
        self,
        option: usize,
        label: &str,
        input: NodeRef<Input>,
    ) -> impl Fn(Event) + use<> {
        let stored = ["-", "+"].map(|sign| format!("{sign}{label}"));
        let known = stored.clone();
        effect(move || {
            let text = self.stored(option);
            if let (Some(input), Some(at)) =
                (input.get(), known.iter().position(|state| Some(state) == text.as_ref()))
            {
                input.set_checked(at == 1);
            }
        });
        move |event| self.save(option, &stored[usize::from(event_target_checked(&event))])
    }

    fn stored(self, option: usize) -> Option<String> {
        self.changed.track();
        let draft = storage::draft(&key(&self.uid.read_value(), option))?;
        (draft.job.as_str() == self.question.to_string()).then_some(draft.text)
    }

    pub fn save(self, option: usize, text: &str) {
        storage::save_draft(&key(&self.uid.read_value(), option), &self.question.to_string(), text);
        self.changed.notify();
    }

    /// Returns a function that erases the words and ticks of every option. The function still works
    /// once the prompt has left the page.
    pub fn eraser(self) -> impl Fn() + Send + Sync + 'static {
        let (uid, options) = (self.uid.get_value(), self.options);
        move || (0..options).for_each(|option| storage::save_draft(&key(&uid, option), "", ""))
    }
}

fn key(uid: &PaneUid, option: usize) -> String {
    format!("{uid} option {option}")
}

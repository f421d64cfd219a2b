//! Keeps the reply box's text in the browser's storage, and the same in every tab.

use leptos::prelude::*;
use model::{JobId, Pane, PaneUid};
use wasm_bindgen::JsCast;

use super::ReplyField;
use crate::{
    browser::{listen_while_mounted, storage},
    reactive::effect,
    state::use_app_state,
};

/// The box grows to this many lines, and then scrolls.
const MAX_ROWS: usize = 6;

#[derive(Clone, Copy)]
pub struct ReplyDraft {
    pane: RwSignal<Pane>,
    field: ReplyField,
    /// The program that was in the pane when this reply was begun. The reply is meant for no other
    /// program.
    pub job: RwSignal<Option<JobId>>,
    /// Whether the text was restored from storage after it had been sent and no answer had come.
    pub unanswered: RwSignal<bool>,
    stored: Trigger,
}

impl ReplyDraft {
    /// If the server has put a refused text back in the box, `job` is the program that the text was
    /// written to.
    pub fn new(pane: RwSignal<Pane>, field: ReplyField, job: Option<JobId>) -> Self {
        let (job, unanswered) = (RwSignal::new(job), RwSignal::new(false));
        let draft = Self { pane, field, job, unanswered, stored: use_app_state().draft_stored };
        effect(move || {
            // Text that was typed before hydration is newer than any stored draft.
            if field.0.get().is_some_and(|area| area.value().is_empty()) {
                draft.restore();
                draft.save();
            } else {
                draft.edited();
            }
        });
        Effect::watch(move || draft.stored.track(), move |_, _, _| draft.restore(), false);
        // Another tab that has sent the draft, or changed it, must not leave the old text here.
        listen_while_mounted("storage", move |event| {
            if storage::is_draft_change(event.unchecked_ref(), &draft.uid()) {
                draft.restore();
            }
        });
        draft
    }

    /// Notes a change by the person.
    pub fn edited(self) {
        let text = self.field.element().map(|area| area.value()).unwrap_or_default();
        if !storage::keep_unanswered_request(self.uid().as_str(), &text) {
            self.unanswered.set(false);
        }
        self.save();
    }

    /// Takes out the text that was `sent`, and leaves what has been typed since. By now the box may
    /// have left the page, so the caller names the pane's `uid`.
    pub fn remove_sent(self, uid: &PaneUid, sent: &str) {
        let rest = |text: &str| text.strip_prefix(sent).unwrap_or(text).to_owned();
        if let Some(area) = self.field.element() {
            area.set_value(&rest(&area.value()));
            self.job.set(None);
            self.unanswered.set(false);
            self.save();
        } else if let Some(stored) = storage::draft(uid.as_str()) {
            storage::save_draft(uid.as_str(), stored.job.as_str(), &rest(&stored.text));
            // The pane may have a new box by now, which was filled from storage.
            self.stored.notify();
        }
    }

    fn uid(self) -> PaneUid {
        self.pane.read_untracked().uid.clone()
    }

    fn restore(self) {
        let Some(area) = self.field.element() else { return };
        let (text, job) =
            storage::draft(self.uid().as_str()).map(|draft| (draft.text, draft.job)).unzip();
        let text = text.unwrap_or_default();
        // Writing the same text would move the caret.
        if area.value() != text {
            area.set_value(&text);
        }
        self.unanswered
            .set(job.is_some() && storage::unanswered_request(self.uid().as_str()).is_some());
        self.job.set(job);
    }

    fn save(self) {
        let Some(area) = self.field.element() else { return };
        let text = area.value();
        let job =
            self.job.get_untracked().unwrap_or_else(|| self.pane.read_untracked().job.clone());
        storage::save_draft(self.uid().as_str(), job.as_str(), &text);
        self.job.set(Some(job).filter(|_| !text.is_empty()));
        area.set_rows(text.split('\n').count().min(MAX_ROWS) as u32);
    }
}

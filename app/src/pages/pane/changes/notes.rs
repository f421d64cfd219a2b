//! What a person notes while reviewing one pane. The notes are kept in this browser.

use leptos::prelude::*;
use model::{Pane, PaneUid};
use serde::{Deserialize, Serialize};

use crate::{
    browser::{listen_while_mounted, storage},
    wire::json,
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub comments: Vec<Comment>,
    /// The comment that is open in the box.
    pub writing: Option<Comment>,
    /// The `data-file` and `data-version` of each diff that is ticked as seen, oldest first.
    pub seen: Vec<(String, String)>,
    /// The paths that were ticked or unticked by hand in the commit form. A ticked path comes with
    /// the version of the file that was ticked.
    pub chosen: Vec<(String, Option<String>)>,
    pub message: String,
    /// Whether a commit with that message was still running when its request was answered.
    pub committing: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Comment {
    pub path: String,
    /// The numbers of the comment's first and last row. A removed line's number has a minus sign.
    pub first: String,
    pub last: String,
    /// The comment's path and lines, such as `cart.js:12-14`.
    pub place: String,
    /// The text of the rows, each after its `+`, `-` or space.
    pub quote: String,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct ReviewNotes {
    notes: RwSignal<Notes>,
    uid: StoredValue<PaneUid>,
}

impl ReviewNotes {
    pub fn new(pane: RwSignal<Pane>) -> Self {
        let (notes, uid) =
            (RwSignal::default(), StoredValue::new(pane.read_untracked().uid.clone()));
        let restore = move || _ = stored(&uid.read_value()).map(|stored| notes.set(stored));
        Effect::new(restore);
        listen_while_mounted("storage", move |_| restore());
        Self { notes, uid }
    }

    pub fn track(self) {
        self.notes.track();
    }

    pub fn with<T>(self, read: impl FnOnce(&Notes) -> T) -> T {
        self.notes.with(read)
    }

    /// `None` once the page has gone.
    pub fn current(self) -> Option<Notes> {
        self.notes.try_get_untracked()
    }

    /// Changes the notes and stores them. Does nothing once the page has gone.
    pub fn change(self, change: impl FnOnce(&mut Notes)) {
        self.uid.try_get_value().inspect(|uid| self.change_of(uid, change));
    }

    /// Changes the notes of the pane `uid` even if its page has gone, as it may have by the time a
    /// request is answered.
    pub fn change_of(self, uid: &PaneUid, change: impl FnOnce(&mut Notes)) {
        if let Some(mut notes) = self.current().or_else(|| stored(uid)) {
            change(&mut notes);
            storage::save_review(uid, &serde_json::to_string(&notes).unwrap_or_default());
            self.notes.try_set(notes);
        }
    }
}

fn stored(uid: &PaneUid) -> Option<Notes> {
    json::parse(&storage::review(uid)?)
}

impl Notes {
    /// Closes the comment box, and saves the comment unless it is empty.
    pub fn finish_comment(&mut self) {
        self.comments.extend(self.writing.take().filter(|comment| !comment.text.trim().is_empty()));
    }

    /// Clears the message and the choice of files, once the commit has been made.
    pub fn finish_commit(&mut self) {
        (self.message, self.chosen, self.committing) = Default::default();
    }

    /// All comments as one message.
    pub fn reply(&self) -> String {
        let paragraph = |Comment { place, quote, text, .. }: &Comment| {
            let quote: String = quote.lines().map(|line| format!("> {line}\n")).collect();
            format!("{place}\n{quote}{}", text.trim())
        };
        self.comments.iter().map(paragraph).collect::<Vec<_>>().join("\n\n")
    }
}

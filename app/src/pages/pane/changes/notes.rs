//! What a person notes while reviewing one pane. The notes are kept in this browser.

use std::collections::BTreeMap;

use leptos::prelude::*;
use model::{ChangedFile, Pane, PaneUid};
use serde::{Deserialize, Serialize};

use crate::{
    browser::{before_paint, listen_while_mounted, storage},
    reactive::memo,
    wire::json,
};

/// How many seen files are remembered for one pane.
const REMEMBERED: usize = 2000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub comments: Vec<Comment>,
    /// The comment that is open in the box.
    pub writing: Option<Comment>,
    /// Each diff that is ticked as seen, oldest first: its scope, area and path with spaces between
    /// them, and the file's version.
    pub seen: Vec<(String, String)>,
    /// The paths that were ticked or unticked by hand in the commit form. A ticked path comes with
    /// the version of the file that was ticked.
    pub chosen: Vec<(String, Option<String>)>,
    pub message: String,
    /// Whether a commit with that message was still running when its request was answered.
    pub committing: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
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

/// How a file stands in the commit form.
#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub is_ticked: bool,
    /// Whether the file has changed since it was seen or ticked.
    pub has_changed: bool,
}

#[derive(Clone, Copy)]
pub struct ReviewNotes {
    pub saved: Memo<Vec<Comment>>,
    /// The open comment without its text, so that typing wakes only the box.
    pub open: Memo<Option<Comment>>,
    /// True for a moment after the person has opened a comment.
    pub wants_focus: RwSignal<bool>,
    seen: Memo<BTreeMap<String, String>>,
    notes: RwSignal<Notes>,
    uid: StoredValue<PaneUid>,
}

impl ReviewNotes {
    pub fn new(pane: RwSignal<Pane>) -> Self {
        let (notes, uid) =
            (RwSignal::<Notes>::default(), StoredValue::new(pane.read_untracked().uid.clone()));
        let restore = move || _ = stored(&uid.read_value()).map(|stored| notes.set(stored));
        Effect::new(restore);
        listen_while_mounted("storage", move |_| restore());
        let without_text = |comment| Comment { text: String::new(), ..comment };
        Self {
            saved: memo(move || notes.read().comments.clone()),
            open: memo(move || notes.read().writing.clone().map(without_text)),
            wants_focus: RwSignal::new(false),
            seen: memo(move || notes.read().seen.iter().cloned().collect()),
            notes,
            uid,
        }
    }

    pub fn is_seen(self, key: &str, version: &str) -> bool {
        self.seen.read().get(key).is_some_and(|seen| seen == version)
    }

    pub fn set_seen(self, key: String, version: String, is_seen: bool) {
        self.change(|Notes { seen, .. }| {
            seen.retain(|(other, _)| *other != key);
            seen.extend(is_seen.then_some((key, version)));
            seen.drain(..seen.len().saturating_sub(REMEMBERED));
        });
    }

    /// Makes a change that opens a comment, and gives the focus to its box.
    pub fn write(self, change: impl FnOnce(&mut Notes)) {
        self.change(change);
        self.wants_focus.set(true);
        before_paint(move || _ = self.wants_focus.try_set(false));
    }

    pub fn with<T>(self, read: impl FnOnce(&Notes) -> T) -> T {
        self.notes.with(read)
    }

    /// Changes the notes and stores them. Does nothing once the page has gone.
    pub fn change(self, change: impl FnOnce(&mut Notes)) {
        self.uid.try_get_value().inspect(|uid| self.change_of(uid, change));
    }

    /// Changes the notes of the pane `uid` even if its page has gone, as it may have by the time a
    /// request is answered.
    pub fn change_of(self, uid: &PaneUid, change: impl FnOnce(&mut Notes)) {
        if let Some(mut notes) = self.notes.try_get_untracked().or_else(|| stored(uid)) {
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

    /// Opens the saved comment with this index.
    pub fn edit(&mut self, index: usize) {
        if index < self.comments.len() {
            let comment = self.comments.remove(index);
            self.finish_comment();
            self.writing = Some(comment);
        }
    }

    /// All comments as one message.
    pub fn reply(&self) -> String {
        self.comments.iter().map(Comment::paragraph).collect::<Vec<_>>().join("\n\n")
    }

    /// Removes the comments that are in the message `sent`, and keeps any that were written since.
    pub fn remove_sent(&mut self, sent: &str) {
        let sent = format!("{}\n\n", sent.replace("\r\n", "\n"));
        self.comments.retain(|comment| !sent.contains(&format!("{}\n\n", comment.paragraph())));
    }

    /// How each of `files` stands in the commit form. A file that has changed since it was last seen
    /// is committed only if it is ticked by hand.
    pub fn choices(&self, files: &[ChangedFile]) -> Vec<Choice> {
        let mut seen = BTreeMap::new();
        for (key, version) in &self.seen {
            seen.insert(key.splitn(3, ' ').nth(2).unwrap_or_default(), version);
        }
        let chosen: BTreeMap<_, _> = self.chosen.iter().map(|(path, then)| (path, then)).collect();
        let choice = |ChangedFile { path, version, .. }: &ChangedFile| {
            let by_hand = chosen.get(path).map(|then| then.as_ref());
            let has_changed = [seen.get(&**path).copied(), by_hand.flatten()]
                .into_iter()
                .any(|then| then.is_some_and(|then| then != version));
            Choice {
                is_ticked: by_hand.map_or(!has_changed, |then| then == Some(version)),
                has_changed,
            }
        };
        files.iter().map(choice).collect()
    }

    pub fn choose(&mut self, file: &ChangedFile, is_ticked: bool) {
        self.chosen.retain(|(path, _)| *path != file.path);
        self.chosen.push(chosen(file, is_ticked));
    }

    /// Replaces every earlier choice.
    pub fn choose_all(&mut self, files: &[ChangedFile], is_ticked: bool) {
        self.chosen = files.iter().map(|file| chosen(file, is_ticked)).collect();
    }
}

fn chosen(file: &ChangedFile, is_ticked: bool) -> (String, Option<String>) {
    (file.path.clone(), is_ticked.then(|| file.version.clone()))
}

impl Comment {
    fn paragraph(&self) -> String {
        let quote: String = self.quote.lines().map(|line| format!("> {line}\n")).collect();
        format!("{}\n{quote}{}", self.place, self.text.trim())
    }
}

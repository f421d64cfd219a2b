//! A turn's receipt: how long the turn took, and which files and tests it touched.

use maud::{Markup, html};
use model::{Accuracy, Change, Direction, EditedFile, PaneId, Status, Turn, view::Address};

use crate::{parts::icon, text::readable};

/// A receipt lists this many files. The Changes tab has the rest.
const LISTED_FILES: usize = 12;

/// Whose receipts are shown, and to whom.
#[derive(Clone, Copy)]
pub struct Receipts<'a> {
    pub pane: &'a PaneId,
    /// Paths are shown relative to this folder.
    pub folder: &'a str,
    pub may_undo: bool,
}

impl Receipts<'_> {
    /// The receipt at the end of a conversation.
    pub fn last(self, turn: &Turn) -> Markup {
        html! { section class="receipt" aria-label="Last turn" { (self.details(turn)) } }
    }

    /// The receipt of an earlier turn, to put among the messages.
    pub fn earlier(self, turn: &Turn) -> Markup {
        html! { div class="receipt" role="group" aria-label="Earlier turn" { (self.details(turn)) } }
    }

    fn details(self, turn: &Turn) -> Markup {
        let [files, ..] = turn.totals();
        let unlisted = (files as usize).saturating_sub(LISTED_FILES);
        let id = turn.id.as_deref().filter(|_| files > 0);
        let list = id.map(|id| Address::of_turn(self.pane, Some(id)));
        let undo = list.clone().filter(|_| self.may_undo && turn.undone.is_none());
        let undo = undo.map(|list| Address { direction: Some(Direction::Undo), ..list });
        html! {
            p { b { (summary(turn)) } " " span class="age" { (turn.duration().unwrap_or_default()) } }
            ul {
                @for file in turn.files.iter().take(LISTED_FILES) { (self.file(file, turn.accuracy)) }
                @if unlisted > 0 { li class="unlisted" { "and " (unlisted) " more" } }
                @for run in &turn.tests {
                    @match run.passed {
                        _ if run.outdated => (call(Status::Idle, &run.command, "not run since")),
                        Some(true) => (call(Status::Done, &run.command, "passed")),
                        Some(false) => (call(Status::Failed, &run.command, "failed")),
                        None => (call(Status::Idle, &run.command, "result unknown")),
                    }
                }
                @for failed in turn.failures.iter().filter(|failed| failed.kind != "test") {
                    (call(Status::Failed, &failed.text, "failed"))
                }
            }
            @for note in &turn.notes { small { (readable(note)) } }
            @if turn.accuracy == Accuracy::Partial && files > 0 {
                small { "From the transcript, which does not show what shell commands changed." }
            }
            @if let Some(list) = list {
                div class="follow-ups" {
                    @if let Some(undo) = undo { a class="button" href=(undo.url()) { (icon("undo")) "Undo" } }
                    a class="button" href=(list.url()) { "Review" }
                }
            }
        }
    }

    fn file(self, file: &EditedFile, accuracy: Accuracy) -> Markup {
        let path = file.path.strip_prefix(&format!("{}/", self.folder)).unwrap_or(&file.path);
        let letter = match file.change {
            Change::Added => "A",
            Change::Deleted => "D",
            Change::Renamed => "R",
            // A transcript does not always say whether an edited file is new.
            Change::Modified if accuracy == Accuracy::Partial => "·",
            Change::Modified | Change::Conflicted => "M",
        };
        let change = file.change.describe(None);
        html! {
            li data-letter=(letter) {
                bdi { (readable(path)) } " "
                @if !change.is_empty() { span class="unseen" { (change) } " " }
                span { (lines(file.added, file.removed)) }
            }
        }
    }
}

/// The turn's summary, with its counts of lines in colour.
fn summary(turn: &Turn) -> Markup {
    let ([_, added, removed], summary) = (turn.totals(), turn.summary());
    match summary.split_once(&format!("+{added} −{removed}")) {
        Some((files, rest)) => html! { (files) (lines(added, removed)) span { (rest) } },
        None => html! { (summary) },
    }
}

fn lines(added: u32, removed: u32) -> Markup {
    html! { ins { "+" (added) } " " del { "−" (removed) } }
}

fn call(status: Status, what: &str, result: &str) -> Markup {
    html! {
        li data-status=(status.as_str()) { (icon("status")) " " code { (readable(what)) } " " span { (result) } }
    }
}

//! A turn's receipt: how long the turn took, and which files and tests it touched.

use maud::{Markup, html};
use model::{Accuracy, PaneId, Status, Turn};

use crate::{
    Address,
    parts::{change, icon},
    text::readable,
};

/// A receipt lists this many files. The Changes tab has the rest.
const LISTED_FILES: usize = 12;

/// The receipt at the end of a conversation. Paths are shown relative to `folder`.
pub fn last_receipt(pane: &PaneId, turn: &Turn, folder: &str) -> Markup {
    html! { section class="receipt" aria-label="Last turn" { (details(pane, turn, folder)) } }
}

/// The receipt of an earlier turn, to put among the messages.
pub fn earlier_receipt(pane: &PaneId, turn: &Turn, folder: &str) -> Markup {
    html! { div class="receipt" role="group" aria-label="Earlier turn" { (details(pane, turn, folder)) } }
}

fn details(pane: &PaneId, turn: &Turn, folder: &str) -> Markup {
    let folder = format!("{folder}/");
    let [files, ..] = turn.totals();
    let unlisted = (files as usize).saturating_sub(LISTED_FILES);
    let list = turn.id.as_deref().filter(|_| files > 0).map(|id| Address::of_turn(pane, Some(id)));
    html! {
        p { b { (turn.summary()) } " " span class="age" { (turn.duration().unwrap_or_default()) } }
        ul {
            @for file in turn.files.iter().take(LISTED_FILES) {
                @let change = change(file.change, None);
                @let lines = format!("{change} +{} −{}", file.added, file.removed);
                (row(Status::Idle, file.path.strip_prefix(&folder).unwrap_or(&file.path), lines.trim_start()))
            }
            @if unlisted > 0 { (row(Status::Idle, &format!("and {unlisted} more"), "")) }
            @for run in &turn.tests {
                @match run.passed {
                    _ if run.outdated => (row(Status::Idle, &run.command, "not run since")),
                    Some(true) => (row(Status::Done, &run.command, "passed")),
                    Some(false) => (row(Status::Failed, &run.command, "failed")),
                    None => (row(Status::Idle, &run.command, "result unknown")),
                }
            }
            @for call in turn.failures.iter().filter(|call| call.kind != "test") {
                (row(Status::Failed, &call.text, "failed"))
            }
        }
        @for note in &turn.notes { small { (readable(note)) } }
        @if turn.accuracy == Accuracy::Partial && files > 0 {
            small { "From the transcript, which does not show what shell commands changed." }
        }
        @if let Some(list) = list { a href=(list.url()) { "Review this turn" } }
    }
}

fn row(status: Status, what: &str, result: &str) -> Markup {
    html! {
        li data-status=(status.as_str()) { (icon("status")) " " bdi { (readable(what)) } " " span { (result) } }
    }
}

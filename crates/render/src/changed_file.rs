//! One file's diff, under a bar that leads to the previous and the next file.

use maud::{Markup, html};
use model::{
    Area, Change, ChangedFile, Diff, Direction, FILES_PER_PAGE, Scope,
    files::{Side, is_image, is_markdown},
};

use crate::{
    Address,
    changes::{diff_address, file_key},
    colour::Budget,
    diff,
    parts::{LINES_PER_PAGE, buttons, label, name, note, page_at, page_before, tool},
    text::{exact, readable},
};

pub fn changed_file(address: &Address, diff: &Diff, may_act: bool) -> Markup {
    let (path, file) = (address.file.as_deref().unwrap_or_default(), diff.file.as_ref());
    let neighbour =
        |file: &Option<ChangedFile>| file.as_ref().map(|file| diff_address(address, file));
    let list = page_at(&address.list(), diff.index - diff.index % FILES_PER_PAGE);
    let (lines, next) = first_lines(diff);
    let onward = match (next, neighbour(&diff.following)) {
        (Some(from), _) => ("More lines", Some(page_at(address, from))),
        (_, Some(following)) => ("On to the next file", Some(following)),
        _ => ("Back to the list", Some(list.clone())),
    };
    let undo =
        Address { direction: Some(Direction::Undo), file: address.file.clone(), ..address.list() };
    let undo = (may_act && address.comparison().turn.is_some()).then_some(undo);
    html! {
        div class="file-bar"
            data-file=[file.map(|file| file_key(address, file))]
            data-version=[file.map(|file| exact(&file.version))]
        {
            (tool("All changed files", "back", Some(list)))
            p class="file" { (file.map_or_else(|| name(path, ""), label)) }
            (tool("Previous file", "up", neighbour(&diff.preceding)))
            (tool("Next file", "down", neighbour(&diff.following)))
        }
        (about(address, diff, lines))
        (buttons([("Earlier lines", page_before(address, diff.from, LINES_PER_PAGE))]))
        (body(address, diff, path, lines))
        (buttons([("Undo this file…", undo), onward]))
    }
}

/// The changed `lines`. A change that has no lines is shown as images, or in words.
fn body(address: &Address, diff: &Diff, path: &str, lines: &str) -> Markup {
    let summary = diff.summary.as_deref().map(note).unwrap_or_default();
    match &diff.file {
        Some(file) if lines.is_empty() && is_image(path) && !file.version.is_empty() => {
            images(address, file)
        }
        _ if lines.is_empty() => summary,
        file => {
            let has_context = file
                .as_ref()
                .is_some_and(|file| !matches!(file.change, Change::Added | Change::Deleted));
            let rows = diff::rows(lines, path, has_context.then_some(address), &Budget::default());
            html! {
                div class="diff" data-path=(exact(path)) { (rows) }
                @if file.is_none() { (summary) }
            }
        }
    }
}

/// The lines of the diff that fit on one page, and the `from` of the next page if there is one.
fn first_lines(diff: &Diff) -> (&str, Option<usize>) {
    let (mut count, mut end) = (0, 0);
    for line in diff.text.split_inclusive('\n') {
        if count == LINES_PER_PAGE {
            return (&diff.text[..end], Some(diff.from + count));
        }
        count += usize::from(!line.starts_with("@@ "));
        end += line.len();
    }
    (&diff.text, diff.next)
}

/// Says what the diff compares, and what has changed besides lines.
fn about(address: &Address, diff: &Diff, lines: &str) -> Markup {
    let file = diff.file.as_ref();
    let which = match (address.comparison().scope, file.map(|file| file.area).or(address.area)) {
        (Scope::Turn, _) if address.turn.is_some() => "What the turn changed.",
        (Scope::Turn, _) => "In the last turn's list.",
        (_, Some(Area::Untracked)) => "Untracked.",
        (Scope::Uncommitted, Some(Area::Staged)) => "Staged.",
        (Scope::Uncommitted, _) => "Not staged.",
        (Scope::Branch, _) => "Since the branch's base.",
    };
    let notes = diff.notes.iter().map(String::as_str).chain([diff::changed_line_ends(lines)]);
    html! {
        div class="file-header" {
            p {
                (which)
                @for note in notes.filter(|note| !note.is_empty()) { " " b { (readable(note)) } }
            }
            @if let Some(file) = file.filter(|file| file.change != Change::Deleted) {
                a href=(Address::of_file(&address.pane, &file.path).url()) {
                    @if is_markdown(&file.path) { "Read it rendered" } @else { "Open file" }
                }
            }
        }
    }
}

fn images(address: &Address, file: &ChangedFile) -> Markup {
    let address = diff_address(address, file);
    let sides = [(Side::Before, "Before", Change::Added), (Side::After, "After", Change::Deleted)];
    html! {
        @for (side, name, absent_if) in sides {
            @if file.change != absent_if {
                figure { figcaption { (name) } (address.image(Some(side), name)) }
            }
        }
    }
}

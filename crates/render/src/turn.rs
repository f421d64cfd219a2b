//! What a turn's list has besides its files, and the page that asks before an undo or a redo.

use maud::{Markup, html};
use model::{Accuracy, Change, Changes, Direction, Timestamp, UndoPreview, Undone, ago, counted};

use crate::{
    Address,
    parts::{buttons, name, note, sentence, tool, warning},
    text::readable,
};

/// Says which turn is listed, and how well it is known.
pub fn about(address: &Address, changes: &Changes) -> Markup {
    let Some(turn) = &changes.turn else { return Markup::default() };
    let heading = changes.turns.iter().find(|one| Some(&one.id) == turn.id.as_ref());
    let earlier = heading.filter(|_| address.turn.is_some() && turn.later_turns > 0);
    let notes = turn.notes.join(" ");
    html! {
        @if let Some(one) = earlier {
            p class="note" {
                b { "An earlier turn" } ", " (ago(Timestamp::now(), one.ended_at))
                ": " bdi { (readable(&one.title)) }
            }
        }
        @if turn.is_under_way { (note("The turn is under way.")) }
        @match turn.accuracy {
            Accuracy::Inexact => (warning(&format!("Not known exactly. {notes}"))),
            Accuracy::Partial => (note(&format!("Partial. {notes}"))),
            Accuracy::Exact if !notes.is_empty() => (note(&notes)),
            Accuracy::Exact => {}
        }
        @if let Some(undone) = turn.undone {
            p class="note" role="status" {
                b { @if undone == Undone::Wholly { "Undone." } @else { "Partly undone." } }
            }
        }
    }
}

pub fn undo_buttons(address: &Address, changes: &Changes) -> Markup {
    let Some(turn) = changes.turn.as_ref().filter(|turn| turn.id.is_some()) else {
        return Markup::default();
    };
    let ask = |is_offered: bool, direction, later| {
        let list = Address::of_turn(&address.pane, turn.id.as_deref());
        is_offered.then_some(Address { direction: Some(direction), later, ..list })
    };
    // The preview also explains why nothing can be undone.
    let offers_undo = turn.can_undo || !turn.can_redo && changes.total > 0;
    let has_later = turn.later_turns > 0;
    html! {
        (buttons([
            ("Undo…", ask(offers_undo, Direction::Undo, false)),
            ("Redo…", ask(turn.can_redo, Direction::Redo, false)),
        ]))
        (buttons([("Go back to before this turn…", ask(has_later, Direction::Undo, true))]))
        (buttons([("Redo this and the later turns…", ask(has_later && turn.can_redo, Direction::Redo, true))]))
    }
}

/// Links to the pane's other turns that changed a file.
pub fn others(address: &Address, changes: &Changes) -> Markup {
    let shown = changes.turn.as_ref().and_then(|turn| turn.id.as_ref());
    let others: Vec<_> = changes.turns.iter().filter(|one| Some(&one.id) != shown).collect();
    html! {
        @if !others.is_empty() {
            h4 { "Other turns · " (others.len()) }
            div class="files" {
                @for one in others {
                    a class="file" href=(Address::of_turn(&address.pane, Some(&one.id)).url()) {
                        span {
                            bdi { (readable(&one.title)) }
                            " " small { (ago(Timestamp::now(), one.ended_at)) " · " (readable(&one.summary)) }
                        }
                    }
                }
            }
        }
    }
}

fn verb(direction: Direction) -> &'static str {
    match direction {
        Direction::Undo => "Undo",
        Direction::Redo => "Redo",
    }
}

/// The words on the button that confirms a preview, if there is anything to confirm.
pub fn undo_label(direction: Direction, preview: &UndoPreview) -> Option<String> {
    let is_possible = preview.total > 0 && preview.obstacle.is_none();
    is_possible.then(|| format!("{} {}", verb(direction), counted(preview.total, "file")))
}

pub fn undo_preview(address: &Address, direction: Direction, preview: &UndoPreview) -> Markup {
    let what = match (&address.file, preview.turns) {
        (Some(_), _) => "this file".to_owned(),
        (None, ..2) => "this turn".to_owned(),
        (None, turns) => counted(turns, "turn"),
    };
    let effect = |change| match change {
        Change::Added => "comes back",
        Change::Deleted => "is deleted",
        _ if direction == Direction::Undo => "goes back to how it was before",
        _ => "goes back to how the turn left it",
    };
    let (opposite, offer, done) = match direction {
        Direction::Undo => (Direction::Redo, "Redo…", "Already undone"),
        Direction::Redo => (Direction::Undo, "Undo…", "Already as the turn left them"),
    };
    let opposite = Address { direction: Some(opposite), ..address.clone() };
    let opposite = (preview.total == 0 && !preview.done.is_empty()).then_some(opposite);
    let files = preview.files.iter().map(|file| (&*file.path, effect(file.change)));
    html! {
        div class="file-bar" {
            (tool("All changed files", "back", Some(address.list())))
            p class="file" { span { (verb(direction)) " " (what) "?" } }
        }
        @if let Some(obstacle) = &preview.obstacle { (warning(&sentence(obstacle))) }
        @if !preview.notes.is_empty() {
            (warning(&format!("Not known exactly. {}", preview.notes.join(" "))))
        }
        @if preview.total == 0 { (note("No file would change.")) }
        (group("Will change", preview.total, files))
        (group("Left alone", preview.left.len(), preview.left.iter().map(|file| (&*file.path, &*file.reason))))
        (group(done, preview.done.len(), preview.done.iter().map(|path| (&**path, ""))))
        (note(&preview.not_covered))
        (buttons([(offer, opposite)]))
    }
}

/// Some of `total` files, each with a remark.
fn group<'a>(
    heading: &str,
    total: usize,
    files: impl ExactSizeIterator<Item = (&'a str, &'a str)>,
) -> Markup {
    let unlisted = total.saturating_sub(files.len());
    html! {
        @if files.len() > 0 {
            h4 { (heading) " · " (total) }
            div class="files" {
                @for (path, remark) in files { p class="file" { (name(path, remark)) } }
                @if unlisted > 0 { p class="file" { span { "and " (unlisted) " more" } } }
            }
        }
    }
}

//! Finds options that stand side by side on one row.

use model::{ChoiceRole, PromptKind, Style};

use super::highlight;
use crate::{
    dialog::{Controls, Dialog, Item},
    page::Row,
    rules::MenuPatterns,
};

/// Text with more words than this is a sentence, and not a button's label.
const LABEL_WORDS: usize = 6;

/// The marks in front of the selected option in a row, and in front of the other options.
const SELECTED_MARKS: &str = "●◉❯›>»▶►▸";
const OTHER_MARKS: &str = "○◯";

struct Button {
    item: Item,
    style: Style,
    is_marked: bool,
}

/// A dialog with the row's options, if they include a way to agree and a way to refuse. The dialog
/// has no question yet.
pub(super) fn find(patterns: &MenuPatterns, row: &Row) -> Option<Dialog> {
    let buttons: Vec<Button> =
        cells(row).map_while(|(at, text)| button(patterns, row, at, text)).collect();
    let has = |role| buttons.iter().any(|button| button.item.choice.role == role);
    if !has(ChoiceRole::Deny) || !(has(ChoiceRole::Allow) || has(ChoiceRole::Always)) {
        return None;
    }
    let styles: Vec<Style> = buttons.iter().map(|button| button.style).collect();
    let mut marked = (0..buttons.len()).filter(|at| buttons[*at].is_marked);
    let marked = marked.next().filter(|_| marked.next().is_none());
    let items = buttons.into_iter().map(|button| button.item).collect();
    let mut dialog = Dialog::new(PromptKind::Choice, Controls::LeftRight, items);
    dialog.selected = marked.or_else(|| highlight::selected(&styles));
    Some(dialog)
}

/// The row's cells, each with the index of its first character. Cells are parted by a gap, by a
/// separator between spaces, or by the bracket that starts the next cell.
fn cells<'r>(row: &'r Row) -> impl Iterator<Item = (usize, &'r str)> {
    let text = row.text.as_str();
    let starts_cell = |at: usize| {
        let (before, after) = text.split_at(at);
        let is_key = after.starts_with(['[', '('])
            && after.get(2..).is_some_and(|rest| {
                rest.starts_with([']', ')']) && rest.len() > 2 && !rest[1..].starts_with("  ")
            });
        ["  ", " / ", " | ", " · ", " • ", ", "]
            .iter()
            .any(|gap| before.ends_with(gap) && (*gap != ", " || is_key))
            || before.ends_with(' ') && after.starts_with('[') && (is_key || before.ends_with("] "))
            || before.ends_with("> ") && after.starts_with('<')
            || before.ends_with('/') && is_key
    };
    let mut starts: Vec<usize> =
        text.char_indices().map(|(at, _)| at).filter(|at| *at == 0 || starts_cell(*at)).collect();
    starts.push(text.len());
    (1..starts.len()).filter_map(move |next| {
        let cell =
            text[starts[next - 1]..starts[next]].trim_end_matches([' ', '/', '|', '·', '•', ',']);
        (!cell.is_empty()).then(|| (text[..starts[next - 1]].chars().count(), cell))
    })
}

fn button(patterns: &MenuPatterns, row: &Row, at: usize, cell: &str) -> Option<Button> {
    let is_marked = cell.trim_start().starts_with(|c| SELECTED_MARKS.contains(c));
    let bare = cell
        .trim_start_matches(|c| c == ' ' || SELECTED_MARKS.contains(c) || OTHER_MARKS.contains(c));
    let (label, hotkey) = match patterns.hotkey_label(bare) {
        Some((label, key)) => (label, Some(key)),
        None => (bare.trim_matches(['[', ']', '<', '>', ' ']).to_owned(), None),
    };
    // The hints that may follow the buttons start with a key's name or a symbol.
    let is_label = (hotkey.is_some()
        || label.starts_with(char::is_uppercase)
        || patterns.allow.is_match(&label)
        || patterns.deny.is_match(&label))
        && label.split(' ').count() <= LABEL_WORDS
        && !patterns.hint.is_match(&label);
    let glyphs = row.glyphs(at).take(cell.chars().filter(|c| *c != ' ').count());
    let style = highlight::usual(glyphs.filter(|(c, _)| c.is_alphanumeric()));
    let item = Item { hotkey: hotkey.map(Into::into), ..Item::new(patterns, &label, "") };
    is_label.then_some(Button { item, style, is_marked })
}

//! Finds the options of a dialog in any program, in a list or side by side.

use std::ops::Range;

use model::{ChoiceRole, NamedKey, PromptKind, Style};

use super::{buttons, highlight, look::Look};
use crate::{
    dialog::{Controls, Dialog, Item, TextEntry},
    menu,
    page::{Row, text_rows, words},
};

/// The most rows with text under a dialog's options, for the dialog's hints and the program's own
/// footer.
pub(super) const FOOTER_ROWS: usize = 6;

/// Options that were found, before it is known whether they belong to a dialog.
pub(super) struct Options {
    pub dialog: Dialog,
    /// The options' place among the rows that were searched.
    pub rows: Range<usize>,
    pub numbered: bool,
    /// Whether the selected option is drawn unlike the others. In a quoted dialog, all options look
    /// alike.
    pub is_styled: bool,
    /// Whether some options could not be read, or are scrolled out of view.
    pub is_partial: bool,
}

impl Options {
    pub fn has(&self, role: ChoiceRole) -> bool {
        self.dialog.items.iter().any(|item| item.choice.role == role)
    }

    pub fn ask_for_approval(&self) -> bool {
        self.has(ChoiceRole::Deny) && (self.has(ChoiceRole::Allow) || self.has(ChoiceRole::Always))
    }
}

/// Rewrites the marks of radio buttons and check boxes to the marks that the menu reader knows.
pub(super) fn plain_marks<'a>(look: &Look, rows: &[Row<'a>]) -> Vec<Row<'a>> {
    let dot =
        |row: &Row| look.rules.menu.radio.captures(&row.text).map(|found| found.get(1).is_some());
    // A list that has a pointer of its own uses its dots as ticks.
    let has_pointer = rows.iter().any(|row| dot(row) == Some(true));
    let ticks = has_pointer && words(rows).to_lowercase().contains("space");
    // A single star in a list is a pointer. A bulleted list has several stars.
    let is_starred = |row: &Row| row.trimmed().starts_with("* ");
    let has_one_star = rows.iter().filter(|row| is_starred(row)).count() == 1
        && text_rows(rows) <= 2 * FOOTER_ROWS;
    let plain = |row: &Row<'a>| {
        if has_one_star && is_starred(row) && !look.page.cursor.visible {
            return row.replaced("*", "❯");
        }
        if dot(row).is_none() || row.text.matches(['○', '●']).count() > 1 {
            return row.clone();
        }
        let (on, off) = if ticks {
            ('◉', '◯')
        } else if has_pointer {
            (' ', ' ')
        } else {
            ('●', ' ')
        };
        let from = [("(•)", on), ("(*)", on), ("( )", off), ("●", on), ("○", off)];
        let Some((mark, to)) = from.into_iter().find(|(mark, _)| row.text.contains(mark)) else {
            return row.clone();
        };
        row.replaced(mark, &format!("{to:>0$}", mark.chars().count()))
    };
    rows.iter().map(plain).collect()
}

/// Finds a row of buttons, or a question that names its keys as `(y/n)` does.
pub(super) fn side_by_side(look: &Look, rows: &[Row]) -> Option<Options> {
    let patterns = &look.rules.menu;
    let mut last = (0..rows.len()).rev().filter(|at| !rows[*at].is_blank()).take(3);
    last.find_map(|at| {
        let row = &rows[at];
        let on_the_line = look.page.cursor.row == row.number && !look.page.alternate;
        let by_letter = || {
            let found = look.rules.program.yes_no.is_match(&row.text) && !look.page.cursor.visible;
            let item = |(label, key): (&str, char)| Item {
                hotkey: Some(key.into()),
                ..Item::new(patterns, label, "")
            };
            let items = [("Yes", 'y'), ("No", 'n')].map(item).into();
            (found && !on_the_line)
                .then(|| Dialog::new(PromptKind::Choice, Controls::LeftRight, items))
        };
        if let Some(options) = after_a_question(look, row, at).filter(|_| !on_the_line) {
            return Some(options);
        }
        let (dialog, start) = match buttons::find(patterns, row) {
            Some(dialog) => (dialog, at),
            None => (by_letter()?, at + 1),
        };
        let mut styles = row
            .glyphs(0)
            .filter(|(c, _)| c.is_alphabetic())
            .map(|(_, style)| (style.bg, style.has(Style::REVERSE)));
        let first = styles.next();
        let is_styled = styles.any(|other| Some(other) != first);
        // If the question itself names the options, as with `(y/n)`, its row is also the dialog's
        // question.
        let rows = start.min(at)..at + 1;
        let question = if start > at { row.trimmed().to_owned() } else { String::new() };
        Some(Options {
            dialog: Dialog { question, ..dialog },
            rows,
            numbered: false,
            is_styled,
            is_partial: false,
        })
    })
}

/// Finds buttons that name their keys and share a row with their question, after a gap.
fn after_a_question(look: &Look, row: &Row, at: usize) -> Option<Options> {
    let (asked, _) = row.trimmed().split_once("  ")?;
    let question = Some(asked.trim_end_matches([' ', ':'])).filter(|text| text.ends_with('?'))?;
    let rest = row.replaced(asked, &" ".repeat(asked.chars().count()));
    let dialog = buttons::find(&look.rules.menu, &rest)?;
    let mut colours = rest.glyphs(0).filter(|(c, _)| c.is_alphabetic()).map(|(_, style)| style.fg);
    let first = colours.next();
    dialog.items.iter().all(|item| item.hotkey.is_some()).then(|| Options {
        dialog: Dialog { question: question.to_owned(), ..dialog },
        rows: at..at + 1,
        numbered: false,
        is_styled: colours.any(|other| Some(other) != first),
        is_partial: false,
    })
}

/// Finds options that stand one under the other.
pub(super) fn listed(look: &Look, rows: &[Row]) -> Option<Options> {
    let patterns = &look.rules.menu;
    let is_whole =
        |menu: &menu::Menu| menu.dialog.items.len() > 1 && text_rows(&rows[menu.end..]) <= 3;
    let marked = menu::find(patterns, look.page, rows).filter(is_whole);
    let is_unmarked = marked.is_none();
    let menu =
        marked.or_else(|| menu::find_unmarked(patterns, look.page, rows).filter(is_whole))?;
    let highlighted = highlight::selected(&menu.styles);
    let mut dialog = menu.dialog;
    let is_styled = match dialog.selected {
        Some(at) => menu
            .styles
            .get(at)
            .is_some_and(|own| menu.styles.iter().filter(|style| *style == own).count() == 1),
        None => highlighted.is_some(),
    };
    // Without a pointer, a number or a box, only a background tells a list from a paragraph.
    let is_filled = |at: usize| menu.styles[at].bg.is_some() || menu.styles[at].has(Style::REVERSE);
    let has_hotkeys = dialog.items.iter().all(|item| item.hotkey.is_some());
    if is_unmarked
        && dialog.kind != PromptKind::Multi
        && !has_hotkeys
        && !highlighted.is_some_and(is_filled)
    {
        return None;
    }
    dialog.selected = dialog.selected.or(highlighted);
    dialog.editing = false;
    for item in &mut dialog.items {
        let is_followed_up =
            look.layout().is_some_and(|layout| layout.follow_up.is_match(&item.choice.label));
        // We can't tell how an unknown program takes text with an option.
        item.text = is_followed_up.then_some(TextEntry::NextMessage);
        if item.choice.role == ChoiceRole::Write {
            item.choice.role = ChoiceRole::Plain;
        }
    }
    // A refusal may open a field when it is selected. Escape is more reliable, and never agrees.
    let names_escape =
        rows[menu.start..menu.end].iter().any(|row| patterns.escape.is_match(&row.text));
    let mut denying = dialog.items.iter_mut().filter(|item| item.choice.role == ChoiceRole::Deny);
    if let (Some(item), None, true) = (denying.next(), denying.next(), names_escape) {
        item.hotkey = item.hotkey.or(Some(NamedKey::Escape.into()));
    }
    let heading = words(&rows[menu.start.saturating_sub(2)..menu.start]);
    if menu.numbered && patterns.shortcuts.is_match(&heading) {
        dialog.controls = Controls::DigitsThenEnter;
    }
    let is_partial =
        dialog.truncated || menu.numbered && rows[menu.end..].iter().any(menu::is_numbered);
    dialog.truncated |= dialog.items.iter().any(|item| item.choice.label.ends_with('…'));
    Some(Options {
        dialog,
        rows: menu.start..menu.end,
        numbered: menu.numbered,
        is_styled,
        is_partial,
    })
}

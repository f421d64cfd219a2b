//! Finds a dialog in any program: a list of options, a row of buttons, or a field with a question.

use model::{ChoiceRole, Status};

use super::{
    fields::{field, reason_field},
    frame::{self, Panel},
    input::{self, InputBox},
    look::Look,
    options::{FOOTER_ROWS, Options, listed, plain_marks, side_by_side},
    question::{QUESTION_MARKS, describe, library_question, reason, top},
};
use crate::{
    Verdict,
    page::{Row, gist, text_rows, trim_end, words},
};

/// The most rows with text, not counting hints, between a dialog and an input box that stays open
/// under the dialog.
const GAP_ROWS: usize = 3;

/// The dialog of an agent whose own reader does not understand its screen.
pub(crate) fn find(look: &Look) -> Option<Verdict> {
    over(look, input::find(look).as_ref(), false)
}

/// The open dialog, if any. In a program that `converses`, a dialog that can't be read counts too.
pub(super) fn over(look: &Look, input: Option<&InputBox>, converses: bool) -> Option<Verdict> {
    let page = look.page;
    // A program that only prints a menu leaves the cursor under the menu.
    let has_printed = !look.is_raw() && page.cursor.visible && page.cursor.column == 0;
    let word = input.and_then(|input| input.draft.as_deref()?.rsplit(' ').next());
    let is_completing = word.is_some_and(|word| word.starts_with(['/', '@']));
    if has_printed || is_completing {
        return None;
    }
    if let Some(dialog) = reason_field(look.rules, page) {
        return Some(Verdict::asking(dialog, "program.question"));
    }
    let screen = page.content();
    let whole = screen.iter().map(|row| frame::inside(&frame::without_scroll_bar(row, page.width)));
    let whole: Vec<Row> = whole.collect();
    let in_a_box = |Panel { rows, is_cut }: Panel| {
        let under = &screen[(rows.last()?.number + 2).min(screen.len())..];
        // A full-screen program may put a box anywhere. Any other program goes on printing under a
        // box that has closed.
        let is_current = page.alternate || text_rows(under) <= FOOTER_ROWS;
        read(look, &rows, input, Some(is_cut), converses).filter(|_| is_current)
    };
    (frame::panels(screen).take(3).find_map(in_a_box))
        .or_else(|| read(look, &whole, input, None, converses))
        .or_else(|| field(look))
        .or_else(|| unreadable(look, &whole).filter(|_| converses && input.is_none()))
}

/// The dialog at the end of `rows`. `box_is_cut` is `Some` if the rows are the inside of a box.
fn read(
    look: &Look,
    rows: &[Row],
    input: Option<&InputBox>,
    box_is_cut: Option<bool>,
    converses: bool,
) -> Option<Verdict> {
    let rows = &plain_marks(look, trim_end(rows));
    // The list may end above a footer, which can hold things that look like options.
    let ends = (1..=rows.len()).rev().take_while(|end| text_rows(&rows[*end..]) <= FOOTER_ROWS);
    let mut ends = ends.filter(|end| {
        let is_hint = |row: &Row| look.rules.menu.hint.is_match(&row.text);
        !rows[end - 1].is_blank()
            && (rows.get(*end).is_none_or(Row::is_blank) || is_hint(&rows[end - 1]))
    });
    let options = ends.find_map(|end| {
        let found = [side_by_side(look, &rows[..end]), listed(look, &rows[..end])];
        found.into_iter().flatten().find(|options| is_open(look, rows, options, input))
    })?;

    let above = trim_end(&rows[..options.rows.start]);
    // An agent that asks through a prompt library has printed its command above the question.
    let is_an_agents = options.ask_for_approval() && (converses || options.has(ChoiceRole::Always));
    let asked = library_question(above);
    let (start, is_cut) = match box_is_cut {
        Some(is_cut) => (0, is_cut),
        None => top(look, above, asked.filter(|_| !is_an_agents)),
    };
    let mut dialog = options.dialog;
    describe(look, &mut dialog, &above[start..]);
    dialog.truncated |= is_cut;
    dialog.context = gist(&above[..start]);
    let is_inline = look.agent.is_none() && !look.page.alternate;
    let question =
        above.get(asked.unwrap_or(start)).filter(|row| row.trimmed().starts_with(QUESTION_MARKS));
    dialog.row = question
        .filter(|_| is_inline)
        .map(|row| (look.page.width, row.number + look.evidence.screen.scrolled as usize));
    let reason = Verdict::new(Status::Waiting, &reason(look, &dialog), "").reason;
    if options.is_partial
        || dialog.selected.is_none() && dialog.items.iter().any(|item| item.hotkey.is_none())
    {
        return Some(without_buttons(&reason));
    }
    Some(Verdict { reason, ..Verdict::asking(dialog, "program.menu") })
}

fn without_buttons(reason: &str) -> Verdict {
    let verdict = Verdict::new(Status::Waiting, reason, "program.unread-menu");
    Verdict { accepts_text: false, preview: vec![verdict.reason.clone()], ..verdict }
}

/// Whether `options` hold the keyboard, and are not just quoted, left over or typed.
fn is_open(look: &Look, rows: &[Row], options: &Options, input: Option<&InputBox>) -> bool {
    let (page, patterns) = (look.page, &look.rules.menu);
    let (above, below) = (trim_end(&rows[..options.rows.start]), &rows[options.rows.end..]);
    let heading = &above[above.len().saturating_sub(2)..];
    // A working agent names Escape too, so only the keys that choose count.
    let names_keys = |rows: &[Row]| {
        let text = words(rows);
        let working = look.rules.program.stop_hint.find(&text).filter(|_| !options.numbered);
        patterns
            .hint
            .is_match(&working.map_or(text.clone(), |hint| text.replace(hint.as_str(), "")))
    };
    let (first, last) = (rows[options.rows.start].number, rows[options.rows.end - 1].number);
    // Keys that are named in or under an input box further down belong to that box.
    let end = input.map(|input| input.rows.start).filter(|start| *start > last);
    let own = below.iter().filter(|row| !row.is_blank() && end.is_none_or(|end| row.number < end));
    let next: Vec<Row> = own.take(2).cloned().collect();
    let has_hint = names_keys(&next) || names_keys(heading);
    let asks = heading.iter().any(|row| {
        row.trimmed().starts_with(QUESTION_MARKS) || row.text.ends_with(['?', '？', ':', '：'])
    });
    if let Some(input) = input {
        let is_inside = input.rows.contains(&first) || input.rows.contains(&last);
        let between = page.rows.get(last + 1..input.rows.start).unwrap_or_default();
        let has_the_cursor = page.cursor.visible && input.has_caret;
        return match is_inside {
            // An option may open a field of its own, which then has the cursor.
            true if options.numbered && options.ask_for_approval() && has_hint => true,
            true => {
                (!has_the_cursor || !input.is_framed && asks && has_hint)
                    && (options.ask_for_approval() || has_hint && options.dialog.selected.is_some())
            }
            false => {
                let names_choosing = |row: &Row| patterns.choosing_hint.is_match(&row.text);
                let hints = between.iter().filter(|row| names_choosing(row)).count();
                // A program that prints line by line leaves an answered menu where it was.
                let gap = if input.is_framed || page.alternate { GAP_ROWS } else { 0 };
                options.is_styled
                    && (options.ask_for_approval() || has_hint && !has_the_cursor)
                    && (text_rows(between) <= gap + hints || !has_the_cursor && page.alternate)
            }
        };
    }
    let draws_itself = !page.cursor.visible || page.alternate;
    let has_hotkeys = options.dialog.items.iter().all(|item| item.hotkey.is_some());
    let is_chosen_here = options.dialog.selected.is_some();
    // A list that has a line to type in, above or under the list, is answered on that line.
    let is_last = text_rows(below) <= 1 + usize::from(has_hint)
        && (page.cursor.row <= last || page.cursor.column == 0 || has_hint);
    match draws_itself {
        true => {
            (is_chosen_here || has_hotkeys) && (has_hint || asks && text_rows(below) <= 2)
                || options.ask_for_approval()
                    && (is_chosen_here || has_hotkeys || has_hint || !page.cursor.visible && asks)
        }
        false => {
            is_last
                && is_chosen_here
                && (has_hint
                    || options.is_styled && asks && (first..=last).contains(&page.cursor.row))
        }
    }
}

/// The verdict on a dialog whose options can't be read. Such a dialog has taken the input box's
/// place, and names the keys to choose with or asks for permission.
fn unreadable(look: &Look, rows: &[Row]) -> Option<Verdict> {
    let patterns = &look.rules.menu;
    let last: Vec<&Row> =
        rows.iter().rev().filter(|row| !row.is_blank()).take(2 * FOOTER_ROWS).collect();
    let names_keys = |row: &&Row| patterns.choosing_hint.is_match(&row.text);
    let request = last.iter().find(|row| patterns.request.is_match(&row.text));
    let is_open =
        last.iter().take(FOOTER_ROWS).any(names_keys) || request.is_some() && look.page.alternate;
    let title = request.or(last.iter().find(|row| row.text.ends_with('?')));
    (is_open && (look.page.alternate || !look.page.cursor.visible))
        .then(|| without_buttons(title.map_or("shows a menu", |row| row.trimmed())))
}

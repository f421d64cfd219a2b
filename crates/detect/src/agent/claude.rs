//! Reads Claude Code's screen. Claude Code indents everything that it quotes, so a horizontal line
//! that starts in the first column belongs to its own input box or dialog.

use model::{ChoiceRole, NamedKey, Style};

use super::{
    claude_form, question,
    view::{Chat, Input, View},
};
use crate::{
    Rules,
    dialog::{Lock, TextEntry},
    hints, menu,
    page::{Page, Row, gist, last_paragraph, words},
    rules::Layout,
};

/// The width of the pointer and the space after it.
const INPUT_COLUMN: usize = 2;

fn is_edge(row: &Row) -> bool {
    row.is_flush() && row.is_rule("─▔")
}

pub(super) fn view<'a>(rules: &Rules, layout: &Layout, page: &Page<'a>) -> Option<View<'a>> {
    let rows = page.content();
    let bottom = rows.iter().rposition(is_edge);
    let Some(bottom) = bottom.filter(|at| !rows[at + 1..].iter().any(Row::is_flush)) else {
        return dialog(rules, layout, page, rows, false);
    };
    let footer = words(&rows[bottom + 1..]);
    let first = rows[..bottom]
        .iter()
        .rposition(Row::is_flush)
        .filter(|at| *at > 0 && is_edge(&rows[at - 1]) && layout.input.is_match(&rows[*at].text));
    match first {
        Some(first) => {
            let transcript = &rows[..first - 1];
            dialog(rules, layout, page, transcript, true).or_else(|| {
                let input = Input::read(layout, &rows[first..bottom], INPUT_COLUMN);
                Some(View::Chat(Chat {
                    transcript: without_survey(transcript).to_vec(),
                    input: Some(input),
                    label: String::new(),
                    footer,
                }))
            })
        }
        None if rows.len() - bottom <= 3 && layout.viewer.is_match(&footer) => {
            Some(View::Chat(Chat {
                transcript: rows[..bottom].to_vec(),
                input: None,
                label: String::new(),
                footer,
            }))
        }
        None => dialog(rules, layout, page, rows, false),
    }
}

/// The transcript without a survey at its end, which is drawn like a message from the agent.
fn without_survey<'r, 'a>(rows: &'r [Row<'a>]) -> &'r [Row<'a>] {
    let is_survey =
        |rows: &[Row]| rows.iter().any(|row| hints::survey_keys_in(&row.text).is_some());
    let last = rows.iter().rposition(Row::is_flush);
    &rows[..last.filter(|at| is_survey(&rows[*at..])).unwrap_or(rows.len())]
}

/// The dialog at the end of `rows`. A dialog that is `over_input` does not have the keyboard.
fn dialog<'a>(
    rules: &Rules,
    layout: &Layout,
    page: &Page,
    rows: &[Row],
    over_input: bool,
) -> Option<View<'a>> {
    let is_option = |row: &Row| {
        row.after(2).starts_with(|c: char| c.is_ascii_digit())
            && !over_input
            && row.after(3).starts_with(". ")
            && row.text.starts_with('❯')
    };
    let is_frame = |row: &Row| row.is_rule("─▔╌");
    // Older versions of Claude Code let the terminal break a long option.
    let is_overflow = |row: &Row| {
        let above = row.number.checked_sub(1).and_then(|at| rows.get(at));
        above.is_some_and(|above| above.width() >= page.width && menu::is_numbered(above))
    };
    let last_edge = rows.iter().rposition(is_edge);
    // Older versions also put a question's text and hint in the first column, under the row of
    // headings.
    let is_heading = |pair: &[Row]| is_edge(&pair[0]) && layout.heading.is_match(pair[1].trimmed());
    let question = rows.windows(2).rposition(is_heading).filter(|at| {
        !over_input && !rows[at + 1..].iter().any(|row| layout.answer.is_match(&row.text))
    });
    let outside = rows[..question.unwrap_or(rows.len())].iter().rposition(|row| {
        let is_own =
            is_frame(row) || is_overflow(row) || is_option(row) && last_edge < Some(row.number);
        row.is_flush() && !is_own
    });
    let from = outside.map_or(0, |at| at + 1);
    let edge = rows[from..].iter().position(is_edge).map(|at| from + at);
    let body = &rows[edge.map_or(from, |at| at + 1)..];
    if let Some(first) = body.first().filter(|row| !over_input && layout.form.is_match(&row.text)) {
        let form = claude_form::read(rules, page, body);
        return Some(form.map_or_else(|| View::Modal(title(first)), View::Dialog));
    }
    let menu = menu::find(&rules.menu, page, body);
    let lock = words(&body[menu.as_ref().map_or(body.len(), |menu| menu.end)..]);

    // A dialog taller than the pane has lost its top edge.
    let fenced = body.iter().any(|row| row.is_flush() && row.is_rule("╌"));
    let has_hint = menu::hint_start(&rules.menu, body).is_some();
    let overflows = outside.is_none() && (fenced || has_hint && !over_input);
    if edge.is_none() && !overflows {
        return None;
    }
    let Some(menu) = menu.filter(|menu| match over_input {
        true => menu.numbered,
        false => menu.dialog.selected.is_some() || menu.numbered && has_hint,
    }) else {
        let title = title(body.iter().find(|row| !row.is_blank())?);
        let is_sheet = rows[edge?].is_rule("▔");
        let hint = words(&body[last_paragraph(body)..]);
        let view = if layout.page.is_match(&hint) || layout.page.is_match(&title) {
            View::Page(title)
        } else {
            View::Modal(title)
        };
        return (!over_input && (has_hint || is_sheet)).then_some(view);
    };

    let head = &body[..menu.start];
    let warning = body[menu.end..].iter().skip_while(|row| !row.trimmed().starts_with('⚠'));
    let warning = warning.take_while(|row| !row.is_blank() && !rules.menu.hint.is_match(&row.text));
    let warning = words(warning);
    let mut dialog = question::dialog(rules, layout, menu, head);
    if let Some(detail) = dialog.detail.as_mut().filter(|_| !warning.is_empty() && !dialog.runs) {
        *detail = format!("{detail}\n\n{warning}");
    }
    dialog.truncated |= edge.is_none();
    dialog.context = gist(&rows[..edge.unwrap_or(0)]);
    dialog.lock = over_input.then(|| match rules.menu.draft_lock.is_match(&lock) {
        true => Lock::Draft,
        false => Lock::Moment,
    });
    let editing = dialog.selected.filter(|_| dialog.editing);
    for (index, item) in dialog.items.iter_mut().enumerate() {
        // In older versions of Claude Code, this field is the only way to say no. Escape says no
        // without a reason.
        if item.choice.label.starts_with("Type here to tell") {
            (item.choice.role, item.hotkey) = (ChoiceRole::Deny, Some(NamedKey::Escape.into()));
        }
        let asks_why = item.choice.label.starts_with("No, and tell");
        if item.choice.role == ChoiceRole::Deny && !item.key.is_empty() {
            if item.choice.label == "No" || asks_why && editing == Some(index) {
                item.text = Some(TextEntry::Opened(NamedKey::Tab));
            } else if asks_why {
                item.text = Some(TextEntry::NextMessage);
            }
        }
    }
    Some(View::Dialog(dialog))
}

/// The title in a sheet's first row. If the row has tabs, the title is the open tab, or else the
/// name in front of the tabs.
fn title(row: &Row) -> String {
    let is_open = |style: Style| style.bg.is_some() || style.has(Style::REVERSE);
    let open = row.text.chars().zip(row.styles()).filter(|(_, style)| is_open(*style));
    let open: String = open.map(|(c, _)| c).collect();
    let first = row.trimmed().split("  ").next().unwrap_or_default();
    let has_tabs = first != row.trimmed() && !open.trim().is_empty();
    if has_tabs { open.trim() } else { first }.to_owned()
}

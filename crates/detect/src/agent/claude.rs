//! Claude Code. It indents all that it quotes, so a rule in the first column is its own.

use model::{Agent, ChoiceRole, NamedKey};

use super::{Chat, Input, View, question};
use crate::{
    Rules,
    dialog::{Lock, TextEntry},
    menu,
    page::{Page, Row, gist, words},
};

const AGENT: Agent = Agent::Claude;

/// The pointer and the space after it.
const INPUT_COLUMN: usize = 2;

fn is_edge(row: &Row) -> bool {
    row.is_flush() && row.is_rule("─▔")
}

pub(super) fn view<'a>(rules: &Rules, page: &Page<'a>) -> Option<View<'a>> {
    let layout = rules.layout(AGENT);
    let rows = page.content();
    let bottom = rows.iter().rposition(is_edge);
    let Some(bottom) = bottom.filter(|at| !rows[at + 1..].iter().any(Row::is_flush)) else {
        return dialog(rules, page, rows, false);
    };
    let footer = words(&rows[bottom + 1..]);
    let first = rows[..bottom]
        .iter()
        .rposition(Row::is_flush)
        .filter(|at| *at > 0 && is_edge(&rows[at - 1]) && layout.input.is_match(&rows[*at].text));
    match first {
        Some(first) => {
            let transcript = &rows[..first - 1];
            dialog(rules, page, transcript, true).or_else(|| {
                let input = Input::read(rules, AGENT, &rows[first..bottom], INPUT_COLUMN);
                Some(View::Chat(Chat {
                    transcript: transcript.to_vec(),
                    input: Some(input),
                    footer,
                }))
            })
        }
        None if rows.len() - bottom <= 3 && layout.viewer.is_match(&footer) => {
            Some(View::Chat(Chat { transcript: rows[..bottom].to_vec(), input: None, footer }))
        }
        None => dialog(rules, page, rows, false),
    }
}

/// The dialog at the end of `rows`. Over the input box, it does not have the keyboard.
fn dialog<'a>(rules: &Rules, page: &Page, rows: &[Row], over_input: bool) -> Option<View<'a>> {
    let is_option = |row: &Row| {
        row.after(2).starts_with(|c: char| c.is_ascii_digit())
            && !over_input
            && row.after(3).starts_with(". ")
            && row.text.starts_with('❯')
    };
    let is_frame = |row: &Row| row.is_rule("─▔╌");
    let last_edge = rows.iter().rposition(is_edge);
    let outside = rows.iter().rposition(|row| {
        row.is_flush() && !is_frame(row) && !(is_option(row) && last_edge < Some(row.number))
    });
    let from = outside.map_or(0, |at| at + 1);
    let edge = rows[from..].iter().position(is_edge).map(|at| from + at);
    let body = &rows[edge.map_or(from, |at| at + 1)..];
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
        let title = body.iter().find(|row| !row.is_blank())?.trimmed();
        let is_sheet = rows[edge?].is_rule("▔");
        return (!over_input && (has_hint || is_sheet)).then(|| View::Modal(title.to_owned()));
    };

    let head = &body[..menu.start];
    let mut dialog = question::dialog(rules, AGENT, menu, head);
    dialog.truncated |= edge.is_none();
    dialog.context = gist(&rows[..edge.unwrap_or(0)]);
    dialog.lock = over_input.then(|| match rules.menu.draft_lock.is_match(&lock) {
        true => Lock::Draft,
        false => Lock::Moment,
    });
    let editing = dialog.selected.filter(|_| dialog.editing);
    for (index, item) in dialog.items.iter_mut().enumerate() {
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

//! Finds dialogs that have a text field in place of options.

use model::{PromptKind, Style};

use super::{frame, look::Look, question::QUESTION_MARKS};
use crate::{
    Rules, Verdict,
    dialog::{Controls, Dialog},
    page::{Page, Row, is_muted},
};

/// The field for a reason that some agents open after a refusal. Enter in that field completes the
/// refusal.
pub(crate) fn reason_field(rules: &Rules, page: &Page) -> Option<Dialog> {
    const REACH: usize = 5;
    let (at, rows) = (page.cursor.row, &page.rows);
    let title = (at.saturating_sub(REACH)..at)
        .find(|row| rules.menu.reason_field.is_match(&rows[*row].text))?;
    let own = &rows[title..rows.len().min(at + REACH)];
    let bar = |row: &Row| row.trimmed().chars().next().filter(|c| frame::BARS.contains(*c));
    let in_one_panel =
        bar(&own[0]).is_some() && rows[title..=at].iter().all(|row| bar(row) == bar(&own[0]));
    let names_enter =
        rows[at..].iter().take(REACH).any(|row| rules.menu.choosing_hint.is_match(&row.text));
    if !(page.cursor.visible && in_one_panel && names_enter) {
        return None;
    }
    let mut dialog = Dialog::new(PromptKind::Text, Controls::Line, Vec::new());
    dialog.question = frame::inside(&own[0]).trimmed().trim_start_matches("△ ").to_owned();
    dialog.typed = frame::inside(&rows[at]).before(page.cursor.column).trim().to_owned();
    dialog.asks_for_reason = true;
    Some(dialog)
}

/// Reads a question that has a text field underneath and a hidden cursor, as the prompt library
/// clack draws it.
pub(super) fn field(look: &Look) -> Option<Verdict> {
    let [.., asked, field, end] = look.page.content() else { return None };
    let question = asked.text.strip_prefix(QUESTION_MARKS)?.trim();
    if !field.text.starts_with('│') || !end.text.starts_with('└') || look.page.cursor.visible {
        return None;
    }
    let is_secret = look.rules.program.secret.is_match(&format!("{question}:"));
    let kind = if is_secret { PromptKind::Secret } else { PromptKind::Text };
    let mut dialog = Dialog::new(kind, Controls::Line, Vec::new());
    dialog.question = question.to_owned();
    let is_typed = |style: Style| !is_muted(style) && !style.has(Style::REVERSE);
    if !is_secret && field.glyphs(1).any(|(c, style)| is_typed(style) && c != '█') {
        dialog.typed = field.after(1).trim().trim_end_matches('█').to_owned();
    }
    let draft = Some(dialog.typed.clone()).filter(|typed| !typed.is_empty());
    Some(Verdict { draft, ..Verdict::asking(dialog, "program.question") })
}

//! Reads what a dialog asks, and about what, from the rows above its options.

use model::ChoiceRole;

use super::{frame, look::Look};
use crate::{
    Dialog,
    page::{Row, text_rows, trim_end, words},
};

/// The marks that prompt libraries put before a question.
pub(super) const QUESTION_MARKS: [char; 3] = ['?', '◆', '▲'];

/// The row of a prompt library's question, which stands right above its options.
pub(super) fn library_question(above: &[Row]) -> Option<usize> {
    let at = above.iter().rposition(|row| row.trimmed().starts_with(QUESTION_MARKS))?;
    (at + 3 >= above.len() && !above[at..].iter().any(Row::is_blank)).then_some(at)
}

/// Where a dialog with no box starts in the rows `above` its options, and whether that start is off
/// screen. `asked` is the row of the question, which is the start unless the profile's `opening`
/// pattern matches.
pub(super) fn top(look: &Look, above: &[Row], asked: Option<usize>) -> (usize, bool) {
    let (screen, shell) = (&look.page.rows, &look.rules.shell);
    let own = |row: &Row| look.layout().is_some_and(|layout| layout.opening.is_match(&row.text));
    if let Some(at) = above.iter().rposition(own).or(asked) {
        return (at, false);
    }
    // Horizontal lines inside a dialog only fence its command, so the dialog starts after the
    // person's last message or command.
    let is_outside = |row: &Row| {
        super::turn::is_message(look, &screen[row.number])
            && !screen[row.number].trimmed().starts_with(|c| frame::BARS.contains(c))
            || look.rules.program.spinner.is_match(&row.text)
            || !look.page.alternate
                && row.is_flush()
                && !row.text.starts_with("$ ")
                && shell.prompt.is_match(&row.text)
    };
    let bar = |row: &Row| {
        screen[row.number].trimmed().chars().next().filter(|c| frame::BARS.contains(*c))
    };
    let in_panel = above.last().and_then(bar).is_some();
    match above.iter().rposition(|row| if in_panel { bar(row).is_none() } else { is_outside(row) })
    {
        Some(at) => (at + 1, false),
        None => (
            0,
            above.first().is_some_and(|row| !row.is_blank())
                && (look.evidence.screen.scrolled > 0 || look.page.alternate)
                && text_rows(above) > 2,
        ),
    }
}

/// Takes the question from `head`, and keeps the rest of `head` as the detail.
pub(super) fn describe(look: &Look, dialog: &mut Dialog, head: &[Row]) {
    let patterns = &look.rules.menu;
    let is_cut = |row: &Row| patterns.cut.is_match(row.trimmed());
    dialog.truncated |= head.iter().any(|row| is_cut(row) || row.text.ends_with('…'));
    let head: Vec<Row> = head
        .iter()
        .filter(|row| !is_cut(row))
        .map(|row| row.mapped(|c| if c == '╱' { ' ' } else { c }))
        .collect();
    let head = trim_end(&head);
    let has_text = |row: &Row| row.text.contains(char::is_alphanumeric);
    let paragraph_end = |at: usize| at + head[at..].iter().take_while(|row| has_text(row)).count();
    let marked = head
        .iter()
        .rposition(|row| row.trimmed().starts_with(QUESTION_MARKS))
        .filter(|at| paragraph_end(*at) == head.len());
    let asked = head
        .iter()
        .rposition(|row| row.text.ends_with(['?', '？']) && !row.trimmed().starts_with("$ "));
    let is_short = text_rows(head) <= 2;
    let question = match (marked, asked, head.iter().position(has_text)) {
        _ if !dialog.question.is_empty() => 0..0,
        (Some(at), ..) => at..head.len(),
        (_, Some(at), _) => at..at + 1,
        (.., Some(at))
            if is_short
                || look.page.alternate
                || dialog.items.iter().any(|item| item.choice.role == ChoiceRole::Deny) =>
        {
            at..at + 1
        }
        (.., Some(_)) => head.len() - 1..head.len(),
        _ => 0..0,
    };
    if !question.is_empty() {
        let text = words(&head[question.clone()]);
        dialog.question = text
            .trim_start_matches(|c: char| QUESTION_MARKS.contains(&c) || "△⚠ ".contains(c))
            .to_owned();
    }
    let rest = head.iter().enumerate().filter(|(at, _)| !question.contains(at));
    dialog.detail = frame::text(&rest.map(|(_, row)| row.clone()).collect::<Vec<_>>());
}

/// What a dashboard row says about `dialog`: the command if that is known, or else the question.
pub(super) fn reason(look: &Look, dialog: &Dialog) -> String {
    let detail = dialog.detail.as_deref().unwrap_or_default();
    let text = format!("{detail}\n\n{}", dialog.question);
    let own = look.layout().and_then(|layout| layout.command.captures(&text));
    let command = own.or_else(|| look.rules.menu.command.captures(detail));
    let approves = dialog.items.iter().any(|item| item.choice.role == ChoiceRole::Allow);
    match command.as_ref().and_then(|found| found.get(1)) {
        Some(command) if approves => format!("asks to run: {}", command.as_str()),
        _ if approves && !dialog.is_line() => format!("{} {detail}", dialog.question),
        _ => dialog.reason(),
    }
}

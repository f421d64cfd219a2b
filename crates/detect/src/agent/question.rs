//! Reads what a dialog asks from the rows above its options.

use model::ChoiceRole;

use crate::{
    Dialog, Rules,
    dialog::{Controls, Item},
    menu::Menu,
    page::{Row, dedented, words},
    rules::Layout,
};

/// The strokes of the lines around a command, diff or plan.
const FENCES: &str = "╌╭╮╰╯─";

/// Completes `menu` with the question and detail in `head`, and with the keys that the menu takes.
pub(super) fn dialog(rules: &Rules, layout: &Layout, menu: Menu, head: &[Row]) -> Dialog {
    let mut dialog = menu.dialog;
    let one_digit = dialog.items.iter().all(|item| item.key.len() == 1);
    if menu.numbered && one_digit && layout.digits.is_match(&menu.hint) {
        dialog.controls = Controls::Digits;
    }
    describe(rules, layout, &mut dialog, head);
    // In an answer to a question, "always" grants nothing.
    if head.iter().any(|row| layout.heading.is_match(row.trimmed())) && !dialog.runs {
        let is_answer = |role| role != ChoiceRole::Write;
        let answers = dialog.items.iter_mut().filter(|item| is_answer(item.choice.role));
        answers.for_each(|item| item.choice.role = ChoiceRole::Plain);
    }
    if rules.menu.permanent.is_match(&dialog.question) {
        let allowing = dialog.items.iter_mut().filter(|item| item.choice.role == ChoiceRole::Allow);
        allowing.for_each(|item| item.choice.role = ChoiceRole::Always);
    }
    // A request can always be turned down, so a request that shows only ways to say yes has lost
    // some options.
    let agrees = |item: &Item| matches!(item.choice.role, ChoiceRole::Allow | ChoiceRole::Always);
    dialog.truncated |= dialog.items.iter().all(agrees);
    dialog
}

pub(super) fn describe(rules: &Rules, layout: &Layout, dialog: &mut Dialog, head: &[Row]) {
    dialog.truncated |= head.iter().any(|row| without_arrow(row).text != row.text);
    let head = &head.iter().map(without_arrow).collect::<Vec<_>>();
    let is_cut = |row: &Row| {
        let row = row.unframed('│');
        rules.menu.cut.is_match(row.trimmed()) || rules.menu.more.is_match(row.trimmed())
    };
    dialog.truncated |= head.iter().any(is_cut);
    let is_heading = |row: &Row| layout.heading.is_match(row.trimmed());
    let is_fence = |row: &Row| row.is_rule(FENCES) && !row.trimmed().starts_with('─');
    let (first, last) = (head.iter().position(is_fence), head.iter().rposition(is_fence));
    // A part that scrolls may have lost its lower fence, and then ends at a plain rule.
    let rule = head.iter().rposition(|row| row.is_rule("─"));
    let last = rule.filter(|at| first == last && last < Some(*at)).or(last);
    let first = first.filter(|first| Some(*first) < last);
    let tidy = |rows: &'_ [Row<'_>]| -> Option<String> {
        let rows = rows.iter().filter(|row| !is_cut(row)).map(|row| row.unframed('│'));
        dedented(&rows.collect::<Vec<_>>())
    };

    let below = &head[last.map_or(0, |at| at + 1)..];
    let text: Vec<Row> = (below.iter())
        .filter(|row| !is_heading(row) && !is_cut(row) && !row.is_rule("─▔"))
        .map(|row| row.unframed('│'))
        .collect();
    // A command may end in a question mark too, so a profile's `question` pattern says whether the
    // question is below the command.
    let asks = |row: &Row| row.text.ends_with('?');
    let found = (text.iter().rposition(|row| layout.question.is_match(row.trimmed())))
        .or_else(|| text.iter().position(asks))
        .or_else(|| text.iter().position(|row| row.text.contains("? ")));
    let (start, end) = match found {
        Some(at) => {
            let start = text[..at].iter().rposition(Row::is_blank).map_or(0, |blank| blank + 1);
            let rest = text[at..].iter().position(|row| row.is_blank() || asks(row));
            (start, rest.map_or(text.len(), |more| at + more + 1))
        }
        None => {
            let start = text.iter().position(|row| !row.is_blank()).unwrap_or(0);
            (start, start + text[start..].iter().take_while(|row| !row.is_blank()).count())
        }
    };
    dialog.question = words(&text[start..end]);
    dialog.detail = match last {
        Some(last) => tidy(&head[first.map_or(0, |at| at + 1)..last]),
        None => dedented(&[&text[..start], &text[end..]].concat()),
    };
    if last.is_some() {
        dialog.truncated |= first.is_none();
        let title = words(&head[..first.unwrap_or(0)]);
        // A low pane has no room between the fences, and only the title says what is asked for.
        if dialog.detail.is_none() && !title.is_empty() {
            dialog.detail = Some(title.trim_start_matches("? Shell ").to_owned());
            dialog.truncated = true;
        }
        dialog.runs = ["Bash", "PowerShell", "? Shell"].iter().any(|tool| title.starts_with(tool))
            || dialog.question.starts_with("Allow execution");
        if dialog.runs {
            dialog.description = first.and_then(|first| description(&head[..first]));
            // A hook or a check of the command says between the command and the question why it asks.
            let why = unframed_words(below.iter().filter(|row| row.trimmed().starts_with('│')));
            if !why.is_empty() && !dialog.question.contains(&why) {
                dialog.question = format!("{why} {}", dialog.question);
            }
        } else if dialog.question.ends_with("to proceed?")
            && let Some(name) = layout.subject.captures(&title).and_then(|found| found.get(1))
            && let Some(detail) = dialog.detail.as_mut().filter(|detail| **detail != title)
        {
            *detail = format!("{}\n{detail}", name.as_str());
        }
    } else if let Some(at) = text.iter().position(|row| row.trimmed().starts_with("$ ")) {
        let command = dedented(&text[at..]).unwrap_or_default();
        dialog.detail = Some(command.strip_prefix("$ ").unwrap_or(&command).to_owned());
        dialog.runs = true;
        let above = words(&text[end.min(at)..at]);
        dialog.description = above.split_once("Reason: ").map(|(_, reason)| reason.to_owned());
    }
}

/// What Claude Code says that a command is for, under the title of its request.
fn description(above: &[Row]) -> Option<String> {
    let title = above.iter().position(|row| row.trimmed().starts_with("Bash command"))?;
    let said = unframed_words(above[title + 1..].iter());
    // Claude Code shows these words if its model gave no description.
    Some(said).filter(|said| !said.is_empty() && said != "Run shell command")
}

fn unframed_words<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> String {
    words(&rows.map(|row| row.unframed('│')).collect::<Vec<_>>())
}

/// The row without a final arrow, which says that there is more to scroll to.
fn without_arrow<'a>(row: &Row<'a>) -> Row<'a> {
    let rest = row.text.strip_suffix(['↑', '↓']).filter(|rest| rest.ends_with([' ', '╌']));
    let is_apart = |rest: &&str| rest.ends_with("  ") || rest.trim_end().ends_with('╌');
    rest.filter(is_apart).map_or_else(|| row.clone(), |_| row.cropped(row.width() - 1))
}

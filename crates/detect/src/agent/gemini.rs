//! Reads Gemini CLI's screen, where a dialog is a box at the very end.

use model::ChoiceRole;

use super::{
    question,
    view::{Chat, Input, View},
};
use crate::{
    Rules,
    dialog::TextEntry,
    menu,
    page::{Page, Row, gist, words},
    rules::Layout,
};

/// How many rows above the input row the box's top line can be. The mode and some padding lie
/// between the two.
const HEADER_ROWS: usize = 6;

/// The most rows under the input box.
const FOOTER_ROWS: usize = 6;

pub(super) fn view<'a>(rules: &Rules, layout: &Layout, page: &Page<'a>) -> Option<View<'a>> {
    chat(layout, page).map(View::Chat).or_else(|| dialog(rules, layout, page))
}

fn chat<'a>(layout: &Layout, page: &Page<'a>) -> Option<Chat<'a>> {
    let rows = page.content();
    let is_edge = |row: &Row| row.is_flush() && row.is_rule("─▀▄╭╮╰╯");
    let first =
        rows.iter().rposition(|row| layout.input.is_match(&row.text) && row.indent() < 2)?;
    let header = first.saturating_sub(HEADER_ROWS);
    let top = header
        + rows[header..first].iter().position(|row| row.is_flush() && row.is_rule("─▀▄")).or_else(
            || {
                rows[header..first]
                    .iter()
                    .rposition(|row| is_edge(row) && row.text.starts_with('╭'))
            },
        )?;
    let column = rows[first].text.chars().position(|c| ">!*".contains(c))? + 2;
    let is_text = |row: &&Row| row.unframed('│').indent() >= column || row.is_blank();
    let end = first + 1 + rows[first + 1..].iter().take_while(is_text).count();
    let footer = &rows[end..];
    let is_foreign = |row: &Row| row.is_flush() && !is_edge(row) || row.text.starts_with('╭');
    if footer.len() > FOOTER_ROWS && !rows[first].after(column).starts_with(['/', '@'])
        || footer.iter().any(is_foreign)
    {
        return None;
    }
    let input: Vec<_> = rows[first..end].iter().map(|row| row.unframed('│')).collect();
    let input = Input::read(layout, &input, column);
    let (label, footer) = (words(&rows[top..first]), words(footer));
    Some(Chat { transcript: rows[..top].to_vec(), input: Some(input), label, footer })
}

fn dialog<'a>(rules: &Rules, layout: &Layout, page: &Page) -> Option<View<'a>> {
    let rows = page.content();
    let bottom = rows.iter().rposition(|row| row.indent() < 2 && row.trimmed().starts_with('╰'))?;
    let after = &rows[bottom + 1..];
    if after.len() > FOOTER_ROWS || after.iter().any(Row::is_flush) {
        return None;
    }
    let top = rows[..bottom].iter().rposition(|row| !row.trimmed().starts_with('│'));
    let inside = &rows[top.map_or(0, |at| at + 1)..bottom];
    let inside: Vec<_> = inside.iter().map(|row| row.unframed('│')).collect();
    // One line after a mark, with no number, is another program's input box.
    let is_list = |menu: &menu::Menu| menu.numbered || menu.dialog.items.len() > 1;
    let menu = menu::find(&rules.menu, page, &inside)
        .filter(|menu| menu.dialog.selected.is_some() && is_list(menu))?;
    let head = &inside[..menu.start];
    let mut dialog = question::dialog(rules, layout, menu, head);
    dialog.context = gist(&rows[..top.unwrap_or(0)]);
    for item in &mut dialog.items {
        if item.choice.role == ChoiceRole::Deny && item.choice.label.contains("suggest") {
            item.text = Some(TextEntry::NextMessage);
        }
    }
    Some(View::Dialog(dialog))
}

//! Reads the dialog in which Codex puts an MCP server's question. Codex shows one field at a time,
//! as a numbered list or as a box for text.

use model::{ChoiceRole, NamedKey, PromptKind};

use super::view::Input;
use crate::{
    Dialog, Rules,
    dialog::{Controls, Item, TextEntry},
    menu,
    page::{Page, Row, dedented, first_paragraph, gist, words},
    rules::Layout,
};

/// The row above the server's message.
const SERVER: &str = "Server: ";

/// The dialog of a field that takes text.
pub(super) fn text_field(rules: &Rules, layout: &Layout, page: &Page) -> Option<Dialog> {
    let rows = page.content();
    let hint = menu::hint_start(&rules.menu, rows)?;
    let top = rows[..hint].iter().rposition(|row| layout.form.is_match(&row.text))?;
    let is_field = |row: &Row| row.indent() == 2 && layout.input.is_match(row.trimmed());
    let first = top + rows[top..hint].iter().rposition(is_field)?;
    let field: Vec<_> = rows[first..hint].iter().filter(|row| !row.is_rule("─")).cloned().collect();
    if !page.cursor.visible || !(first..hint).contains(&page.cursor.row) {
        return None;
    }
    let input = Input::read(layout, &field, rows[first].indent() + 2);

    let mut write = Item::new(&rules.menu, "Type your answer", "");
    (write.choice.role, write.text) = (ChoiceRole::Write, Some(TextEntry::Inline));
    let mut dialog = Dialog::new(PromptKind::Choice, Controls::UpDown, vec![write]);
    // Enter leaves an optional field empty. Only the placeholder says that it is optional, so the
    // option must not depend on it.
    dialog.items.push(Item {
        hotkey: Some(NamedKey::Enter.into()),
        ..Item::new(&rules.menu, "Leave empty", "")
    });
    (dialog.selected, dialog.editing) = (Some(0), true);
    dialog.typed = input.draft.unwrap_or_default();
    dialog.context = gist(&rows[..top]);
    let head: Vec<_> = rows[top..first].iter().filter(|row| !row.is_rule("─")).cloned().collect();
    describe(rules, layout, &mut dialog, &head, &words(&rows[hint..]));
    Some(dialog)
}

/// If `head` is a server's question, takes the server's message as the question, and adds the
/// option that the `hint` names to decline with.
pub(super) fn describe(
    rules: &Rules,
    layout: &Layout,
    dialog: &mut Dialog,
    head: &[Row],
    hint: &str,
) {
    if hint.contains("f6 to decline") {
        let decline = Item::new(&rules.menu, "Decline", "");
        dialog.items.push(Item { hotkey: Some(NamedKey::F6.into()), ..decline });
    }
    let ([count, server], rest) = first_paragraph(head) else { return };
    if !server.trimmed().starts_with(SERVER) {
        return;
    }
    let (message, field) = first_paragraph(rest);
    // The number of unanswered fields follows the count, and changes during an answer.
    let count = layout.form.find(&count.text).map(|found| found.as_str().trim());
    let count = count.filter(|count| *count != "Field 1/1");
    let source: Vec<_> = [server.trimmed()].into_iter().chain(count).collect();
    let detail: Vec<_> = [source.join(" · ")].into_iter().chain(dedented(field)).collect();
    (dialog.question, dialog.detail) = (words(message), Some(detail.join("\n\n")));
    // A server's own values grant nothing, whatever their words.
    for item in dialog.items.iter_mut().filter(|item| !item.key.is_empty()) {
        (item.choice.role, item.text) = (ChoiceRole::Plain, None);
    }
    dialog.runs = false;
}

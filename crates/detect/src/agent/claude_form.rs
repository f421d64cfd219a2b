//! Reads the dialog in which Claude Code puts an MCP server's question: a title, the server's
//! message, any fields, and a row of buttons.
//!
//! The arrow keys walk through the fields and then the buttons, so each of them is an option.
//! Choosing a field does the next thing that the field needs: it opens a list, switches between yes
//! and no, or takes text.

use model::{ChoiceRole, NamedKey, PromptKind, Style};

use crate::{
    Dialog, Rules,
    dialog::{Choosing, Controls, Item, TextEntry},
    menu,
    page::{Page, Row, dedented, first_paragraph, last_paragraph, trim_end, words},
};

const POINTER: char = '❯';

/// What a field shows while it has no value. A selected field for text shows the placeholder.
const NOT_SET: &str = "not set";
const PLACEHOLDER: &str = "Type something…";

/// What a field shows in place of its value while its list is open.
const OPEN: &str = "▾";

struct Field<'r, 'a> {
    /// A `*` at the end of the name says that a value is required.
    name: &'r str,
    value: &'r str,
    /// The rows after the value: a description, a complaint or an open list.
    under: &'r [Row<'a>],
    is_selected: bool,
}

impl<'r, 'a> Field<'r, 'a> {
    /// The fields that `rows` consist of, or `None` if there is anything else.
    fn all(rows: &'r [Row<'a>]) -> Option<Vec<Self>> {
        let column = |row: &Row| row.text.chars().count() - unpointed(row).chars().count();
        let names = column(rows.first()?);
        rows.chunk_by(|_, row| column(row) > names).map(Self::of).collect()
    }

    fn of(rows: &'r [Row<'a>]) -> Option<Self> {
        let first = unpointed(&rows[0]);
        // In a narrow pane, the value stands under the name.
        let (name, value, under) = match first.split_once(":  ") {
            Some((name, value)) => (name, value.trim(), &rows[1..]),
            None => (first.strip_suffix(':')?, rows.get(1)?.trimmed(), &rows[2..]),
        };
        let value = if value == PLACEHOLDER { NOT_SET } else { value.trim_start_matches("▸ ") };
        Some(Self { name, value, under, is_selected: is_pointed(&rows[0]) })
    }

    /// Only the selected field shows its kind, by the keys that the `hint` names or by the cursor.
    fn item(&self, rules: &Rules, hint: &str, has_cursor: bool) -> Item {
        let mut item = Item::plain(&rules.menu, &format!("{}: {}", self.name, self.value));
        item.choice.description = Some(words(self.under)).filter(|text| !text.is_empty());
        item.choosing = match self.is_selected {
            true if hint.contains("to toggle") => Choosing::Key(NamedKey::Space),
            true if hint.contains("to expand") => Choosing::Key(NamedKey::Right),
            true if has_cursor => {
                let is_empty = self.value == NOT_SET;
                item.text = Some(if is_empty { TextEntry::Inline } else { TextEntry::Replacing });
                item.choice.role = ChoiceRole::Write;
                Choosing::Selects
            }
            _ => Choosing::Selects,
        };
        item
    }

    /// The values in the field's open list, if the list takes one value.
    fn list(&self, rules: &Rules) -> Option<Dialog> {
        let values: Vec<_> = (self.under.iter())
            .filter_map(|row| Some((unpointed(row).strip_prefix(['◯', '◉'])?.trim(), row)))
            .collect();
        let items = values.iter().map(|(label, _)| Item::plain(&rules.menu, label));
        let mut dialog = Dialog::new(PromptKind::Choice, Controls::UpDown, items.collect());
        dialog.selected = Some(values.iter().position(|(_, row)| is_pointed(row))?);
        dialog.detail = Some(self.name.trim_end_matches('*').to_owned());
        Some(dialog)
    }
}

fn is_pointed(row: &Row) -> bool {
    row.trimmed().starts_with(POINTER)
}

fn unpointed<'r>(row: &'r Row) -> &'r str {
    row.text.trim_start_matches([POINTER, ' '])
}

/// The form in `body`, which starts at the dialog's title. Returns `None` for a form that is not
/// fully understood.
pub(super) fn read(rules: &Rules, page: &Page, body: &[Row]) -> Option<Dialog> {
    let hint_at = menu::hint_start(&rules.menu, body)?;
    let (buttons, above) = trim_end(&body[..hint_at]).split_last()?;
    let above = trim_end(above);
    // Fields stand further right than the title and the message.
    let (last, margin) = (last_paragraph(above), above.first()?.indent());
    let has_fields = above[last..].iter().all(|row| row.indent() > margin || is_pointed(row));
    let (text, rows) = above.split_at(if has_fields { last } else { above.len() });
    let is_scroll_mark = |row: &Row| rules.menu.more.is_match(row.trimmed());
    let shown: Vec<_> = rows.iter().filter(|row| !is_scroll_mark(row)).cloned().collect();
    let fields = if has_fields { Field::all(&shown)? } else { Vec::new() };

    let mut dialog = match fields.iter().find(|field| field.value == OPEN) {
        Some(field) => field.list(rules)?,
        None => {
            let has_cursor = rows.iter().any(|row| row.number == page.cursor.row);
            walk(rules, &fields, buttons, &words(&body[hint_at..]), has_cursor)?
        }
    };
    // The title is bold, and may wrap.
    let is_bold = |row: &&Row| row.glyphs(0).next().is_some_and(|(_, s)| s.has(Style::BOLD));
    let (title, message) = text.split_at_checked(text.iter().take_while(is_bold).count().max(1))?;
    let (question, more) = first_paragraph(message);
    let detail = [words(title)].into_iter().chain(dedented(more)).chain(dialog.detail);
    dialog.detail = Some(detail.collect::<Vec<_>>().join("\n\n"));
    dialog.question = words(question);
    dialog.truncated = shown.len() < rows.len();
    dialog.scrolled = Some(menu::hidden_above(&rules.menu, rows));
    Some(dialog)
}

/// The fields and then the buttons, as one list.
fn walk(
    rules: &Rules,
    fields: &[Field],
    buttons: &Row,
    hint: &str,
    has_cursor: bool,
) -> Option<Dialog> {
    let buttons: Vec<_> = buttons.text.split("  ").filter(|cell| !cell.is_empty()).collect();
    let missing = fields.iter().find(|field| field.name.ends_with('*') && field.value == NOT_SET);
    let button = |cell: &&str| {
        let mut item = Item::new(&rules.menu, cell.trim_start_matches([POINTER, ' ']), "");
        // A notification would offer Allow without showing the fields.
        if item.choice.role == ChoiceRole::Allow && !fields.is_empty() {
            item.choice.role = ChoiceRole::Plain;
            if let Some(name) = missing.map(|field| field.name.trim_end_matches('*')) {
                item.choosing = Choosing::Refused(format!("{name} needs a value first"));
            }
        }
        item
    };
    let items = fields.iter().map(|field| field.item(rules, hint, has_cursor));
    let controls = if hint.contains("↑/↓") { Controls::UpDown } else { Controls::LeftRight };
    let mut dialog = Dialog::new(
        PromptKind::Choice,
        controls,
        items.chain(buttons.iter().map(button)).collect(),
    );
    let selected = (fields.iter().map(|field| field.is_selected))
        .chain(buttons.iter().map(|cell| cell.contains(POINTER)))
        .position(|is_selected| is_selected)?;
    (dialog.selected, dialog.editing) = (Some(selected), dialog.items[selected].text.is_some());
    (buttons.len() > 1).then_some(dialog)
}

//! Reads Codex's screen. Codex marks the input box, the person's messages and the selected option
//! with the same `›`.

use model::{ChoiceRole, NamedKey};

use super::{
    codex_form, question,
    view::{Chat, Input, View},
};
use crate::{
    Rules,
    dialog::TextEntry,
    menu,
    page::{Page, Row, dedented, gist, last_paragraph, trim_end, words},
    rules::Layout,
};

/// The width of the pointer and the space after it.
const INPUT_COLUMN: usize = 2;

const FOOTER_ROWS: usize = 2;

pub(super) fn view<'a>(rules: &Rules, layout: &Layout, page: &Page<'a>) -> Option<View<'a>> {
    (chat(rules, layout, page).map(View::Chat))
        .or_else(|| codex_form::text_field(rules, layout, page).map(View::Dialog))
        .or_else(|| dialog(rules, layout, page))
        .or_else(|| behind_sheet(layout, page).map(View::Covered))
}

/// What shows of the conversation above `/status` or beside `/diff`. In a narrow pane, `/diff` hides
/// all of it. While `/diff` opens, it has the tabs in its first row but no hint in its last.
fn behind_sheet<'a>(layout: &Layout, page: &Page<'a>) -> Option<Vec<Row<'a>>> {
    let rows = page.content();
    let mut ends = rows.last().into_iter().chain(rows.first());
    let mark = ends.find(|row| !page.cursor.visible && layout.page.is_match(&row.text))?;
    let Some(edge) = mark.text.chars().position(|c| c == '│') else {
        let title = rows.iter().rposition(|row| row.trimmed().starts_with(">_ "));
        return Some(rows[..title.unwrap_or(0)].to_vec());
    };
    let mut beside: Vec<_> = rows.iter().map(|row| row.cropped(edge)).collect();
    let input = beside.iter().rposition(|row| layout.input.is_match(&row.text))?;
    beside.truncate(input.saturating_sub(1));
    Some(beside)
}

fn chat<'a>(rules: &Rules, layout: &Layout, page: &Page<'a>) -> Option<Chat<'a>> {
    let rows = &page.rows[..];
    // Codex sometimes leaves stray letters in the margin of its footer.
    let is_footer = |row: &Row| {
        row.number + FOOTER_ROWS >= page.content().len()
            && layout.footer.is_match(&row.text)
            && row.text.starts_with(char::is_alphanumeric)
    };
    let last = rows.iter().rposition(|row| row.is_flush() && !is_footer(row))?;
    let ruled = rows[last].is_rule("─");
    let first = if ruled { rows[..last].iter().rposition(Row::is_flush)? } else { last };
    if !layout.input.is_match(&rows[first].text) {
        return None;
    }
    let (top, end, footer) = if ruled {
        let top = first.checked_sub(1).filter(|top| rows[*top].is_rule("─"))?;
        (top, last, words(&rows[last + 1..]))
    } else {
        let end = Some(last_paragraph(rows)).filter(|end| *end > first).unwrap_or(rows.len());
        let footer = words(&rows[end..]);
        let has_cursor = page.cursor.visible && (first..end).contains(&page.cursor.row);
        let signed = layout.footer.is_match(&footer);
        let is_dialog = rules.menu.hint.is_match(&footer.replace("esc to interrupt", ""));
        let is_popup = rows[first].after(INPUT_COLUMN).starts_with(['/', '@', '$']);
        if !(signed && (has_cursor || !is_dialog)
            || has_cursor && page.alternate && (is_popup || !is_dialog))
        {
            return None;
        }
        (first, end, footer)
    };
    let input = Input::read(layout, &rows[first..end], INPUT_COLUMN);
    Some(Chat {
        transcript: rows[..top].to_vec(),
        input: Some(input),
        label: String::new(),
        footer,
    })
}

fn dialog<'a>(rules: &Rules, layout: &Layout, page: &Page) -> Option<View<'a>> {
    let rows = page.content();
    let hint = menu::hint_start(&rules.menu, rows)?;
    // A list that can be searched, such as that of branches, has no numbers.
    let menu = menu::find(&rules.menu, page, rows)
        .filter(|menu| menu.numbered || menu.hint.starts_with("enter select"))?;
    let below = &rows[menu.end.min(hint)..hint];
    // In a real dialog, Codex draws the selected option further left than the other options. In a
    // quoted dialog it does not.
    let pointer =
        rows[menu.start..menu.end].iter().filter(|row| !row.is_blank()).map(Row::indent).min();
    let quoted = rows[menu.start..menu.end].iter().skip(1).any(|row| {
        Some(row.indent()) == pointer && row.trimmed().starts_with(|c: char| c.is_ascii_digit())
    });
    if menu.dialog.selected.is_none()
        || quoted
        || below.iter().any(|row| layout.block.is_match(&row.text))
    {
        return None;
    }

    let above = trim_end(&rows[..menu.start]);
    let block = above.iter().rposition(|row| layout.block.is_match(&row.text));
    let from = block.map_or(0, |at| at + 1);
    let opening = above[from..].iter().position(|row| layout.opening.is_match(&row.text));
    let gap = above[from..].windows(2).rposition(|pair| pair.iter().all(Row::is_blank));
    let top = from + opening.or(gap).unwrap_or(0);
    let takes_notes = menu.hint.contains("notes");
    let counts_fields = above.get(top).is_some_and(|row| layout.form.is_match(&row.text));
    let head = &above[top + usize::from(counts_fields)..];
    let mut dialog = question::dialog(rules, layout, menu, head);
    dialog.context = gist(&rows[..top]);

    // The diff or plan is the last thing in the transcript.
    let is_plan = dialog.question.contains("plan");
    if is_plan || dialog.question.contains("edits") {
        let start = above[..top].iter().rposition(Row::is_flush);
        let start = start.filter(|at| layout.answer.is_match(&above[*at].text));
        let shown = above[start.unwrap_or(top)..top].iter();
        let shown: Vec<_> =
            shown.filter(|row| !layout.closing.is_match(row.trimmed())).cloned().collect();
        dialog.truncated |= start.is_none();
        let parts: Vec<_> = dedented(&shown).into_iter().chain(dialog.detail.take()).collect();
        dialog.detail = Some(parts.join("\n\n")).filter(|detail| !detail.is_empty());
    }
    if let Some(at) = below.iter().position(|row| row.trimmed().starts_with('›')) {
        let field: Vec<_> = below[at..].iter().filter(|row| !row.is_rule("─")).cloned().collect();
        let notes = Input::read(layout, &field, field.first()?.indent() + INPUT_COLUMN).draft;
        dialog.editing = true;
        dialog.typed = notes.filter(|notes| notes != "Add notes").unwrap_or_default();
    }
    for item in &mut dialog.items {
        if takes_notes {
            item.text = Some(TextEntry::Opened(NamedKey::Tab));
        } else if item.choice.role == ChoiceRole::Deny && item.choice.label.contains("tell") {
            item.text = Some(TextEntry::NextMessage);
        }
    }
    codex_form::describe(rules, layout, &mut dialog, &above[top..], &words(&rows[hint..]));
    Some(View::Dialog(dialog))
}

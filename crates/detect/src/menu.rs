//! Finds a list of options at the end of some rows, in any program.

use model::{ChoiceRole, PromptKind};
use unicode_width::UnicodeWidthStr;

use crate::{
    dialog::{Controls, Dialog, Item},
    page::{Page, Row, is_faint, last_paragraph, trim_end, words},
    rules::MenuPatterns,
};

/// What programs put before the selected option.
const POINTERS: &str = "❯›>●▶►▸→➜";

/// What they put before the first or last option of a list that scrolls.
const SCROLL_MARKS: &str = "↑↓";

/// The most rows that a hint wraps to.
const HINT_ROWS: usize = 4;

const BOXES: [(&str, bool); 9] = [
    ("[ ] ", false),
    ("[✔] ", true),
    ("[✓] ", true),
    ("[x] ", true),
    ("[X] ", true),
    ("◯ ", false),
    ("◉ ", true),
    ("◻ ", false),
    ("◼ ", true),
];

pub(crate) struct Menu {
    /// Has no question yet.
    pub dialog: Dialog,
    /// The index of the first option's row, and of the row after the last option's.
    pub start: usize,
    pub end: usize,
    pub numbered: bool,
    /// The words of the row that names the keys. Empty if there is none.
    pub hint: String,
}

/// The first row of an option.
struct Head {
    index: usize,
    number: Option<usize>,
    pointed: bool,
    checked: Option<bool>,
    /// Where the number ends, or else where the label starts. The same all down a list.
    edge: usize,
    label: usize,
}

impl Head {
    fn of(index: usize, row: &Row) -> Self {
        let mut rest = row.trimmed();
        let marked = |marks: &str| rest.strip_prefix(|c| marks.contains(c))?.strip_prefix(' ');
        let pointed = marked(POINTERS).is_some();
        rest = marked(POINTERS).or(marked(SCROLL_MARKS)).unwrap_or(rest).trim_start();
        rest = rest.strip_prefix("✔ ").unwrap_or(rest);
        let column = |rest: &str| row.text.chars().count() - rest.chars().count();
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let after = after.strip_prefix(". ").or(after.strip_prefix(") "));
        let number = after.and(digits.parse::<u16>().ok()).map(usize::from);
        let edge = column(rest) + number.map_or(0, |_| digits.len());
        rest = number.and(after).unwrap_or(rest).trim_start();
        let ticked = BOXES.iter().find_map(|(mark, on)| Some((rest.strip_prefix(mark)?, *on)));
        let label = column(ticked.map_or(rest, |(label, _)| label));
        Self { index, number, pointed, checked: ticked.map(|(_, on)| on), edge, label }
    }
}

/// Where the rows that name the keys start, if `rows` end with such.
pub(crate) fn hint_start(patterns: &MenuPatterns, rows: &[Row]) -> Option<usize> {
    let rows = trim_end(rows);
    let from = last_paragraph(rows).max(rows.len().saturating_sub(HINT_ROWS));
    let is_list = |index: usize| {
        let (head, text) = (Head::of(index, &rows[index]), rows[index].trimmed());
        head.number.is_some()
            || head.pointed
            || patterns.cut.is_match(text)
            || patterns.more.is_match(text)
            || rows[index].is_rule("─")
    };
    let start = (from..rows.len()).rfind(|index| is_list(*index)).map_or(from, |at| at + 1);
    // With no gap above the hint, the rows before it belong to an option.
    let gap = start == last_paragraph(rows);
    let is_hint = |at: usize| patterns.hint.is_match(&words(&rows[at..]));
    let least = rows[start..].iter().map(Row::indent).min()?;
    (start..rows.len()).find(|at| (gap || rows[*at].indent() == least) && is_hint(*at))
}

/// The last list of options in `rows`.
pub(crate) fn find(patterns: &MenuPatterns, page: &Page, rows: &[Row]) -> Option<Menu> {
    let hint_at = hint_start(patterns, rows).unwrap_or(rows.len());
    let (rows, hint) = (&rows[..hint_at], words(&rows[hint_at..]));
    let heads = numbered(rows).or_else(|| pointed(patterns, rows))?;
    let (first, last) = (heads.first()?, heads.last()?);
    let is_submit = |index: usize| {
        patterns.submit.is_match(rows[index].after(Head::of(index, &rows[index]).label))
    };
    let continues = |index: &usize| {
        let row = &rows[*index];
        row.indent() >= last.label && !is_submit(*index) && !patterns.more.is_match(row.trimmed())
    };
    let end = last.index + 1 + (last.index + 1..rows.len()).take_while(continues).count();
    let multi = heads.iter().any(|head| head.checked.is_some());
    let submit = rows.get(end).filter(|_| multi && is_submit(end));

    let margin = rows[first.index..end].iter().filter(|row| !row.is_blank()).map(Row::indent).min();
    let usable = page.width.saturating_sub(margin.unwrap_or(0).max(2));
    let ends = heads.iter().skip(1).map(|head| head.index).chain([end]);
    let spans: Vec<_> = heads.iter().zip(ends).map(|(head, end)| &rows[head.index..end]).collect();
    let items = heads.iter().zip(&spans).map(|(head, span)| item(patterns, head, span, usable));
    let kind = if multi { PromptKind::Multi } else { PromptKind::Choice };
    let mut dialog = Dialog::new(kind, Controls::UpDown, items.collect());

    let on_submit = submit.filter(|row| Head::of(end, row).pointed).map(|_| heads.len());
    dialog.selected = heads.iter().position(|head| head.pointed).or(on_submit);
    dialog.has_submit_row = submit.is_some();
    dialog.editing = heads.iter().zip(&spans).any(|(head, span)| {
        let here = span.iter().any(|row| row.number == page.cursor.row);
        head.pointed && here && (head.label..page.width).contains(&page.cursor.column)
    });
    let hides = |row: &Row| {
        let text = row.trimmed();
        patterns.cut.is_match(text)
            || patterns.more.is_match(text)
            || text.strip_prefix(|c| SCROLL_MARKS.contains(c)).is_some_and(|t| t.starts_with(' '))
    };
    dialog.truncated = first.number > Some(1) || rows[first.index..].iter().any(hides);
    let end = end + usize::from(submit.is_some());
    Some(Menu { dialog, start: first.index, end, numbered: first.number.is_some(), hint })
}

/// The last run of rows whose numbers count up in one column.
fn numbered(rows: &[Row]) -> Option<Vec<Head>> {
    let heads = rows.iter().enumerate().rev().map(|(index, row)| Head::of(index, row));
    let all: Vec<Head> = heads.filter(|head| head.number.is_some() || head.pointed).collect();
    // A description may hold a numbered list of its own, so the pointer's column decides.
    let anchor = all.iter().find(|head| head.pointed && head.number.is_some());
    let edge = anchor.or(all.iter().find(|head| head.number.is_some()))?.edge;
    let later_pointer = all.first().filter(|head| head.number.is_none()).map(|head| head.index);
    let mut run: Vec<Head> = Vec::new();
    for head in all.into_iter().filter(|head| head.number.is_some() && head.edge == edge) {
        if run.last().is_some_and(|below| below.number != head.number.map(|n| n + 1)) {
            break;
        }
        run.push(head);
    }
    run.reverse();
    // Numbered prose above a menu that has no numbers.
    let apart =
        |at: usize| run.last().is_some_and(|last| rows[last.index..at].iter().any(Row::is_blank));
    let is_prose = !run.iter().any(|head| head.pointed) && later_pointer.is_some_and(apart);
    (!is_prose).then_some(run)
}

/// The rows that line up with the last pointer.
fn pointed(patterns: &MenuPatterns, rows: &[Row]) -> Option<Vec<Head>> {
    let head = |index: usize| Head::of(index, &rows[index]);
    let at = (0..rows.len()).rfind(|index| head(*index).pointed)?;
    let edge = head(at).edge;
    let is_detail = |index: usize| {
        let row = &rows[index];
        index != at && (head(index).edge > edge || row.glyphs(0).all(|(_, style)| is_faint(style)))
    };
    let aligned = |index: usize| !rows[index].is_blank() && head(index).edge >= edge;
    // Entries of several rows each have gaps between them.
    let spaced =
        at + 2 < rows.len() && aligned(at + 1) && is_detail(at + 1) && rows[at + 2].is_blank();
    let belongs = |index: &usize| aligned(*index) || spaced && rows[*index].is_blank();
    let above = (0..at).rev().take_while(belongs).count();
    let below = (at + 1..rows.len()).take_while(belongs).count();
    let wrapped = |index: usize| {
        rows[index].trimmed().starts_with(char::is_lowercase)
            && rows[at].after(head(at).label).starts_with(char::is_uppercase)
    };
    let is_option = |index: &usize| {
        let faint_list = !spaced && head(*index).edge == edge;
        aligned(*index)
            && (faint_list || !is_detail(*index))
            && !wrapped(*index)
            && !patterns.more.is_match(rows[*index].trimmed())
    };
    Some((at - above..=at + below).filter(is_option).map(head).collect())
}

/// Joins an option's rows into its label and description.
fn item(patterns: &MenuPatterns, head: &Head, rows: &[Row], usable: usize) -> Item {
    let first = rows[0].after(head.label);
    let (label, beside) = first.split_once("  ").unwrap_or((first, ""));
    let (mut label, mut description) = (label.to_owned(), beside.trim().to_owned());
    let two_columns = !description.is_empty();
    for (above, row) in rows.iter().zip(&rows[1..]).filter(|(_, row)| !row.is_blank()) {
        let text = row.trimmed();
        if two_columns && (head.label..head.label + 3).contains(&row.indent()) {
            let (left, right) = text.split_once("  ").unwrap_or((text, ""));
            label = format!("{label} {left}");
            description = format!("{description} {}", right.trim());
        } else if description.is_empty()
            && !patterns.note.is_match(text)
            && wraps(above, row, usable)
        {
            let glue = if breaks_a_word(above, row, usable) { "" } else { " " };
            label = format!("{label}{glue}{text}");
        } else if !row.is_rule("─") {
            description = format!("{description} {text}");
        }
    }
    let label = label.trim_end_matches(" ✔");
    let label = patterns
        .key
        .find(label)
        .filter(|key| key.as_str() == " (esc)" || is_hotkey(patterns, label))
        .map_or(label, |key| &label[..key.start()]);
    let key = head.number.map(|number| number.to_string()).unwrap_or_default();
    let mut item = Item::new(patterns, label, &key);
    item.choice.description = Some(description.trim().to_owned()).filter(|text| !text.is_empty());
    item.choice.checked = head.checked == Some(true);
    if head.checked.is_some() && item.choice.role != ChoiceRole::Write {
        item.choice.role = ChoiceRole::Plain;
    }
    item
}

/// A letter in brackets is a key after a yes or a no. Elsewhere it may be a folder's name.
fn is_hotkey(patterns: &MenuPatterns, label: &str) -> bool {
    patterns.allow.is_match(label) || patterns.deny.is_match(label)
}

/// Whether `row` carries on the text of the row above it.
fn wraps(above: &Row, row: &Row, usable: usize) -> bool {
    let word = row.trimmed().split(' ').next().unwrap_or_default();
    let faint = |glyph: Option<(char, _)>| glyph.is_some_and(|(_, style)| is_faint(style));
    let turns_faint = faint(row.glyphs(0).next()) && !faint(above.glyphs(0).last());
    above.width() + 1 + word.width() > usable && (!turns_faint || word.starts_with(['·', '(']))
}

/// Whether the break between two rows falls inside a word, as in a long path.
fn breaks_a_word(above: &Row, row: &Row, usable: usize) -> bool {
    let before = above.text.rsplit(' ').next().unwrap_or_default();
    let after = row.trimmed().split(' ').next().unwrap_or_default();
    let too_long = before.width() + after.width() > usable.saturating_sub(row.indent());
    let hyphen = before.strip_suffix('-').is_some_and(|word| word.ends_with(char::is_alphanumeric));
    hyphen || above.width() > usable && too_long
}

//! Finds a list of options at the end of some rows, in any program.

use model::{ChoiceRole, PromptKind, Style};
use unicode_width::UnicodeWidthStr;

use crate::{
    dialog::{Controls, Dialog, Item},
    page::{Page, Row, is_faint, last_paragraph, trim_end, words},
    rules::MenuPatterns,
};

/// The marks that programs put before the selected option.
const POINTERS: &str = "❯›>»●▶►▸→➜➤❱‣❭";

/// The marks that programs put before the first or last option of a list that scrolls.
const SCROLL_MARKS: &str = "↑↓";

/// The most rows that a hint wraps to.
const HINT_ROWS: usize = 4;

const BOXES: [(&str, bool); 12] = [
    ("[ ] ", false),
    ("[✔] ", true),
    ("[✓] ", true),
    ("[x] ", true),
    ("[X] ", true),
    ("[×] ", true),
    ("[*] ", true),
    ("⬚ ", false),
    ("◯ ", false),
    ("◉ ", true),
    ("◻ ", false),
    ("◼ ", true),
];

pub(crate) struct Menu {
    /// The dialog, which has no question yet.
    pub dialog: Dialog,
    /// The index of the first option's row, and of the row after the last option's.
    pub start: usize,
    pub end: usize,
    pub numbered: bool,
    /// The style at the start of each option's label.
    pub styles: Vec<Style>,
    /// The words of the row that names the keys. Empty if there is none.
    pub hint: String,
}

/// The first row of an option.
struct Head {
    index: usize,
    number: Option<usize>,
    pointed: bool,
    checked: Option<bool>,
    /// The column where the number ends, or else where the label starts. All options of a list have
    /// the same edge.
    edge: usize,
    label: usize,
}

impl Head {
    fn of(index: usize, row: &Row) -> Self {
        let mut rest = row.trimmed();
        let marked = |marks: &str| {
            let after = rest.strip_prefix(|c| marks.contains(c))?;
            after.strip_prefix(' ').or(Some(after).filter(|label| label.starts_with(['◯', '◉'])))
        };
        let pointed = marked(POINTERS).is_some();
        rest = marked(POINTERS).or(marked(SCROLL_MARKS)).unwrap_or(rest).trim_start();
        rest = rest.strip_prefix("✔ ").unwrap_or(rest);
        let column = |rest: &str| row.text.chars().count() - rest.chars().count();
        let numbered = split_number(rest);
        let edge = column(rest) + numbered.map_or(0, |(_, digits, _)| digits);
        let number = numbered.map(|(number, ..)| number);
        rest = numbered.map_or(rest, |(.., label)| label).trim_start();
        let ticked = BOXES.iter().find_map(|(mark, on)| Some((rest.strip_prefix(mark)?, *on)));
        let label = column(ticked.map_or(rest, |(label, _)| label));
        Self { index, number, pointed, checked: ticked.map(|(_, on)| on), edge, label }
    }
}

/// For `1. Yes`, `1) Yes` or `[1] Yes`: the number, how many digits it has, and the label.
fn split_number(text: &str) -> Option<(usize, usize, &str)> {
    let bracketed = text.strip_prefix('[');
    let bare = bracketed.unwrap_or(text);
    let (digits, after) = bare.split_at(bare.find(|c: char| !c.is_ascii_digit())?);
    // A label that is too long for its row can squeeze out the space, and move the number left.
    let squeezed = after.strip_prefix('.').filter(|label| label.starts_with(char::is_uppercase));
    let label = match bracketed {
        // tmux's status line starts with its session's number in brackets, and then a window's.
        Some(_) => after
            .strip_prefix("] ")
            .filter(|label| !label.starts_with(|c: char| c.is_ascii_digit())),
        None => after.strip_prefix(". ").or(after.strip_prefix(") ")).or(squeezed),
    }?;
    Some((digits.parse::<u16>().ok()?.into(), digits.len(), label))
}

/// Whether the row starts as an option of a numbered list does.
pub(crate) fn is_numbered(row: &Row) -> bool {
    Head::of(0, row).number.is_some()
}

/// Where the rows that name the keys start, if `rows` end with such a hint.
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
    // If there is no gap above the hint, the rows before the hint belong to an option.
    let gap = start == last_paragraph(rows);
    let is_hint = |at: usize| patterns.hint.is_match(&words(&rows[at..]));
    let least = rows[start..].iter().map(Row::indent).min()?;
    (start..rows.len()).find(|at| (gap || rows[*at].indent() == least) && is_hint(*at))
}

/// The last list of options in `rows`.
pub(crate) fn find(patterns: &MenuPatterns, page: &Page, rows: &[Row]) -> Option<Menu> {
    let hint_at = hint_start(patterns, rows).unwrap_or(rows.len());
    let (rows, hint) = (&rows[..hint_at], words(&rows[hint_at..]));
    let heads =
        numbered(rows).or_else(|| captioned(patterns, rows)).or_else(|| pointed(patterns, rows))?;
    assemble(patterns, page, rows, &heads, hint)
}

/// Reads the last rows that line up as a list in which only a style shows the selection.
pub(crate) fn find_unmarked(patterns: &MenuPatterns, page: &Page, rows: &[Row]) -> Option<Menu> {
    let hint_at = match rows.last().is_some_and(|row| patterns.hint.is_match(&row.text)) {
        true => rows.len() - 1,
        false => hint_start(patterns, rows).unwrap_or(rows.len()),
    };
    let (rows, hint) = (trim_end(&rows[..hint_at]), words(&rows[hint_at..]));
    let has_boxes = rows.iter().any(|row| row.trimmed().starts_with('⬚'));
    let head = |index: usize| {
        let head = Head::of(index, &rows[index]);
        // In a list of `⬚`, or under a question that is still open, `✔` is a ticked box.
        let ticked = rows[index].trimmed().starts_with("✔ ") && (has_boxes || !page.cursor.visible);
        Head { checked: head.checked.or(ticked.then_some(true)), ..head }
    };
    let last = head(rows.len().checked_sub(1)?);
    let lines_up = |head: &Head| {
        let row = &rows[head.index];
        let asks = row.text.ends_with(['?', ':', '›']) || row.trimmed().starts_with(['?', '◆']);
        !row.is_blank()
            && !asks
            && head.label == last.label
            && head.checked.is_some() == last.checked.is_some()
    };
    let mut heads: Vec<Head> = (0..rows.len()).rev().map(head).take_while(lines_up).collect();
    heads.reverse();
    assemble(patterns, page, rows, &heads, hint)
}

fn assemble(
    patterns: &MenuPatterns,
    page: &Page,
    rows: &[Row],
    heads: &[Head],
    hint: String,
) -> Option<Menu> {
    let (first, last) = (heads.first()?, heads.last()?);
    let is_submit = |index: usize| {
        patterns.submit.is_match(rows[index].after(Head::of(index, &rows[index]).label))
    };
    let continues = |index: &usize| {
        let row = &rows[*index];
        // A narrow dialog may wrap a label under its number.
        let wrapped = last.number.is_some()
            && !row.is_blank()
            && row.indent() + 1 >= last.edge
            && row.trimmed().starts_with(char::is_lowercase)
            && !patterns.choosing_hint.is_match(&row.text);
        (row.indent() >= last.label || wrapped)
            && !is_submit(*index)
            && !patterns.more.is_match(row.trimmed())
    };
    let end = last.index + 1 + (last.index + 1..rows.len()).take_while(continues).count();
    let multi = heads.iter().any(|head| head.checked.is_some());
    // The Submit row is the last row, unless an option with no check box follows.
    let submit = (first.index..rows.len().min(end + 1))
        .find(|index| multi && is_submit(*index) && heads.iter().all(|head| head.index != *index));

    let margin = rows[first.index..end].iter().filter(|row| !row.is_blank()).map(Row::indent).min();
    let usable = page.width.saturating_sub(margin.unwrap_or(0).max(2));
    let ends = heads.iter().skip(1).map(|head| head.index).chain([end]);
    let span = |(head, end): (&Head, usize)| {
        &rows[head.index..submit.filter(|at| (head.index..end).contains(at)).unwrap_or(end)]
    };
    let spans: Vec<_> = heads.iter().zip(ends).map(span).collect();
    let items = heads.iter().zip(&spans).map(|(head, span)| item(patterns, head, span, usable));
    let kind = if multi { PromptKind::Multi } else { PromptKind::Choice };
    let mut dialog = Dialog::new(kind, Controls::UpDown, items.collect());

    let on_submit = submit.filter(|at| Head::of(*at, &rows[*at]).pointed).map(|_| heads.len());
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
    let is_more = |row: &Row| patterns.more.is_match(row.trimmed());
    dialog.scrolled = (dialog.truncated || rows.iter().any(is_more))
        .then(|| hidden_above(patterns, &rows[..first.index]));
    let end = end + usize::from(submit == Some(end));
    let style = |head: &Head| {
        let letters = rows[head.index].glyphs(head.label).filter(|(c, _)| c.is_alphanumeric());
        letters.take(2).last().map(|(_, style)| style).unwrap_or_default()
    };
    let styles = heads.iter().map(style).collect();
    Some(Menu { dialog, start: first.index, end, numbered: first.number.is_some(), styles, hint })
}

/// The number in a mark among `rows` such as `↑ 4 more`, or 0 if there is no such mark.
pub(crate) fn hidden_above(patterns: &MenuPatterns, rows: &[Row]) -> usize {
    let marks = rows.iter().map(Row::trimmed).filter(|text| patterns.more.is_match(text));
    let count = |mark: &str| mark.strip_prefix("↑ ")?.split(' ').next()?.parse().ok();
    marks.rev().find_map(count).unwrap_or(0)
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
    for head in
        all.into_iter().filter(|head| head.number.is_some() && head.edge.abs_diff(edge) <= 1)
    {
        if run.last().is_some_and(|below| below.number != head.number.map(|n| n + 1)) {
            break;
        }
        run.push(head);
    }
    run.reverse();
    // The numbered rows may be prose above a menu that has no numbers.
    let apart =
        |at: usize| run.last().is_some_and(|last| rows[last.index..at].iter().any(Row::is_blank));
    let is_prose = !run.iter().any(|head| head.pointed) && later_pointer.is_some_and(apart);
    (!is_prose).then_some(run)
}

/// A list whose entries stand apart, each with a caption under its label, as in a list of earlier
/// messages to go back to.
fn captioned(patterns: &MenuPatterns, rows: &[Row]) -> Option<Vec<Head>> {
    let head = |index: usize| Head::of(index, &rows[index]);
    let at = (0..rows.len()).rfind(|index| head(*index).pointed)?;
    let edge = head(at).edge;
    let shown: Vec<usize> = (0..rows.len())
        .filter(|index| !rows[*index].is_blank() && !patterns.more.is_match(rows[*index].trimmed()))
        .collect();
    let entries: Vec<&[usize]> = shown.chunk_by(|above, below| above + 1 == *below).collect();
    let is_caption = |index: &usize| {
        let row = &rows[*index];
        patterns.caption.is_match(row.trimmed())
            || row.glyphs(0).next().is_some_and(|(_, style)| is_faint(style))
    };
    let has_caption = |entry: &[usize]| matches!(entry, [first, .., last] if is_caption(last) && (*first == at || !is_caption(first)));
    let lines_up = |entry: &[usize]| {
        entry
            .iter()
            .all(|index| head(*index).edge == edge && head(*index).pointed == (*index == at))
    };
    // The last entry stands for the present, and may have no caption.
    let is_entry = |entry: &&&[usize]| lines_up(entry) && (has_caption(entry) || entry.len() == 1);
    let own = entries.iter().position(|entry| entry[0] == at && is_entry(&entry))?;
    let above = entries[..own].iter().rev().take_while(|e| is_entry(e) && has_caption(e)).count();
    let below = entries[own + 1..].iter().take_while(is_entry).count();
    let list = &entries[own - above..=own + below];
    let is_list = list.len() > 1 && has_caption(list[0]);
    is_list.then(|| list.iter().map(|entry| head(entry[0])).collect())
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
    // If options take several rows each, there are gaps between the options.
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
    for (above, row) in
        rows.iter().zip(&rows[1..]).filter(|(_, row)| !row.is_blank() && !row.is_rule("─"))
    {
        let text = row.trimmed();
        if two_columns && (head.label..head.label + 3).contains(&row.indent()) {
            let (left, right) = text.split_once("  ").unwrap_or((text, ""));
            label = format!("{label} {left}");
            description = format!("{description} {}", right.trim());
        } else if description.is_empty()
            && !patterns.note.is_match(text)
            && (above.is_flush() && above.number != rows[0].number && rows[0].indent() > 0
                || wraps(above, row, usable))
        {
            // The terminal itself breaks a row that is too long, wherever that falls.
            let overflows = row.is_flush() && above.width() > usable;
            let glue = if overflows || breaks_a_word(above, row, usable) { "" } else { " " };
            label = format!("{label}{glue}{text}");
        } else {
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
    let mut item = match patterns.hotkey_label(label) {
        Some((label, hotkey)) => {
            Item { hotkey: Some(hotkey.into()), ..Item::new(patterns, &label, &key) }
        }
        None => Item::new(patterns, label, &key),
    };
    item.choice.description = Some(description.trim().to_owned()).filter(|text| !text.is_empty());
    item.choice.checked = head.checked == Some(true);
    if head.checked.is_some() && item.choice.role != ChoiceRole::Write {
        item.choice.role = ChoiceRole::Plain;
    }
    item
}

/// A letter in brackets names a key only after a yes or a no. Elsewhere the letter may be a
/// folder's name.
fn is_hotkey(patterns: &MenuPatterns, label: &str) -> bool {
    patterns.allow.is_match(label) || patterns.deny.is_match(label)
}

/// Whether `row` continues the text of the row `above`.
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

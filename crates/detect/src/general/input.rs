//! Finds the place where a program takes messages.

use std::{ops::Range, slice::from_ref};

use model::Style;

use super::{frame, look::Look};
use crate::page::{Row, gist, is_muted};

/// The most rows between the borders of an input box.
const BOX_ROWS: usize = 14;

/// The most rows with text under an input box, unless a list of completions is open.
const FOOTER_ROWS: usize = 7;

/// The marks that programs put before the text in an input box.
const MARKS: &str = ">❯›»➜→▶";

/// The characters that some programs draw in place of the terminal's cursor.
const DRAWN_CARETS: [char; 3] = ['▋', '█', '▍'];

pub(crate) struct InputBox {
    /// The box's rows on the screen, including its borders.
    pub rows: Range<usize>,
    pub draft: Option<String>,
    pub placeholder: String,
    /// Whether the box has borders or a bar. A plain prompt has neither.
    pub is_framed: bool,
    pub starts_with_mark: bool,
    /// Whether the box shows where typing would go.
    pub has_caret: bool,
}

impl InputBox {
    /// The box's top border or status row, in which a spinner may turn.
    pub(super) fn header<'p>(&self, look: &Look<'p>) -> Option<&'p Row<'p>> {
        let [first, rest @ ..] = look.page.rows.get(self.rows.clone())? else { return None };
        (frame::is_border(first) || rest.first().is_some_and(has_corner)).then_some(first)
    }
}

/// Whether a prompt is joined by a corner to a status row above.
fn has_corner(row: &Row) -> bool {
    row.trimmed().starts_with(['╰', '└'])
}

/// A place on the screen: a row's number, and the index of a character in that row.
type Place = (usize, usize);

pub(super) fn find(look: &Look) -> Option<InputBox> {
    // A prompt may be drawn with the strokes of a border, as `╰─` is.
    let inside = |row| match has_corner(row) && is_prompt(look, row) {
        true => row.clone(),
        false => frame::inside(row),
    };
    let rows: Vec<Row> = look.page.rows.iter().map(inside).collect();
    let framed =
        look.is_raw().then(|| between_borders(look, &rows).or_else(|| beside_a_bar(look, &rows)));
    framed.flatten().or_else(|| after_a_prompt(look, &rows))
}

/// Finds the last box on the screen even though the box shows no caret just now. Only for a program
/// that is known to have an input box.
pub(super) fn find_again(look: &Look) -> Option<InputBox> {
    let screen = &look.page.rows;
    let bottom = screen.iter().rposition(frame::is_border)?;
    let top = screen[..bottom].iter().rposition(frame::is_border)?;
    let rows: Vec<Row> = screen.iter().map(frame::inside).collect();
    let inner = &rows[top + 1..bottom];
    let has_prompt = inner.first().is_some_and(|row| text_start(look, row) > row.indent());
    let is_one_text = inner.len() <= BOX_ROWS && !inner.iter().any(Row::is_blank);
    let input = (has_prompt && is_one_text && !look.page.cursor.visible)
        .then(|| read(look, inner, top..bottom + 1, None, true));
    input.filter(|input| is_near_the_end(&rows, input))
}

/// A prompt that has no box, and the row under that prompt.
#[derive(Debug)]
pub(super) struct Surroundings {
    prompt: String,
    footer: u64,
}

impl Surroundings {
    pub fn of(look: &Look, input: &InputBox) -> Option<Self> {
        let [line, footer] = look.page.rows.get(input.rows.end - 1..=input.rows.end)? else {
            return None;
        };
        let is_empty = !input.is_framed && input.draft.is_none();
        (is_empty && footer.text.contains(char::is_alphabetic)).then(|| Self {
            prompt: line.before(text_start(look, line)),
            footer: gist(from_ref(footer)),
        })
    }

    /// Finds the input between the known prompt and footer, in a program that shows no caret at
    /// all.
    pub fn find(&self, look: &Look) -> Option<InputBox> {
        let rows = &look.page.rows;
        let end = rows.iter().rposition(|row| gist(from_ref(row)) == self.footer)?;
        let start = rows[..end].iter().rposition(|row| row.text.starts_with(&self.prompt))?;
        let inner = &rows[start..end];
        (inner.len() <= BOX_ROWS && !inner.iter().any(Row::is_blank) && !look.page.cursor.visible)
            .then(|| read(look, inner, start..end, None, false))
            .filter(|input| is_near_the_end(rows, input))
    }
}

/// Where typing would go in `rows`: at the terminal's cursor, or at a cursor that the program has
/// drawn.
fn caret(look: &Look, rows: &[Row]) -> Option<Place> {
    let cursor = look.page.cursor;
    let real = rows.iter().find(|row| row.number == cursor.row);
    let real = real.map(|row| (row.number, row.before(cursor.column).chars().count()));
    if cursor.visible {
        return real;
    }
    let drawn = |row: &Row| {
        let mut reversed = row.styles().enumerate().filter(|(_, style)| style.has(Style::REVERSE));
        let lone = reversed.next().filter(|_| reversed.next().is_none()).map(|(at, _)| at);
        let glyph = || row.text.chars().position(|c| DRAWN_CARETS.contains(&c));
        let is_picture = row.text.matches(DRAWN_CARETS).count() > 1;
        let trailing = look.evidence.screen.carets.get(row.number).copied().flatten();
        let at = trailing
            .or(lone)
            .or_else(glyph)
            .filter(|at| !is_picture && at + 2 < look.page.width)?;
        Some((row.number, at))
    };
    // Many programs keep the hidden cursor at the caret, for the sake of input methods.
    rows.iter()
        .rev()
        .find_map(drawn)
        .or(real.filter(|(_, at)| *at > 0 && *at + 1 < look.page.width))
}

fn between_borders(look: &Look, rows: &[Row]) -> Option<InputBox> {
    let screen = &look.page.rows;
    let borders: Vec<usize> =
        (0..screen.len()).filter(|at| frame::is_border(&screen[*at])).collect();
    borders.windows(2).rev().take(3).find_map(|pair| {
        let (top, bottom) = (pair[0], pair[1]);
        let inner = &rows[top + 1..bottom];
        let closes_a_box = screen[top].trimmed().starts_with(['╰', '└', '╚', '┗']);
        let opens_a_box = screen[bottom].trimmed().starts_with(['╭', '┌', '╔', '┏']);
        if inner.is_empty() || inner.len() > BOX_ROWS || closes_a_box || opens_a_box {
            return None;
        }
        let caret = caret(look, inner);
        let input = read(look, inner, top..bottom + 1, caret, true);
        // Some programs leave the cursor under all that they draw, where the cursor says nothing.
        let cursor = look.page.cursor;
        let is_parked = cursor.row == screen.len() - 1 && !is_prompt(look, &screen[cursor.row]);
        let is_elsewhere = cursor.visible && caret.is_none() && !is_parked;
        let starts_at_the_top = inner.iter().take(2).any(|row| !row.is_blank());
        let is_empty = input.draft.is_none() && (inner.len() <= 3 || input.starts_with_mark);
        let is_input = caret.is_some() && (starts_at_the_top || is_empty)
            || !is_elsewhere
                && (input.starts_with_mark
                    && inner.iter().filter(|row| !row.is_blank()).count() == 1
                    || is_empty
                        && (input.placeholder.is_empty()
                            || names_a_placeholder(look, &input.placeholder)));
        (is_input && is_near_the_end(rows, &input)).then_some(input)
    })
}

/// Finds an input box that has only a left side.
fn beside_a_bar(look: &Look, rows: &[Row]) -> Option<InputBox> {
    let screen = &look.page.rows;
    let has_bar = |at: &usize| screen[*at].trimmed().starts_with(|c| frame::BARS.contains(c));
    let (row, column) = caret(look, rows)?;
    let is_parked = !look.page.cursor.visible
        && (row, column) == (look.page.cursor.row, look.page.cursor.column)
        && !(look.page.alternate
            && look.evidence.screen.carets.get(row).is_some_and(Option::is_some));
    let has_right_side =
        screen[row].trimmed().chars().skip(1).last().is_some_and(|c| frame::BARS.contains(c));
    if !has_bar(&row)
        || column <= screen[row].indent()
        || is_parked
        || has_right_side && !look.page.cursor.visible
    {
        return None;
    }
    let above = (0..row).rev().take_while(has_bar).count();
    let below = (row + 1..screen.len()).take_while(has_bar).count();
    // A row that names the model may follow, after a gap.
    let text = rows[row + 1..=row + below].iter().take_while(|row| !row.is_blank()).count();
    let inner = &rows[row - above..=row + text];
    let all = row - above..row + below + 1;
    // A prompt library's field has a bar too, between its question and a corner.
    if screen.get(all.end).is_some_and(|row| row.trimmed() == "└") {
        return None;
    }
    Some(read(look, inner, all, caret(look, inner), true))
        .filter(|input| is_near_the_end(rows, input))
}

/// Finds a line that starts with a prompt, such as `>` or `User:`, and the lines that continue it.
fn after_a_prompt(look: &Look, rows: &[Row]) -> Option<InputBox> {
    let Look { rules, page, job, .. } = *look;
    let reads = look.is_raw() || job.reading != Some(false);
    if !reads
        || job.is_interpreter && look.agent.is_none()
        || !page.cursor.visible && !look.is_raw()
    {
        return None;
    }
    let is_prompt = |row: &Row| is_prompt(look, row);
    let last = match page.cursor.visible {
        true => page.cursor.row,
        false => {
            let is_unused = |row: &Row| {
                let text = row.after(text_start(look, row)).trim();
                is_prompt(row) && (text.is_empty() || names_a_placeholder(look, text))
            };
            let has_caret = |row: &Row| {
                caret(look, from_ref(row)).is_some_and(|(_, at)| at <= row.text.chars().count() + 1)
            };
            let drawn =
                |row: &Row| is_prompt(row) && has_caret(row) && row.number != page.cursor.row;
            let parked = |row: &Row| {
                page.alternate
                    && is_prompt(row)
                    && has_caret(row)
                    && page.cursor.column > text_start(look, row).saturating_sub(1)
            };
            rows.iter().rposition(|row| is_unused(row) || drawn(row) || parked(row))?
        }
    };
    // The terminal's own line editing never takes the cursor to a later line of the same message.
    let reach = if look.is_raw() { BOX_ROWS } else { 1 };
    let start_of = |row: &Row| row.before(page.cursor.column).trim().is_empty();
    let mut candidates =
        (0..=last).rev().take(reach).take_while(|at| *at == last || !rows[*at].is_blank());
    let first = candidates.find(|at| is_prompt(&rows[*at]))?;
    let start = text_start(look, &rows[first]);
    let continues = |pair: &[Row]| {
        pair[0].width() + 1 >= page.width
            || !pair[1].is_blank()
                && !pair[1].before(start).contains(char::is_alphanumeric)
                && pair[1].before(start).ends_with(' ')
    };
    let left_behind = first < last && page.cursor.column == 0 && start_of(&rows[last])
        || first == last && page.cursor.visible && page.cursor.column + 1 < start;
    // Behind ssh, the prompt may be that of a shell which wants the rest of a command.
    let is_shell = job.has_another_terminal
        && look.agent.is_none()
        && !page.alternate
        && (rules.shell.prompt.is_match(&format!("{} ", rows[first].text))
            || first > 0 && rules.shell.prompt.is_match(&rows[first - 1].text));
    if left_behind || is_shell || !rows[first..=last].windows(2).all(continues) {
        return None;
    }
    // Some programs repeat the prompt on each line of a message, under a horizontal line.
    let same_prompt = |row: &&Row| row.before(start) == rows[first].before(start);
    let repeated = rows[..first].iter().rev().take_while(same_prompt).count();
    let under_a_rule = |at: usize| at > 0 && frame::is_border(&page.rows[at - 1]);
    let first = if under_a_rule(first - repeated) { first - repeated } else { first };
    let inner = &rows[first..=last];
    let has_header = under_a_rule(first) || first > 0 && has_corner(&rows[first]);
    let all = first - usize::from(has_header)..last + 1;
    Some(read(look, inner, all, caret(look, inner), false))
        .filter(|input| is_near_the_end(rows, input))
}

fn is_prompt(look: &Look, row: &Row) -> bool {
    prompt_length(look, row).is_some() && !frame::is_border(row)
}

fn prompt_length(look: &Look, row: &Row) -> Option<usize> {
    let (patterns, padded) = (&look.rules.program, format!("{} ", row.text));
    let local =
        || patterns.local_chat_prompt.find(&padded).filter(|_| !look.job.has_another_terminal);
    Some(patterns.chat_prompt.find(&padded).or_else(local)?.as_str().chars().count())
}

fn is_near_the_end(rows: &[Row], input: &InputBox) -> bool {
    let has_words = |row: &&Row| row.text.contains(char::is_alphanumeric);
    let word = input.draft.as_deref().and_then(|draft| draft.rsplit(' ').next());
    rows[input.rows.end..].iter().filter(has_words).count() <= FOOTER_ROWS
        || word.is_some_and(|word| word.starts_with(['/', '@']))
}

fn names_a_placeholder(look: &Look, text: &str) -> bool {
    look.rules.program.placeholder.is_match(text)
        || look.layout().is_some_and(|layout| layout.placeholder.is_match(text))
}

/// The index of the first character after a row's prompt, or else after its indent.
fn text_start(look: &Look, row: &Row) -> usize {
    if let Some(length) = prompt_length(look, row) {
        return length;
    }
    let mut start = row.trimmed().chars();
    let is_symbol = |c: char| {
        !c.is_alphanumeric() && !DRAWN_CARETS.contains(&c) && (!c.is_ascii() || "$*!".contains(c))
    };
    let has_symbol =
        start.next().is_some_and(is_symbol) && start.next().is_none_or(char::is_whitespace);
    // A symbol for the program's state may stand before the prompt's own mark.
    let has_mark = start.next().is_some_and(|c| MARKS.contains(c) && !c.is_ascii())
        && start.next().is_none_or(char::is_whitespace);
    row.indent() + if has_symbol { 2 + 2 * usize::from(has_mark) } else { 0 }
}

fn read(
    look: &Look,
    inner: &[Row],
    rows: Range<usize>,
    caret: Option<Place>,
    is_framed: bool,
) -> InputBox {
    let first = inner.iter().find(|row| !row.is_blank());
    let start = first.map_or(0, |row| text_start(look, row));
    // A hint or a pop-up message may stand at the right end of the box, and a sidebar may stand
    // beyond the box.
    let own = |row: &Row| {
        let from = if row.before(start).contains(char::is_alphanumeric)
            && Some(row.number) != first.map(|first| first.number)
        {
            0
        } else {
            start
        };
        let text = row.after(from).trim_start();
        let column = row.text.chars().count() - text.chars().count();
        if text.starts_with(|c| frame::BARS.contains(c)) && column > start + look.page.width / 4 {
            return String::new();
        }
        text.split("      ")
            .next()
            .unwrap_or(text)
            .replace(DRAWN_CARETS, "")
            .replace('\u{200b}', "")
    };
    let text = inner.iter().map(own).collect::<Vec<_>>().join("\n").trim().to_owned();
    let glyphs = || first.into_iter().flat_map(|row| row.glyphs(start)).take(12);
    // A drawn cursor lies over a placeholder's first letter.
    let is_faint = glyphs().skip(1).all(|(_, style)| is_muted(style) || style.has(Style::ITALIC))
        && glyphs().count() > 1;
    let follows_text = caret.zip(first).is_some_and(|((number, at), row)| {
        let typed: String = row.text.chars().take(at).skip(start).collect();
        number > row.number || !typed.trim().is_empty()
    });
    let is_placeholder = !follows_text && (is_faint || names_a_placeholder(look, &text));
    let (typed, placeholder) =
        if is_placeholder { (String::new(), text) } else { (text, String::new()) };
    // In shell mode whatever is sent would run as a command, so even an empty box is a draft.
    let shell_mode = first.is_some_and(|row| row.before(start).trim() == "!");
    let draft = format!("{}{typed}", if shell_mode { "!" } else { "" });
    InputBox {
        rows,
        draft: Some(draft).filter(|draft| !draft.is_empty()),
        placeholder,
        is_framed,
        starts_with_mark: first.is_some_and(|row| row.trimmed().starts_with(|c| MARKS.contains(c))),
        has_caret: caret.is_some(),
    }
}

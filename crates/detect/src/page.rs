//! A screen as rows of text whose styles can be asked for.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use model::{Color, Line, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::Screen;

/// Fewer line-drawing characters than this are a decoration, and not a horizontal line.
const RULE_CHARS: usize = 8;

pub(crate) struct Page<'a> {
    /// The rows down to the last row that has text or the cursor.
    pub rows: Vec<Row<'a>>,
    pub width: usize,
    pub cursor: Cursor,
    pub alternate: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub column: usize,
    pub row: usize,
    pub visible: bool,
}

#[derive(Clone)]
pub(crate) struct Row<'a> {
    /// The text without trailing spaces. The characters line up with those of `line`.
    pub text: String,
    /// The row's index on the screen.
    pub number: usize,
    line: &'a Line,
}

impl<'a> Page<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        static BLANK: Line = Line(Vec::new());
        let (column, row) = (usize::from(screen.cursor.0), usize::from(screen.cursor.1));
        let used = screen.rows.iter().rposition(|line| !line.is_blank()).unwrap_or(0).max(row);
        let lines = screen.rows.iter().chain(std::iter::repeat(&BLANK)).take(used + 1);
        let rows = lines.enumerate().map(|(number, line)| {
            let mut text = line.text();
            text.truncate(text.trim_end().len());
            Row { text, number, line }
        });
        Self {
            rows: rows.collect(),
            width: screen.width.into(),
            cursor: Cursor { column, row, visible: screen.cursor_visible },
            alternate: screen.alternate,
        }
    }

    /// The rows down to the last row with text.
    pub fn content(&self) -> &[Row<'a>] {
        trim_end(&self.rows)
    }
}

impl Row<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn trimmed(&self) -> &str {
        self.text.trim_start()
    }

    pub fn indent(&self) -> usize {
        self.text.chars().take_while(|c| c.is_whitespace()).count()
    }

    /// Whether the row has text in the first column, which an agent's quotations never reach.
    pub fn is_flush(&self) -> bool {
        !self.is_blank() && self.indent() == 0
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    /// Whether the row is a horizontal line drawn with `strokes`. The line may carry a label.
    pub fn is_rule(&self, strokes: &str) -> bool {
        let text = self.trimmed();
        let stroke = |c: char| strokes.contains(c);
        text.starts_with(stroke)
            && text.ends_with(stroke)
            && text.chars().filter(|c| stroke(*c)).count() >= RULE_CHARS
    }

    /// The row's characters from index `from` on, with their styles and without spaces.
    pub fn glyphs(&self, from: usize) -> impl Iterator<Item = (char, Style)> {
        let styles = self.line.chars().map(|(_, style)| style);
        self.text.chars().zip(styles).skip(from).filter(|(c, _)| !c.is_whitespace())
    }

    /// The row's text from the character at index `from` on.
    pub fn after(&self, from: usize) -> &str {
        self.text.char_indices().nth(from).map_or("", |(at, _)| &self.text[at..])
    }

    /// The row's text left of `column`, padded with spaces up to that column.
    pub fn before(&self, column: usize) -> String {
        let mut used = 0;
        let fits = |c: &char| {
            used += c.width().unwrap_or(1);
            used <= column
        };
        self.text.chars().chain(std::iter::repeat(' ')).take_while(fits).collect()
    }

    /// The same row with a space in place of the box's `border` at either end.
    pub fn unframed(&self, border: char) -> Self {
        let mut text = self.text.clone();
        if self.trimmed().starts_with(border) {
            text = text.replacen(border, " ", 1);
            text.truncate(text.strip_suffix(border).unwrap_or(&text).trim_end().len());
        }
        Self { text, ..*self }
    }

    /// The style of each character in the row, and of any styled spaces at the row's end.
    pub fn styles(&self) -> impl Iterator<Item = Style> {
        self.line.chars().map(|(_, style)| style)
    }

    /// Each character with the column that it is drawn in.
    fn columns(&self) -> impl Iterator<Item = (usize, char)> {
        self.text
            .chars()
            .scan(0, |next, c| Some((std::mem::replace(next, *next + c.width().unwrap_or(1)), c)))
    }

    pub fn at(&self, column: usize) -> Option<char> {
        self.columns().filter(|(at, _)| *at == column).last().map(|(_, c)| c)
    }

    pub fn column_of(&self, test: impl Fn(char) -> bool) -> Option<usize> {
        self.columns().find(|(_, c)| test(*c)).map(|(at, _)| at)
    }

    /// The same row with spaces in place of all that is outside `columns`.
    pub fn within(&self, columns: Range<usize>) -> Self {
        self.with_text(self.columns().map(|(at, c)| if columns.contains(&at) { c } else { ' ' }))
    }

    /// The same row cut to its first `count` characters.
    pub fn shortened(&self, count: usize) -> Self {
        self.with_text(self.text.chars().take(count))
    }

    pub fn mapped(&self, change: impl Fn(char) -> char) -> Self {
        self.with_text(self.text.chars().map(change))
    }

    /// The same row with the first `old` replaced by `new`, which must have as many characters.
    pub fn replaced(&self, old: &str, new: &str) -> Self {
        self.with_text(self.text.replacen(old, new, 1).chars())
    }

    fn with_text(&self, text: impl Iterator<Item = char>) -> Self {
        Self { text: text.collect::<String>().trim_end().to_owned(), ..*self }
    }

    pub fn cropped(&self, column: usize) -> Self {
        Self { text: self.before(column).trim_end().to_owned(), ..*self }
    }
}

pub(crate) fn trim_end<'r, 'a>(rows: &'r [Row<'a>]) -> &'r [Row<'a>] {
    &rows[..rows.iter().rposition(|row| !row.is_blank()).map_or(0, |last| last + 1)]
}

/// Where the last run of rows with text starts.
pub(crate) fn last_paragraph(rows: &[Row]) -> usize {
    trim_end(rows).iter().rposition(Row::is_blank).map_or(0, |blank| blank + 1)
}

/// The first run of rows with text, and the rows after that run.
pub(crate) fn first_paragraph<'r, 'a>(rows: &'r [Row<'a>]) -> (&'r [Row<'a>], &'r [Row<'a>]) {
    let rows = &rows[rows.iter().take_while(|row| row.is_blank()).count()..];
    rows.split_at(rows.iter().take_while(|row| !row.is_blank()).count())
}

/// How many of the rows have a letter or a digit.
pub(crate) fn text_rows(rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.text.contains(char::is_alphanumeric)).count()
}

/// The rows' words on one line.
pub(crate) fn words<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> String {
    rows.into_iter().flat_map(|row| row.text.split_whitespace()).collect::<Vec<_>>().join(" ")
}

/// The rows as they stand, one to a line.
pub(crate) fn lines<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> String {
    rows.into_iter().map(|row| row.text.as_str()).collect::<Vec<_>>().join("\n")
}

/// The rows without their common indent, or `None` if all rows are blank.
pub(crate) fn dedented(rows: &[Row]) -> Option<String> {
    let indent = rows.iter().filter(|row| !row.is_blank()).map(Row::indent).min()?;
    let lines: Vec<_> = rows.iter().map(|row| row.after(indent)).collect();
    Some(lines.join("\n").trim_matches('\n').to_owned())
}

/// `text` on one line of at most `limit` characters.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    line.chars().take(limit - 1).chain(['…']).collect()
}

/// A hash of the letters alone, so that timers, spinners and blinking bullets don't change it.
pub(crate) fn gist(rows: &[Row]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let letters = rows.iter().flat_map(|row| row.text.chars()).filter(|c| c.is_alphabetic());
    letters.for_each(|c| c.hash(&mut hasher));
    hasher.finish()
}

fn rgb(color: Color) -> [u8; 3] {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match color {
        Color::Rgb(rgb) => rgb,
        Color::Indexed(1 | 9) => [205, 0, 0],
        Color::Indexed(7 | 8) => [128; 3],
        Color::Indexed(0..=15) => [0, 255, 255],
        Color::Indexed(n @ 16..=231) => [(n - 16) / 36, (n - 16) / 6 % 6, (n - 16) % 6].map(level),
        Color::Indexed(n) => [8 + 10 * (n - 232); 3],
    }
}

/// Whether the style is dim or grey, as hints, placeholders and descriptions are.
pub(crate) fn is_faint(style: Style) -> bool {
    let grey = |[r, g, b]: [u8; 3]| r.abs_diff(g).max(r.abs_diff(b)) < 16 && (70..190).contains(&r);
    style.has(Style::DIM) || style.fg.map(rgb).is_some_and(grey)
}

/// Whether the style is dim or has a dull colour. Unlike with [`is_faint`], the terminal's plain
/// white does not count.
pub(crate) fn is_muted(style: Style) -> bool {
    let dull = |color: Color| {
        let brightest = rgb(color).into_iter().max().unwrap_or(0);
        color != Color::Indexed(7) && !is_vivid(color) && (70..190).contains(&brightest)
    };
    style.has(Style::DIM) || style.fg.is_some_and(dull)
}

/// Whether the colour has a hue, and is no shade of grey.
pub(crate) fn is_vivid(color: Color) -> bool {
    let [r, g, b] = rgb(color);
    !matches!(color, Color::Indexed(0 | 15)) && r.max(g).max(b) - r.min(g).min(b) > 60
}

/// Whether the colour is red or pink. Orange does not count.
pub(crate) fn is_red_color(color: Color) -> bool {
    let [r, g, b] = rgb(color).map(i32::from);
    r - g > 90 && r - b > 60 && g - b < 20
}

pub(crate) fn is_red(style: Style) -> bool {
    style.fg.is_some_and(is_red_color)
}

//! Tells from two screens whether a program has taken pasted text. This module does no I/O.
//!
//! A dialog ignores a paste and takes Enter for its default option, so Enter must wait until the
//! text shows. The check needs no detection rule for the program.

use detect::Screen;
use model::{Line, Style};
use unicode_width::UnicodeWidthChar;

/// A line of up to this many characters must show whole. A longer line may be scrolled or wrapped
/// beside a side panel, so its start, its end or its last word is enough.
const WHOLE_CHARS: usize = 24;

/// How many characters of a long line's start or end must show.
const PART_CHARS: usize = 12;

/// A shorter text can appear by chance, as in a clock, so such a text counts only as a whole word.
const DISTINCT_CHARS: usize = 4;

/// A program may show "[Pasted text]" in place of a text of this length, or of several lines.
const COLLAPSED_CHARS: usize = 100;

/// How many rows above the cursor are searched for a menu.
const MENU_ROWS: usize = 12;

/// What a password field shows for each character.
const MASKS: [char; 4] = ['*', '•', '●', '▪'];

/// Text that is about to be pasted, and the screen before the paste.
pub struct Echo {
    /// Parts of the text. Any of them on screen shows that the text is there. The last part is the
    /// end of the text.
    needles: Vec<String>,
    /// All of the text's visible characters.
    whole: String,
    length: usize,
    /// Whether the program may show a placeholder in place of the text.
    pub may_collapse: bool,
    before: Screen,
}

impl Echo {
    pub fn new(text: &str, before: &Screen) -> Self {
        // A program may put a prompt or a number before each line, so lines are looked for singly.
        let mut lines = text.lines().filter(|line| line.chars().any(|c| is_visible(&c)));
        let first = lines.next().unwrap_or_default();
        let needles = [first].into_iter().chain(lines.next_back()).flat_map(needles).collect();
        let length = text.chars().count();
        let may_collapse = length >= COLLAPSED_CHARS || text.contains('\n');
        let whole = text.chars().filter(is_visible).collect();
        Self { needles, whole, length, may_collapse, before: before.clone() }
    }

    /// Whether `now` shows the text, and the screen before did not.
    pub fn shows_in(&self, now: &Screen) -> bool {
        let shows = self.ends_at_cursor(now)
            || self.needles.iter().any(|needle| self.has_appeared(needle, now))
            || self.fills_a_row(now)
            || self.is_masked(now)
            || self.may_collapse && placeholders(now) > placeholders(&self.before);
        shows && !self.stands_over_a_menu(now)
    }

    /// Some menus, such as questionary's, show pasted text after their question and yet ignore it.
    fn stands_over_a_menu(&self, now: &Screen) -> bool {
        let is_old = |row: &Line| self.before.rows.contains(row);
        let last = self.needles.last().and_then(|end| end.chars().last());
        let ends_text =
            |row: &Line| !is_old(row) && typed_chars(row).filter(is_visible).last() == last;
        let Some(at) = now.rows.iter().rposition(ends_text) else { return false };
        let below = now.rows[at + 1..].iter().skip_while(|row| row.is_blank());
        let menu: Vec<&Line> = below.take_while(|row| !row.is_blank() && is_old(row)).collect();
        !now.cursor_visible && has_pointer(&menu)
    }

    fn ends_at_cursor(&self, now: &Screen) -> bool {
        let (column, row) = (usize::from(now.cursor.0), usize::from(now.cursor.1));
        let Some(line) = now.rows.get(row).filter(|_| now.cursor_visible) else { return false };
        let mut cells = 0;
        let left = line.chars().map(|(c, _)| c).take_while(|c| {
            cells += c.width().unwrap_or(1);
            cells <= column
        });
        let typed = visible_text(&now.rows[..row]) + &String::from_iter(left.filter(is_visible));
        let moved = now.cursor != self.before.cursor || self.before.rows.get(row) != Some(line);
        moved && self.needles.last().is_some_and(|end| typed.ends_with(end))
    }

    fn has_appeared(&self, needle: &str, now: &Screen) -> bool {
        let is_distinct = needle.chars().count() >= DISTINCT_CHARS;
        let count = |screen: &Screen| match is_distinct {
            true => visible_text(&screen.rows).matches(needle).count(),
            false => screen.rows.iter().map(|row| count_word(row, needle)).sum(),
        };
        // The text may be one of the program's own words, such as "No". If the text's first letter
        // was a hotkey, the word appears again in the next question, below the answered question.
        let before = count(&self.before);
        let may_be_a_label = self.length <= WHOLE_CHARS && (before > 0 || !is_distinct);
        let has_moved_on = rows_written(now) > rows_written(&self.before);
        !needle.is_empty() && count(now) > before && !(may_be_a_label && has_moved_on)
    }

    /// Whether a new row is a piece of the text. If a text is taller than the screen, only its
    /// middle may show.
    fn fills_a_row(&self, now: &Screen) -> bool {
        let new_rows = now.rows.chunks(1).filter(|row| !self.before.rows.contains(&row[0]));
        new_rows.map(visible_text).any(|row| row.len() > WHOLE_CHARS && self.whole.contains(&row))
    }

    fn is_masked(&self, now: &Screen) -> bool {
        let longest = |screen: &Screen| {
            let text = visible_text(&screen.rows);
            text.split(|c| !MASKS.contains(&c)).map(|run| run.chars().count()).max().unwrap_or(0)
        };
        // A single mask character may be a radio button or a spinner.
        longest(now) > longest(&self.before) && longest(now) >= self.length.clamp(2, PART_CHARS)
    }
}

/// The parts of one line to look for. The last part is the line's end.
fn needles(line: &str) -> Vec<String> {
    let chars: Vec<char> = line.chars().filter(is_visible).collect();
    if chars.len() <= WHOLE_CHARS {
        return vec![String::from_iter(chars)];
    }
    let word = line.split(|c| !is_visible(&c)).rfind(|word| !word.is_empty());
    let word = word.filter(|word| word.chars().count() >= DISTINCT_CHARS);
    let ends = [&chars[..PART_CHARS], &chars[chars.len() - PART_CHARS..]];
    word.map(str::to_owned).into_iter().chain(ends.map(String::from_iter)).collect()
}

/// Whether the program has drawn nothing that could be a dialog, as with `stty raw -echo; cat`.
pub fn is_plain(screen: &Screen) -> bool {
    let (column, row) = (usize::from(screen.cursor.0), usize::from(screen.cursor.1));
    let Some((line, below)) = screen.rows.get(row..).and_then(<[Line]>::split_first) else {
        return false;
    };
    let line = line.text();
    let cursor_is_last = line.chars().count() <= column && below.iter().all(Line::is_blank);
    let mut written = screen.rows[..=row].iter().rev().skip_while(|row| row.is_blank()).peekable();
    let asks = written.peek().is_some_and(|last| last.text().contains('?'));
    let recent: Vec<&Line> = written.take(MENU_ROWS).collect();
    let mut spans = recent.iter().flat_map(|row| &row.0);
    let has_menu = has_pointer(&recent) || spans.any(|span| span.style.has(Style::REVERSE));
    !screen.alternate && screen.cursor_visible && cursor_is_last && !asks && !has_menu
}

/// Whether a row has a menu's pointer in a margin that the neighbouring row leaves empty.
fn has_pointer(rows: &[&Line]) -> bool {
    let pointer_width = |row: &Line| {
        let text = row.text();
        let (pointer, _) = text.trim_start().split_once(' ')?;
        let width = indent(row) + pointer.chars().count() + 1;
        (!pointer.contains(char::is_alphanumeric)).then_some(width)
    };
    let points = |a: &Line, b: &Line| pointer_width(a) == Some(indent(b));
    rows.windows(2).any(|pair| points(pair[0], pair[1]) || points(pair[1], pair[0]))
}

fn indent(row: &Line) -> usize {
    row.chars().take_while(|(c, _)| *c == ' ').count()
}

/// Programs wrap text as they like and draw boxes around it, so spaces and borders are left out.
fn is_visible(c: &char) -> bool {
    !c.is_whitespace() && c.width().is_some_and(|width| width > 0) && !('─'..='▟').contains(c)
}

/// A row without its dim text, which is a placeholder or a suggestion.
fn typed_chars(row: &Line) -> impl Iterator<Item = char> {
    row.chars().map(|(c, style)| if style.has(Style::DIM) { ' ' } else { c })
}

fn visible_text(rows: &[Line]) -> String {
    rows.iter().flat_map(typed_chars).filter(is_visible).collect()
}

fn count_word(row: &Line, word: &str) -> usize {
    String::from_iter(typed_chars(row))
        .split(|c| !is_visible(&c))
        .filter(|found| *found == word)
        .count()
}

/// How far down the program has written, counted from the start of the history.
fn rows_written(screen: &Screen) -> usize {
    screen.scrolled as usize + screen.rows.iter().rposition(|row| !row.is_blank()).unwrap_or(0)
}

fn placeholders(screen: &Screen) -> usize {
    screen.rows.iter().map(|row| row.text().to_lowercase().matches("paste").count()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A screen whose cursor is at the `|`, or hidden.
    fn screen(text: &str) -> Screen {
        let cursor = text.lines().enumerate().find_map(|(row, line)| {
            Some((line.split_once('|')?.0.chars().count() as u16, row as u16))
        });
        Screen {
            rows: text.lines().map(|line| Line::plain(line.replace('|', "").trim_end())).collect(),
            cursor: cursor.unwrap_or_default(),
            cursor_visible: cursor.is_some(),
            ..Screen::default()
        }
    }

    fn shows(text: &str, before: &str, now: &str) -> bool {
        Echo::new(text, &screen(before)).shows_in(&screen(now))
    }

    #[test]
    fn text_is_seen_however_it_is_wrapped_boxed_masked_or_collapsed() {
        let long = "please do not run that command, and explain yourself";
        for (text, before, now) in [
            ("ls", "$ ls\n$ |", "$ ls\n$ ls|"),
            ("y", "│ >   │", "│ > y │"),
            ("echo one two", "│ >      │\n│        │", "│ > echo │\n│ one two│"),
            (long, "│ > │ Files", "│ and explain │ Files\n│ yourself │ a.rs"),
            ("first\nsecond", "> ", "> first\n::: second"),
            (long, "> ", "not run that command, and explain"),
            ("继续", "> ", "> 继续"),
            ("hunter2", "PIN", "PIN *******"),
            ("one\ntwo", "> ", "> [Pasted text #1]"),
            (" ", "> |", ">  |"),
        ] {
            assert!(shows(text, before, now), "{text}");
        }
    }

    #[test]
    fn an_option_a_clock_or_the_next_question_is_not_the_text() {
        let next = "Install?\nNo\n\nDelete all?\n● Yes / ○ No";
        for (text, before, now) in [
            ("eu-west", "» us-east\n  eu-west", "  us-east\n» eu-west"),
            ("eu-west", "Region\n» us\n  eu", "Region eu-west\n» us\n  eu"),
            ("1", "Allow? 10s", "Allow? 11s"),
            ("No", "Install?\n● Yes / ○ No", next),
            ("No", "1s\nGo? Yes / No|", "2s\nGo? Yes / No|"),
            ("No, do not run that", "Allow?", "> o, do not run that"),
            ("no", "Allow?", "Allow?\nCan't paste here"),
            ("x", "○ Yes", "● Yes"),
            (" ", "Allow?", "Allow? 1s"),
        ] {
            assert!(!shows(text, before, now), "{text}");
        }
    }

    #[test]
    fn a_plain_reader_has_drawn_no_question_menu_or_hidden_cursor() {
        for plain in ["|", "ready\n|", "$ stty raw -echo; cat\nabc|"] {
            assert!(is_plain(&screen(plain)), "{plain}");
        }
        for drawn in ["ready", "Region\n> us\n  eu\n|", "Go on? [Yes] No|", "Go?\n|", "|Yes\nNo"] {
            assert!(!is_plain(&screen(drawn)), "{drawn}");
        }
    }
}

//! Which lines of a diff or a file a comment is on.

use std::sync::Arc;

use model::code::{CodeLine, LineKind};

use super::notes::{Comment, Notes};

/// How much of a range is quoted. The agent can read the rest by the line numbers.
const QUOTED_ROWS: usize = 20;
const QUOTED_CHARS: usize = 300;

/// One part of the diff or file at `path`.
pub struct Rows {
    pub path: String,
    pub lines: Arc<[CodeLine]>,
}

impl Rows {
    /// A tap on a row begins a comment, or extends the open comment to that row.
    pub fn tap(&self, notes: &mut Notes, tapped: usize) {
        let open =
            notes.writing.as_ref().and_then(|open| Some((self.find(open)?, open.text.clone())));
        notes.writing = match open {
            Some((range, text)) if range == (tapped, tapped) && text.is_empty() => None,
            Some(((first, last), text)) if tapped < first => Some(self.comment(tapped, last, text)),
            Some(((first, _), text)) => Some(self.comment(first, tapped, text)),
            None => {
                notes.finish_comment();
                Some(self.comment(tapped, tapped, String::new()))
            }
        };
    }

    /// The indexes of a comment's first and last row, if those rows are here and their text is
    /// unchanged.
    pub fn find(&self, comment: &Comment) -> Option<(usize, usize)> {
        let index = |wanted: &String| {
            let lines = (comment.path == self.path).then_some(&self.lines)?;
            lines.iter().position(|line| number(line).as_ref() == Some(wanted))
        };
        let (first, last) = (index(&comment.first)?, index(&comment.last)?);
        let is_same =
            first <= last && self.comment(first, last, String::new()).quote == comment.quote;
        is_same.then_some((first, last))
    }

    fn comment(&self, first: usize, last: usize, text: String) -> Comment {
        let rows = || self.lines[first..=last].iter().filter(|line| line.number().is_some());
        let numbers: Vec<String> = rows().filter_map(number).collect();
        let mut quote: String = rows().take(QUOTED_ROWS).map(quoted).collect();
        quote += if numbers.len() > QUOTED_ROWS { "…\n" } else { "" };
        Comment {
            path: self.path.clone(),
            first: numbers.first().cloned().unwrap_or_default(),
            last: numbers.last().cloned().unwrap_or_default(),
            place: place(&self.path, &numbers),
            quote,
            text,
        }
    }
}

/// The line's number, written as in [`Comment::first`].
fn number(line: &CodeLine) -> Option<String> {
    Some(format!("{}{}", if line.kind == LineKind::Removed { "-" } else { "" }, line.number()?))
}

fn quoted(line: &CodeLine) -> String {
    let sign = match line.kind {
        LineKind::Added => '+',
        LineKind::Removed => '-',
        _ => ' ',
    };
    let text = line.text();
    let end = if text.chars().count() > QUOTED_CHARS { "…\n" } else { "\n" };
    [sign].into_iter().chain(text.chars().take(QUOTED_CHARS)).chain(end.chars()).collect()
}

/// Names a range of lines, such as `cart.js:12-14`. It uses the numbers in the new file, unless all
/// the lines were removed.
fn place(path: &str, numbers: &[String]) -> String {
    let kept: Vec<&str> =
        numbers.iter().map(String::as_str).filter(|number| !number.starts_with('-')).collect();
    let (lines, remark) = match kept.is_empty() {
        true => (
            numbers.iter().map(|number| number.trim_start_matches('-')).collect(),
            " (removed, numbered as before)",
        ),
        false => (kept, ""),
    };
    match lines[..] {
        [first, .., last] => format!("{path}:{first}-{last}{remark}"),
        _ => format!("{path}:{}{remark}", lines.concat()),
    }
}

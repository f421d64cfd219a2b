//! A diff as coloured lines. Signs and line numbers are drawn by the style sheet, so a selection
//! holds only code.

use maud::{Markup, PreEscaped, html};
use model::code::{CodeLine, LineKind, number_width};

use crate::{
    colour::{Budget, Highlighter},
    text::readable,
    words,
};

struct Row<'a> {
    kind: LineKind,
    /// See [`CodeLine::old`].
    numbers: (Option<u64>, Option<u64>),
    text: &'a str,
}

/// The lines of a diff of the file `path`.
pub fn diff_lines(diff: &str, path: &str) -> Vec<CodeLine> {
    lines(diff, path, &Budget::default())
}

/// A diff that is only read, such as that of a tool call.
pub fn block(diff: &str, path: &str, budget: &Budget) -> Markup {
    let lines = lines(diff, path, budget);
    html! {
        div class="code-lines" style={ "--digits:" (number_width(&lines)) } {
            @for line in &lines {
                div class=(line.kind.as_str()) data-n=[line.number()] { (PreEscaped(&line.html)) }
            }
        }
    }
}

fn lines(diff: &str, path: &str, budget: &Budget) -> Vec<CodeLine> {
    let mut rows = parse(diff);
    let shows_returns = !changed_line_ends(diff).is_empty();
    for row in rows.iter_mut().filter(|row| row.kind == LineKind::Same || !shows_returns) {
        row.text = row.text.trim_end_matches('\r');
    }
    let (mut old, mut new) = (Highlighter::new(path, budget), Highlighter::new(path, budget));
    let render = |(index, &Row { kind, numbers, text }): (usize, &Row)| {
        let shown = text.trim_end_matches('\r');
        let words = |side: usize| {
            let other = counterpart(&rows, index).map(|other| other.trim_end_matches('\r'));
            let pair = other.map(|other| if side == 0 { [shown, other] } else { [other, shown] });
            pair.map(|[old, new]| words::changed(old, new)[side].clone()).unwrap_or_default()
        };
        let code = match kind {
            LineKind::Removed => old.line(shown, &words(0)),
            LineKind::Added => new.line(shown, &words(1)),
            LineKind::Same => {
                old.line(shown, &[]);
                new.line(shown, &[])
            }
            LineKind::Hunk => {
                old.restart();
                new.restart();
                readable(shown)
            }
            LineKind::Remark => readable(shown),
        };
        let html = html! { (code) @if shown.len() < text.len() { mark { "␍" } } };
        CodeLine { kind, old: numbers.0, new: numbers.1, html: html.into_string() }
    };
    rows.iter().enumerate().map(render).collect()
}

fn parse(diff: &str) -> Vec<Row<'_>> {
    // The next line's number in the old file and in the new one, once a hunk's heading has given
    // them.
    let (mut old, mut new) = (None, None);
    let take = |next: &mut Option<u64>| next.inspect(|number| *next = number.checked_add(1));
    let mut rows = Vec::new();
    for line in diff.split_terminator('\n') {
        let (kind, numbers, text) = match line.split_at_checked(1) {
            Some(("+", rest)) => (LineKind::Added, (None, take(&mut new)), rest),
            Some(("-", rest)) => (LineKind::Removed, (take(&mut old), None), rest),
            Some((" ", rest)) => (LineKind::Same, (take(&mut old), take(&mut new)), rest),
            Some(("\\", rest)) => (LineKind::Remark, (None, None), rest),
            Some(("@", _)) => {
                let first = |sign| line.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
                (old, new) = (first(" -"), first(" +"));
                (LineKind::Hunk, (old, new), line.splitn(3, "@@").nth(2).unwrap_or_default())
            }
            _ => {
                (old, new) = (None, None);
                (LineKind::Remark, (None, None), line)
            }
        };
        rows.push(Row { kind, numbers, text });
    }
    rows
}

/// For a removed line, the added line that replaces it, and the reverse. Lines are paired by their
/// places in a run of removed lines and the run of added lines after it.
fn counterpart<'a>(rows: &[Row<'a>], index: usize) -> Option<&'a str> {
    /// In a longer run, lines at the same place seldom belong together.
    const LONGEST_RUN: usize = 50;
    let kind = rows[index].kind;
    let before = |end: usize, kind| {
        rows[..end].iter().rev().take(LONGEST_RUN).take_while(|row| row.kind == kind).count()
    };
    let after = |start: usize, kind| {
        rows[start..].iter().take(LONGEST_RUN).take_while(|row| row.kind == kind).count()
    };
    let place = before(index, kind);
    let (start, length) = match kind {
        LineKind::Removed => {
            let start = index + after(index, kind);
            (start, after(start, LineKind::Added))
        }
        _ => {
            let length = before(index - place, LineKind::Removed);
            (index - place - length, length)
        }
    };
    (place < length && length < LONGEST_RUN).then(|| rows[start + place].text)
}

/// A sentence about line ends if the changed lines don't all end alike, and otherwise an empty
/// string.
pub fn changed_line_ends(diff: &str) -> &'static str {
    let has = |sign, is_crlf| {
        diff.split_terminator('\n')
            .any(|line| line.starts_with(sign) && line.ends_with('\r') == is_crlf)
    };
    match (has('-', false), has('-', true), has('+', false), has('+', true)) {
        (true, false, false, true) => "Line ends changed from LF to CRLF.",
        (false, true, true, false) => "Line ends changed from CRLF to LF.",
        (_, false, _, false) | (false, _, false, _) => "",
        _ => "Line ends are mixed. ␍ marks CRLF.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(diff: &str) -> String {
        block(diff, "", &Budget::default()).into_string()
    }

    #[test]
    fn lines_are_numbered_from_their_hunk() {
        let lines = diff_lines("@@ -9,2 +19,2 @@ fn a\n b\n--c\n+=d\n", "");
        let lines: Vec<_> = lines
            .iter()
            .map(|line| (line.kind.as_str(), line.old, line.new, &*line.html))
            .collect();
        let expected = [
            ("hunk", Some(9), Some(19), " fn a"),
            ("same", Some(9), Some(19), "b"),
            ("removed", Some(10), None, "-c"),
            ("added", None, Some(20), "=d"),
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn a_coloured_line_gives_back_its_text() {
        let code = "if (a < b && c > \"&lt;\") return;";
        let line = &diff_lines(&format!("+{code}\n"), "a.js")[0];
        assert!(line.html.contains("<span"), "{}", line.html);
        assert_eq!(line.text(), code);
    }

    #[test]
    fn changed_words_and_line_ends_are_marked() {
        let words = html("-let é = old;\n+let é = new;\n+another line\n");
        assert!(
            words.contains("let é = <mark>old</mark>;")
                && words.contains("let é = <mark>new</mark>;")
        );
        assert_eq!(words.matches("<mark>").count(), 2);
        assert!(html("-a\n+a\r\n").contains(">a<mark>␍</mark>"));
        assert!(!html("-a\r\n+b\r\n").contains('␍'), "the file had CRLF all along");
    }
}

//! A diff as rows that wrap. Signs and line numbers are drawn by the style sheet, so a selection
//! holds only code.

use maud::{Markup, html};

use crate::{
    Address,
    colour::{Budget, Highlighter},
    text::readable,
    words,
};

/// How many unchanged lines surround a change after one tap, and after a second tap, which shows
/// the whole file.
const MORE_CONTEXT: [u32; 2] = [25, 1_000_000];

struct Row<'a> {
    class: &'static str,
    /// The line's number. A hunk's heading has the number of the hunk's first line.
    number: Option<u64>,
    text: &'a str,
}

/// The rows of a diff of the file `path`. If the diff's own `address` is given, each hunk's heading
/// links to more context.
pub fn rows(diff: &str, path: &str, address: Option<&Address>, budget: &Budget) -> Markup {
    let mut rows = parse(diff);
    let shows_returns = !changed_line_ends(diff).is_empty();
    for row in rows.iter_mut().filter(|row| row.class == "same" || !shows_returns) {
        row.text = row.text.trim_end_matches('\r');
    }
    let (mut old, mut new) = (Highlighter::new(path, budget), Highlighter::new(path, budget));
    let mut render = |index: usize| {
        let Row { class, number, text: line } = &rows[index];
        let shown = line.trim_end_matches('\r');
        let words = |side: usize| {
            let other = counterpart(&rows, index).map(|other| other.trim_end_matches('\r'));
            let pair = other.map(|other| if side == 0 { [shown, other] } else { [other, shown] });
            pair.map(|[old, new]| words::changed(old, new)[side].clone()).unwrap_or_default()
        };
        let code = match *class {
            "removed" => old.line(shown, &words(0)),
            "added" => new.line(shown, &words(1)),
            "same" => {
                old.line(shown, &[]);
                new.line(shown, &[])
            }
            "hunk" => {
                old.restart();
                new.restart();
                return heading(shown, *number, address);
            }
            _ => readable(shown),
        };
        html! {
            div class=(class) data-n={ @if let Some(number) = number { (number) } } {
                (code)
                @if shown.len() < line.len() { mark { "␍" } }
            }
        }
    };
    let has_more = !rows.is_empty() && address.and_then(more_context).is_some();
    html! {
        @for index in 0..rows.len() { (render(index)) }
        // A heading at the end leads to the lines below the last hunk.
        @if has_more { (heading("", rows.iter().rev().find_map(|row| row.number), address)) }
    }
}

fn more_context(address: &Address) -> Option<u32> {
    MORE_CONTEXT.into_iter().find(|lines| Some(*lines) > address.context)
}

fn heading(function: &str, line: Option<u64>, address: Option<&Address>) -> Markup {
    let Some((address, context)) =
        address.and_then(|address| Some((address, more_context(address)?)))
    else {
        return html! { div class="hunk" data-n="" { (readable(function)) } };
    };
    let url = Address { context: Some(context), line, from: 0, ..address.clone() }.url();
    let label = if context == MORE_CONTEXT[0] { "More context" } else { "Whole file" };
    html! { div class="hunk" data-n="" { a href=(url) { b { (label) } (readable(function)) } } }
}

fn parse(diff: &str) -> Vec<Row<'_>> {
    // The next line's number in the old file and in the new one, once a hunk's heading has given
    // them.
    let (mut old, mut new) = (None, None);
    let take = |next: &mut Option<u64>| next.inspect(|number| *next = number.checked_add(1));
    let mut rows = Vec::new();
    for line in diff.split_terminator('\n') {
        let (class, number, text) = match line.split_at_checked(1) {
            Some(("+", rest)) => ("added", take(&mut new), rest),
            Some(("-", rest)) => ("removed", take(&mut old), rest),
            Some((" ", rest)) => ("same", take(&mut old).and(take(&mut new)), rest),
            Some(("\\", rest)) => ("remark", None, rest),
            Some(("@", _)) => {
                let first = |sign| line.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
                (old, new) = (first(" -"), first(" +"));
                ("hunk", new, line.splitn(3, "@@").nth(2).unwrap_or_default())
            }
            _ => {
                (old, new) = (None, None);
                ("remark", None, line)
            }
        };
        rows.push(Row { class, number, text });
    }
    rows
}

/// For a removed line, the added line that replaces it, and the reverse. Lines are paired by their
/// places in a run of removed lines and the run of added lines after it.
fn counterpart<'a>(rows: &[Row<'a>], index: usize) -> Option<&'a str> {
    /// In a longer run, lines at the same place seldom belong together.
    const LONGEST_RUN: usize = 50;
    let class = rows[index].class;
    let before = |end: usize, class| {
        rows[..end].iter().rev().take(LONGEST_RUN).take_while(|row| row.class == class).count()
    };
    let after = |start: usize, class| {
        rows[start..].iter().take(LONGEST_RUN).take_while(|row| row.class == class).count()
    };
    let place = before(index, class);
    let (start, length) = match class {
        "removed" => {
            let start = index + after(index, class);
            (start, after(start, "added"))
        }
        _ => {
            let length = before(index - place, "removed");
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
    fn html(diff: &str) -> String {
        super::rows(diff, "", None, &super::Budget::default()).into_string()
    }

    #[test]
    fn lines_are_numbered_from_their_hunk() {
        let html = html("@@ -9,2 +19,2 @@ fn a\n b\n--c\n+=d\n");
        let rows = [
            ("hunk", "", " fn a"),
            ("same", "19", "b"),
            ("removed", "10", "-c"),
            ("added", "20", "=d"),
        ];
        let row = |(class, n, text)| format!(r#"<div class="{class}" data-n="{n}">{text}</div>"#);
        assert_eq!(html, rows.map(row).concat());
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

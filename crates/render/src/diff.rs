//! A diff as rows that wrap. Signs and line numbers are drawn by the style sheet, so a selection
//! holds only code.

use crate::escape::text;

pub fn html(diff: &str) -> String {
    let mut html = String::from(r#"<div class="diff">"#);
    // The next line's number before and after the change, where a hunk's heading has said.
    let (mut old, mut new) = (None, None);
    let take = |next: &mut Option<u64>| next.inspect(|number| *next = number.checked_add(1));
    for line in diff.lines() {
        let (class, number, rest) = match line.split_at_checked(1) {
            Some(("+", rest)) => ("added", take(&mut new), rest),
            Some(("-", rest)) => ("removed", take(&mut old), rest),
            Some((" ", rest)) => ("same", take(&mut old).and(take(&mut new)), rest),
            Some(("\\", rest)) => ("remark", None, rest),
            Some(("@", _)) => {
                let first = |sign| line.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
                (old, new) = (first(" -"), first(" +"));
                ("hunk", None, line.splitn(3, "@@").nth(2).unwrap_or_default())
            }
            _ => {
                (old, new) = (None, None);
                ("remark", None, line)
            }
        };
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        html += &format!(r#"<div class="{class}" data-n="{number}">{}</div>"#, text(rest));
    }
    html + "</div>"
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_are_numbered_from_their_hunk() {
        let html = super::html("@@ -9,2 +19,2 @@ fn a\n b\n--c\n++d\n");
        let rows = [
            ("hunk", "", " fn a"),
            ("same", "19", "b"),
            ("removed", "10", "-c"),
            ("added", "20", "+d"),
        ];
        let row = |(class, n, text)| format!(r#"<div class="{class}" data-n="{n}">{text}</div>"#);
        assert!(html.contains(&rows.map(row).concat()), "{html}");
    }
}

//! Reads the text of an agent's answer, and the question that the answer may end with.

use crate::page::Row;

/// Text that is indented at least this far is the program's own notice, and not part of a message.
pub(crate) const NOTICE_INDENT: usize = 12;

/// The rows of an entry without their bullets, and without the program's notices.
pub(crate) fn spoken<'r>(entry: &'r [Row]) -> impl DoubleEndedIterator<Item = &'r str> {
    let rows = entry.iter().filter(|row| row.indent() < NOTICE_INDENT);
    rows.map(|row| {
        row.text.trim_start_matches(['●', '⏺', '•', '✦', '∷', '■', '⎿', '┃', ' ', '\u{a0}'])
    })
}

/// The question that an answer ends with. A list of alternatives may follow the question.
pub(crate) fn closing_question(answer: &[Row]) -> Option<String> {
    let lines: Vec<_> = spoken(answer).collect();
    let is_list = |line: &str| {
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        line.starts_with("- ") || rest.len() < line.len() && rest.starts_with(['.', ')'])
    };
    let paragraphs = lines.rsplit(|line| line.is_empty());
    let last =
        paragraphs.into_iter().find(|lines| lines.first().is_some_and(|first| !is_list(first)))?;
    let text = last.iter().take_while(|line| !is_list(line)).copied().collect::<Vec<_>>().join(" ");
    // A question inside quotation marks is not the agent's own.
    let is_own = |at: &usize| {
        let quoted = text[..*at].matches(['"', '“', '”', '`']).count() % 2 == 1;
        !quoted && text[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    let end = text.rmatch_indices('?').map(|(at, _)| at).find(is_own)?;
    let start = [". ", "! ", "? "].iter().filter_map(|stop| text[..end].rfind(stop)).max();
    Some(text[start.map_or(0, |at| at + 2)..=end].to_owned())
}

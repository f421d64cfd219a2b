//! What agents say at the foot of their screens, and write in no transcript.

use std::sync::LazyLock;

use model::Line;

use crate::{Screen, rules::Pattern};

/// An agent's footer is within this many rows of text from the end.
const FOOTER_ROWS: usize = 7;

/// The percentage of the agent's context that is left.
pub fn context_left(screen: &Screen) -> Option<u8> {
    static HINT: LazyLock<Pattern> = LazyLock::new(|| {
        let pattern = "([0-9]{1,3})% (context left|until auto-compact|context used)\
                       |(?:until auto-compact: |Context low \\()([0-9]{1,3})%";
        Pattern::new(pattern)
    });
    let rows = screen.rows.iter().rev().filter(|row| !row.is_blank()).take(FOOTER_ROWS);
    rows.map(Line::text).filter(|row| row.contains('%')).find_map(|row| {
        let found = HINT.captures(&row)?;
        let percent: u8 = found.get(1).or(found.get(3))?.as_str().parse().ok()?;
        let is_used = found.get(2).is_some_and(|words| words.as_str().ends_with("used"));
        if is_used { 100_u8.checked_sub(percent) } else { Some(percent.min(100)) }
    })
}

/// The keys of an optional survey, if `row` lists its answers, as `1: Bad  2: Fine  0: Dismiss` does.
/// Claude Code shows such a survey over its input box, and reads the keys from that box.
pub(crate) fn survey_keys_in(row: &str) -> Option<Vec<char>> {
    let answers: Vec<_> = row.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    let key = |answer: &&str| answer.split_once(": ")?.0.parse().ok();
    let is_optional = answers.last()?.ends_with(": Dismiss") || row.ends_with("t ask again");
    is_optional.then(|| answers.iter().map(key).collect())?
}

/// The keys of the survey that the agent shows, if it shows one.
pub fn survey_keys(screen: &Screen) -> Option<Vec<char>> {
    screen.rows.iter().rev().find_map(|row| survey_keys_in(row.text().trim_end()))
}

/// The messages that wait for a working agent. The agent lists each message behind `↳`, under a
/// heading.
pub fn queued(screen: &Screen) -> Vec<String> {
    let (mut messages, mut in_list, mut in_message) = (Vec::<String>::new(), false, false);
    for row in screen.rows.iter().map(Line::text) {
        let text = row.trim();
        match (text.strip_prefix("↳ "), messages.last_mut()) {
            (Some(start), _) if in_list => {
                messages.push(start.to_owned());
                in_message = true;
            }
            (_, Some(message))
                if in_message && row.starts_with("    ") && !text.contains(" edit last ") =>
            {
                message.extend([" ", text]);
            }
            // A heading may wrap.
            _ if in_list && !in_message && row.starts_with("  ") => {}
            _ => {
                let headings = ["• Messages to be submitted", "• Queued"];
                (in_list, in_message) =
                    (headings.iter().any(|heading| text.starts_with(heading)), false);
            }
        }
    }
    messages
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen(text: &str) -> Screen {
        Screen { rows: text.lines().map(Line::plain).collect(), ..Screen::default() }
    }

    #[test]
    fn the_context_that_is_left_is_read_in_each_wording() {
        for hint in [
            "8% context left",
            "8% until auto-compact",
            "92% context used",
            "Context low (8% remaining)",
        ] {
            assert_eq!(
                context_left(&screen(&format!("❯\n  ? for shortcuts   {hint}"))),
                Some(8),
                "{hint}"
            );
        }
        assert_eq!(context_left(&screen("coverage is 8% now")), None);
    }

    #[test]
    fn only_arrows_under_a_queues_heading_are_queued_messages() {
        let text = "  ↳ a result\n• Messages to be submitted after next tool call (press esc to\n  send)\n  ↳ one\n    more\n  ↳ two\n──\n  ↳ other";
        assert_eq!(queued(&screen(text)), ["one more", "two"]);
    }
}

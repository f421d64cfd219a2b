//! Reads a conversation's last turn from one screen: whether the turn shows work, and how it ended.

use std::slice::from_ref;

use model::{Status, Style};

use super::{frame, input::InputBox, look::Look};
use crate::{
    Verdict,
    answer::closing_question,
    page::{Row, is_muted, is_red, is_red_color, trim_end, words},
    verdict::PREVIEW_LINES,
};

/// How many rows above the input box a spinner can stand. Tips and task lists come between.
const SPINNER_ROWS: usize = 3;

/// How much of a message must stand at the start of a row, for the row to be that message.
const MESSAGE_CHARS: usize = 20;

/// A notice that says that a turn was interrupted is at most this long.
const NOTICE_ROWS: usize = 2;
const NOTICE_CHARS: usize = 40;

/// A sign on the screen that the program is working. The weakest sign comes first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Sign {
    /// A key to interrupt with is named above the input box. A greeting may name that key too.
    Hint,
    Spinner,
    /// Such a key or a spinner shows in or under the input box, where nothing is quoted.
    Footer,
    /// A rule of the agent's profile says that the agent is working.
    Rule,
}

/// The rows since the person's last message.
pub(super) struct Turn<'a> {
    /// The rows without sidebars, but with any bars at their left.
    pub rows: Vec<Row<'a>>,
    /// Whether the person's message was found. If not, `rows` is all that the screen shows.
    pub has_message: bool,
    /// Whether the message that was found is the very message that was seen to be sent.
    pub is_after_sent: bool,
}

/// Whether the row starts like a message from the person.
pub(super) fn is_message(look: &Look, row: &Row) -> bool {
    match look.layout().filter(|layout| layout.user.is_set()) {
        Some(layout) => layout.user.is_match(&row.text),
        None => look.rules.program.user_message.is_match(&row.text) && !is_red_entry(from_ref(row)),
    }
}

impl<'a> Turn<'a> {
    /// The last turn in `rows`. `sent` is what was last seen to leave the input box.
    pub fn last(look: &Look, rows: &[Row<'a>], sent: Option<&str>) -> Self {
        let start = sent.and_then(|sent| sent.lines().next()).map(|line| {
            let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
            line.chars().take(MESSAGE_CHARS).collect::<String>()
        });
        let is_sent = |row: &Row| {
            let text = row.text.trim_start_matches(|c: char| !c.is_alphanumeric());
            // An answer may start with the same words, but it goes on differently.
            let goes_on = |rest: &str| rest.is_empty() || rest.starts_with("  ");
            start.as_ref().filter(|start| !start.is_empty()).is_some_and(|start| {
                text.strip_prefix(start.as_str())
                    .is_some_and(|rest| goes_on(rest) || start.chars().count() == MESSAGE_CHARS)
            })
        };
        let sent = rows.iter().rposition(is_sent);
        // After the sent message, a bar is no sign of another message, because some programs put a
        // bar beside their answers too.
        let is_later = |row: &Row| {
            is_message(look, row)
                && !(sent.is_some()
                    && row.trimmed().starts_with(|c| frame::BARS.contains(c))
                    && look.agent.is_none())
        };
        let message = rows.iter().rposition(is_later).max(sent);
        let own = &rows[message.map_or(0, |at| at + 1)..];
        let is_noise =
            |row: &Row| look.layout().is_some_and(|layout| layout.noise.is_match(&row.text));
        let tidy = |row: &Row<'a>| match frame::is_border(row) || is_noise(row) {
            true => row.cropped(0),
            false => frame::main_column(row, look.page.width),
        };
        let own: Vec<Row> = own.iter().map(tidy).collect();
        Self {
            rows: trim_end(&own).to_vec(),
            has_message: message.is_some(),
            is_after_sent: sent.is_some() && message == sent,
        }
    }

    /// The turn's paragraphs. A bullet also starts a new entry, and so does a red row under a row
    /// that is not red.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &[Row<'a>]> {
        let has_text = |row: &Row| row.text.contains(char::is_alphanumeric);
        let has_bullet = |row: &Row| {
            let mark = row.trimmed().split(' ').next().unwrap_or_default();
            row.indent() < 4
                && !mark.is_ascii()
                && !mark.contains(|c: char| {
                    c.is_alphanumeric() || frame::BARS.contains(c) || "└⎿".contains(c)
                })
        };
        let turns_red = |above: &Row, row: &Row| {
            row.is_flush() && is_red_entry(from_ref(row)) && !is_red_entry(from_ref(above))
        };
        let entries = self.rows.chunk_by(move |above, row| {
            has_text(above) && has_text(row) && !has_bullet(row) && !turns_red(above, row)
        });
        entries.filter(move |entry| has_text(&entry[0]))
    }

    /// The strongest sign of work near the input box.
    pub fn sign_of_work(
        &self,
        look: &Look,
        below: &[Row],
        input: Option<&InputBox>,
    ) -> Option<Sign> {
        let patterns = &look.rules.program;
        let spins = |row: &Row| patterns.spinner.is_match(&frame::inside(row).text);
        let hints = |row: &Row| patterns.stop_hint.is_match(&row.text);
        // While something is typed, Escape may only close a list of completions.
        let is_typing = input.is_some_and(|input| input.draft.is_some());
        let header = input.and_then(|input| input.header(look));
        if below.iter().chain(header).any(|row| spins(row) || hints(row) && !is_typing) {
            return Some(Sign::Footer);
        }
        let reach = if input.is_some() { SPINNER_ROWS } else { 2 * SPINNER_ROWS };
        let last = || {
            self.rows.iter().rev().filter(|row| row.text.contains(char::is_alphabetic)).take(reach)
        };
        last().any(spins).then_some(Sign::Spinner).or(last().any(hints).then_some(Sign::Hint))
    }

    /// The entries that say something, and are not token counts, timings or advice.
    fn spoken<'s>(&'s self, look: &'s Look) -> impl DoubleEndedIterator<Item = &'s [Row<'a>]> {
        let patterns = &look.rules.program;
        self.entries().filter(|entry| {
            let is_faint = entry
                .iter()
                .flat_map(|row| row.glyphs(0))
                .all(|(c, style)| is_muted(style) || !c.is_alphabetic());
            let is_aside =
                is_faint || entry.iter().all(|row| patterns.status_line.is_match(&row.text));
            !is_aside || error(look, entry).is_some() || is_interruption(look, entry)
        })
    }

    /// How the turn ended. Returns `None` if the turn shows no answer, error or notice.
    pub fn ending(&self, look: &Look) -> Option<Verdict> {
        let mut last = self.spoken(look).rev().peekable();
        let Some(&entry) = last.peek() else {
            // Some programs draw all of an answer in grey.
            let says_more = |entry: &[Row]| {
                !entry.iter().all(|row| {
                    look.rules.program.status_line.is_match(&row.text)
                        || look.rules.program.spinner.is_match(&row.text)
                })
            };
            return self
                .entries()
                .any(says_more)
                .then(|| Verdict::new(Status::Done, "finished", "general.finished"));
        };
        // An error may take several paragraphs, and the first paragraph says what went wrong.
        let errors: Vec<_> = last.map_while(|entry| Some((entry, error(look, entry)?))).collect();
        if is_interruption(look, entry) {
            return Some(Verdict::new(Status::Idle, "interrupted", "general.interrupted"));
        }
        if let Some((_, text)) = errors.last() {
            return Some(failure(look, text));
        }
        if entry.iter().all(|row| look.rules.program.spinner.is_match(&row.text))
            && self.spoken(look).count() == 1
        {
            return None;
        }
        // A `[y/N]` further up has had its answer.
        let was_answered = entry
            .iter()
            .any(|row| look.rules.program.confirm.is_match(&row.text) && !row.text.ends_with('?'));
        Some(match closing_question(entry).filter(|_| !was_answered) {
            Some(asked) => Verdict {
                question: true,
                ..Verdict::new(Status::Done, &format!("asks: {asked}"), "general.finished")
            },
            None => Verdict::new(Status::Done, "finished", "general.finished"),
        })
    }

    pub fn preview(&self, look: &Look) -> Vec<String> {
        let rows = self.spoken(look).next_back().unwrap_or_default();
        let last = &rows[rows.len().saturating_sub(PREVIEW_LINES)..];
        last.iter().map(|row| without_bullet(&row.text).to_owned()).collect()
    }
}

fn without_bullet(text: &str) -> &str {
    let text = text.trim_start();
    let (mark, rest) = text.split_once(' ').unwrap_or_default();
    if mark.is_empty() || mark.contains(char::is_alphanumeric) { text } else { rest.trim_start() }
}

/// Whether the entry's bullet or most of its first row is red. A diff's removed lines are not
/// errors.
pub(super) fn is_red_entry(entry: &[Row]) -> bool {
    let red = |style: Style| is_red(style) || style.bg.is_some_and(is_red_color);
    entry.first().is_some_and(|row| {
        let is_diff =
            row.text.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('-');
        let has_red_mark =
            row.glyphs(0).next().is_some_and(|(c, style)| !c.is_alphanumeric() && red(style));
        !is_diff
            && (has_red_mark
                || 2 * row.glyphs(0).filter(|(_, style)| red(*style)).count()
                    > row.glyphs(0).count())
    })
}

/// The words of an entry that reports an error.
pub(super) fn error(look: &Look, entry: &[Row]) -> Option<String> {
    let text = words(&entry.iter().map(frame::inside).collect::<Vec<_>>());
    (is_red_entry(entry) || look.rules.program.error.is_match(&text))
        .then(|| without_bullet(&text).to_owned())
}

pub(super) fn failure(look: &Look, error: &str) -> Verdict {
    let status =
        look.rules.program.http_status.captures(error).and_then(|found| found.first_group());
    let reason = status.map_or(error.to_owned(), |status| format!("API error {}", status.as_str()));
    Verdict::new(Status::Failed, &reason, "general.error")
}

/// Whether the entry says that the person stopped the turn, or turned a request down.
fn is_interruption(look: &Look, entry: &[Row]) -> bool {
    let is_struck_out = entry[0].glyphs(0).any(|(_, style)| style.has(Style::STRIKE));
    let is_notice = entry.len() <= NOTICE_ROWS || error(look, entry).is_some();
    let text = words(&entry.iter().map(frame::inside).collect::<Vec<_>>());
    // A short notice may also follow the cut-off answer with no gap.
    let ends_in_notice = entry.last().is_some_and(|row| {
        row.width() <= NOTICE_CHARS && look.rules.program.interruption.is_match(&row.text)
    });
    is_struck_out || ends_in_notice || is_notice && look.rules.program.interruption.is_match(&text)
}

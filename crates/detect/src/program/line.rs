//! Questions that are asked on one line, with the cursor after them.

use std::hash::{DefaultHasher, Hash, Hasher};

use model::{PromptKind, Style};

use super::options;
use crate::{
    Evidence, Rules, Verdict,
    dialog::{Controls, Dialog},
    job::Job,
    page::{Page, Row, is_faint},
    verdict::{Basis, Reading},
};

/// How many lines above a question are shown with the question.
const DETAIL_LINES: usize = 12;

/// The marks that end a question when half an answer has been typed after it.
const ANSWER_MARKS: [&str; 6] = [": ", "? ", "：", "？", "؟ ", "؟"];

/// The screen down to the cursor, with wrapped rows joined.
pub(super) struct Lines {
    pub above: Vec<String>,
    /// The cursor's line, up to the cursor.
    pub typed: String,
    /// The row on which the cursor's line starts.
    pub row: usize,
}

impl Lines {
    pub fn new(rules: &Rules, page: &Page) -> Self {
        // A row that is ruled or padded to the full width has not wrapped.
        let wraps = |row: &Row, next: &Row| {
            row.width() >= page.width
                && !["==", "--", "__", "──", "!!", "%]"].iter().any(|end| row.text.ends_with(end))
                && rules.shell.prompt.find(&next.text).is_none_or(|found| found.as_str().len() <= 2)
        };
        let mut lines = Self { above: Vec::new(), typed: String::new(), row: 0 };
        for pair in page.rows[..=page.cursor.row].windows(2) {
            lines.typed.push_str(&pair[0].text);
            if !wraps(&pair[0], &pair[1]) {
                lines.above.push(std::mem::take(&mut lines.typed));
                lines.row = pair[1].number;
            }
        }
        lines.typed.push_str(&page.rows[page.cursor.row].before(page.cursor.column));
        lines.join_indented_answer(rules);
        lines
    }

    /// Joins a `(y/n)` question with its answer, if the answer is typed two lines further down
    /// after an indent.
    fn join_indented_answer(&mut self, rules: &Rules) {
        let word = self.typed.trim_start();
        if let [.., question, gap] = &self.above[..]
            && gap.is_empty()
            && word.len() < self.typed.len()
            && word.chars().all(char::is_alphabetic)
            && rules.program.yes_no.is_match(question)
        {
            self.typed = format!("{question} {word}");
            self.above.truncate(self.above.len() - 2);
        }
    }
}

pub(super) struct Ask {
    pub reading: Reading,
    /// False for a line that could as well be a label before some slow work.
    pub certain: bool,
}

pub(super) fn ask(
    rules: &Rules,
    page: &Page,
    lines: &Lines,
    job: &Job,
    evidence: &Evidence,
) -> Option<Ask> {
    let patterns = &rules.program;
    let canonical = evidence.tty.is_none_or(|tty| tty.canonical);
    let hidden = evidence.tty.is_some_and(|tty| tty.canonical && !tty.echo);
    // A shell that has the terminal in line mode, and has started nothing, is usually in `read`.
    let in_builtin = job.is_shell && job.only_shells && canonical && evidence.tty.is_some();
    let reading = job.reading.unwrap_or(in_builtin);
    let elsewhere = canonical && job.reading == Some(false);
    if !reading && job.names.iter().any(|name| patterns.never_asks.is_match(name)) {
        return None;
    }

    // A script may end its question with a newline, and then read.
    let fresh_line = lines.typed.trim().is_empty();
    let may_read = reading || job.reading.is_none() && job.only_shells;
    let asks_for_key = |line: &str| {
        !job.has_another_terminal
            && patterns.confirm.find_last(line).is_some_and(|found| found.end() == line.len())
    };
    let (line, above) = match lines.above.split_last() {
        _ if !fresh_line => (&lines.typed, &lines.above[..]),
        Some(split) if may_read && (canonical || asks_for_key(split.0)) => split,
        _ => return None,
    };
    if fresh_line && rules.shell.prompt.is_match(line) && !job.is_shell {
        return None;
    }
    let confirm = patterns.confirm.find_last(line).filter(|found| {
        let rest = &line[found.end()..];
        rest.is_empty() || !fresh_line && !elsewhere && !rest.trim().contains(' ')
    });
    let label = line.trim_end();
    let looks_asked = patterns.question.is_match(label) && !patterns.progress.is_match(label);
    // A terminal that echoes would show a password. So whatever the words say, such a program is
    // not asking for a password.
    let echoes = evidence.tty.is_some_and(|tty| tty.canonical && tty.echo);
    let styled = styled_question(page, lines).filter(|_| !canonical && !fresh_line);
    let names_secret = match styled {
        Some(end) => {
            patterns.secret.is_match(&format!("{}:", line[..end].trim_end_matches([' ', ':', '›'])))
        }
        None => patterns.secret.is_match(label),
    };
    let named_secret = names_secret && !echoes && confirm.is_none() && (hidden || !fresh_line);
    let secret = named_secret && (hidden || !elsewhere)
        || hidden && confirm.is_none() && (reading && !fresh_line || looks_asked && !elsewhere);
    let select = rules.shell.select.find(line).filter(|_| !fresh_line);
    // If a program is reading, the text before its cursor is its question, in any language.
    let is_filter = job.only_shells || job.names.iter().any(|name| patterns.filter.is_match(name));
    let is_prompt =
        reading && canonical && (line.ends_with(|c: char| c == ' ' || !c.is_ascii()) || !is_filter);

    let own_command = fresh_line && rules.shell.prompt.is_match(line);
    let end = match confirm {
        _ if own_command => return None,
        _ if secret => line.rfind(':').map_or(line.len(), |at| at + 1),
        Some(found) => found.end(),
        None if elsewhere => return None,
        None if let Some(select) = select => select.end(),
        None if let Some(end) = styled => end,
        None if fresh_line && job.reading == Some(true) && job.only_shells && !label.is_empty() => {
            line.len()
        }
        None if fresh_line && !(reading && label.ends_with(['?', ':'])) => return None,
        None if fresh_line && job.names.contains(&"cat") => return None,
        None if looks_asked => line.len(),
        // Half an answer may stand after the question.
        None => {
            match ANSWER_MARKS.iter().filter_map(|mark| Some(line.rfind(mark)? + mark.len())).max()
            {
                Some(end)
                    if reading
                        || !canonical
                            && (line.starts_with("? ") || job.is_shell && job.only_shells) =>
                {
                    end
                }
                None if is_prompt => line.len(),
                _ => return None,
            }
        }
    };
    let (question, typed) = (line[..end].trim(), line[end..].trim());
    // With the cursor hidden, what follows a question is its default.
    let typed = if page.cursor.visible { typed } else { "" };
    let below: Vec<String> =
        page.content().iter().skip(page.cursor.row + 1).map(|row| row.text.clone()).collect();
    let (items, listed) = match secret {
        true => (Vec::new(), 0),
        false => options::of(rules, question, above, &below),
    };
    let kind = match items.is_empty() {
        _ if secret => PromptKind::Secret,
        true => PromptKind::Text,
        false => PromptKind::Choice,
    };
    let wants_enter = canonical || items.is_empty() || select.is_some();
    let controls = if wants_enter { Controls::Line } else { Controls::RawLine };
    let mut dialog = Dialog::new(kind, controls, items);
    dialog.question = question.to_owned();
    dialog.detail = detail(rules, &above[..above.len() - listed]);
    dialog.typed = if secret { String::new() } else { typed.to_owned() };
    let mut place = DefaultHasher::new();
    let row = lines.row as u64 + u64::from(evidence.screen.scrolled);
    (row, page.alternate).hash(&mut place);
    dialog.context = place.finish();

    let draft = Some(dialog.typed.clone()).filter(|typed| !typed.is_empty());
    let (rule, basis, certain) = match confirm {
        _ if secret => ("program.secret", Basis::Other, true),
        Some(_) => ("program.confirm", Basis::Confirmation, true),
        None => ("program.question", Basis::Other, !dialog.items.is_empty() || styled.is_some()),
    };
    let verdict = Verdict { draft, ..Verdict::asking(dialog, rule) };
    Some(Ask { reading: Reading::from(verdict).based_on(basis), certain })
}

/// Where the question ends on a line that a prompt library drew. Such a line has `? `, the question
/// in bold, and perhaps a faint default. Typed text has another style.
fn styled_question(page: &Page, lines: &Lines) -> Option<usize> {
    let row = &page.rows[page.cursor.row];
    // The number of an option may be typed in the question's own style.
    let end = lines.typed.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (_, own) = row
        .glyphs(2)
        .next()
        .filter(|_| lines.typed.starts_with("? ") && lines.row == row.number)?;
    let typed = lines.typed.char_indices().zip(row.styles()).skip(2);
    let mut typed = typed
        .filter(|((_, c), style)| *c != ' ' && *c != '›' && *style != own && !is_faint(*style));
    own.has(Style::BOLD).then(|| typed.next().map_or(end, |((at, _), _)| at))
}

/// The command that asks the question, and that command's last output.
fn detail(rules: &Rules, above: &[String]) -> Option<String> {
    let shown = &above[above.len().saturating_sub(DETAIL_LINES)..];
    let start = shown.iter().rposition(|line| rules.shell.prompt.is_match(line)).unwrap_or(0);
    Some(shown[start..].join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
}

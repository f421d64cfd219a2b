//! Questions that are asked on one line, with the cursor after them.

use std::hash::{DefaultHasher, Hash, Hasher};

use model::PromptKind;

use crate::{
    Evidence, Rules, Verdict,
    dialog::{Controls, Dialog, Item},
    job::Job,
    page::{Page, Row},
};

/// How many lines above a question are shown with it.
const DETAIL_LINES: usize = 12;

/// The screen down to the cursor, with wrapped rows joined.
pub(super) struct Lines {
    pub above: Vec<String>,
    /// The cursor's line, up to the cursor.
    pub typed: String,
    /// The row on which that line starts.
    pub row: usize,
}

impl Lines {
    pub fn new(rules: &Rules, page: &Page) -> Self {
        // A row that is ruled or padded to the full width has not wrapped.
        let wraps = |row: &Row, next: &Row| {
            row.width() >= page.width
                && !["==", "--", "__", "──", "!!", "%]"].iter().any(|end| row.text.ends_with(end))
                && rules.shell.prompt.find(&next.text).is_none_or(|found| found.len() <= 2)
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
        lines
    }
}

pub(super) struct Ask {
    pub verdict: Verdict,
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
    // A shell that has the terminal in line mode, and has started nothing, is as a rule in `read`.
    let in_builtin = job.is_shell && job.only_shells && canonical && evidence.tty.is_some();
    let reading = job.reading.unwrap_or(in_builtin);
    let elsewhere = canonical && job.reading == Some(false);
    if !reading && job.names.iter().any(|name| patterns.never_asks.is_match(name)) {
        return None;
    }

    // A script may end its question with a newline, and then read.
    let fresh_line = lines.typed.trim().is_empty();
    let (line, above) = match lines.above.split_last() {
        _ if !fresh_line => (&lines.typed, &lines.above[..]),
        Some(split) if canonical && (reading || job.reading.is_none() && job.only_shells) => split,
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
    let named_secret = patterns.secret.is_match(label) && (hidden || !fresh_line);
    let secret = named_secret && (hidden || !elsewhere)
        || hidden && confirm.is_none() && (reading && !fresh_line || looks_asked && !elsewhere);

    let own_command = fresh_line && rules.shell.prompt.is_match(line);
    let end = match confirm {
        _ if own_command => return None,
        _ if secret => line.rfind(':').map_or(line.len(), |at| at + 1),
        Some(found) => found.end(),
        None if elsewhere => return None,
        None if fresh_line && job.reading == Some(true) && job.only_shells && !label.is_empty() => {
            line.len()
        }
        None if fresh_line && !(reading && label.ends_with(['?', ':'])) => return None,
        None if fresh_line && job.names.contains(&"cat") => return None,
        None if looks_asked => line.len(),
        // Half an answer may stand after the question.
        None => match [": ", "? "].iter().filter_map(|mark| line.rfind(mark)).max() {
            Some(at) if reading || !canonical && line.starts_with("? ") => at + 2,
            None if reading && canonical && line.ends_with(' ') => line.len(),
            _ => return None,
        },
    };
    let (question, typed) = (line[..end].trim(), line[end..].trim());
    let (items, listed) = match secret {
        true => (Vec::new(), 0),
        false => options(rules, question, above),
    };
    let kind = match items.is_empty() {
        _ if secret => PromptKind::Secret,
        true => PromptKind::Text,
        false => PromptKind::Choice,
    };
    let controls = if canonical || items.is_empty() { Controls::Line } else { Controls::RawLine };
    let mut dialog = Dialog::new(kind, controls, items);
    dialog.question = question.to_owned();
    dialog.detail = detail(rules, &above[..above.len() - listed]);
    dialog.typed = if secret { String::new() } else { typed.to_owned() };
    let mut place = DefaultHasher::new();
    let row = lines.row as u64 + u64::from(evidence.screen.scrolled);
    (row, page.alternate).hash(&mut place);
    dialog.context = place.finish();

    let draft = Some(dialog.typed.clone()).filter(|typed| !typed.is_empty());
    let (rule, certain) = match confirm {
        _ if secret => ("program.secret", true),
        Some(_) => ("program.confirm", true),
        None => ("program.question", listed > 0),
    };
    Some(Ask { verdict: Verdict { draft, ..Verdict::asking(dialog, rule) }, certain })
}

/// The answers that a question offers, and how many of the lines above it list them.
fn options(rules: &Rules, question: &str, above: &[String]) -> (Vec<Item>, usize) {
    let item = |word: &str| Item::new(&rules.menu, word, &word.to_lowercase());
    if rules.program.implied_yes_no.is_match(question) {
        return (vec![item("y"), item("n")], 0);
    }
    let is_word =
        |word: &&str| (1..=6).contains(&word.len()) && word.chars().all(char::is_alphabetic);
    let groups = question.rsplit(['[', ']', '(', ')', ' ']);
    let mut groups = groups.map(|group| group.trim_end_matches(['?', ':']).split(['/', ',', '|']));
    let offered = groups.find_map(|words| {
        let words: Vec<_> = words.filter(is_word).collect();
        let yes = words.iter().any(|word| rules.menu.allow.is_match(word));
        (yes && words.len() > 1).then_some(words)
    });
    if let Some(words) = offered {
        // `git add -p` gives `j` and `J` different meanings. Elsewhere a capital marks the default.
        let exact = |word: &&str| Item::new(&rules.menu, word, word);
        let items = words.iter().map(|word| if words.len() > 2 { exact(word) } else { item(word) });
        return (items.collect(), 0);
    }

    let entries = |line: &str| -> Option<Vec<(u16, String)>> {
        let cells = line.split(['\t']).flat_map(|cell| cell.split("  ")).map(str::trim);
        let entry = |cell: &str| {
            let (number, label) = cell.split_once(") ").or(cell.split_once(". "))?;
            Some((number.parse().ok()?, label.to_owned()))
        };
        let found: Option<Vec<_>> = cells.filter(|cell| !cell.is_empty()).map(entry).collect();
        found.filter(|found| !found.is_empty())
    };
    let rows: Vec<_> = above.iter().rev().map_while(|line| entries(line)).collect();
    let mut listed = rows.concat();
    listed.sort();
    let counts_up = listed.iter().zip(1..).all(|((number, _), expected)| *number == expected);
    if listed.len() < 2 || !counts_up {
        return (Vec::new(), 0);
    }
    let items =
        listed.iter().map(|(number, label)| Item::new(&rules.menu, label, &number.to_string()));
    (items.collect(), rows.len())
}

/// The command that asks, and what it printed last.
fn detail(rules: &Rules, above: &[String]) -> Option<String> {
    let shown = &above[above.len().saturating_sub(DETAIL_LINES)..];
    let start = shown.iter().rposition(|line| rules.shell.prompt.is_match(line)).unwrap_or(0);
    Some(shown[start..].join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
}

//! Judges a conversation by its last turn and by the footer under the input box.

use model::Status;

use super::view::Chat;
use crate::{
    Evidence, Verdict,
    answer::{NOTICE_INDENT, closing_question, spoken},
    page::{Row, gist, is_red, lines, trim_end, words},
    reports::paused_reason,
    rules::{Layout, Region},
    verdict::{Basis, PREVIEW_LINES, Reading, Source, Weight},
};

/// The rows since one of the person's messages, split into entries.
struct Turn<'r, 'a> {
    rows: &'r [Row<'a>],
    entries: Vec<&'r [Row<'a>]>,
    closing: &'r [Row<'a>],
}

impl<'r, 'a> Turn<'r, 'a> {
    fn new(layout: &Layout, rows: &'r [Row<'a>]) -> Self {
        let has_bar = |row: &Row| layout.panel.is_match(&row.text);
        let same_entry = |above: &Row, row: &Row| {
            !layout.block.is_match(&row.text)
                && (row.is_blank() || has_bar(above) == has_bar(row))
                && !(layout.panel.is_set() && layout.block.is_match(&above.text) && row.is_blank())
                && !(has_bar(above) && row.is_blank())
        };
        let entries = rows.chunk_by(same_entry).map(trim_end).filter(|entry| !entry.is_empty());
        let mut entries: Vec<_> = entries.collect();
        let closing = entries.pop_if(|entry| layout.closing.is_match(&words(*entry)));
        Self { rows, entries, closing: closing.unwrap_or_default() }
    }

    fn last(&self) -> &'r [Row<'a>] {
        self.entries.last().copied().unwrap_or_default()
    }

    /// The agent's last message, whose start may have scrolled off the top.
    fn answer(&self, layout: &Layout) -> Option<&'r [Row<'a>]> {
        let is_open = |entry: &&[Row]| !layout.closing.is_match(entry[0].trimmed());
        self.entries.iter().copied().rev().take_while(is_open).find(|entry| {
            entry.iter().find(|row| !row.is_blank()).is_some_and(|first| {
                let headless =
                    first.number <= 2 && first.indent() >= 2 && first.indent() < NOTICE_INDENT;
                layout.answer.is_match(&first.text)
                    || headless
                        && !layout.block.is_match(&first.text)
                        && !first.trimmed().starts_with('┃')
            })
        })
    }

    fn is_alert(&self) -> bool {
        self.last().iter().flat_map(|row| row.glyphs(0)).take(2).any(|(_, style)| is_red(style))
    }
}

pub(super) fn read(layout: &Layout, chat: &Chat, evidence: &Evidence) -> Reading {
    let rows = conversation(layout, &chat.transcript);
    let mut rest = &rows[..];
    let (turn, mut reading) = loop {
        let opening = rest.iter().rposition(|row| layout.user.is_match(&row.text));
        // A message that has scrolled off stays pinned to the first row, over the answer.
        let turn = Turn::new(
            layout,
            &rest[opening.map_or(0, |at| at + usize::from(rest[at].number == 0))..],
        );
        let ruled = paused(layout, chat).or_else(|| by_rules(layout, &turn, chat, evidence));
        match opening.filter(|at| layout.aside.is_match(&rest[*at].text)) {
            Some(at) if ruled.is_none() && turn.answer(layout).is_none() => rest = &rest[..at],
            _ => {
                let reading = ruled.unwrap_or_else(|| by_shape(layout, &turn, chat));
                break (turn, reading);
            }
        }
    };

    let verdict = &mut reading.verdict;
    let said = turn.answer(layout).filter(|_| verdict.status != Status::Failed);
    verdict.preview = preview(
        said.unwrap_or(turn.last()),
        said.is_some() || !turn.closing.is_empty() || verdict.status == Status::Failed,
    );
    if verdict.status == Status::Done
        && let Some(question) = said.and_then(closing_question)
    {
        let asked = Verdict::new(Status::Done, &format!("asks: {question}"), "");
        (verdict.question, verdict.reason) = (true, asked.reason);
    }
    verdict.accepts_text = chat.input.is_some();
    verdict.mode = layout.mode_in(&format!("{}\n{}", chat.label, chat.footer));
    verdict.draft = chat.input.as_ref().and_then(|input| input.draft.clone());
    reading
}

/// The transcript without the opening greeting, tips and task lists.
fn conversation<'a>(layout: &Layout, rows: &[Row<'a>]) -> Vec<Row<'a>> {
    let start = match rows.iter().rposition(|row| layout.banner.is_match(&row.text)) {
        Some(at) => {
            at + rows[at..].iter().take_while(|row| !layout.block.is_match(&row.text)).count()
        }
        None => 0,
    };
    rows[start..].iter().filter(|row| !layout.noise.is_match(&row.text)).cloned().collect()
}

fn paused(layout: &Layout, chat: &Chat) -> Option<Reading> {
    let until = layout.paused.captures(&chat.footer)?.get(1).map_or("", |time| time.as_str());
    let verdict = Verdict::new(Status::Running, &paused_reason(until), "agent.paused");
    Some(Verdict { is_paused: true, source: Source::Rule, ..verdict }.into())
}

fn by_rules(layout: &Layout, turn: &Turn, chat: &Chat, evidence: &Evidence) -> Option<Reading> {
    let (all, last, closing) = (lines(turn.rows), words(turn.last()), words(turn.closing));
    layout.rules.iter().find_map(|rule| {
        let text = match rule.region {
            Region::Title => &evidence.title,
            Region::Footer => &chat.footer,
            Region::Placeholder => &chat.input.as_ref()?.placeholder,
            Region::Turn => &all,
            Region::Last => &last,
            Region::Alert if turn.is_alert() => &last,
            Region::Closing => &closing,
            Region::Alert | Region::Output | Region::Complaint => return None,
        };
        let weight = match rule.status {
            _ if rule.keep => Weight::Blind,
            // A title that announces a dialog stays for a moment after the dialog has closed.
            Status::Waiting if rule.region == Region::Title => Weight::Passing,
            Status::Idle => Weight::Passing,
            _ => Weight::Firm,
        };
        Some(Reading { weight, ..Verdict::by_rule(rule, text)?.into() })
    })
}

/// The verdict when no rule matches. An answer means that the turn has finished, unless a draft or
/// a narrow pane hides the hint that would show that the agent is still working.
fn by_shape(layout: &Layout, turn: &Turn, chat: &Chat) -> Reading {
    if turn.answer(layout).is_none() {
        return Reading::passing(Verdict::new(Status::Idle, "ready", "agent.ready"))
            .based_on(Basis::NoTurn);
    }
    let draft = chat.input.as_ref().and_then(|input| input.draft.as_deref());
    let typing = draft.is_some_and(|draft| layout.hiding_draft.is_match(draft));
    let hidden = typing || layout.cut.is_match(&chat.footer) && !chat.footer.contains("? for");
    Reading {
        weight: if hidden { Weight::Unfinished(gist(turn.rows)) } else { Weight::Passing },
        ..Verdict::new(Status::Done, "finished", "agent.answered").into()
    }
}

fn preview(entry: &[Row], worth_reading: bool) -> Vec<String> {
    let lines = spoken(entry).rev().filter(|line| worth_reading && !line.is_empty());
    let mut lines: Vec<_> = lines.take(PREVIEW_LINES).map(str::to_owned).collect();
    lines.reverse();
    lines
}

//! Reads any program that is no agent: shells, tests, builds, and whatever asks a question.

mod line;
mod outcome;
pub(crate) mod report;
mod shell;

use std::time::Duration;

use model::Status;

use self::line::Lines;
pub(crate) use self::{report::Report, shell::Finished};
use crate::{
    Evidence, Exit, Rules, Verdict,
    job::Job,
    menu,
    page::{Page, Row, gist, trim_end, words},
    rules::Region,
    verdict::{PREVIEW_LINES, Reading},
};

/// How long a line that only looks like a question must stand before it counts as one.
const DOUBT: Duration = Duration::from_millis(700);

/// How many rows at the end of the screen count as a program's footer.
const FOOTER_ROWS: usize = 6;

/// `finished` is the job that last ran in this pane, if one was seen to.
pub(crate) fn read(
    rules: &Rules,
    page: &Page,
    job: &Job,
    evidence: &Evidence,
    finished: Option<&Finished>,
) -> Reading {
    let lines = Lines::new(rules, page);
    if shell::is_at_prompt(rules, page, &lines, job, evidence) {
        return shell::read(rules, page, &lines, evidence, finished);
    }
    let mut reading = busy(rules, page, &lines, job, evidence);
    reading.verdict.preview = preview(page.content());
    reading
}

fn busy(rules: &Rules, page: &Page, lines: &Lines, job: &Job, evidence: &Evidence) -> Reading {
    let patterns = &rules.program;
    let canonical = evidence.tty.is_some_and(|tty| tty.canonical);
    let open = |name: &str, rule| Verdict::new(Status::Idle, &format!("{name} is open"), rule);
    if let Some(name) = job.names.iter().find(|name| !canonical && patterns.viewer.is_match(name)) {
        return open(name, "program.viewer").into();
    }
    if let Some(verdict) =
        menu(rules, page).filter(|_| !(canonical && page.cursor.visible && page.cursor.column == 0))
    {
        return verdict.into();
    }
    let content = page.content();
    let footer = words(&content[content.len().saturating_sub(FOOTER_ROWS)..]);
    let ruled = patterns.rules.iter().find_map(|rule| {
        rule.judge(if rule.region == Region::Title { &evidence.title } else { &footer })
    });
    let asked = line::ask(rules, page, lines, job, evidence);
    let is_repl = patterns.repl.is_match(&lines.typed) && job.reading != Some(false)
        || !canonical && patterns.repl.is_match(&lines.typed);
    let mut running =
        Verdict::new(Status::Running, &format!("{} is running", job.title), "program.running");
    match (asked, ruled) {
        (Some(ask), _) if ask.certain => ask.verdict.into(),
        (_, Some(verdict)) => verdict.into(),
        _ if job.is_shell && rules.shell.continuation.is_match(&lines.typed) => {
            Verdict::new(Status::Waiting, "the command is not complete", "shell.continuation")
                .into()
        }
        _ if is_repl && page.cursor.visible => open(&job.title, "program.repl").into(),
        _ if page.alternate && !canonical && !job.names.contains(&"watch") => {
            Reading::passing(open(&job.title, "program.full-screen"))
        }
        (Some(ask), _) if job.reading == Some(true) && canonical || evidence.quiet_for >= DOUBT => {
            ask.verdict.into()
        }
        (Some(_), _) => {
            running.recheck_in = Some(DOUBT - evidence.quiet_for);
            running.into()
        }
        // A shell is between a command and its next prompt for a moment.
        (None, _) if job.is_shell => {
            // The command may start without a word.
            running.recheck_in = (evidence.quiet_for < shell::NOTABLE).then_some(DOUBT);
            Reading::passing(running)
        }
        (None, _) => {
            // A program may print its question first and turn to the terminal a moment later.
            let unsettled = page.cursor.column > 0 && evidence.quiet_for < DOUBT;
            running.recheck_in = unsettled.then(|| DOUBT - evidence.quiet_for);
            running.into()
        }
    }
}

/// A menu at the end of the screen that has a selection and names its keys, or follows a question.
pub(crate) fn menu(rules: &Rules, page: &Page) -> Option<Verdict> {
    let is_border = |row: &Row| row.is_rule("─╭╮╰╯┌┐└┘") || row.trimmed() == "└";
    let rows = page.content().iter().filter(|row| !is_border(row));
    let rows: Vec<_> = rows.map(|row| row.unframed('│').unframed('┃')).collect();
    let rows = trim_end(&rows);
    let menu = menu::find(&rules.menu, page, rows)?;
    let end = menu::hint_start(&rules.menu, rows).unwrap_or(rows.len());
    let head = trim_end(&rows[..menu.start]);
    let asked = head.iter().rposition(|row| row.trimmed().starts_with(['?', '◆']));
    let start = crate::page::last_paragraph(head).max(head.len().saturating_sub(2));
    let question = words(&head[asked.filter(|at| *at >= start).unwrap_or(start)..]);
    let at_end = rows[menu.end.min(end)..end].iter().filter(|row| !row.is_blank()).count() <= 1;
    let holds_keys = !page.cursor.visible || page.cursor.column > 0 || page.alternate;
    let announced = !menu.hint.is_empty()
        || rules.menu.hint.is_match(&question)
        || !page.cursor.visible && (question.starts_with('?') || question.ends_with('?'));
    if !(at_end && announced && (holds_keys || !menu.hint.is_empty()))
        || menu.dialog.selected.is_none()
        || menu.dialog.items.len() < 2
    {
        return None;
    }
    let mut dialog = menu.dialog;
    dialog.question = question.trim_start_matches(['?', '◆', ' ']).to_owned();
    dialog.context = gist(head);
    dialog.editing = false;
    Some(Verdict::asking(dialog, "program.menu"))
}

/// The verdict on a pane whose program has ended.
pub(crate) fn dead(page: &Page, exit: &Exit) -> Verdict {
    let (status, reason) = match exit {
        Exit::Status(0) => (Status::Done, "exited with status 0".to_owned()),
        Exit::Status(code) => (Status::Failed, format!("exited with status {code}")),
        Exit::Signal(signal) => (Status::Failed, format!("killed by signal {signal}")),
        Exit::Unknown => (Status::Idle, "has ended".to_owned()),
    };
    let rows = page.content();
    let notice = rows.last().is_some_and(|row| row.text.starts_with("Pane is dead"));
    Verdict {
        accepts_text: false,
        preview: preview(&rows[..rows.len() - usize::from(notice)]),
        ..Verdict::new(status, &reason, "pane.dead")
    }
}

/// The last few rows that have text.
pub(crate) fn preview(rows: &[Row]) -> Vec<String> {
    let rows = rows.iter().rev().filter(|row| !row.is_blank()).take(PREVIEW_LINES);
    let mut lines: Vec<_> = rows.map(|row| row.text.clone()).collect();
    lines.reverse();
    lines
}

/// Whether the cursor stands at something like a shell's prompt.
pub(crate) fn shows_a_shell(rules: &Rules, page: &Page) -> bool {
    page.cursor.visible && rules.shell.prompt.is_match(&Lines::new(rules, page).typed)
}

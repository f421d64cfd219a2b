//! Reads any program that is no agent: shells, tests, builds, and whatever asks a question.

mod git_patch;
mod line;
mod options;
mod outcome;
pub(crate) mod pinentry;
mod preview;
mod prompt;
pub(crate) mod report;
mod shell;

use std::time::Duration;

use model::Status;

use self::line::Lines;
pub(crate) use self::{preview::preview, prompt::Prompts, report::Report, shell::Finished};
use crate::{
    Evidence, Exit, Rules, Verdict,
    job::Job,
    page::{Page, words},
    rules::Region,
    verdict::{Basis, Reading},
};

/// How long a line that only looks like a question must stand before it counts as a question.
const DOUBT: Duration = Duration::from_millis(700);

/// How many rows at the end of the screen count as a program's footer.
const FOOTER_ROWS: usize = 6;

/// Reads the screen of an ordinary program. `finished` is the last job that was seen to run in this
/// pane.
pub(crate) fn read(
    rules: &Rules,
    page: &Page,
    job: &Job,
    evidence: &Evidence,
    finished: Option<&Finished>,
    prompts: &Prompts,
) -> Reading {
    let lines = Lines::new(rules, page);
    let mut reading = if shell::is_searching(rules, page, &lines, job, evidence) {
        let verdict = Verdict::new(Status::Idle, "a history search is open", "shell.search");
        Verdict { accepts_text: false, ..verdict }.into()
    } else if shell::is_at_prompt(rules, page, &lines, job, evidence) {
        return shell::read(rules, page, &lines, evidence, finished, prompts);
    } else {
        busy(rules, page, &lines, job, evidence)
    };
    reading.verdict.preview = preview(page.content());
    if reading.basis == Basis::Running {
        reading.verdict.is_draft_unsure =
            may_hide_a_draft(rules, page, &lines, job, evidence, prompts);
    }
    let is_filter = || job.names.iter().any(|name| rules.program.filter.is_match(name));
    let has_printed = || lines.above.last().is_some_and(|line| prompts.find(rules, line).is_none());
    reading.verdict.may_be_typed_ahead = !job.is_shell
        && (!lines.typed.is_empty() || has_printed() && !job.reading.unwrap_or_else(is_filter));
    reading
}

/// Learns from a screen on which a shell may be at its prompt.
pub(crate) fn note_prompt(
    rules: &Rules,
    page: &Page,
    job: &Job,
    evidence: &Evidence,
    prompts: &mut Prompts,
) {
    prompts.latest = None;
    if (job.is_shell || job.has_another_terminal) && !page.alternate && page.cursor.visible {
        let lines = Lines::new(rules, page);
        if !job.is_shell || shell::is_at_prompt(rules, page, &lines, job, evidence) {
            prompts.note(&lines, evidence);
        }
    }
}

/// Whether a shell may hold unsent text, in a pane that seems to be running something.
fn may_hide_a_draft(
    rules: &Rules,
    page: &Page,
    lines: &Lines,
    job: &Job,
    evidence: &Evidence,
    prompts: &Prompts,
) -> bool {
    let (Some(tty), is_blank) = (evidence.tty, lines.typed.trim().is_empty()) else { return false };
    match (job.is_shell, tty.canonical) {
        // The shell's line editor is on an empty line, such as the last line of a longer command.
        (true, false) => job.only_shells && lines.above.iter().any(|line| !line.is_empty()),
        (true, true) => tty.echo && !is_blank,
        (false, false) if job.has_another_terminal && page.cursor.visible && !is_blank => {
            let unsent = prompts.unsent(rules, lines, "", evidence);
            unsent.is_unsure || unsent.text.is_some()
        }
        (false, _) => false,
    }
}

fn busy(rules: &Rules, page: &Page, lines: &Lines, job: &Job, evidence: &Evidence) -> Reading {
    let patterns = &rules.program;
    let canonical = evidence.tty.is_some_and(|tty| tty.canonical);
    let open = |name: &str, rule| Verdict::new(Status::Idle, &format!("{name} is open"), rule);
    if let Some(name) = job.names.iter().find(|name| !canonical && patterns.viewer.is_match(name)) {
        return open(name, "program.viewer").into();
    }
    let content = page.content();
    let footer = words(&content[content.len().saturating_sub(FOOTER_ROWS)..]);
    let ruled = patterns.rules.iter().find_map(|rule| {
        Verdict::by_rule(rule, if rule.region == Region::Title { &evidence.title } else { &footer })
    });
    let asked = line::ask(rules, page, lines, job, evidence);
    let is_repl = patterns.repl.is_match(&lines.typed) && job.reading != Some(false)
        || !canonical && patterns.repl.is_match(&lines.typed);
    let mut running =
        Verdict::new(Status::Running, &format!("{} is running", job.title), "program.running");
    match (asked, ruled) {
        (Some(ask), _) if ask.certain => ask.reading,
        (_, Some(verdict)) => verdict.into(),
        _ if job.is_shell
            && let Some(prompt) = rules.shell.continuation.find(&lines.typed) =>
        {
            let verdict =
                Verdict::new(Status::Waiting, "the command is not complete", "shell.continuation");
            shell::with_draft(verdict, page, lines, Some(prompt.end())).into()
        }
        _ if is_repl && page.cursor.visible => {
            let prompt_end = patterns
                .repl
                .find(&lines.typed)
                .filter(|prompt| prompt.as_str().ends_with(' '))
                .map(|prompt| prompt.end());
            shell::with_draft(open(&job.title, "program.repl"), page, lines, prompt_end).into()
        }
        _ if page.alternate && !canonical && !job.names.contains(&"watch") => {
            Reading::passing(open(&job.title, "program.full-screen")).based_on(Basis::FullScreen)
        }
        (Some(ask), _) if job.reading == Some(true) && canonical || evidence.quiet_for >= DOUBT => {
            ask.reading
        }
        (Some(_), _) => {
            running.recheck_in = Some(DOUBT - evidence.quiet_for);
            Reading::from(running).based_on(Basis::Running)
        }
        // A shell is between a command and its next prompt for a moment.
        (None, _) if job.is_shell => {
            // The command may start without printing anything, so look again soon.
            running.recheck_in = (evidence.quiet_for < shell::NOTABLE).then_some(DOUBT);
            Reading::passing(running).based_on(Basis::Running)
        }
        (None, _) => {
            // A program may print its question first and turn to the terminal a moment later.
            let unsettled = page.cursor.column > 0 && evidence.quiet_for < DOUBT;
            running.recheck_in = unsettled.then(|| DOUBT - evidence.quiet_for);
            Reading::from(running).based_on(Basis::Running)
        }
    }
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

/// Whether the cursor stands at something like a shell's prompt.
pub(crate) fn shows_a_shell(rules: &Rules, page: &Page) -> bool {
    page.cursor.visible && rules.shell.prompt.is_match(&Lines::new(rules, page).typed)
}

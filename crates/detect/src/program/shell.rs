//! Reads a shell that is at its prompt. Only the last command counts.

use std::time::Duration;

use model::Status;

use super::{
    line::Lines,
    outcome,
    preview::preview,
    prompt::{Prompts, Unsent},
    report::Report,
};
use crate::{
    Evidence, Rules, Verdict,
    command_line::{bare_command, short_command},
    job::Job,
    page::{Page, is_faint, is_red},
    verdict::Reading,
};

/// A command that succeeds sooner than this, such as `ls`, leaves the pane idle and not done,
/// unless it is a test or a build.
pub(super) const NOTABLE: Duration = Duration::from_secs(2);

/// What a shell reports for a command that was ended by Ctrl-C, a closed pager, or Ctrl-Z on
/// macOS and Linux.
const STOPPED_BY_HAND: [i32; 4] = [130, 141, 146, 148];

/// A job that was seen running, and has ended since.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub title: String,
    pub took: Duration,
}

pub(super) fn is_searching(
    rules: &Rules,
    page: &Page,
    lines: &Lines,
    job: &Job,
    evidence: &Evidence,
) -> bool {
    let has_history = job.is_shell || job.is_interpreter || job.has_another_terminal;
    let edits_a_line = evidence.tty.is_some_and(|tty| !tty.canonical) && !page.alternate;
    let mut rows = page.rows[lines.row..].iter().take(page.cursor.row - lines.row + 2);
    has_history && edits_a_line && rows.any(|row| rules.shell.search.is_match(&row.text))
}

pub(super) fn is_at_prompt(
    rules: &Rules,
    page: &Page,
    lines: &Lines,
    job: &Job,
    evidence: &Evidence,
) -> bool {
    let (line, patterns) = (&lines.typed, &rules.program);
    if rules.shell.select.is_match(line) {
        return false;
    }
    let looks_like_one = rules.shell.prompt.is_match(line);
    let raw = evidence.tty.is_none_or(|tty| !tty.canonical);
    if !job.is_shell {
        // The job may show a shell that is behind ssh, sudo or a container's client.
        let is_viewer = job.names.iter().any(|name| patterns.viewer.is_match(name));
        let is_repl = patterns.repl.is_match(line);
        let waits = raw && !page.alternate && page.cursor.visible;
        return looks_like_one && waits && !is_repl && !is_viewer;
    }
    // Only `sh` leaves the terminal in line mode at its prompt. In other shells, line mode means
    // that `read` is running.
    let has_editor = job.names.iter().any(|name| ["bash", "zsh", "fish"].contains(name));
    let asks = || {
        let confirms =
            patterns.confirm.find_last(line).is_some_and(|found| line.len() - found.end() <= 3);
        let shell = &rules.shell;
        let mut above = lines.above.iter().rev();
        let command = above.clone().find(|line| shell.prompt.is_match(line));
        let reads = command.is_some_and(|command| shell.asking.is_match(command))
            && line.split(' ').any(|word| word.ends_with([':', '?']))
            && !shell.loose_prompt.is_match(line);
        let continues = shell.continuation.is_match(line)
            && (above.find(|line| !shell.continuation.is_match(line)))
                .is_some_and(|line| shell.prompt.is_match(line));
        confirms || patterns.secret.is_match(line) || reads || continues
    };
    let is_fish_read = evidence.title.starts_with("read ") && job.names.contains(&"fish");
    match raw {
        true => looks_like_one || !line.trim().is_empty() && !asks() && !is_fish_read,
        false => looks_like_one && (!has_editor || !patterns.confirm.is_match(line)),
    }
}

pub(super) fn read(
    rules: &Rules,
    page: &Page,
    lines: &Lines,
    evidence: &Evidence,
    finished: Option<&Finished>,
    prompts: &Prompts,
) -> Reading {
    let prompt = prompts.find(rules, &lines.typed);
    let (typed_command, output) = last_command(rules, lines, prompt);
    // The pane option stays after its shell has ended, and a nested shell may not set it, so the
    // report counts only if it names this shell.
    let own = |report: &Report| {
        let same_process = evidence.foreground.as_ref().is_none_or(|job| job.group == report.pid);
        same_process && evidence.command.contains(report.shell)
    };
    let report = Report::parse(&evidence.shell_report).filter(own);

    let reported =
        report.as_ref().map(|report| report.command).filter(|command| !command.is_empty());
    let finished = finished.filter(|job| match typed_command {
        Some(typed) => job.title.split(' ').any(|word| typed.contains(word)),
        // The command's line has scrolled off, unless the screen was cleared.
        None => !output.is_empty(),
    });
    let command = reported.or(typed_command).or(finished.map(|job| job.title.as_str()));
    let parts: Vec<_> = parts(command.unwrap_or_default()).collect();
    let quoting = !parts.is_empty() && parts.iter().all(|part| rules.shell.viewer.is_match(part));
    let build = parts.iter().rfind(|part| rules.shell.build.is_match(part));
    let main =
        build.or(parts.iter().rfind(|part| !rules.shell.viewer.is_match(part))).or(parts.last());
    let name = main.map_or("the last command".to_owned(), |part| short_command(part));
    // The line above a prompt such as `❯` may be the prompt's own first line, in any wording.
    let above = lines.row.checked_sub(1).map(|at| &page.rows[at]);
    let may_be_two_lines = prompt.is_some_and(|prompt| rules.shell.second_line.is_match(prompt))
        && above.is_some_and(|row| {
            let is_coloured = row.glyphs(0).next().is_some_and(|(_, style)| style.fg.is_some());
            output.ends_with(&row.text)
                && (is_coloured || output.ends_with(&format!("\n\n{}", row.text)))
        });
    let printed = outcome::read(rules, &output, quoting).or_else(|| {
        let (rest, _) = output.rsplit_once('\n').filter(|_| may_be_two_lines)?;
        outcome::read(rules, rest.trim_end(), quoting)
    });

    let (status, rule) = match (&report, &printed) {
        // A program may catch Ctrl-C, and then exit with any status.
        (_, Some(printed)) if printed.rule.status == Status::Idle => {
            (Status::Idle, printed.rule.id.as_str())
        }
        (Some(report), _) => (
            by_report(
                report,
                build.is_some() || printed.as_ref().is_some_and(|p| p.rule.status == Status::Done),
            ),
            "shell.report",
        ),
        (None, _) if prompt.is_some_and(|prompt| prompt.contains("[SIGINT]")) => {
            (Status::Idle, "shell.prompt-status")
        }
        (None, Some(printed)) => (printed.rule.status, printed.rule.id.as_str()),
        (None, None)
            if command.is_some()
                && (prompt.is_some_and(shows_failure) || has_turned_red(page, lines)) =>
        {
            (Status::Failed, "shell.prompt-status")
        }
        (None, None) if build.is_some() => (Status::Done, "shell.build"),
        (None, None) if !quoting && finished.is_some_and(|job| job.took >= NOTABLE) => {
            (Status::Done, "shell.long-job")
        }
        (None, None) => (Status::Idle, "shell.prompt"),
    };
    let summary =
        printed.filter(|printed| printed.rule.status == status).map(|printed| printed.summary);
    let summary = summary.filter(|summary| !summary.is_empty());
    let reason = match (status, summary, &report) {
        (Status::Failed, Some(summary), _) => format!("{name} failed: {summary}"),
        (Status::Failed, None, Some(report)) => {
            format!("{name} failed with status {}", report.status)
        }
        (Status::Failed, None, None) => format!("{name} failed"),
        (Status::Done, Some(summary), _) => format!("{name} passed: {summary}"),
        (Status::Done, None, Some(report)) => format!("{name} finished in {}", spoken(report.took)),
        (Status::Done, None, None) => format!("{name} finished"),
        (_, Some(summary), _) => format!("{name} {summary}"),
        _ => "at the shell prompt".to_owned(),
    };
    let verdict = Verdict {
        preview: preview(&page.rows[..lines.row]),
        ..Verdict::new(status, &reason, rule)
    };
    let Unsent { text, is_unsure } = prompts.unsent(rules, lines, after_cursor(page), evidence);
    Verdict { draft: text, is_draft_unsure: is_unsure, ..with_draft(verdict, page, lines, None) }
        .into()
}

/// Adds the draft to `verdict`. `prompt_end` is where the prompt ends on the cursor's line.
pub(super) fn with_draft(
    verdict: Verdict,
    page: &Page,
    lines: &Lines,
    prompt_end: Option<usize>,
) -> Verdict {
    let after = after_cursor(page);
    let draft = prompt_end.map(|end| format!("{}{after}", &lines.typed[end..]).trim().to_owned());
    let draft = draft.filter(|draft| !draft.is_empty());
    Verdict { draft, after_cursor: after.trim_end().chars().count(), ..verdict }
}

fn by_report(report: &Report, is_build: bool) -> Status {
    match report.status {
        0 if is_build || report.took >= NOTABLE => Status::Done,
        0 => Status::Idle,
        status if STOPPED_BY_HAND.contains(&status) => Status::Idle,
        _ => Status::Failed,
    }
}

/// fish's own prompt ends with the last status, as in `[1]>`, `[0|1]>` or `[SIGSEGV]>`.
fn shows_failure(prompt: &str) -> bool {
    let status = prompt.trim_end().strip_suffix("]>").or(prompt.trim_end().strip_suffix("]#"));
    let status = status.and_then(|text| text.rsplit_once(" [")).map(|(_, status)| status);
    let last = status.and_then(|status| status.rsplit('|').next());
    last.is_some_and(|last| {
        last.starts_with("SIG") || last.parse::<u8>().is_ok_and(|code| code > 0)
    })
}

/// starship, Pure and oh-my-zsh colour the prompt's arrow red after a failure.
fn has_turned_red(page: &Page, lines: &Lines) -> bool {
    let arrow = |at: usize| page.rows[at].glyphs(0).find(|(c, _)| "❯➜".contains(*c));
    arrow(lines.row).is_some_and(|(now, style)| {
        is_red(style)
            && (0..lines.row).filter_map(arrow).any(|(c, style)| c == now && !is_red(style))
    })
}

/// The last command that is still on the screen, and the output after it.
fn last_command<'l>(
    rules: &Rules,
    lines: &'l Lines,
    prompt: Option<&str>,
) -> (Option<&'l str>, String) {
    let shell = &rules.shell;
    let is_known = prompt.is_some_and(|prompt| shell.prompt.is_match(prompt));
    let typed_at = |line: &'l str| -> Option<&'l str> {
        let Some(prompt) = prompt else {
            return line.strip_prefix(lines.typed.trim_end()).map(str::trim);
        };
        let found = match is_known {
            true => shell.prompt.find(line),
            false if line == prompt.trim_end() => return Some(""),
            false if let Some(typed) = line.strip_prefix(prompt) => return Some(typed.trim()),
            false if line.chars().next() == prompt.chars().next() => shell.loose_prompt.find(line),
            false => None,
        };
        found.filter(|found| alike(found.as_str(), prompt)).map(|found| line[found.end()..].trim())
    };
    let two_lines = prompt.is_some_and(|prompt| shell.second_line.is_match(prompt));
    let (mut output, mut over_prompt) = (Vec::new(), true);
    let command = lines.above.iter().rev().find_map(|line| {
        let typed = typed_at(line);
        let is_first_line = two_lines && over_prompt && shell.first_line.is_match(line);
        if typed.is_none() && !is_first_line {
            output.push(line.as_str());
        }
        over_prompt = typed.is_some();
        typed.filter(|typed| !typed.is_empty() && !typed.ends_with("^C"))
    });
    output.reverse();
    (command, output.join("\n").trim_end().to_owned())
}

/// Whether two prompts can belong to the same shell. This rules out output that looks like a
/// prompt, such as `# fail 1`.
fn alike(a: &str, b: &str) -> bool {
    fn marks(prompt: &str) -> (Option<&str>, Option<char>) {
        let account = prompt.split([' ', ':']).find(|word| word.contains('@'));
        (account, prompt.trim_end().chars().last())
    }
    let bare = |prompt: &str| prompt.trim_end().chars().count() == 1;
    let arrows = a.starts_with('➜') && b.starts_with('➜');
    arrows || marks(a) == marks(b) && bare(a) == bare(b)
}

/// The simple commands of a command line.
fn parts(command: &str) -> impl Iterator<Item = String> {
    let mut quote = None;
    let mut last = ' ';
    let separates = move |c: char| {
        match quote {
            Some(open) if open == c => quote = None,
            None if c == '\'' || c == '"' => quote = Some(c),
            _ => {}
        }
        let redirects = std::mem::replace(&mut last, c) == '>';
        quote.is_none() && ";&|".contains(c) && !redirects
    };
    command
        .split(separates)
        .filter_map(without_keywords)
        .map(bare_command)
        .filter(|part| !part.is_empty())
}

/// The command in one piece of a loop or a condition, as in `do make`. `done` and `for …` have no
/// command.
fn without_keywords(part: &str) -> Option<&str> {
    let part = part.trim_start();
    let (first, rest) = part.split_once(' ').unwrap_or((part, ""));
    match first {
        "for" | "select" | "case" | "done" | "fi" | "esac" | "end" | "}" | ")" | "break" => None,
        "do" | "then" | "else" | "elif" | "if" | "while" | "until" | "{" | "(" | "!" => {
            without_keywords(rest)
        }
        _ => Some(part),
    }
}

/// The text that is typed after the cursor. A faint suggestion is left out, and so is a clock that
/// stands apart.
fn after_cursor<'p>(page: &'p Page) -> &'p str {
    let row = &page.rows[page.cursor.row];
    let from = row.before(page.cursor.column).chars().count();
    let suggested = row.glyphs(from).next().is_some_and(|(_, style)| is_faint(style));
    row.after(from).split("  ").next().filter(|_| !suggested).unwrap_or_default()
}

fn spoken(took: Duration) -> String {
    match took.as_secs() {
        0..10 => format!("{:.1} s", took.as_secs_f32()),
        seconds @ 10..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    }
}

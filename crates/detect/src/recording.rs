//! A screen saved to a file: the fixtures of the tests, and what `explain --record` writes.

use model::{Color, Line, Span, Status};
use serde::{Deserialize, Serialize};

use crate::{Evidence, TtyMode, Verdict, command_line::base_name, program::Report};

/// One recorded screen, with the verdict that it should get.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// An agent's id, or `shell`.
    pub agent: String,
    pub width: u16,
    pub height: u16,
    pub command: String,
    pub title: String,
    pub alternate_on: bool,
    pub cursor: (u16, u16),
    pub cursor_visible: bool,
    pub screen: String,
    /// The screen as `capture-pane -e` writes it.
    pub screen_ansi: String,
    pub expected: Status,
    pub situation: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Whether `expected` is a matter of policy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ambiguous: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tty: Option<TtyMode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading_tty: Option<bool>,
}

/// The evidence behind a verdict. Command lines are left out, because they can hold secrets.
pub struct Explanation {
    /// Names and values, in the order to read them in.
    pub facts: Vec<(String, String)>,
    pub recording: Recording,
}

impl Explanation {
    pub fn of(evidence: &Evidence, verdict: &Verdict) -> Self {
        let (screen, foreground) = (&evidence.screen, evidence.foreground.as_ref());
        let options = verdict.prompt.iter().flat_map(|prompt| &prompt.options);
        let recording = Recording {
            agent: verdict.agent.as_ref().map_or("shell".into(), |agent| agent.id.clone()),
            width: screen.width,
            height: screen.rows.len() as u16,
            command: evidence.command.clone(),
            title: evidence.title.clone(),
            alternate_on: screen.alternate,
            cursor: screen.cursor,
            cursor_visible: screen.cursor_visible,
            screen: screen.rows.iter().map(|row| row.text() + "\n").collect(),
            screen_ansi: screen.rows.iter().map(ansi).collect(),
            expected: verdict.status,
            situation: format!("{} (by {})", verdict.reason, verdict.rule),
            options: options.map(|option| option.label.clone()).collect(),
            ambiguous: false,
            tty: evidence.tty,
            reading_tty: foreground.and_then(|group| group.reading_tty),
        };
        let either = |test: bool, yes: &'static str, no| if test { yes } else { no };
        let tty = |tty: TtyMode| {
            let echo = either(tty.echo, "echo", "no echo");
            format!("{}, {echo}", either(tty.canonical, "line mode", "raw"))
        };
        let programs = foreground.map(|group| {
            let names = group.processes.iter().filter_map(|process| process.argv.first());
            names.map(|program| base_name(program)).collect::<Vec<_>>().join(", ")
        });
        let reported = Report::parse(&evidence.shell_report)
            .map(|report| format!("status {} after {:.1?}", report.status, report.took));
        let (column, row) = screen.cursor;
        let shown = either(screen.cursor_visible, "visible", "hidden");
        let facts = [
            ("status", Some(verdict.status.to_string())),
            ("reason", Some(verdict.reason.clone())),
            ("rule", Some(verdict.rule.clone())),
            ("agent", verdict.agent.as_ref().map(|agent| agent.name.clone())),
            ("question", verdict.prompt.as_ref().map(|prompt| prompt.question.clone())),
            ("options", Some(recording.options.join(" | ")).filter(|text| !text.is_empty())),
            ("draft", verdict.draft.as_ref().map(|draft| format!("{draft:?}"))),
            ("free text", Some(either(verdict.accepts_text, "accepted", "refused").into())),
            ("command", Some(evidence.command.clone())),
            ("processes", programs),
            ("title", Some(evidence.title.clone())),
            ("terminal", evidence.tty.map(tty)),
            ("reading it", recording.reading_tty.map(|reads| either(reads, "yes", "no").into())),
            ("cursor", Some(format!("column {column}, row {row}, {shown}"))),
            ("screen", Some(either(screen.alternate, "alternate", "normal").into())),
            ("still for", Some(format!("{:.1?} at the last look", evidence.quiet_for))),
            ("status file", evidence.reports.status_file.map(|state| state.to_string())),
            ("transcript", evidence.reports.transcript.as_ref().map(ToString::to_string)),
            ("shell-init", reported),
            ("exit", evidence.exit.as_ref().map(|exit| format!("{exit:?}"))),
        ];
        let known = facts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        Self { facts: known.collect(), recording }
    }
}

/// One row with its styles as escape sequences.
fn ansi(row: &Line) -> String {
    const ATTRIBUTES: [u8; 7] = [1, 2, 3, 4, 7, 8, 9];
    let color = |layer: u8, color: Option<Color>| match color? {
        Color::Indexed(index) => Some(format!(";{layer};5;{index}")),
        Color::Rgb([r, g, b]) => Some(format!(";{layer};2;{r};{g};{b}")),
    };
    let span = |Span { text, style }: &Span| {
        let set = ATTRIBUTES.iter().enumerate().filter(|(bit, _)| style.has(1 << bit));
        let codes = set.map(|(_, code)| format!(";{code}"));
        let codes: String = codes.chain(color(38, style.fg)).chain(color(48, style.bg)).collect();
        format!("\x1b[0{codes}m{text}")
    };
    row.0.iter().map(span).chain(["\n".to_owned()]).collect()
}

//! Reads the screens of coding agents. Each module finds one agent's input box or dialog.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod question;
mod transcript;

use std::time::Duration;

use model::{Agent, Status, Style};

use crate::{
    Dialog, Evidence, Rules, Verdict,
    job::AGENTS,
    menu,
    page::{Page, Row, is_faint, lines, words},
    program,
    rules::Region,
    verdict::Reading,
};

/// How long an agent's screen may stand still while it starts.
const START_UP: Duration = Duration::from_secs(15);

/// What an agent's screen is made of.
enum View<'a> {
    Chat(Chat<'a>),
    Dialog(Dialog),
    /// Something that holds the keyboard and has no options that can be read. Holds its title.
    Modal(String),
}

/// A conversation with nothing open over it.
struct Chat<'a> {
    transcript: Vec<Row<'a>>,
    /// Missing in a view that only shows the transcript.
    input: Option<Input>,
    footer: String,
}

#[derive(Default)]
struct Input {
    draft: Option<String>,
    placeholder: String,
}

impl Input {
    /// Reads the rows of an input box whose text starts at character `from`.
    fn read(rules: &Rules, agent: Agent, rows: &[Row], from: usize) -> Self {
        let text: Vec<_> = rows.iter().map(|row| row.after(from)).collect();
        let text = text.join("\n").trim().to_owned();
        let styles = || rows.iter().flat_map(|row| row.glyphs(from)).map(|(_, style)| style);
        // The cursor is drawn over a placeholder's first letter.
        let faint = styles().any(is_faint)
            && styles().all(|style| is_faint(style) || style.has(Style::REVERSE));
        let is_placeholder = faint || rules.layout(agent).placeholder.is_match(&text);
        let (typed, placeholder) = if is_placeholder { ("", &*text) } else { (&*text, "") };
        // In shell mode whatever is sent would run as a command, so even an empty box is a draft.
        let shell_mode = rows.first().is_some_and(|row| row.before(from).contains('!'));
        let draft = format!("{}{typed}", if shell_mode { "!" } else { "" });
        Self { draft: Some(draft).filter(|d| !d.is_empty()), placeholder: placeholder.to_owned() }
    }
}

fn view<'a>(rules: &Rules, agent: Agent, page: &Page<'a>) -> Option<View<'a>> {
    match agent {
        Agent::Claude => claude::view(rules, page),
        Agent::Codex => codex::view(rules, page),
        Agent::Gemini => gemini::view(rules, page),
        Agent::Opencode => opencode::view(rules, page),
    }
}

/// Reads the screen of an agent that is known to be there. Nothing if it is not understood.
pub(crate) fn read(
    rules: &Rules,
    agent: Agent,
    page: &Page,
    evidence: &Evidence,
) -> Option<Reading> {
    Some(judge(rules, agent, view(rules, agent, page)?, evidence))
}

/// Reads an agent that only its screen gives away, as behind ssh or in a container.
pub(crate) fn recognise(rules: &Rules, page: &Page, evidence: &Evidence) -> Option<Reading> {
    let views = AGENTS.into_iter().filter_map(|agent| {
        let view = view(rules, agent, page)?;
        // These two have input boxes that nothing else draws.
        let distinct =
            matches!(view, View::Chat(_)) && matches!(agent, Agent::Claude | Agent::Codex);
        let signed = || rules.layout(agent).signature.is_match(&lines(page.content()));
        (distinct || signed()).then_some((agent, view))
    });
    // One agent's input box can pass for another's menu, under an answer that quotes that other.
    let (agent, view) = views.min_by_key(|(_, view)| !matches!(view, View::Chat(_)))?;
    Some(judge(rules, agent, view, evidence))
}

fn judge(rules: &Rules, agent: Agent, view: View, evidence: &Evidence) -> Reading {
    let mut reading = match view {
        View::Chat(chat) => transcript::read(rules, agent, &chat, evidence),
        View::Dialog(dialog) => Verdict::asking(dialog, "agent.dialog").into(),
        View::Modal(title) => {
            let verdict = Verdict::new(Status::Waiting, &title, "agent.modal");
            Reading::passing(Verdict { accepts_text: false, ..verdict })
        }
    };
    reading.verdict.agent = Some(agent);
    reading
}

/// The verdict on an agent whose screen is not understood: it is starting, or has changed its looks.
pub(crate) fn unread(rules: &Rules, agent: Agent, page: &Page, evidence: &Evidence) -> Reading {
    let by_title = rules.layout(agent).rules.iter().filter(|rule| rule.region == Region::Title);
    let filed = |said: &str, status, reason| {
        let verdict = || Verdict::new(status, reason, "agent.status-file");
        (evidence.agent_status() == Some(said)).then(verdict)
    };
    let verdict = (program::menu(rules, page))
        .or_else(|| by_title.into_iter().find_map(|rule| rule.judge(&evidence.title)))
        .or_else(|| filed("waiting", Status::Waiting, "needs an answer"))
        .or_else(|| filed("busy", Status::Running, "working"))
        .or_else(|| by_hint(rules, page))
        .or_else(|| filed("idle", Status::Idle, "shows another view"))
        .unwrap_or_else(|| by_stillness(page, evidence));
    let preview = program::preview(page.content());
    Reading::passing(Verdict { agent: Some(agent), accepts_text: false, preview, ..verdict })
}

/// A screen that ends by naming the keys to choose and to leave with is some kind of dialog.
fn by_hint(rules: &Rules, page: &Page) -> Option<Verdict> {
    let rows = page.content();
    let hint = words(&rows[menu::hint_start(&rules.menu, rows)?..]);
    if let Some(verdict) = rules.program.rules.iter().find_map(|rule| rule.judge(&hint)) {
        return Some(verdict);
    }
    // It may stand under the conversation, whose entries start in the first column.
    let entry =
        rows.iter().rposition(|row| row.is_flush() && !row.text.starts_with(['─', '│', '╭', '╰']));
    let own = &rows[entry.map_or(0, |at| at + 1)..];
    let title =
        own.iter().find(|row| row.text.contains(char::is_alphabetic)).map(|row| row.unframed('│'));
    let title = title.as_ref().and_then(|row| row.trimmed().split("  ").next());
    let verdict = Verdict::new(Status::Waiting, title.unwrap_or("shows a menu"), "agent.modal");
    (page.alternate || !page.cursor.visible).then_some(verdict)
}

/// An agent at work keeps its screen moving, unless it is one that only prints.
fn by_stillness(page: &Page, evidence: &Evidence) -> Verdict {
    let left = START_UP.saturating_sub(evidence.quiet_for);
    let status = if page.alternate && left.is_zero() { Status::Idle } else { Status::Running };
    Verdict {
        recheck_in: Some(left).filter(|left| page.alternate && !left.is_zero()),
        ..Verdict::new(status, "shows no input box", "agent.unread")
    }
}

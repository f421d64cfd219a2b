//! Reads the screens of coding agents. The modules named after an agent find that agent's input box
//! or dialog.

mod claude;
mod claude_form;
mod codex;
mod codex_form;
mod gemini;
mod opencode;
mod question;
mod transcript;
mod view;

use std::{cell::LazyCell, time::Duration};

use model::{Line, Status};

use self::view::{Chat, View};
use crate::{
    Evidence, Rules, Verdict,
    general::{self, Look},
    menu,
    page::{Page, words},
    profile::ScreenReader,
    program,
    rules::{Agent, Region},
    verdict::{Basis, Reading, Weight},
};

/// How long an agent's screen may stand still while it starts.
const START_UP: Duration = Duration::from_secs(15);

fn view<'a>(rules: &Rules, agent: &Agent, page: &Page<'a>) -> Option<View<'a>> {
    let layout = &agent.layout;
    match agent.profile.screen {
        ScreenReader::General => None,
        ScreenReader::Claude => claude::view(rules, layout, page),
        ScreenReader::Codex => codex::view(rules, layout, page),
        ScreenReader::Gemini => gemini::view(rules, layout, page),
        ScreenReader::Opencode => opencode::view(rules, layout, page),
    }
}

/// Reads the screen of an agent that is known to be there. Returns `None` if the screen is not
/// understood.
pub(crate) fn read(
    rules: &Rules,
    agent: &Agent,
    page: &Page,
    evidence: &Evidence,
) -> Option<Reading> {
    Some(judge(agent, view(rules, agent, page)?, evidence))
}

/// Identifies an agent by its screen alone, as is needed behind ssh or in a container.
pub(crate) fn recognise<'a>(look: &Look<'a>) -> Option<&'a Agent> {
    let Look { rules, page, evidence, .. } = *look;
    let text = || format!("{}\n{}", evidence.title, Line::join(&evidence.screen.rows));
    let text = LazyCell::new(text);
    let signed = |agent: &&Agent| agent.layout.signature.is_match(&text);
    let views = rules.agents.iter().filter_map(|agent| {
        let view = view(rules, agent, page)?;
        // An input box can pass for a menu if the answer above the box quotes another agent's
        // screen.
        let is_quoted = || {
            page.cursor.visible
                && match &view {
                    View::Chat(_) => false,
                    View::Dialog(dialog) => !dialog.editing && general::input_box(look).is_some(),
                    View::Covered(_) | View::Modal(_) | View::Page(_) => general::input_box(look)
                        .is_some_and(|input| input.is_framed && input.starts_with_mark),
                }
        };
        (signed(&agent) && !is_quoted()).then_some((agent, matches!(view, View::Chat(_))))
    });
    // A fork has the looks of the agent that it is based on, and a signature of its own besides.
    let by_view = views.min_by_key(|(agent, is_chat)| (!is_chat, agent.profile.based_on.is_none()));
    let by_signature_alone = || {
        let is_interactive = evidence.tty.is_none_or(|tty| !tty.canonical) || !page.cursor.visible;
        let general = rules.agents.iter().filter(|agent| !agent.profile.has_own_reader());
        general.filter(|_| is_interactive).find(signed)
    };
    match by_view {
        Some((agent, true)) => Some(agent),
        _ => by_signature_alone().or(by_view.map(|(agent, _)| agent)),
    }
}

fn judge(agent: &Agent, view: View, evidence: &Evidence) -> Reading {
    let mut reading = match view {
        View::Chat(chat) => transcript::read(&agent.layout, &chat, evidence),
        View::Covered(transcript) => {
            let chat = Chat { transcript, ..Chat::default() };
            let reading = transcript::read(&agent.layout, &chat, evidence);
            let is_at_work = reading.verdict.status.is_at_work();
            Reading { weight: if is_at_work { reading.weight } else { Weight::Blind }, ..reading }
        }
        View::Dialog(dialog) => Verdict::asking(dialog, "agent.dialog").into(),
        View::Page(title) => {
            let verdict = Verdict::new(Status::Idle, &format!("shows {title}"), "agent.page");
            Reading::passing(Verdict { accepts_text: false, ..verdict }).based_on(Basis::Page)
        }
        View::Modal(title) => {
            let verdict = Verdict::new(Status::Waiting, &title, "agent.modal");
            Reading::passing(Verdict { accepts_text: false, ..verdict })
        }
    };
    reading.verdict.agent = Some(agent.profile.clone());
    reading
}

/// The reading of an agent's screen that is not understood. The agent is starting, or has changed
/// its looks.
pub(crate) fn unread(look: &Look, agent: &Agent) -> Reading {
    let Look { rules, page, evidence, .. } = *look;
    let mut title_rules = agent.layout.rules.iter().filter(|rule| rule.region == Region::Title);
    let recognized = general::dialog(look)
        .or_else(|| title_rules.find_map(|rule| Verdict::by_rule(rule, &evidence.title)));
    let (verdict, basis) = if let Some(verdict) = recognized {
        (verdict, Basis::Other)
    } else if let Some(verdict) = by_hint(rules, page) {
        (verdict, Basis::KeyHint)
    } else {
        let may_be_in_a_turn = general::shows_work(look);
        (by_stillness(page, evidence), Basis::Unrecognized { may_be_in_a_turn })
    };
    let preview = program::preview(page.content());
    let agent = Some(agent.profile.clone());
    Reading::passing(Verdict { agent, accepts_text: false, preview, ..verdict }).based_on(basis)
}

/// A screen that ends by naming the keys to choose and to leave with is some kind of dialog.
fn by_hint(rules: &Rules, page: &Page) -> Option<Verdict> {
    let rows = page.content();
    let hint = words(&rows[menu::hint_start(&rules.menu, rows)?..]);
    if let Some(verdict) = rules.program.rules.iter().find_map(|rule| Verdict::by_rule(rule, &hint))
    {
        return Some(verdict);
    }
    // The dialog may stand under the conversation, whose entries start in the first column.
    let entry =
        rows.iter().rposition(|row| row.is_flush() && !row.text.starts_with(['─', '│', '╭', '╰']));
    let own = &rows[entry.map_or(0, |at| at + 1)..];
    let title =
        own.iter().find(|row| row.text.contains(char::is_alphabetic)).map(|row| row.unframed('│'));
    let title = title.as_ref().and_then(|row| row.trimmed().split("  ").next());
    let verdict = Verdict::new(Status::Waiting, title.unwrap_or("shows a menu"), "agent.modal");
    (page.alternate || !page.cursor.visible).then_some(verdict)
}

/// Guesses a status from how long the screen has been still. A full-screen agent keeps its screen
/// moving while it works, so a still screen means idle. An agent that prints line by line can be
/// silent for any length of time.
fn by_stillness(page: &Page, evidence: &Evidence) -> Verdict {
    let left = START_UP.saturating_sub(evidence.quiet_for);
    let status = if page.alternate && left.is_zero() { Status::Idle } else { Status::Running };
    Verdict {
        recheck_in: Some(left).filter(|left| page.alternate && !left.is_zero()),
        ..Verdict::unrecognized(status)
    }
}

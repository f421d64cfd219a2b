//! The general reading, for an interactive program that no code was written for.
//!
//! This reading relies only on what such programs have in common: an input box, a list with one
//! option highlighted, and a screen that moves while they work. A profile can add patterns and
//! rules.

mod activity;
mod buttons;
mod dialog;
mod fields;
mod frame;
mod highlight;
mod input;
mod look;
mod options;
mod question;
mod turn;

use std::time::Duration;

use model::{Keystroke, NamedKey, Status};

pub(crate) use self::{
    activity::Activity, dialog::find as dialog, fields::reason_field, highlight::selected,
    look::Look,
};
use self::{activity::Scene, input::InputBox, turn::Turn};
use crate::{
    Keys, Rules, Verdict,
    page::{Page, Row, lines, words},
    program,
    rules::Region,
    verdict::{Basis, Reading, Source},
};

/// How long the screen of an agent that has shown no input box yet may stand still while it starts.
const START_UP: Duration = Duration::from_secs(15);

/// The input box, if the box shows that it has the keyboard.
pub(crate) fn input_box(look: &Look) -> Option<InputBox> {
    input::find(look).filter(|input| input.has_caret)
}

/// Whether a screen with no input box ends with a spinner, or names a key to interrupt with.
pub(crate) fn shows_work(look: &Look) -> bool {
    Turn::last(look, look.page.content(), None).sign_of_work(look, &[], None).is_some()
}

/// Reads the screen. `plain` reads the same screen as an ordinary program's, and that reading
/// stands unless there is a reason to think that the program converses.
pub(crate) fn read(look: &Look, activity: &mut Activity, plain: impl Fn() -> Reading) -> Reading {
    let Look { rules, agent, page, .. } = *look;
    let input = (input::find(look).or_else(|| activity.find_input_again(look)))
        .filter(|input| input.is_framed || activity.has_input_box() || !look.shows_a_viewer());
    let converses = agent.is_some() || activity.has_input_box();
    let mut reading = match dialog::over(look, input.as_ref(), converses) {
        Some(verdict) => {
            activity.pause();
            verdict.into()
        }
        None => match &input {
            Some(input) if !asks_at_the_cursor(input, &plain) => with_input(look, activity, input),
            _ => without_input(look, activity, plain(), converses),
        },
    };
    activity.note_seen();
    reading.verdict.agent = agent.map(|agent| agent.profile.clone());
    if agent.is_none() && activity.has_input_box() && look.is_raw() {
        let stop = stop_key(rules, page).into_iter().collect();
        reading.verdict.keys = Some(Keys { stop, ..Keys::default() });
    }
    reading
}

/// Some programs ask `[y/N]` on the very line that takes their messages.
fn asks_at_the_cursor(input: &InputBox, plain: impl Fn() -> Reading) -> bool {
    !input.is_framed && !input.starts_with_mark && plain().basis == Basis::Confirmation
}

/// The key that the screen names for interrupting.
fn stop_key(rules: &Rules, page: &Page) -> Option<Keystroke> {
    let hint = page.rows.iter().rev().find_map(|row| rules.program.stop_hint.find(&row.text))?;
    let is_escape = hint.as_str().to_lowercase().starts_with("esc");
    Some(if is_escape { NamedKey::Escape.into() } else { Keystroke::ctrl('c') })
}

fn with_input(look: &Look, activity: &mut Activity, input: &InputBox) -> Reading {
    let rows = look.page.content();
    let above = &rows[..input.rows.start.min(rows.len())];
    let below = &rows[input.rows.end.min(rows.len())..];
    let mode = look.layout().and_then(|layout| layout.mode_in(&words(below)));
    if let Some(mode) = &mode {
        activity.note_mode(mode, look.evidence.clock);
    }
    let mut reading = judge(look, activity, above, below, Some(input));
    reading.verdict.draft = input.draft.clone();
    reading.verdict.mode = mode;
    reading
}

fn without_input(look: &Look, activity: &mut Activity, plain: Reading, converses: bool) -> Reading {
    let Look { page, evidence, .. } = *look;
    if plain.verdict.status == Status::Waiting {
        activity.pause();
        return if converses { about_the_turn(look, activity, plain) } else { plain };
    }
    if !converses {
        // A full-screen program may work in turns too, even though we see no place to type.
        if plain.basis != Basis::FullScreen || look.shows_a_viewer() {
            return plain;
        }
        let mut reading = judge(look, activity, page.content(), &[], None);
        reading.verdict.preview = plain.verdict.preview.clone();
        return if reading.verdict.status == Status::Idle { plain } else { reading };
    }
    let mut reading = judge(look, activity, page.content(), &[], None);
    let verdict = &mut reading.verdict;
    // Text that is typed now would go to whatever the program shows next, which may be a question.
    verdict.accepts_text = look.agent.is_none() && !activity.is_agent_like();
    if !activity.has_input_box() && verdict.status != Status::Running {
        let left = START_UP.saturating_sub(evidence.quiet_for);
        let starting = !page.alternate || !left.is_zero();
        let status = if starting { Status::Running } else { Status::Idle };
        let may_be_in_a_turn = verdict.status == Status::Waiting || shows_work(look);
        reading.basis = Basis::Unrecognized { may_be_in_a_turn };
        *verdict = Verdict {
            recheck_in: Some(left).filter(|left| !left.is_zero()),
            preview: program::preview(page.content()),
            ..Verdict::unrecognized(status)
        };
    }
    reading
}

/// Makes the whole turn the detail of a one-line question, because the turn holds what the question
/// is about.
fn about_the_turn(look: &Look, activity: &Activity, plain: Reading) -> Reading {
    let Some(mut asked) = plain.verdict.dialog.clone().filter(|dialog| !dialog.items.is_empty())
    else {
        return plain;
    };
    let rows = look.page.content();
    let question =
        rows.iter().rposition(|row| asked.question.starts_with(row.trimmed()) && !row.is_blank());
    let above = &rows[..question.unwrap_or(look.page.cursor.row).min(rows.len())];
    let turn = Turn::last(look, above, activity.message());
    asked.detail = frame::text(&turn.rows);
    asked.truncated |= !turn.has_message && look.evidence.screen.scrolled > 0;
    let reason = question::reason(look, &asked);
    Verdict {
        reason: Verdict::new(Status::Waiting, &reason, "").reason,
        dialog: Some(asked),
        ..plain.verdict
    }
    .into()
}

/// Decides the status from the rows `above` and `below` the input box, and from how those rows have
/// changed.
fn judge(
    look: &Look,
    activity: &mut Activity,
    above: &[Row],
    below: &[Row],
    input: Option<&InputBox>,
) -> Reading {
    activity.note_draft(input, look.evidence.clock);
    let conversation = activity.without_label(look, above, input);
    let turn = Turn::last(look, conversation, activity.message());
    let ruled = by_rules(look, &turn, below, input);
    let sign = match &ruled {
        Some(ruled) if ruled.status == Status::Running => Some(turn::Sign::Rule),
        _ => turn.sign_of_work(look, below, input),
    };
    let ending = turn.ending(look);
    let scene = Scene { look, above, below, input, turn: &turn, sign, ending: ending.as_ref() };
    let state = activity.observe(&scene);

    let mut verdict = match (ruled, ending) {
        (Some(ruled), _) if ruled.status.is_at_work() => ruled,
        _ if state.is_working => Verdict {
            source: if sign.is_some() { Source::Rule } else { Source::Other },
            ..Verdict::new(Status::Running, "working", "general.working")
        },
        (Some(ruled), _) => ruled,
        _ if !state.has_had_a_turn => Verdict::new(Status::Idle, "ready", "general.ready"),
        // A bar may mark the answer too. The answer then passes for a message that has had no
        // answer.
        (_, None)
            if state.notice.is_none() && !turn.is_after_sent && turn.entries().next().is_some() =>
        {
            Verdict::new(Status::Done, "finished", "general.finished")
        }
        (_, ending) => (state.notice.or(ending))
            .unwrap_or_else(|| Verdict::new(Status::Idle, "stopped", "general.stopped")),
    };
    verdict.recheck_in = state.recheck_in;
    verdict.accepts_text = verdict.status != Status::Waiting;
    if verdict.preview.is_empty() && state.has_had_a_turn {
        verdict.preview = turn.preview(look);
    }
    match verdict.status {
        Status::Running if input.is_some() => verdict.into(),
        _ => Reading::passing(verdict),
    }
}

/// The first of the profile's rules that matches.
fn by_rules(look: &Look, turn: &Turn, below: &[Row], input: Option<&InputBox>) -> Option<Verdict> {
    look.layout()?.rules.iter().find_map(|rule| {
        Verdict::by_rule(
            rule,
            &match rule.region {
                Region::Title => look.evidence.title.clone(),
                Region::Footer => words(below),
                Region::Placeholder => input?.placeholder.clone(),
                Region::Turn => lines(&turn.rows),
                Region::Last | Region::Closing => words(turn.entries().next_back()?),
                Region::Alert => {
                    words(turn.entries().next_back().filter(|entry| turn::is_red_entry(entry))?)
                }
                Region::Output | Region::Complaint => return None,
            },
        )
    })
}

//! What must hold on any screen.

use detect::{Evidence, Tracker, plan::Plan};
use model::{Answer, Line, Status};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::fixtures::*;

/// Screens with a finished answer, and how far that answer is indented.
const HOSTS: [(&str, &str, usize); 5] = [
    ("claude-done-simple-80x24", "Hello!", 2),
    ("codex-done-80x24", "The cart total", 2),
    ("codex-shaded-done-80x24", "The cart total", 2),
    ("gemini-done-80x24", "The cart total", 2),
    ("opencode-done-80x24", "The cart total", 5),
];

fn quoting(host: usize, quoted: &[Line], scroll: Option<&Index>) -> Evidence {
    let (name, answer, indent) = HOSTS[host];
    let mut evidence = recorded(name);
    let screen = &mut evidence.screen;
    let at = screen.rows.iter().position(|row| row.text().contains(answer)).unwrap() + 1;
    let indented =
        quoted.iter().map(|row| Line([Line::plain(&" ".repeat(indent)).0, row.0.clone()].concat()));
    screen.rows.splice(at..at, indented);
    let off_the_top = scroll.map_or(0, |scroll| scroll.index(at + quoted.len()));
    screen.rows.drain(..off_the_top);
    screen.cursor.1 = screen.cursor.1 + quoted.len() as u16 - off_the_top as u16;
    screen.width = 250;
    evidence
}

fn dialogs() -> Vec<Vec<Line>> {
    let waiting = ALL.iter().filter(|(_, recording)| recording.expected == Status::Waiting);
    waiting.map(|(_, recording)| evidence(recording).screen.rows).collect()
}

#[test]
fn no_recorded_dialog_is_a_prompt_when_an_agent_quotes_it() {
    for dialog in dialogs() {
        for (host, (name, ..)) in HOSTS.iter().enumerate() {
            let verdict = first_sight(&quoting(host, &dialog, None));
            let seen = (verdict.status, verdict.accepts_text, &verdict.prompt);
            assert_eq!(seen, (Status::Done, true, &None), "{name}\n{}", Line::join(&dialog));
        }
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn no_part_of_a_quoted_dialog_is_a_prompt(
        host in 0..HOSTS.len(), pick: Index, from: Index, scroll: Index, remote: bool,
    ) {
        static DIALOGS: std::sync::LazyLock<Vec<Vec<Line>>> = std::sync::LazyLock::new(dialogs);
        let dialog = pick.get(&DIALOGS);
        let mut evidence = quoting(host, &dialog[from.index(dialog.len())..], Some(&scroll));
        if remote {
            behind_ssh(&mut evidence);
        }
        let verdict = first_sight(&evidence);
        let screen = Line::join(&evidence.screen.rows);
        prop_assert!(verdict.prompt.is_none() && verdict.status != Status::Waiting, "{screen}");
    }

    #[test]
    fn no_screen_panics_the_detector_or_a_plan(
        base: Index,
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), any::<Index>(), 0..5u8), 0..8),
        junk in "[ ❯›●┃│╰─╌?$1.:继é\\[\\]y/n\u{a0}\u{301}\t]{0,24}",
        cursor in prop::option::of((0..90u16, 0..45u16)),
        width in prop::option::of(0..90u16),
        command in prop::option::of(prop::sample::select(&["claude", "codex", "gemini", "opencode", "bash", "ssh", ""][..])),
        cooked: bool,
        choices in prop::collection::vec(0..5usize, 0..3),
        text in prop::option::of("a?"),
    ) {
        let mut evidence = evidence(&base.get(&ALL).1);
        let rows = &mut evidence.screen.rows;
        for (at, other, cut, kind) in edits {
            rows.push(Line::default());
            let (at, text) = (at.index(rows.len()), other.get(rows).text());
            let cut = cut.index(text.chars().count() + 1);
            match kind {
                0 => _ = rows.remove(at),
                1 => rows.truncate(at),
                2 => _ = rows.drain(..at),
                3 => rows[at] = Line::plain(&text.chars().skip(cut).collect::<String>()),
                _ => rows[at] = Line::plain(&(text.chars().take(cut).collect::<String>() + &junk)),
            }
        }
        evidence.screen.cursor = cursor.unwrap_or(evidence.screen.cursor);
        evidence.screen.width = width.unwrap_or(evidence.screen.width);
        evidence.tty = if cooked { COOKED } else { RAW };
        if let Some(command) = command {
            (evidence.command, evidence.foreground) = (command.into(), job(command, Some(cooked)));
        }
        let mut tracker = Tracker::default();
        let verdict = tracker.observe(&RULES, &evidence);
        prop_assert!(verdict.prompt.is_none() || verdict.status == Status::Waiting);
        prop_assert_eq!(&tracker.observe(&RULES, &evidence).prompt, &verdict.prompt);
        if let Some(dialog) = &verdict.dialog
            && let Ok(mut plan) = Plan::new(dialog, &Answer { choices, text })
        {
            _ = plan.next(dialog);
        }
    }
}

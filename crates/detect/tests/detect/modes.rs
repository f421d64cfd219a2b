//! The mode that an agent names, on recordings of the real agents.

use std::time::Duration;

use detect::{Evidence, Tracker};
use model::{Line, Status::*};

use crate::fixtures::*;

fn mode_after(recording: &str, change: impl Fn(&mut Vec<Line>)) -> Option<String> {
    let mut evidence = recorded(recording);
    change(&mut evidence.screen.rows);
    first_sight(&evidence).mode
}

#[test]
fn each_agent_s_mode_is_read_where_it_names_it() {
    for (recording, expected) in [
        ("claude-team-lead-done-60x49", Some("Manual")),
        ("claude-perm-bash-80x24", None),
        ("codex-0.120.0-done-80x24", None),
        // The screen says "Shift+Tab to accept edits", which names the next mode.
        ("gemini-done-120x40", None),
        ("opencode-done-120x40", Some("Build")),
        ("kilo-done-80x24", Some("Code")),
        ("copilot-done-80x24", Some("Interactive")),
        ("qwen-done-80x24", Some("Ask")),
        ("cline-done-80x24", Some("Act")),
    ] {
        assert_eq!(mode_after(recording, |_| ()).as_deref(), expected, "{recording}");
    }
}

#[test]
fn the_other_modes_are_read_too_and_never_from_the_conversation() {
    let [gemini, qwen] = ["gemini-done-120x40", "qwen-done-80x24"];
    for (recording, old, new, expected) in [
        (gemini, "Shift+Tab to accept", " auto-accept edits Shift+Tab to plan", "Accept edits"),
        (gemini, "Shift+Tab to accept", " plan Shift+Tab to manual", "Plan"),
        (gemini, "Shift+Tab to accept", " YOLO Ctrl+Y", "YOLO"),
        (qwen, "Ask permissions", "  YOLO mode (shift + tab to cycle)", "YOLO"),
        (qwen, "Ask permissions", "  auto-accept edits (shift + tab to cycle)", "Accept edits"),
        (qwen, "Finished looking", "  ◆ Try plan mode (shift + tab to cycle)", "Ask"),
        ("cline-done-80x24", "○ Plan", " mock (0) $0.00    ● Plan ○ Act (Tab)", "Plan"),
    ] {
        let replace = |rows: &mut Vec<Line>| {
            *rows.iter_mut().rfind(|row| row.text().contains(old)).unwrap() = Line::plain(new);
        };
        assert_eq!(mode_after(recording, replace).as_deref(), Some(expected), "{new}");
    }
}

#[test]
fn a_large_team_does_not_hide_its_lead_s_mode() {
    let teammates = (0..20).map(|number| Line::plain(&format!("  ◯ builder-{number}  idle")));
    let mode = mode_after("claude-team-lead-done-60x49", |rows| rows.extend(teammates.clone()));
    assert_eq!(mode.as_deref(), Some("Manual"));
}

#[test]
fn what_an_agent_says_of_its_new_mode_is_no_turn() {
    let asking = recorded("qwen-idle-80x24");
    let with = |notice: &[&str], footer: &str| {
        let mut evidence = asking.clone();
        let rows = &mut evidence.screen.rows;
        let named = rows.iter().rposition(|row| row.text().contains("Ask permissions")).unwrap();
        rows[named] = Line::plain(&format!("  {footer} (shift + tab to cycle)"));
        let above_box = rows.iter().position(|row| row.text().starts_with("───")).unwrap() - 1;
        rows.splice(above_box..above_box, notice.iter().map(|row| Line::plain(row)));
        evidence.screen.cursor.1 += notice.len() as u16;
        evidence.screen.rows.resize(asking.screen.rows.len(), Line::default());
        evidence
    };
    let notice = ["  ● Auto mode enabled.", "       Safe actions are approved for you."];
    let last = |footer| {
        let mut tracker = Tracker::default();
        let mut look = |millis, notice, footer| {
            let clock = Duration::from_millis(millis);
            tracker.observe(&RULES, &Evidence { clock, ..with(notice, footer) }).status
        };
        look(0, &[], "Ask permissions");
        look(5000, &[], "Ask permissions");
        look(6000, &[], footer);
        look(6100, &notice, footer);
        look(12000, &notice, footer)
    };
    assert_eq!([last("Auto mode"), last("Ask permissions")], [Idle, Done]);
}

//! How an agent's status file and transcript are weighed against its screen.

use std::time::Duration;

use detect::{
    AgentReports, AgentSession,
    AgentState::{self, Resting, TurnEnded, Working},
    Evidence, Process, Tracker,
    recording::Explanation,
};
use model::{Line, Status, TurnOutcome};

use crate::fixtures::*;

const FINISHED: Option<AgentState> = Some(TurnEnded(TurnOutcome::Done));
const FAILED: Option<AgentState> = Some(TurnEnded(TurnOutcome::Failed));
const INTERRUPTED: Option<AgentState> = Some(TurnEnded(TurnOutcome::Interrupted));
const WAITING: Option<AgentState> = Some(AgentState::Waiting);

/// A screen of `agent` that no rule matches.
fn new_look(agent: &str) -> Evidence {
    showing(agent, "A new look\n")
}

fn showing(agent: &str, text: &str) -> Evidence {
    let mut evidence = printed(agent, RAW, None, text);
    evidence.screen.cursor_visible = false;
    evidence
}

fn reporting(
    evidence: Evidence,
    status_file: Option<AgentState>,
    transcript: Option<AgentState>,
) -> Evidence {
    Evidence { reports: AgentReports { status_file, transcript }, ..evidence }
}

fn still_for(millis: u64, evidence: &Evidence) -> Evidence {
    Evidence { quiet_for: Duration::from_millis(millis), ..evidence.clone() }
}

#[test]
fn a_status_files_words_are_parsed_and_an_unknown_word_says_nothing() {
    let states = ["busy", "waiting", "idle", "shell", "dozing"].map(AgentState::from_status_file);
    assert_eq!(states, [Some(Working), WAITING, Some(Resting), Some(Resting), None]);
}

#[test]
fn a_transcript_ends_the_turn_on_a_screen_that_no_rule_matches() {
    for agent in ["claude", "codex", "gemini", "copilot", "qwen"] {
        let alone = first_sight(&still_for(600_000, &new_look(agent)));
        assert_eq!((alone.status, alone.is_unrecognized), (Status::Running, true), "{agent}");
        for (report, status) in
            [(FINISHED, Status::Done), (FAILED, Status::Failed), (INTERRUPTED, Status::Idle)]
        {
            let verdict = first_sight(&reporting(new_look(agent), None, report));
            assert_eq!((verdict.status, &*verdict.rule), (status, "agent.transcript"), "{agent}");
            assert!(!verdict.accepts_text && !verdict.is_unrecognized, "{agent}");
        }
    }
}

#[test]
fn a_transcript_counts_only_once_the_screen_has_been_still_for_longer_than_its_lag() {
    let evidence = reporting(new_look("codex"), None, FINISHED);
    let mut tracker = Tracker::default();
    let early = tracker.observe(&RULES, &still_for(1000, &evidence));
    assert_eq!((early.status, early.recheck_in), (Status::Running, Some(Duration::from_secs(1))));
    let rechecked = tracker.observe(&RULES, &still_for(2000, &evidence));
    assert_eq!((rechecked.status, rechecked.recheck_in), (Status::Done, None));
    let next_turn = tracker.observe(&RULES, &reporting(evidence, None, None));
    assert_eq!(next_turn.status, Status::Running);
}

#[test]
fn a_transcript_that_has_decided_stands_while_the_screen_moves_until_a_new_turn_begins() {
    let mut tracker = Tracker::default();
    let mut status = |millis, transcript| {
        let evidence = still_for(millis, &reporting(new_look("codex"), None, transcript));
        tracker.observe(&RULES, &evidence).status
    };
    assert_eq!([status(2000, FAILED), status(0, FAILED)], [Status::Failed; 2]);
    assert_eq!([status(1500, None), status(1500, FAILED)], [Status::Running; 2]);
}

#[test]
fn a_transcript_says_nothing_without_an_ended_turn_or_a_profile_that_has_a_transcript() {
    for (agent, report) in [
        ("codex", Some(Working)),
        ("codex", WAITING),
        ("codex", Some(Resting)),
        ("crush", FINISHED),
        ("aider", FINISHED),
        ("make", FINISHED),
    ] {
        let verdict = first_sight(&reporting(new_look(agent), None, report));
        assert_eq!(verdict, first_sight(&new_look(agent)), "{agent} {report:?}");
    }
}

#[test]
fn a_transcript_never_contradicts_a_status_file() {
    for (status_file, alone, with_transcript) in [
        (Some(Working), Status::Running, Status::Running),
        (WAITING, Status::Waiting, Status::Waiting),
        (Some(Resting), Status::Idle, Status::Failed),
    ] {
        let status = |transcript| {
            first_sight(&reporting(new_look("claude"), status_file, transcript)).status
        };
        assert_eq!((status(None), status(FAILED)), (alone, with_transcript), "{status_file:?}");
    }
}

#[test]
fn a_transcript_loses_to_a_spinner_on_a_screen_that_is_otherwise_not_recognized() {
    for agent in ["claude", "codex", "qwen"] {
        let spinning = still_for(60_000, &showing(agent, "A new look\n⠹ Thinking…\n"));
        let verdict = first_sight(&reporting(spinning, None, FINISHED));
        assert_eq!((verdict.status, verdict.is_unrecognized), (Status::Running, true), "{agent}");
    }
}

#[test]
fn a_transcript_changes_no_recorded_screen_that_the_rules_understand() {
    for (name, recording) in ALL.iter() {
        let alone = first_sight(&evidence(recording));
        assert_eq!(alone.is_unrecognized, alone.rule == "agent.unread", "{name}");
        let is_guess = alone.is_unrecognized || alone.rule == "agent.streaming";
        for report in [FINISHED, FAILED, INTERRUPTED] {
            let verdict = first_sight(&reporting(evidence(recording), None, report));
            assert_eq!(verdict.accepts_text, alone.accepts_text, "{name}");
            assert!(is_guess || verdict == alone, "{name}");
        }
    }
}

#[test]
fn a_report_ends_an_answer_that_is_only_guessed_to_be_streaming() {
    let streaming = recorded("claude-run-streaming-24x20");
    assert_eq!(first_sight(&streaming).rule, "agent.streaming");
    for (status_file, transcript, lag) in [(Some(Resting), None, 1000), (None, FINISHED, 2000)] {
        let evidence = reporting(streaming.clone(), status_file, transcript);
        let mut tracker = Tracker::default();
        let early = tracker.observe(&RULES, &still_for(0, &evidence));
        assert_eq!(early.status, Status::Running);
        assert_eq!(early.recheck_in, Some(Duration::from_millis(lag)));
        assert_eq!(tracker.observe(&RULES, &still_for(lag, &evidence)).status, Status::Done);
        let typing = tracker.observe(&RULES, &still_for(0, &evidence));
        assert_eq!(typing.status, Status::Done, "the same answer does not start again");
    }
    let busy = reporting(streaming, Some(Working), FINISHED);
    assert_eq!(first_sight(&busy).status, Status::Running);
}

#[test]
fn a_page_that_asks_nothing_stands_against_a_status_file() {
    let page = reporting(recorded("claude-usage-80x24"), WAITING, None);
    assert_eq!(first_sight(&page).status, Status::Idle);
}

#[test]
fn an_agent_in_an_editors_terminal_is_done_once_it_has_worked() {
    let mut editor = printed("nvim", RAW, None, "~\n~");
    let claude = Process { pid: 7, argv: vec!["claude".into()] };
    editor.foreground.as_mut().unwrap().nested.push(claude);
    editor.agent_session = Some(AgentSession { pid: 7, ..AgentSession::default() });
    let mut tracker = Tracker::default();
    for (state, status, reason) in [
        (Resting, Status::Idle, "Claude is ready in nvim"),
        (Working, Status::Running, "Claude is working in nvim"),
        (Resting, Status::Done, "Claude has finished in nvim"),
    ] {
        let verdict = tracker.observe(&RULES, &reporting(editor.clone(), Some(state), None));
        assert_eq!((verdict.status, &*verdict.reason), (status, reason));
    }
}

#[test]
fn a_screen_is_unrecognized_only_once_the_status_follows_it() {
    let done = recorded("claude-done-simple-80x24");
    let mut strange = done.clone();
    strange.screen.rows = vec![Line::plain("A new look")];
    let mut tracker = Tracker::default();
    let screens = [done.clone(), still_for(0, &strange), strange, done];
    let seen = screens.map(|evidence| tracker.observe(&RULES, &evidence).is_unrecognized);
    assert_eq!(seen, [false, false, true, false]);
}

#[test]
fn an_explanation_names_each_report() {
    let evidence = reporting(new_look("claude"), Some(Resting), FAILED);
    let facts = Explanation::of(&evidence, &first_sight(&evidence)).facts;
    for (name, value) in [("status file", "idle"), ("transcript", "the turn failed")] {
        assert!(facts.contains(&(name.into(), value.into())), "{facts:?}");
    }
}

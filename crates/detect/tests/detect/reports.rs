//! How an agent's status file and transcript are weighed against its screen.

use std::time::Duration;

use detect::{
    AgentReports, AgentSession,
    AgentState::{self, Resting, Working},
    Evidence, Process, Rules, Tracker, Verdict,
    recording::Explanation,
};
use model::{Line, Status, TurnState};

use crate::fixtures::*;

const FINISHED: Option<TurnState> = Some(TurnState::Done);
const INTERRUPTED: Option<TurnState> = Some(TurnState::Interrupted);
const STARTED: Option<TurnState> = Some(TurnState::Started);
const UNFINISHED: Option<TurnState> = Some(TurnState::Unfinished);
const WAITING: Option<AgentState> = Some(AgentState::Waiting);

fn failed() -> Option<TurnState> {
    Some(TurnState::Failed("No credit".into()))
}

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
    transcript: Option<TurnState>,
) -> Evidence {
    Evidence { reports: AgentReports { status_file, transcript, leads_team: false }, ..evidence }
}

/// The verdicts on screens that keep moving, and are seen half a second apart.
fn watch(rules: &Rules, screens: impl IntoIterator<Item = Evidence>) -> Vec<Verdict> {
    let mut tracker = Tracker::default();
    let observe = |(index, screen): (u64, Evidence)| {
        let clock = Duration::from_millis(500 * index);
        tracker.observe(rules, &Evidence { clock, ..still_for(400, &screen) })
    };
    (0..).zip(screens).map(observe).collect()
}

fn statuses(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.status.as_str()).collect::<Vec<_>>().join(" ")
}

/// The built-in rules, without those of Claude Code and Codex.
fn without_screen_rules() -> Rules {
    let profiles =
        [include_str!("../../profiles/claude.toml"), include_str!("../../profiles/codex.toml")];
    let ids =
        profiles.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("id = "));
    let ids: Vec<&str> = ids.filter(|id| id.contains('.')).collect();
    Rules::with_overrides("rules.toml", &format!("format = 1\noff = [{}]", ids.join(", "))).unwrap()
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
            [(FINISHED, Status::Done), (failed(), Status::Failed), (INTERRUPTED, Status::Idle)]
        {
            let verdict = first_sight(&reporting(new_look(agent), None, report));
            assert_eq!((verdict.status, &*verdict.rule), (status, "agent.transcript"), "{agent}");
            assert!(!verdict.accepts_text && !verdict.is_unrecognized, "{agent}");
        }
    }
}

#[test]
fn a_transcript_follows_each_turn_on_an_unrecognized_screen_that_never_stands_still() {
    let turns = [failed(), failed(), STARTED, STARTED, FINISHED, FINISHED];
    let verdicts = watch(&RULES, turns.map(|turn| reporting(new_look("codex"), None, turn)));
    assert_eq!(statuses(&verdicts), "failed failed running running done done");
    assert_eq!(verdicts[0].reason, "No credit");
}

#[test]
fn a_transcript_says_nothing_for_a_profile_that_has_no_transcript() {
    for agent in ["aider", "make"] {
        let verdict = first_sight(&reporting(new_look(agent), None, FINISHED));
        assert_eq!(verdict, first_sight(&new_look(agent)), "{agent}");
    }
}

#[test]
fn with_the_rules_off_the_reports_give_every_status_of_every_recorded_screen() {
    let rules = without_screen_rules();
    for (name, recording) in ALL.iter() {
        let screen = evidence(recording);
        let truth = first_sight(&screen);
        let (status_file, transcript) = match truth.status {
            Status::Running => (Working, STARTED),
            Status::Waiting => (AgentState::Waiting, STARTED),
            Status::Done => (Resting, FINISHED),
            Status::Failed => (Resting, failed()),
            Status::Idle if truth.reason == "interrupted" => (Resting, INTERRUPTED),
            Status::Idle => continue,
        };
        let agent = truth.agent.as_ref().map_or("", |agent| &agent.id);
        // Codex's transcript does not say that it waits.
        if agent == "claude" && !truth.is_paused
            || agent == "codex" && truth.status != Status::Waiting
        {
            let reported = reporting(screen, Some(status_file), transcript);
            let verdict = Tracker::default().observe(&rules, &reported);
            assert_eq!(verdict.status, truth.status, "{name}");
            assert_eq!(verdict.accepts_text, truth.accepts_text && verdict.accepts_text, "{name}");
        }
    }
}

#[test]
fn an_answer_in_the_middle_of_a_turn_is_never_done_with_the_rules_off() {
    let streaming = || recorded("claude-run-streaming-80x24");
    let screens = [
        reporting(new_look("claude"), Some(Working), UNFINISHED),
        reporting(streaming(), Some(Working), UNFINISHED),
        reporting(streaming(), Some(Resting), UNFINISHED),
        reporting(streaming(), Some(Resting), failed()),
    ];
    let screens = screens.map(|screen| Evidence { foreground: job("claude", None), ..screen });
    assert_eq!(
        statuses(&watch(&without_screen_rules(), screens)),
        "running running running failed"
    );
}

#[test]
fn a_turn_that_is_stopped_before_any_answer_is_never_done() {
    let running = reporting(recorded("claude-run-spinner-80x24"), Some(Working), UNFINISHED);
    let stopped = |turn| reporting(recorded("claude-stopped-early-100x30"), Some(Resting), turn);
    assert_eq!(first_sight(&stopped(None)).status, Status::Done, "the screen alone is wrong");
    let verdicts =
        watch(&RULES, [running, stopped(UNFINISHED), stopped(INTERRUPTED), stopped(INTERRUPTED)]);
    assert_eq!(statuses(&verdicts), "running running idle idle");
}

#[test]
fn the_outcome_of_the_turn_before_is_not_given_to_a_quick_turn() {
    let screens = [
        ("claude-failed-http-400-80x24", Resting, failed()),
        ("claude-run-spinner-80x24", Working, failed()),
        ("claude-done-simple-80x24", Resting, failed()),
        ("claude-done-simple-80x24", Resting, FINISHED),
    ];
    let screens = screens.map(|(name, file, turn)| reporting(recorded(name), Some(file), turn));
    assert_eq!(statuses(&watch(&RULES, screens)), "failed running done done");
}

#[test]
fn a_turn_that_was_never_seen_running_has_its_own_outcome_at_once() {
    let screens = ["codex-done-80x24", "codex-error-400-80x24"];
    let screens = screens.map(|name| reporting(recorded(name), None, FINISHED));
    let screens = screens.map(|screen| Evidence { foreground: job("codex", None), ..screen });
    assert_eq!(statuses(&watch(&RULES, screens)), "done failed");
}

#[test]
fn a_late_report_of_the_turn_before_does_not_finish_a_turn_that_is_stopped_early() {
    let rested = |turn| reporting(recorded("claude-stopped-early-100x30"), Some(Resting), turn);
    let running = |turn| reporting(recorded("claude-run-spinner-80x24"), Some(Working), turn);
    let screens = [
        rested(UNFINISHED),
        running(UNFINISHED),
        running(FINISHED),
        rested(FINISHED),
        rested(INTERRUPTED),
    ];
    assert_eq!(statuses(&watch(&RULES, screens)), "done running running running idle");
}

#[test]
fn a_turn_that_follows_another_without_rest_and_is_stopped_early_is_never_done() {
    let rested = |turn| reporting(recorded("claude-stopped-early-100x30"), Some(Resting), turn);
    let running = |turn| reporting(recorded("claude-run-spinner-80x24"), Some(Working), turn);
    let screens = [running(None), running(FINISHED), rested(FINISHED), rested(INTERRUPTED)];
    assert_eq!(statuses(&watch(&RULES, screens)), "running running running idle");
}

#[test]
fn a_menu_does_not_bring_back_the_turn_before_one_that_was_stopped_early() {
    let stopped = reporting(recorded("claude-stopped-early-100x30"), Some(Resting), INTERRUPTED);
    let menu = reporting(recorded("claude-perm-bash-80x24"), WAITING, INTERRUPTED);
    let running = reporting(recorded("claude-run-spinner-80x24"), Some(Working), UNFINISHED);
    let verdicts = watch(&RULES, [running, stopped.clone(), menu, stopped]);
    assert_eq!(statuses(&verdicts), "running idle waiting idle");
}

#[test]
fn a_transcript_ends_a_guessed_stream_on_a_screen_that_never_stands_still() {
    let typed = |turn| reporting(recorded("claude-run-streaming-typed-80x24"), None, turn);
    let verdicts = watch(&RULES, [typed(UNFINISHED), typed(UNFINISHED), typed(INTERRUPTED)]);
    assert_eq!(statuses(&verdicts), "running running idle");
}

#[test]
fn a_status_file_overrules_a_spinner_that_is_none_but_a_transcript_alone_does_not() {
    let spinning = |file| {
        std::iter::repeat_n(reporting(recorded("claude-run-spinner-80x24"), file, FINISHED), 7)
    };
    assert_eq!(watch(&RULES, spinning(Some(Resting)))[6].status, Status::Done);
    assert_eq!(watch(&RULES, spinning(None))[6].status, Status::Running);
}

#[test]
fn a_leads_status_file_does_not_keep_it_running_for_its_teammates() {
    let mut lead = reporting(recorded("claude-team-lead-done-60x49"), Some(Working), FINISHED);
    assert_eq!(first_sight(&lead).status, Status::Running);
    lead.reports.leads_team = true;
    assert_eq!(first_sight(&lead).status, Status::Done);
}

#[test]
fn either_the_screen_or_the_transcript_shows_a_pause() {
    let paused = Some(TurnState::Paused("12:40pm".into()));
    let by_screen = reporting(recorded("claude-limit-paused-100x30"), Some(Resting), failed());
    for evidence in [by_screen, reporting(new_look("claude"), Some(Resting), paused)] {
        let verdict = first_sight(&evidence);
        assert_eq!((verdict.status, verdict.is_paused), (Status::Running, true));
        assert!(verdict.reason.starts_with("paused until 1"), "{}", verdict.reason);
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
        assert_eq!((status(None), status(failed())), (alone, with_transcript), "{status_file:?}");
    }
}

#[test]
fn a_transcript_loses_to_a_moving_spinner_on_a_screen_that_is_otherwise_not_recognized() {
    for agent in ["claude", "codex", "qwen"] {
        let spinning = reporting(showing(agent, "A new look\n⠹ Thinking…\n"), None, FINISHED);
        let verdicts = watch(&RULES, std::iter::repeat_n(spinning, 8));
        assert!(verdicts.iter().all(|verdict| verdict.status == Status::Running), "{agent}");
    }
}

#[test]
fn no_report_makes_a_pane_take_text_or_takes_a_dialog_away() {
    for (name, recording) in ALL.iter() {
        let alone = first_sight(&evidence(recording));
        assert_eq!(alone.is_unrecognized, alone.rule == "agent.unread", "{name}");
        for (file, turn) in [(None, failed()), (Some(Resting), FINISHED), (Some(Working), STARTED)]
        {
            let verdict = first_sight(&reporting(evidence(recording), file, turn));
            assert_eq!(verdict.accepts_text, alone.accepts_text, "{name}");
            assert_eq!(verdict.prompt, alone.prompt, "{name}");
            assert!(verdict.prompt.is_none() || verdict.status == Status::Waiting, "{name}");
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
    let evidence = reporting(new_look("claude"), Some(Resting), failed());
    let facts = Explanation::of(&evidence, &first_sight(&evidence)).facts;
    for (name, value) in [("status file", "idle"), ("transcript", "the turn failed")] {
        assert!(facts.contains(&(name.into(), value.into())), "{facts:?}");
    }
}

//! What the tracker makes of one screen after another.

use std::time::Duration;

use detect::{AgentReports, AgentState, Evidence, Tracker, Verdict};
use model::{Line, Status};

use crate::fixtures::*;

fn play(screens: impl IntoIterator<Item = Evidence>) -> Vec<Verdict> {
    let mut tracker = Tracker::default();
    screens.into_iter().map(|evidence| tracker.observe(&RULES, &evidence)).collect()
}

fn ids(names: &[&str]) -> Vec<Option<String>> {
    let verdicts = play(names.iter().map(|name| recorded(name)));
    verdicts.into_iter().map(|verdict| verdict.prompt.map(|prompt| prompt.id)).collect()
}

fn filed(status: &str) -> AgentReports {
    AgentReports { status_file: AgentState::from_status_file(status), ..AgentReports::default() }
}

fn just_drawn(evidence: Evidence) -> Evidence {
    Evidence { quiet_for: Duration::ZERO, ..evidence }
}

#[test]
fn a_prompt_keeps_its_id_while_it_is_worked_or_resized() {
    for names in [
        &[
            "claude-perm-bash-80x24",
            "claude-perm-bash-second-selected-80x24",
            "claude-perm-bash-45x30",
        ][..],
        &["claude-perm-bash-80x24", "claude-perm-bash-deny-feedback-80x24"],
        &[
            "claude-ask-multi-80x24",
            "claude-ask-multi-typed-80x24",
            "claude-ask-multi-on-submit-80x24",
        ],
        &["codex-question-1-of-2-80x24", "codex-question-notes-80x24"],
    ] {
        let ids = ids(names);
        assert!(ids[0].is_some() && ids.iter().all(|id| *id == ids[0]), "{names:?}");
    }
}

#[test]
fn another_question_or_another_showing_has_a_new_id() {
    let bash = "claude-perm-bash-80x24";
    let ids = ids(&[bash, "claude-run-tool-80x24", bash, "claude-inline-perm-bash-80x24"]);
    assert!(ids[1].is_none() && ids[0] != ids[2] && ids[2] != ids[3]);
    let asked = |text| printed("bash ask.sh", COOKED, Some(true), text);
    let twice = play(["Go? [y/N] ", "Go? [y/N] y", "Go? [y/N] y\nGo? [y/N] "].map(asked));
    let id = |index: usize| &twice[index].prompt.as_ref().unwrap().id;
    assert!(id(0) == id(1) && id(1) != id(2));
}

#[test]
fn a_half_drawn_screen_keeps_the_status_but_takes_no_keys() {
    for name in ["claude-perm-bash-80x24", "claude-done-simple-80x24"] {
        let mut blank = just_drawn(recorded(name));
        blank.screen.rows.truncate(2);
        let verdicts = play([recorded(name), blank, recorded(name)]);
        let (before, during) = (&verdicts[0], &verdicts[1]);
        assert_eq!((during.status, &during.prompt), (before.status, &before.prompt));
        assert!(!during.accepts_text && during.dialog.is_none() && during.recheck_in.is_some());
        assert_eq!(verdicts[2].prompt, before.prompt);
    }
}

#[test]
fn an_answer_with_its_hint_hidden_runs_until_it_stops_growing() {
    let streaming = recorded("claude-run-streaming-24x20");
    let verdicts =
        play([recorded("claude-run-spinner-80x24"), just_drawn(streaming.clone()), streaming]);
    assert_eq!([verdicts[1].status, verdicts[2].status], [Status::Running, Status::Done]);
}

#[test]
fn a_lead_stays_running_when_a_teammate_finishes() {
    let mut lead = recorded("claude-team-lead-done-60x49");
    let footer =
        lead.screen.rows.iter_mut().find(|row| row.text().contains("manual mode")).unwrap();
    *footer = Line::plain("  ⏸ manual mode on · esc to inter…");
    assert_eq!(first_sight(&lead).status, Status::Running);
}

#[test]
fn a_question_under_a_spinner_is_waiting() {
    let mut asking = recorded("claude-ask-single-80x24");
    asking.screen.rows[9] = Line::plain("✽ Wandering… (3s · esc to interrupt)");
    assert_eq!(first_sight(&asking).prompt.unwrap().options.len(), 4);
}

#[test]
fn scrolling_up_does_not_hide_a_failure() {
    let verdicts =
        play(["claude-failed-http-400-80x24", "claude-done-scrolled-up-80x24"].map(recorded));
    assert_eq!(verdicts[1].status, Status::Failed);
}

#[test]
fn a_stale_status_file_loses_to_a_fresh_screen() {
    let blocked = Evidence { reports: filed("waiting"), ..recorded("claude-run-tool-80x24") };
    assert_eq!(first_sight(&just_drawn(blocked.clone())).status, Status::Running);
    assert_eq!(first_sight(&blocked).status, Status::Waiting);
    let idle = Evidence { reports: filed("idle"), ..recorded("claude-perm-bash-80x24") };
    assert_eq!(first_sight(&idle).status, Status::Waiting);
}

#[test]
fn an_agent_that_leaves_a_remote_shell_is_forgotten() {
    let verdicts = play(["claude-inline-done-80x24", "claude-inline-exited-80x24"].map(|name| {
        let mut evidence = recorded(name);
        behind_ssh(&mut evidence);
        evidence
    }));
    assert!(verdicts[0].agent.is_some() && verdicts[1].agent.is_none());
}

#[test]
fn only_a_question_of_the_agents_own_is_marked() {
    let asks = first_sight(&recorded("claude-done-ends-with-question-80x24"));
    assert_eq!((asks.question, &*asks.reason), (true, "asks: Which one would you like me to use?"));
    assert_eq!(asks.preview.last().unwrap(), "Which one would you like me to use?");
    for name in ["claude-done-tricky-words-80x24", "codex-done-tricky-words-80x24"] {
        assert!(!first_sight(&recorded(name)).question, "{name}");
    }
}

#[test]
fn an_agent_that_is_not_understood_is_not_running_for_ever() {
    let mut strange = recorded("claude-done-simple-80x24");
    strange.screen.rows = vec![Line::plain("A new look")];
    let still = Evidence { quiet_for: Duration::from_secs(60), ..strange.clone() };
    let verdicts = play([strange, still]);
    assert_eq!([verdicts[0].status, verdicts[1].status], [Status::Running, Status::Idle]);
    assert!(verdicts[0].recheck_in.is_some() && !verdicts[1].accepts_text);
}

#[test]
fn a_view_with_no_options_that_names_its_keys_is_waiting() {
    let evidence = Evidence { command: "codex".into(), ..recorded("codex-menu-resume-100x30") };
    let verdict = first_sight(&evidence);
    assert_eq!((verdict.status, verdict.accepts_text), (Status::Waiting, false));
    assert!(verdict.reason.contains("Resume"), "{}", verdict.reason);
}

#[test]
fn the_turn_above_codexs_status_sheet_gives_the_status() {
    let evidence = Evidence { command: "codex".into(), ..recorded("codex-menu-status-100x30") };
    let verdict = first_sight(&evidence);
    assert_eq!((verdict.status, &*verdict.reason), (Status::Failed, "API error 400"));
    assert!(!verdict.accepts_text);
}

#[test]
fn the_spinner_of_a_diff_that_codex_opens_is_no_turn() {
    for (size, status) in [("100x30", Status::Done), ("80x30", Status::Idle)] {
        let recording = recorded(&format!("codex-diff-opening-{size}"));
        let verdict = first_sight(&Evidence { command: "codex".into(), ..recording });
        assert_eq!((verdict.status, verdict.accepts_text), (status, false), "{size}");
    }
}

#[test]
fn stray_letters_in_codexs_footer_do_not_hide_its_input_box() {
    let mut evidence = recorded("codex-shaded-done-80x24");
    let footer = evidence.screen.rows.iter_mut().rfind(|row| !row.is_blank()).unwrap();
    *footer = Line::plain("taGPT-6-Sol default · ~/shop");
    let verdict = first_sight(&evidence);
    assert_eq!((verdict.status, verdict.accepts_text), (Status::Done, true));
}

#[test]
fn a_long_job_that_is_caught_as_it_ends_is_still_done() {
    let running = printed("sleep 5", COOKED, Some(false), "$ sleep 5\n");
    let mut ending = Evidence { command: "PS1=x".into(), ..running.clone() };
    ending.foreground.iter_mut().for_each(|job| job.processes.clear());
    let prompt = printed("bash", RAW, Some(true), "$ sleep 5\n$ ");
    let verdicts = play([running, ending, Evidence { clock: Duration::from_secs(5), ..prompt }]);
    assert_eq!((verdicts[2].status, &*verdicts[2].reason), (Status::Done, "sleep 5 finished"));
}

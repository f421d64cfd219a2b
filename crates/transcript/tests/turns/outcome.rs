//! How the last turn ended, as a transcript grows.

use std::path::PathBuf;

use model::TurnOutcome::{self, Done, Failed, Interrupted};
use serde_json::{Value, json};
use transcript::{Follower, Transcript};

use crate::lines::*;

/// Appends each line in turn, and checks the outcome after it.
fn follow(format: fn(PathBuf) -> Transcript, steps: &[(Value, Option<TurnOutcome>)]) {
    let (_home, path) = new_file();
    let mut follower = Follower::new(format(path.clone()));
    for (index, (line, expected)) in steps.iter().enumerate() {
        append(&path, std::slice::from_ref(line));
        follower.catch_up().expect("the file is readable");
        assert_eq!(follower.summary().outcome(), *expected, "line {index}: {line}");
    }
}

#[test]
fn claude_codes_turn_has_an_outcome_until_the_next_turn_begins() {
    let end = || json!({"type": "system", "subtype": "turn_duration"});
    let mut error = answer("API Error: 400");
    error["isApiErrorMessage"] = json!(true);
    let steps = [
        (user("fix it"), None),
        (answer("Fixed."), None),
        (end(), Some(Done)),
        (answer("The build in the background has ended too."), None),
        (end(), Some(Done)),
        (user("again"), None),
        (error, Some(Failed)),
        (end(), Some(Failed)),
        (user("once more"), None),
        (user("[Request interrupted by user]"), Some(Interrupted)),
        (end(), Some(Interrupted)),
        (user("<command-name>/context</command-name>"), None),
        (user("<local-command-stdout>12% used</local-command-stdout>"), Some(Interrupted)),
    ];
    follow(Transcript::Claude, &steps);
}

#[test]
fn claude_codes_pause_at_a_limit_lasts_until_it_is_cancelled_or_over() {
    use model::TurnState::{self, Paused, Unfinished};

    let notice =
        |text: &str| json!({"type": "system", "subtype": "informational", "content": text});
    let mut limit = answer("You've hit your limit");
    limit["isApiErrorMessage"] = json!(true);
    limit["apiErrorParams"] = json!({"rate_limit_info": {"resetsAt": 1799145600}});
    let mut last = answer("Fixed.");
    last["message"]["stop_reason"] = json!("end_turn");
    let chosen = "<local-command-stdout>Claude Code will continue automatically at Jan 5, 10:40am. \
                  Keep this session open.</local-command-stdout>";
    let failed = || TurnState::Failed("You've hit your limit".into());
    let steps = [
        (user("fix it"), Unfinished),
        (limit, failed()),
        (
            notice("Usage limit reached · set to continue automatically at 10:47am"),
            Paused("10:47am".into()),
        ),
        (notice("Automatic continue cancelled · /rate-limit-options to wait again"), failed()),
        (user(chosen), Paused("Jan 5, 10:40am".into())),
        (notice("Usage limit reset · Continuing automatically"), Unfinished),
        (answer("Looking."), TurnState::Answered),
        (last, TurnState::Done),
    ];
    let (_home, path) = new_file();
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    for (line, expected) in steps {
        append(&path, std::slice::from_ref(&line));
        follower.catch_up().expect("the file is readable");
        let summary = follower.summary();
        let is_at_limit = matches!(expected, Paused(_) | TurnState::Failed(_));
        assert_eq!(summary.state(), Some(expected), "{line}");
        assert_eq!(summary.limit_resets_at.map(|at| at.0), is_at_limit.then_some(1799145600000));
    }
}

#[test]
fn codex_marks_each_kind_of_end() {
    let line = |kind: &str| codex(json!({"type": kind}));
    let steps = [
        (line("task_started"), None),
        (line("task_complete"), Some(Done)),
        (line("task_started"), None),
        (codex(json!({"type": "task_complete", "error": {"message": "400"}})), Some(Failed)),
        (line("task_started"), None),
        (line("turn_aborted"), Some(Interrupted)),
    ];
    follow(Transcript::Codex, &steps);
}

#[test]
fn a_format_that_marks_no_good_end_has_only_failures_and_interruptions() {
    let line = |kind: &str| json!({"type": kind, "data": {"content": "Hi.", "message": "400"}});
    let steps = [
        (line("user.message"), None),
        (line("assistant.message"), None),
        (line("user.message"), None),
        (line("session.error"), Some(Failed)),
        (line("user.message"), None),
        (line("abort"), Some(Interrupted)),
    ];
    follow(Transcript::Copilot, &steps);
}

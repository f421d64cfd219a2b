//! Codex's code mode, in which the model calls its tools from JavaScript.

use model::PageCursor;
use serde_json::{Value, json};
use transcript::Transcript;

use crate::{lines::codex, recorded::*};

#[test]
fn each_step_shows_once_as_it_ended() {
    let expected = [
        "> js multi",
        "Shell cat cart.py: Done",
        "Edit cart.py: Done",
        "Shell pytest -q || exit 1: Failed",
        "> js throws",
        "Script TypeError: Cannot read properties of null (reading 'y'): Failed",
        "> js none",
        "Script that uses no tool: Done",
        "> js badpatch",
        "Edit nope.py: Failed",
        "> js plan",
        "Script TypeError: tools.update_plan is not a function: Failed",
        "> js misc",
        "clock curr_time: Done",
        "codex list_mcp_resources: Done",
        "view_image a.png: Done",
        "> js wait",
        "Shell sleep 4; echo slept: Done",
        // The commands of the next three turns end after their turns.
        "> js term",
        "> js poll",
        "Script ReferenceError: SESSION is not defined: Failed",
        "> js bg",
        "Shell sleep 5; echo slept: Done",
        "Shell sleep 3; exit 3: Failed",
        "Shell sleep 6: Done",
        "> js esc",
        "Shell sleep 20: Denied",
        "> js esc",
        "> js multi",
        "Shell cat cart.py: Done",
        "Edit cart.py: Stopped",
        // A command outlives the turn that was stopped.
        "Shell sleep 20: Done",
    ];
    let recorded = &CODEX[..CODEX.find("js as").unwrap()];
    assert_eq!(steps(&Replay::new(Transcript::Codex, recorded).all()), expected);

    for (words, last) in [
        ("Script terminated", "Shell sleep 5; echo slept: Stopped"),
        ("53570", "Shell sleep 6: Background"),
        ("aborted by user after 3.8s", "Shell sleep 20: Stopped"),
    ] {
        let so_far = steps(&Replay::new(Transcript::Codex, up_to(CODEX, words)).all());
        assert!(so_far.contains(&last.to_owned()), "{so_far:?}");
    }
}

#[test]
fn the_card_and_the_page_follow_a_script_step_by_step() {
    let mut replay = Replay::new(Transcript::Codex, up_to(CODEX, "custom_tool_call"));
    let mut lines = CODEX[up_to(CODEX, "custom_tool_call").len()..].split_inclusive('\n');
    assert_eq!(replay.summary().activity().unwrap(), "Running cat cart.py");
    assert_eq!(replay.summary().pending_edits().count(), 0);

    let summary = replay.add(lines.next().unwrap());
    assert_eq!(summary.activity().unwrap(), "Editing cart.py");
    assert_eq!(summary.pending_edits().collect::<Vec<_>>(), ["cart.py"]);
    assert_eq!(steps(&replay.shown)[1..], ["Shell cat cart.py: Done", "Edit cart.py: Open"]);
    assert!(replay.shown[2].tool.as_ref().unwrap().input.contains("+    return round("));

    let summary = replay.add(lines.next().unwrap());
    assert_eq!(summary.activity().unwrap(), "Running pytest -q || exit 1");
    assert_eq!(summary.pending_edits().count(), 0);
    assert_eq!(summary.recent_edits[0].0, "/home/me/shop/cart.py");

    let summary = replay.add(&lines.take(5).collect::<String>());
    let turn = summary.turn().unwrap();
    assert_eq!((turn.files.len(), turn.tests.len(), turn.failed_calls), (1, 1, 1));
    assert_eq!(summary.activity(), None);
}

#[test]
fn a_command_stays_open_while_its_script_is_waited_for() {
    let replay = Replay::new(Transcript::Codex, up_to(CODEX, r#""call_id":"c17""#));
    assert_eq!(replay.summary().activity().unwrap(), "Running sleep 4; echo slept");
    let steps = steps(&replay.all());
    assert_eq!(steps[steps.len() - 2..], ["> js wait", "Shell sleep 4; echo slept: Open"]);
}

#[test]
fn asking_only_for_news_gives_what_a_fresh_read_does() {
    let mut replay = Replay::new(Transcript::Codex, "");
    for line in CODEX.split_inclusive('\n') {
        replay.add(line);
        assert_eq!(replay.shown, replay.all(), "after {line}");
    }
}

#[test]
fn a_page_may_end_at_any_line() {
    let replay = Replay::new(Transcript::Codex, CODEX);
    let (all, mut end) = (replay.all(), 0);
    for line in CODEX.split_inclusive('\n') {
        end += line.len() as u64;
        let older: Vec<_> = all.iter().filter(|message| message.at < end).cloned().collect();
        assert_eq!(steps(&replay.before(end)), steps(&older), "after {line}");

        let cursor = PageCursor { since: Some(end), ..PageCursor::default() };
        let page = replay.transcript.read(&cursor).unwrap();
        assert_eq!(steps(&page.messages), steps(&all[all.len() - page.messages.len()..]));
    }
}

fn script(id: &str, source: &str) -> Value {
    codex(json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": source}))
}

fn ran(command: &str, exit_code: i32) -> Value {
    let item = json!({"type": "CommandExecution", "id": format!("exec-{command}"),
        "command": ["bash", "-c", command], "status": "completed", "exit_code": exit_code});
    codex(json!({"type": "item_completed", "item": item}))
}

fn completed(id: &str) -> Value {
    let output = "Script completed\nWall time 0.1 seconds\nOutput:\n";
    codex(json!({"type": "custom_tool_call_output", "call_id": id, "output": output}))
}

/// Adds each line in turn, and checks the steps after it.
fn follow(lines: &[(Value, &[&str])]) -> Replay {
    let mut replay = Replay::new(Transcript::Codex, "");
    for (line, expected) in lines {
        replay.add(&format!("{line}\n"));
        assert_eq!(steps(&replay.shown), *expected, "after {line}");
    }
    replay
}

#[test]
fn calls_that_run_together_end_in_any_order() {
    let source =
        "await Promise.all([tools.exec_command({cmd: 'a'}), tools.exec_command({cmd: 'b'})]);
        await tools.exec_command({cmd: 'c'})";
    follow(&[
        (script("1", source), &["Shell a: Open", "Shell b: Open"]),
        (ran("b", 1), &["Shell a: Open", "Shell b: Failed"]),
        (ran("a", 0), &["Shell b: Failed", "Shell a: Done", "Shell c: Open"]),
    ]);
}

#[test]
fn a_call_that_may_not_be_the_next_shows_only_when_it_has_ended() {
    let source = "for (const cmd of all) await tools.exec_command({cmd});
        await tools.exec_command({cmd: 'c'})";
    let all = ["Shell a: Done", "Shell b: Done", "Shell c: Done"];
    follow(&[
        (script("1", source), &[]),
        (ran("a", 0), &all[..1]),
        (ran("b", 0), &all[..2]),
        (ran("c", 0), &all),
        (completed("1"), &all),
    ]);
    let source = "const r = await tools.exec_command({cmd: 'a'});
        if (r.exit_code) await tools.exec_command({cmd: 'npm test'})";
    let replay = follow(&[
        (script("1", source), &["Shell a: Open"]),
        (ran("a", 0), &["Shell a: Done"]),
        (completed("1"), &["Shell a: Done"]),
    ]);
    assert_eq!((replay.summary().activity(), replay.summary().turn()), (None, None));
    let source = "try { await tools.apply_patch('*** Add File: a') }
        catch { await tools.apply_patch('*** Add File: b') }";
    follow(&[(script("1", source), &[])]);
}

#[test]
fn no_step_follows_a_denied_one() {
    let source = "await tools.exec_command({cmd: 'a'}); await tools.exec_command({cmd: 'b'})";
    let mut denied = ran("a", 0);
    denied["payload"]["item"]["status"] = json!("declined");
    follow(&[
        (script("1", source), &["Shell a: Open"]),
        (denied, &["Shell a: Denied"]),
        (codex(json!({"type": "turn_aborted"})), &["Shell a: Denied"]),
    ]);
}

#[test]
fn tests_that_outlast_their_script_count_when_they_end() {
    const LEFT: &str = "Shell npm test: Background";
    let replay = follow(&[
        (script("1", "await tools.exec_command({cmd: 'npm test'})"), &["Shell npm test: Open"]),
        (completed("1"), &[LEFT]),
        (
            script("2", "text(await tools.write_stdin({session_id: 7}))"),
            &[LEFT, "Waiting for a command: Open"],
        ),
        (ran("npm test", 1), &["Waiting for a command: Open", "Shell npm test: Failed"]),
        (completed("2"), &["Shell npm test: Failed"]),
    ]);
    let tests = &replay.summary().turn().unwrap().tests;
    assert_eq!(tests.iter().map(|run| run.passed).collect::<Vec<_>>(), [Some(false)]);
}

#[test]
fn a_change_of_plan_does_not_hide_the_command_after_it() {
    let source = "await tools.update_plan({plan: [{step: 'Test', status: 'in_progress'}]});
        await tools.exec_command({cmd: 'npm test'})";
    let replay = Replay::new(Transcript::Codex, &format!("{}\n", script("1", source)));
    assert_eq!(replay.summary().activity().unwrap(), "Running npm test");
    assert!(!format!("{:?}", replay.shown).contains("await"));
}

//! The last turn's receipt, as a transcript grows.

use model::{PageCursor, Turn};
use serde_json::json;
use transcript::{Follower, Transcript};

use crate::lines::*;

fn last_turn(follower: &mut Follower) -> Turn {
    follower.catch_up().expect("it is readable");
    follower.summary().turn().cloned().unwrap_or_default()
}

#[test]
fn a_receipt_counts_only_what_happened_and_was_not_put_right() {
    let (_home, path) = new_file();
    let edit =
        |file: &str| json!({"file_path": file, "old_string": "a\nb", "new_string": "a\nc\nd"});
    let run = |command: &str| json!({"command": command});
    append(&path, &[user("earlier")]);
    append(&path, &call("0", "Edit", edit("/shop/old.js"), false));
    append(&path, &[user("fix the\ncart")]);
    for lines in [
        call("1", "Edit", edit("/shop/cart.js"), true),
        call("2", "Edit", edit("/shop/cart.js"), false),
        call("3", "Edit", edit("/shop/tax.js"), true),
        call("4", "Bash", run("npm test"), true),
    ] {
        append(&path, &lines);
    }
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    assert_eq!(last_turn(&mut follower).summary(), "1 file, +2 −1 · tests failed · 1 edit failed");

    let [running, passed] = call("5", "Bash", run("cd /shop && npm test"), false);
    append(&path, &[running]);
    assert_eq!(last_turn(&mut follower).ended_at, None);
    assert_eq!(follower.summary().activity().unwrap(), "Running cd /shop && npm test");

    let end =
        json!({"type": "system", "subtype": "turn_duration", "timestamp": "2026-05-03T10:00:48Z"});
    append(
        &path,
        &[passed, answer("**Fixed.**"), end, user("<command-name>/context</command-name>")],
    );
    let turn = last_turn(&mut follower);
    assert_eq!(turn.summary(), "1 file, +2 −1 (partial) · tests passed · 1 edit failed");
    assert_eq!((&*turn.request, &*turn.answer, turn.failed_calls), ("fix the cart", "Fixed.", 1));
    assert_eq!(turn.ended_at.unwrap().since(turn.started_at.unwrap()).as_secs(), 48);
    let usage = &follower.summary().usage;
    assert_eq!((usage.model.as_deref(), usage.context_tokens), (Some("opus"), Some(1200)));
}

#[test]
fn a_pass_in_one_folder_does_not_put_right_a_failure_in_another() {
    let (_home, path) = new_file();
    append(&path, &[user("test both")]);
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    for (id, folder, command, failed, summary) in [
        ("1", "/shop", "cd api && npm test", true, "tests failed"),
        ("2", "/shop/api", "cd ../web && npm test", false, "tests failed"),
        ("3", "/shop/web", "cd /shop/api && npm test", false, "tests passed"),
        ("4", "/shop/api", "npm test && npm run lint", true, "tests ran · 1 command failed"),
    ] {
        let mut lines = call(id, "Bash", json!({"command": command}), failed);
        lines[0]["cwd"] = json!(folder);
        append(&path, &lines);
        assert_eq!(last_turn(&mut follower).summary(), summary, "{command}");
    }
    append(&path, &[user("build first")]);
    append(&path, &call("5", "Bash", json!({"command": "npm run build && npm test"}), true));
    assert_eq!(last_turn(&mut follower).summary(), "1 command failed");
}

#[test]
fn a_pass_of_the_whole_suite_puts_right_a_failure_of_a_part_and_not_the_reverse() {
    let (_home, path) = new_file();
    append(&path, &[user("fix it")]);
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    for (id, command, failed, summary) in [
        ("1", "pytest tests/test_cart.py -v", true, "tests failed"),
        ("2", "cd web && pytest", false, "tests failed"),
        ("3", "python -m pytest", false, "tests passed"),
        ("4", "pytest", true, "tests failed"),
        ("5", "pytest tests/test_cart.py", false, "tests failed"),
    ] {
        let mut lines = call(id, "Bash", json!({"command": command}), failed);
        lines[0]["cwd"] = json!("/shop");
        append(&path, &lines);
        let turn = last_turn(&mut follower);
        let expected = (summary, u32::from(summary == "tests failed"));
        assert_eq!((&*turn.summary(), turn.failed_calls), expected, "{command}");
    }
}

#[test]
fn a_command_that_prints_its_own_result_starts_no_turn() {
    let (_home, path) = new_file();
    append(&path, &[user("test it")]);
    append(&path, &test_run("1", false));
    append(
        &path,
        &[
            json!({"type": "system", "subtype": "turn_duration"}),
            user("<command-name>/context</command-name>"),
            user("<local-command-stdout>12% used</local-command-stdout>"),
            answer("The build in the background has ended too."),
        ],
    );
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    let turn = last_turn(&mut follower);
    assert_eq!((&*turn.request, &*turn.summary()), ("test it", "tests passed"));

    let system = |subtype: &str| json!({"type": "system", "subtype": subtype});
    let command = user("<command-name>/review</command-name>");
    append(&path, &[system("turn_duration"), command, system("compact_boundary"), answer("Fine.")]);
    let turn = last_turn(&mut follower);
    assert_eq!((&*turn.request, &*turn.summary()), ("/review", ""));
}

#[test]
fn a_file_that_codex_moves_counts_under_both_names() {
    let (_home, path) = new_file();
    let patch = "*** Update File: a.js\n*** Move to: b.js\n@@\n+new\n*** End Patch";
    let change = json!({"type": "update", "unified_diff": "@@\n+new", "move_path": "d.js"});
    let item = json!({"type": "FileChange", "id": "2", "status": "completed", "changes": {"c.js": change}});
    let payloads = [
        json!({"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": patch}),
        json!({"type": "custom_tool_call_output", "call_id": "1", "output": "Exit code: 0"}),
        json!({"type": "item_completed", "item": item}),
    ];
    append(&path, &payloads.map(codex));
    let turn = last_turn(&mut Follower::new(Transcript::Codex(path)));
    let files: Vec<_> = turn.files.iter().map(|file| (&*file.path, file.added)).collect();
    assert_eq!(files, [("a.js", 0), ("b.js", 1), ("c.js", 0), ("d.js", 1)]);
}

#[test]
fn copilots_tests_end_as_their_exit_code_says() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("events.jsonl");
    let mut follower = Follower::new(Transcript::Copilot(path.clone()));
    for (code, summary) in
        [(Some(1), "tests failed"), (Some(0), "tests passed"), (None, "tests ran")]
    {
        let started =
            json!({"toolCallId": "t", "toolName": "bash", "arguments": {"command": "npm test"}});
        let ended = json!({
            "toolCallId": "t", "success": true, "shellExecution": {"exitCode": code},
            "toolTelemetry": {"properties": {"executionMode": "sync"}},
        });
        append(
            &path,
            &[
                json!({"type": "user.message", "data": {"content": "test"}}),
                json!({"type": "tool.execution_start", "data": started}),
                json!({"type": "tool.execution_complete", "data": ended}),
            ],
        );
        assert_eq!(last_turn(&mut follower).summary(), summary);
    }
}

#[test]
fn of_a_long_transcript_only_the_two_ends_are_read() {
    let (_home, path) = new_file();
    let padding = vec![answer(&"x ".repeat(50_000)); 10];
    append(&path, &[user("the first request")]);
    append(&path, &padding);
    append(&path, &[json!({"type": "ai-title", "aiTitle": "In the middle"})]);
    append(&path, &[user("one"), user("two"), answer("Done.")]);
    let mut follower = Follower::new(Transcript::Claude(path.clone()));
    assert_eq!(last_turn(&mut follower).request, "two");
    assert_eq!(follower.summary().title().unwrap(), "the first request");

    append(&path, &[json!({"type": "ai-title", "aiTitle": "Fix the cart"})]);
    follower.catch_up().unwrap();
    assert_eq!(follower.summary().title().unwrap(), "Fix the cart");
}

#[test]
fn a_codex_command_that_was_left_running_counts_once_it_ends() {
    let (_home, path) = new_file();
    let called = |id: &str, name: &str, arguments: &str| {
        codex(json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}))
    };
    let told = |id: &str, output: &str| {
        codex(json!({"type": "function_call_output", "call_id": id, "output": output}))
    };
    append(
        &path,
        &[
            codex(json!({"type": "user_message", "message": "test"})),
            called("1", "exec_command", r#"{"cmd":"npm test"}"#),
            told("1", "Process running with session ID 4"),
        ],
    );
    let transcript = Transcript::Codex(path.clone());
    let mut follower = Follower::new(transcript.clone());
    assert_eq!(last_turn(&mut follower).summary(), "tests ran");
    let shown = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(shown.resume, shown.messages[1].at, "a reader is told to replace its row");

    let item = json!({"type": "CommandExecution", "id": "1", "command": ["sh", "-c", "npm test"], "cwd": "file:///my%20shop", "status": "failed", "exit_code": 1});
    append(
        &path,
        &[
            called("2", "write_stdin", r#"{"session_id":4}"#),
            codex(json!({"type": "item_completed", "item": item})),
            told("2", "Process exited with code 1"),
        ],
    );
    let turn = last_turn(&mut follower);
    assert_eq!((&*turn.summary(), turn.tests.len(), turn.failed_calls), ("tests failed", 1, 1));
}

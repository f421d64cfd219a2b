//! Receipts, rewinds and queues. The lines have the fields that the real agents write.

use std::{fs, io::Write, path::Path};

use model::{CallStatus, Conversation, Message, PageCursor, Turn};
use serde_json::{Value, json};
use transcript::{Follower, Transcript};

fn append(path: &Path, lines: &[Value]) {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = fs::File::options().append(true).create(true).open(path)?;
        lines.iter().try_for_each(|line| writeln!(file, "{line}"))
    };
    write().expect("the folder is writable");
}

fn texts(transcript: &Transcript, cursor: &PageCursor) -> Vec<String> {
    let messages = transcript.read(cursor).expect("it is readable").messages;
    messages
        .into_iter()
        .map(|it| if it.queued { format!("queued {}", it.text) } else { it.text })
        .collect()
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}, "timestamp": "2026-05-03T10:00:00Z"})
}

fn answer(text: &str) -> Value {
    let usage = json!({"input_tokens": 200, "cache_read_input_tokens": 1000});
    json!({"type": "assistant", "message": {"model": "opus", "usage": usage, "content": [{"type": "text", "text": text}]}})
}

/// A call and its result.
fn call(id: &str, name: &str, input: Value, failed: bool) -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let result =
        json!({"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed});
    [
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}}),
    ]
}

fn linked(uuid: &str, parent: Option<&str>, mut line: Value) -> Value {
    (line["uuid"], line["parentUuid"]) = (json!(uuid), json!(parent));
    line
}

fn last_turn(follower: &mut Follower) -> Turn {
    follower.catch_up().expect("it is readable");
    follower.summary().turn().cloned().unwrap_or_default()
}

#[test]
fn a_receipt_counts_only_what_happened_and_was_not_put_right() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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
    assert_eq!(turn.summary(), "1 file, +2 −1 · tests passed · 1 edit failed");
    assert_eq!((&*turn.request, &*turn.answer, turn.failed_calls), ("fix the cart", "Fixed.", 1));
    assert_eq!(turn.ended_at.unwrap().since(turn.started_at.unwrap()).as_secs(), 48);
    let usage = &follower.summary().usage;
    assert_eq!((usage.model.as_deref(), usage.context_tokens), (Some("opus"), Some(1200)));
}

#[test]
fn a_pass_in_one_folder_does_not_put_right_a_failure_in_another() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    append(&path, &[user("test it")]);
    append(&path, &call("1", "Bash", json!({"command": "npm test"}), false));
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
fn a_rewound_command_goes_with_its_turn() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    append(
        &path,
        &[
            linked("a", None, user("first")),
            linked("b", Some("a"), user("<command-name>/review</command-name>")),
            linked("c", Some("b"), answer("dropped")),
            linked("d", Some("a"), user("instead")),
        ],
    );
    assert_eq!(texts(&Transcript::Claude(path), &PageCursor::default()), ["first", "instead"]);
}

#[test]
fn a_file_that_codex_moves_counts_under_both_names() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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
fn a_rewound_turn_goes_and_what_came_before_a_compaction_stays() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    append(
        &path,
        &[
            linked("a", None, user("first")),
            linked("b", None, boundary),
            linked("c", Some("lost"), user("kept")),
            linked("d", Some("c"), answer("yes")),
            linked("e", Some("d"), user("dropped")),
            linked("f", Some("e"), answer("dropped too")),
        ],
    );
    let transcript = Transcript::Claude(path.clone());
    let before = transcript.read(&PageCursor::default()).unwrap();
    append(
        &path,
        &[linked("g", Some("d"), user("stopped")), linked("h", Some("d"), user("instead"))],
    );
    assert_eq!(
        texts(&transcript, &PageCursor::default()),
        ["first", "Compacted", "kept", "yes", "instead"]
    );

    let newer = transcript
        .read(&PageCursor { since: Some(before.resume), ..PageCursor::default() })
        .unwrap();
    assert_eq!(newer.start, before.messages[4].at, "a reader is told to replace all from there on");
}

#[test]
fn a_message_is_queued_until_the_agent_takes_it_up() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let queue = |operation: &str, content: &str| json!({"type": "queue-operation", "operation": operation, "content": content});
    append(&path, &[user("work"), queue("enqueue", "one"), queue("enqueue", "two")]);
    let transcript = Transcript::Claude(path.clone());
    assert_eq!(texts(&transcript, &PageCursor::default()), ["work", "queued one", "queued two"]);

    let since = Some(transcript.read(&PageCursor::default()).unwrap().resume);
    append(&path, &[queue("dequeue", ""), user("one")]);
    assert_eq!(
        texts(&transcript, &PageCursor { since, ..PageCursor::default() }),
        ["one", "queued two"]
    );
}

#[test]
fn pastes_and_teammates_reports_lose_their_tags() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let report = |body: &str| {
        format!("<teammate-message teammate_id=\"builder\">\n{body}\n</teammate-message>")
    };
    append(
        &path,
        &[
            user("\n\n<pasted_content id=\"3fbd\">\none\ntwo\n</pasted_content id=\"3fbd\">\n"),
            user(&format!(
                "A message:\n{}\n{}",
                report("It builds."),
                report(r#"{"type":"idle_notification"}"#)
            )),
        ],
    );
    let expected = ["one\ntwo", "From builder: It builds.", "builder has finished"];
    assert_eq!(texts(&Transcript::Claude(path), &PageCursor::default()), expected);
}

fn codex(payload: Value) -> Value {
    json!({"payload": payload})
}

#[test]
fn codex_carries_on_from_the_kept_part_of_an_earlier_rollout() {
    const THREAD: &str = "01969603-ca00-7f83-a05f-d9a28f8e2f73";
    const REWIND: &str = "01969603-ca00-7603-a5a4-11ba005e3cc5";
    let home = tempfile::tempdir().unwrap();
    let said = |text: &str| codex(json!({"type": "user_message", "message": text}));
    let first = home.path().join(format!("sessions/2025/05/03/rollout-1-{THREAD}.jsonl"));
    append(&first, &[said("kept")]);
    let base = json!({"thread_id": THREAD, "end_byte_offset": first.metadata().unwrap().len()});
    append(&first, &[said("dropped")]);
    let second = home.path().join(format!("sessions/2025/05/09/rollout-2-{THREAD}_{REWIND}.jsonl"));
    append(&second, &[codex(json!({"history_base": base})), said("new")]);
    append(
        &home.path().join("session_index.jsonl"),
        &[json!({"id": THREAD, "thread_name": "Cart"})],
    );

    let transcript = Transcript::Codex(second);
    let found = transcript::find::codex_by_title(home.path(), THREAD);
    assert_eq!(found, transcript::find::Found::Certain(transcript.clone()));
    assert_eq!(texts(&transcript, &PageCursor::default()), ["kept", "new"]);
    assert_eq!(
        (transcript.conversation_id(), transcript.title().unwrap()),
        (THREAD.into(), "Cart".into())
    );
}

#[test]
fn a_codex_command_is_marked_as_it_ended() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let outputs = [
        ("Process exited with code 0\nOutput:\n1 failed", Some(CallStatus::Done)),
        ("Wall time: 0 seconds\nProcess exited with code 2\nOutput:\n", Some(CallStatus::Failed)),
        ("Wall time: 5.7 seconds\naborted by user", Some(CallStatus::Stopped)),
        ("exec command rejected by user", Some(CallStatus::Denied)),
        ("Process running with session ID 4\nOutput:\n", Some(CallStatus::Background)),
    ];
    for (id, (output, _)) in outputs.iter().enumerate() {
        append(
            &path,
            &[
                codex(
                    json!({"type": "function_call", "call_id": id.to_string(), "arguments": r#"{"cmd":"ls"}"#}),
                ),
                codex(
                    json!({"type": "function_call_output", "call_id": id.to_string(), "output": output}),
                ),
            ],
        );
    }
    let messages = Transcript::Codex(path).read(&PageCursor::default()).unwrap().messages;
    let statuses: Vec<_> = messages.into_iter().map(|it| it.tool.unwrap().status).collect();
    assert_eq!(statuses, outputs.map(|(_, status)| status));
}

#[test]
fn a_codex_command_that_was_left_running_counts_once_it_ends() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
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

/// Such as `test it < tests passed`, for each message that has a receipt.
fn receipts(page: &Conversation) -> Vec<String> {
    let receipt =
        |it: &Message| Some(format!("{} < {}", it.text, it.previous_turn.as_ref()?.summary()));
    page.messages.iter().filter_map(receipt).collect()
}

fn since(page: &Conversation) -> PageCursor {
    PageCursor { since: Some(page.resume), ..PageCursor::default() }
}

#[test]
fn a_request_has_the_whole_receipt_of_the_turn_before_wherever_a_page_starts() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let transcript = Transcript::Claude(path.clone());
    append(&path, &[user("write")]);
    for number in 0..100 {
        let input = json!({"file_path": format!("/shop/{number}.js"), "content": "a"});
        append(&path, &call(&number.to_string(), "Write", input, false));
    }
    let written = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&written), [""; 0]);

    append(&path, &[user("talk"), answer("Hello."), user("test")]);
    append(&path, &call("t", "Bash", json!({"command": "npm test"}), true));
    append(&path, &[user("again")]);
    let expected = ["talk < 100 files, +100 −0", "again < tests failed"];
    assert_eq!(receipts(&transcript.read(&since(&written)).unwrap()), expected);
    assert_eq!(receipts(&transcript.read(&PageCursor::default()).unwrap()), expected);

    append(&path, &vec![answer("More."); 60]);
    let last = transcript.read(&PageCursor::default()).unwrap();
    let before = PageCursor { before: Some(last.start), ..PageCursor::default() };
    assert_eq!(receipts(&last), [""; 0]);
    assert_eq!(receipts(&transcript.read(&before).unwrap()), expected);
}

#[test]
fn a_slash_command_gets_the_receipt_only_once_it_has_started_a_turn() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let transcript = Transcript::Claude(path.clone());
    append(&path, &[user("test it")]);
    append(&path, &call("1", "Bash", json!({"command": "npm test"}), false));
    append(
        &path,
        &[
            json!({"type": "system", "subtype": "turn_duration"}),
            user("<command-name>/context</command-name>"),
            user("<local-command-stdout>12% used</local-command-stdout>"),
            user("<command-name>/review</command-name>"),
        ],
    );
    let shown = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&shown), [""; 0]);
    append(&path, &[answer("Fine.")]);
    assert_eq!(receipts(&transcript.read(&since(&shown)).unwrap()), ["/review < tests passed"]);
}

#[test]
fn a_rewound_turn_s_receipt_goes_with_it() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let [run, failed] = call("1", "Bash", json!({"command": "npm test"}), true);
    let [rerun, passed] = call("2", "Bash", json!({"command": "npm test"}), false);
    append(
        &path,
        &[
            linked("a", None, user("test it")),
            linked("b", Some("a"), run),
            linked("c", Some("b"), failed),
            linked("d", Some("c"), user("dropped")),
            linked("e", Some("d"), rerun),
            linked("f", Some("e"), passed),
            linked("g", Some("c"), user("instead")),
        ],
    );
    let page = Transcript::Claude(path).read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&page), ["instead < tests failed"]);
}

#[test]
fn a_message_that_steers_codex_does_not_split_its_receipt() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    let transcript = Transcript::Codex(path.clone());
    let mark = |name: &str| codex(json!({"type": name}));
    let said = |text: &str| codex(json!({"type": "user_message", "message": text}));
    append(&path, &[mark("task_started")]);
    for file in ["a", "b", "c"] {
        let changes = json!({file: {"type": "add", "content": "new"}});
        let item =
            json!({"type": "FileChange", "id": file, "status": "completed", "changes": changes});
        append(&path, &[said(file), codex(json!({"type": "item_completed", "item": item}))]);
    }
    append(&path, &[mark("task_complete"), mark("task_started")]);
    let shown = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&shown), [""; 0]);
    append(&path, &[said("next")]);
    assert_eq!(receipts(&transcript.read(&since(&shown)).unwrap()), ["next < 3 files, +3 −0"]);
}

#[test]
fn a_turn_whose_start_is_out_of_reach_gets_no_receipt() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a.jsonl");
    append(&path, &[user("lint and test")]);
    append(&path, &call("1", "Bash", json!({"command": "npm run lint"}), true));
    let mut file = fs::File::options().append(true).open(&path).unwrap();
    file.write_all(("x".repeat(1024 * 1024) + "\n").repeat(17).as_bytes()).unwrap();
    append(&path, &call("2", "Bash", json!({"command": "npm test"}), false));
    append(&path, &[user("next")]);
    let page = Transcript::Claude(path).read(&PageCursor::default()).unwrap();
    assert_eq!((page.messages.len(), receipts(&page)), (2, vec![]));
}

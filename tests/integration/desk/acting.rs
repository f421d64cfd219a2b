//! `send`, `answer` and `new`.

use std::{fs, process::Output};

use serde_json::Value;

use crate::harness::{Recorder, World, until};

#[track_caller]
fn assert_exits(output: Output, status: i32, part: &str) {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(status) && said.contains(part), "{said}");
}

#[test]
fn send_types_an_argument_or_standard_input_and_a_repeat_only_once() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    assert_exits(world.run(&["send", "%0", "early"]), 1, "no server is running");
    let server = world.serve(&[]);
    for _ in 0..2 {
        assert_eq!(world.cli(&["send", "0", "--request-id=a", "--", "--one"]), "");
    }
    let piped = "echo two | agent-monitor send %0 - --no-enter --json";
    assert_exits(world.command("sh").args(["-c", piped]).output().unwrap(), 0, r#"{"ok":true}"#);
    assert_exits(world.run(&["send", "%0", "late", "--job=other", "--json"]), 3, r#""stale""#);
    assert_exits(world.run(&["send", "%9", "lost"]), 4, "no pane %9");
    recorder.expect_only(&world, "--one\rtwo");
    assert!(server.log().contains("command line"), "the gate logs it: {}", server.log());
}

#[test]
fn actions_obey_read_only_and_hidden_sessions() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[("READ_ONLY", "1")]);
    assert_exits(world.run(&["send", "%0", "x"]), 3, "read-only");
    assert_exits(world.run(&["new", "shell"]), 3, "read-only");
    drop(server);
    let _server = world.serve(&[("HIDE_SESSIONS", "work")]);
    assert_exits(world.run(&["send", "%0", "x"]), 4, "no pane");
    assert_exits(world.run(&["answer", "%0", "allow"]), 4, "no pane");
    recorder.expect_only(&world, "");
    assert_eq!(world.sessions(), ["work"]);
}

#[test]
fn answer_chooses_by_role_or_position_and_only_for_the_prompt_that_was_named() {
    let world = World::new();
    let ask = |name| format!("read -p '{name}? [y/N] ' a; echo \\$a >> answers");
    let script = format!("exec bash --norc -c \"{}; {}; sleep 600\"", ask("Build"), ask("Deploy"));
    let (pane, server) = (world.session("work", &script), world.serve(&[]));
    let prompt = |question: &str| {
        let asks = |pane: &Value| pane["prompt"]["question"].to_string().contains(question);
        server.pane_when(&pane, asks)["prompt"]["id"].as_str().unwrap().to_owned()
    };
    let first = prompt("Build");
    assert_exits(world.run(&["answer", &pane, "3"]), 3, "1. Yes; 2. No");
    assert_exits(world.run(&["answer", &pane, "0"]), 2, "from 1");
    world.cli(&["answer", &pane, "allow", "--prompt", &first]);
    prompt("Deploy");
    assert_exits(world.run(&["answer", &pane, "allow", "--prompt", &first]), 3, "no longer open");
    world.cli(&["answer", &pane, "2"]);
    until(|| fs::read_to_string(world.home().join("answers")).unwrap(), |all| all == "y\nn\n");
    assert_exits(world.run(&["answer", &pane, "deny"]), 3, "no prompt open");
}

#[test]
fn new_starts_a_session_in_a_relative_folder_and_prints_its_pane() {
    let world = World::new();
    world.write("shop/.keep", "");
    let _server = world.serve(&[]);
    let pane = world.cli(&["new", "shell", "shop", "--text", "echo $((6 * 7)) in $PWD"]);
    world.see(&pane, &format!("42 in {}/shop", world.home().display()));
    assert_exits(world.run(&["new", "nothing"]), 3, "no launcher");
    assert_exits(world.run(&["new", "shell", "missing", "--json"]), 3, "bad_request");
    assert_exits(world.run(&["new", "shell", "--machine", "elsewhere"]), 4, "no machine");
}

#[test]
fn an_action_whose_answer_is_lost_is_unconfirmed() {
    let world = World::new();
    let socket =
        world.write(".local/state/agent-monitor/run/.keep", "").with_file_name("control.sock");
    let listener = std::os::unix::net::UnixListener::bind(socket).unwrap();
    // The listener drops each connection, like a server that is killed in the middle of a request.
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_exits(world.run(&["send", "%0", "x", "--json"]), 5, r#""unconfirmed""#);
}

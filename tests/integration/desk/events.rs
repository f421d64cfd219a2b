use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::run_in;
use crate::harness::{ENGINES, Server, World, until};

const ON: &[(&str, &str)] = &[("TERMINAL_EVENTS", "1")];

#[track_caller]
fn event(server: &Server, pane: &str, kind: &str, text: &str) {
    server.pane_when(pane, |pane| {
        let mut events = pane["events"].as_array().into_iter().flatten();
        events.any(|event| event["kind"] == kind && event["text"] == text)
    });
}

#[track_caller]
fn piped(world: &World, pane: &str, expected: &str) {
    until(|| world.format(pane, "#{pane_pipe}"), |piped| piped == expected);
}

#[test]
fn commands_directories_and_bells_are_seen_without_a_pipe() {
    for engine in ENGINES {
        let world = World::new();
        let pane = world.shell("work");
        let server = world.serve(&[("WATCH", engine)]);
        assert_eq!(server.pane(&pane).get("events"), None);
        world.type_line(&pane, "sleep 600");
        event(&server, &pane, "start", "sleep started");
        world.tmux(&["send-keys", "-t", &pane, "C-c"]);
        event(&server, &pane, "stop", "sleep ended");
        world.type_line(&pane, "cd /usr");
        event(&server, &pane, "directory", "Moved to /usr");
        world.type_line(&pane, r"printf '\a'");
        event(&server, &pane, "bell", "Bell");
        assert_eq!(world.format(&pane, "#{pane_pipe}"), "0");
    }
}

#[test]
fn the_raw_stream_gives_marks_notices_progress_and_states_and_types_nothing() {
    let world = World::new();
    let recorder = world.recorder("work", "stty raw -echo");
    let pane = &recorder.pane;
    // The state folder's path becomes part of a command in which tmux expands formats and times.
    let state = world.home().join("a #(touch x) %d 'b'");
    let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.args(["--port", "0", "--token", crate::harness::TOKEN, "--terminal-events"]);
    command.env("XDG_STATE_HOME", state);
    let server = Server::start(&world, command);
    piped(&world, pane, "1");
    let emit = |text: &str| std::fs::write(world.format(pane, "#{pane_tty}"), text).unwrap();
    for (sequence, kind, text) in [
        ("\x1b]133;C\x07", "start", "A command started"),
        ("\x1b]133;D;2\x1b\\", "stop", "A command ended with status 2"),
        ("\x1b]7501;state=blocked\x1b\\", "state", "Reports: blocked"),
        ("\x07", "bell", "Bell"),
    ] {
        emit(sequence);
        event(&server, pane, kind, text);
    }
    emit("\x1b]9;Tests pass\x07");
    server.pane_when(pane, |pane| pane["notice"]["title"] == "Tests pass");
    emit("\x1b]777;notify;Deploy;a; b\x07");
    server.pane_when(pane, |pane| {
        pane["notice"]["title"] == "Deploy" && pane["notice"]["body"] == "a; b"
    });
    emit(&(0..=73).map(|percent| format!("\x1b]9;4;1;{percent}\x07")).collect::<String>());
    server.pane_when(pane, |pane| pane["progress"] == json!({"percent": 73}));
    emit("\x1b]9;4;0\x07");
    let seen = server.pane_when(pane, |pane| pane.get("progress").is_none());
    assert_eq!(seen["notice"]["title"], "Deploy");

    drop(server);
    piped(&world, pane, "0");
    recorder.expect_only(&world, "");
    assert!(!world.home().join("x").exists());
}

#[test]
fn a_pipe_of_the_users_is_never_replaced_or_closed() {
    let world = World::new();
    let (early, late, hidden) = (world.shell("early"), world.shell("late"), world.shell("vault"));
    let log = |pane: &str, name: &str| {
        let file = world.write(name, "");
        world.tmux(&["pipe-pane", "-t", pane, &format!("cat >> {}", file.display())]);
    };
    log(&early, "early.log");
    let server = world.serve(&[ON[0], ("HIDE_SESSIONS", "vault")]);
    piped(&world, &late, "1");
    log(&late, "late.log");
    piped(&world, &world.shell("new"), "1");
    assert_eq!(world.format(&hidden, "#{pane_pipe}"), "0");
    drop(server);
    piped(&world, "new", "0");
    for (pane, name) in [(early, "early.log"), (late, "late.log")] {
        world.type_line(&pane, "echo still-$(echo logged)");
        let read = || std::fs::read_to_string(world.home().join(name)).unwrap();
        until(read, |log| log.contains("still-logged"));
    }
}

#[test]
fn a_stopped_server_holds_up_no_flood_and_a_respawn_during_one_is_safe() {
    let world = World::new();
    let pane = world.shell("work");
    let server = world.serve(ON);
    piped(&world, &pane, "1");
    let pid = Pid::from_child(&server.child);
    kill_process(pid, Signal::STOP).unwrap();
    let flood = r#"(yes "$(printf 'a line\033]9;4;1;5\a')" | head -n 200000 >/dev/tty)"#;
    assert_eq!(run_in(&world, &pane, flood).0, 0);
    kill_process(pid, Signal::CONT).unwrap();
    for _ in 0..10 {
        world.tmux(&["respawn-pane", "-k", "-t", &pane, "yes flood"]);
        world.see(&pane, "flood");
    }
    world.tmux(&["respawn-pane", "-k", "-t", &pane, r"printf '\033]9;calm\a'; sleep 600"]);
    server.pane_when(&pane, |pane| pane["notice"]["title"] == "calm");
}

#[test]
fn one_process_reads_every_pipe_and_is_replaced_if_it_is_killed() {
    let world = World::new();
    let panes = ["a", "b", "c"].map(|name| world.shell(name));
    let server = world.serve(ON);
    let ring = |pane: &str| {
        piped(&world, pane, "1");
        std::fs::write(world.format(pane, "#{pane_tty}"), "\x1b]9;hello\x07").unwrap();
        server.pane_when(pane, |pane| pane["notice"]["title"] == "hello");
    };
    panes.iter().for_each(|pane| ring(pane));
    until(|| world.children(world.format("a", "#{pid}"), "agent-monitor"), Vec::is_empty);
    let relays = || world.children(server.child.id(), "agent-monitor");
    kill_process(until(relays, |found| found.len() == 1)[0], Signal::KILL).unwrap();
    piped(&world, "a", "0");
    ring(&world.shell("later"));
}

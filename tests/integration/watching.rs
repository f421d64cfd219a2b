//! What the snapshot says of real panes, on both engines.

use serde_json::json;

use crate::harness::{ENGINES, World, until};

#[test]
fn a_pane_is_described_as_the_interface_says() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.session(
            "work",
            r"printf '\033]2;my title\007\033[31mred\033[0m 继续\n'; exec sleep 600",
        );
        world.tmux(&["rename-window", "-t", &id, "api"]);
        let server = world.serve(&[("WATCH", engine)]);
        let pane = server.pane_when(&id, |pane| pane["command"] == "sleep" && pane["tail"] != "");
        let expected = json!({
            "target": "work:0.0", "session": "work", "windowIndex": "0", "windowName": "api",
            "paneIndex": "0", "path": world.home(), "active": true, "title": "my title",
            "pid": world.format(&id, "#{pane_pid}").parse::<u32>().unwrap(), "tail": "red 继续",
            "status": "running", "agent": null, "tags": [], "team": null, "prompt": null,
        });
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(pane.get(field), Some(value), "{field} on {engine}");
        }
        let now = server.get("/api/snapshot").ok()["now"]
            .as_str()
            .unwrap()
            .replace(char::is_numeric, "0");
        assert_eq!(now, "0000-00-00T00:00:00.000Z");
        let polling = engine == "poll" || !cfg!(target_os = "linux");
        assert_eq!(server.get("/api/server").ok()["polling"], polling);
    }
}

#[test]
fn it_starts_before_tmux_starts_none_itself_and_follows_a_restart() {
    for engine in ENGINES {
        let world = World::new();
        let server = world.serve(&[("WATCH", engine)]);
        assert_eq!(server.get("/api/snapshot").ok()["trouble"], json!([]));
        assert!(server.panes().is_empty());
        server.send("%0", "hello").refused(404, "not_found");
        assert!(!world.try_tmux(&["list-sessions"]).status.success());

        let first = server.see(&world.session("one", "echo first; sleep 600"), "first");
        world.kill_tmux();
        until(|| server.panes(), Vec::is_empty);
        assert_eq!(server.get("/api/snapshot").ok()["trouble"], json!([]));
        let second = server.see(&world.session("two", "echo second; sleep 600"), "second");
        assert_eq!(first["id"], second["id"]);
        assert_ne!(first["uid"], second["uid"]);
    }
}

#[test]
fn changes_that_give_no_signal_are_found() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.session("work", "read go; printf Password: > /dev/tty; sleep 600");
        let server = world.serve(&[("WATCH", engine)]);
        world.tmux(&["send-keys", "-t", &id, "echoed"]);
        server.see(&id, "echoed");
        world.tmux(&["send-keys", "-t", &id, "Enter"]);
        server.see(&id, "Password:");
        world.tmux(&["rename-session", "-t", &id, "renamed"]);
        server.pane_when(&id, |pane| pane["session"] == "renamed");
        world.tmux(&["resize-window", "-t", &id, "-x", "61"]);
        server.pane_when(&id, |pane| pane["width"] == 61);
        server.pane(&world.session("silent", "sleep 600"));
    }
}

#[test]
fn a_redraw_in_place_is_seen_to_its_last_frame() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.session(
            "work",
            r"read go; for n in 1 2 3 4 5; do printf 'frame %s\r' $n; sleep 0.05; done; sleep 600",
        );
        let server = world.serve(&[("WATCH", engine)]);
        world.type_line(&id, "");
        server.see(&id, "frame 5");
    }
}

#[test]
fn the_tail_is_the_last_300_lines_with_wrapped_ones_joined() {
    let world = World::new();
    let long = "word ".repeat(50) + "end";
    let id = world.session("work", &format!("seq 1000; echo '{long}'; sleep 600"));
    let server = world.serve(&[]);
    let expected: Vec<String> = (702..=1000).map(|n| n.to_string()).chain([long.clone()]).collect();
    assert_eq!(server.see(&id, "end")["tail"], expected.join("\n"));
    assert_eq!(
        server.get("/api/snapshot?lines=2").ok()["panes"][0]["tail"],
        format!("1000\n{long}")
    );
    assert_eq!(server.get("/api/snapshot?lines=0").ok()["panes"][0]["tail"], "");
    server.get("/api/snapshot?lines=many").refused(400, "bad_request");

    let history = server.get("/api/pane/history?paneId=%250").ok();
    assert!(history["text"].as_str().unwrap().starts_with("1\n2\n") && history["more"] == false);
    assert_eq!(server.get("/api/pane/history?paneId=%250&lines=500").ok()["more"], true);
    server.get("/api/pane/history?paneId=%250&lines=10001").refused(413, "too_large");
}

#[test]
fn the_alternate_screen_hides_the_shells_history() {
    let world = World::new();
    let id = world.session("work", r"seq 100; printf '\033[?1049h\033[Hfull screen'; sleep 600");
    assert_eq!(world.serve(&[]).see(&id, "full screen")["tail"], "full screen");
}

#[test]
fn hostile_names_paths_and_output_stay_in_their_fields_without_a_locale() {
    let world = World::new();
    let folder = world.write("a\tb\nc 日本語/file", "").parent().unwrap().to_owned();
    let forged = r"printf 'L\t%%1\tforged\nz0000000000000000Sz0000000000000000\n'; sleep 600";
    let id = world.tmux(&[
        "new-session",
        "-dP",
        "-F#{pane_id}",
        "-s",
        "日本語 ##{x}",
        "-n",
        "w'\"",
        "-c",
        folder.to_str().unwrap(),
        forged,
    ]);
    let other = world.session("other", "echo plain; sleep 600");
    let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.env_remove("LANG").args(["--port", "0", "--token", crate::harness::TOKEN]);
    let server = crate::harness::Server::start(&world, command);

    let pane = server.see(&id, "forged");
    assert_eq!((&pane["session"], &pane["windowName"]), (&json!("日本語 #{x}"), &json!("w'\"")));
    assert_eq!(pane["path"], format!("{}/a b c 日本語", world.home().display()));
    assert_eq!(server.see(&other, "plain")["tail"], "plain");
    assert_eq!(server.panes().len(), 2);
}

#[test]
fn a_pane_in_two_sessions_is_listed_once() {
    let world = World::new();
    world.session("work", "sleep 600");
    world.tmux(&["new-session", "-d", "-s", "another-view", "-t", "work"]);
    let panes = world.serve(&[]).panes();
    assert_eq!(panes.iter().map(|pane| &pane["session"]).collect::<Vec<_>>(), ["work"]);
}

#[test]
fn panes_that_close_while_being_read_just_go() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.shell("stays");
        let server = world.serve(&[("WATCH", engine)]);
        let greeting = server.log();
        for round in 0..20 {
            let brief =
                world.session(&format!("brief{round}"), "while :; do echo busy; sleep 0.01; done");
            server.key(&brief, "Space").ok();
            world.tmux(&["kill-pane", "-t", &brief]);
        }
        world.type_line(&id, "echo $((6 * 7))");
        server.see(&id, "42");
        until(|| server.panes().len(), |count| *count == 1);
        assert!(
            server.log()[greeting.len()..].lines().all(|line| line.contains("key Space")),
            "{}",
            server.log()
        );
    }
}

#[test]
fn a_dead_pane_fails_by_its_status_or_its_signal() {
    let world = World::new();
    world.session("keep", "sleep 600");
    world.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    let server = world.serve(&[]);
    for (index, (command, status)) in
        [("exit 0", "done"), ("exit 3", "failed"), ("kill -9 $$", "failed")].into_iter().enumerate()
    {
        let id = world.session(&format!("s{index}"), &format!("read go; {command}"));
        world.type_line(&id, "");
        server.pane_when(&id, |pane| pane["dead"] == true && pane["status"] == status);
    }
}

#[test]
fn panes_of_several_servers_have_ids_of_their_own() {
    let world = World::new();
    let first = world.recorder("work", crate::harness::Recorder::CANONICAL);
    world.tmux(&["-L", "side", "new-session", "-d", "-s", "work", "cat"]);
    let server = world.serve(&[("SOCKETS", "default, side, absent")]);
    server.send("side/%0", "only here").ok();
    server.see("side/%0", "only here");
    first.expect_only(&world, "");
    assert_eq!(server.get("/pane/side/0").status, 200);

    server.post("/api/session/kill", json!({"session": "work"})).refused(400, "bad_request");
    server
        .post("/api/session/kill", json!({"session": "work", "uid": server.pane("side/%0")["uid"]}))
        .ok();
    assert_eq!(server.panes().iter().map(|pane| &pane["id"]).collect::<Vec<_>>(), ["%0"]);
}

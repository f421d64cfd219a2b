//! Text and keys arrive byte for byte, once, in one pane; or the caller is told why not.

use serde_json::json;

use crate::harness::{ENGINES, Recorder, World, until};

#[test]
fn awkward_text_arrives_byte_for_byte() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    let large = "0123456789abcdef".repeat(16 * 1024);
    let texts = [
        "-l",
        "echo one;",
        r"\;",
        "Enter",
        "C-c",
        "#{pid} #(touch x) $HOME ~ %H",
        "'\"\t继续 👍",
        &large,
    ];
    let mut expected = String::new();
    for text in texts {
        server.send(&recorder.pane, text).ok();
        expected += &format!("{text}\r");
    }
    recorder.expect_only(&world, &expected);
}

#[test]
fn several_lines_are_one_paste_and_enter_comes_after_it() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::BRACKETED);
    let server = world.serve(&[]);
    server.send(&recorder.pane, "one\r\ntwo\nthree").ok();
    server.post("/api/send", json!({"paneId": recorder.pane, "text": "held", "enter": false})).ok();
    server.send(&recorder.pane, "").ok();
    recorder.expect_only(&world, "\x1b[200~one\rtwo\rthree\x1b[201~\r\x1b[200~held\x1b[201~\r");
}

#[test]
fn text_that_could_not_arrive_as_meant_is_refused_whole() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::CANONICAL);
    let (server, pane) = (world.serve(&[]), &recorder.pane);
    assert!(server.send(pane, "a\x1b[201~rm -rf x").refused(400, "bad_request").contains("U+001B"));
    for control in ["\0", "\x03", "\x7f", "\u{9b}"] {
        server.send(pane, &format!("a{control}")).refused(400, "bad_request");
    }
    server.send(pane, &"a\n".repeat(128 * 1024 + 1)).refused(413, "too_large");
    server.send(pane, &"a".repeat(3 * 1024 * 1024)).refused(413, "too_large");
    assert!(server.send(pane, &"a".repeat(4096)).refused(413, "too_large").contains("cut a line"));
    server
        .post("/api/send", json!({"paneId": pane, "text": "a\nb", "enter": false}))
        .refused(400, "bad_request");

    let longest = "a".repeat(if cfg!(target_os = "linux") { 4095 } else { 1023 });
    server.send(pane, &longest).ok();
    recorder.expect_only(&world, &format!("{longest}\n"));
}

#[test]
fn a_malformed_request_names_what_is_wrong() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    for target in ["work", "work:0.0", "0", "", "%0 ; kill-server", "{last}"] {
        assert!(
            server.send(target, "x").refused(400, "bad_request").contains("paneId"),
            "{target}"
        );
    }
    assert!(
        server
            .post("/api/send", json!({"paneId": "%0"}))
            .refused(400, "bad_request")
            .contains("text")
    );
    server.post("/api/send", json!([])).refused(400, "bad_request");
    server.send("%77", "x").refused(404, "not_found");
    server.get("/api/send").refused(400, "bad_request");
    server.get("/api/nothing").refused(404, "not_found");
    recorder.expect_only(&world, "");
}

#[test]
fn each_named_key_sends_its_bytes_and_no_other_name_is_typed() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    let keys = [
        ("Enter", "\r"),
        ("C-c", "\x03"),
        ("C-d", "\x04"),
        ("C-[", "\x1b"),
        ("Escape", "\x1b"),
        ("Up", "\x1b[A"),
        ("Down", "\x1b[B"),
        ("Right", "\x1b[C"),
        ("Left", "\x1b[D"),
        ("Tab", "\t"),
        ("BTab", "\x1b[Z"),
        ("BSpace", "\x7f"),
        ("C-u", "\x15"),
        ("PageUp", "\x1b[5~"),
        ("PageDown", "\x1b[6~"),
        ("Home", "\x1b[1~"),
        ("End", "\x1b[4~"),
        ("Space", " "),
        ("F6", "\x1b[17~"),
    ];
    for (key, _) in keys {
        server.key(&recorder.pane, key).ok();
    }
    for unknown in ["rm -rf x", "C-z", "enter", ""] {
        server.key(&recorder.pane, unknown).refused(400, "bad_request");
    }
    recorder.expect_only(&world, &keys.map(|(_, bytes)| bytes).concat());
}

#[test]
fn live_keys_arrive_in_order_and_an_impossible_one_stops_them_all() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::BRACKETED);
    let server = world.serve(&[]);
    let press = |keys| server.post("/api/keys", json!({"paneId": recorder.pane, "keys": keys}));
    press(json!([{"key": ";"}, {"key": "继"}, {"key": "w", "ctrl": true}, {"key": "Enter", "alt": true}, {"key": "Up"}])).ok();
    press(json!([{"key": "a"}, {"key": "Enter", "ctrl": true}])).refused(400, "bad_request");
    press(json!([{"key": "ab"}])).refused(400, "bad_request");
    press(json!(vec![json!({"key": "a"}); 257])).refused(413, "too_large");
    recorder.expect_only(&world, ";继\x17\x1b\r\x1b[A");
}

#[test]
fn ctrl_c_stops_a_command() {
    let world = World::new();
    let (pane, server) = (world.shell("work"), world.serve(&[]));
    server.send(&pane, "sleep 600").ok();
    server.pane_when(&pane, |pane| pane["command"] == "sleep");
    server.key(&pane, "C-c").ok();
    server.pane_when(&pane, |pane| pane["command"] == "bash");
}

#[test]
fn synchronized_panes_get_nothing_and_stay_synchronized() {
    for scope in ["-w", "-p"] {
        let world = World::new();
        let aimed = world.recorder("work", Recorder::RAW);
        let other = world.record(&["split-window", "-d"], Recorder::RAW);
        for pane in [&aimed.pane, &other.pane] {
            world.tmux(&["set-option", scope, "-t", pane, "synchronize-panes", "on"]);
        }
        let options =
            || ["-w", "-p"].map(|scope| world.tmux(&["show-options", scope, "-t", &aimed.pane]));
        let (before, server) = (options(), world.serve(&[]));
        server.send(&aimed.pane, "one").ok();
        server.key(&aimed.pane, "C-c").ok();
        aimed.expect("one\r\x03");
        other.expect_only(&world, "");
        assert_eq!(options(), before);
    }
}

#[test]
fn copy_mode_swallows_nothing() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::BRACKETED);
    let server = world.serve(&[]);
    world.tmux(&["copy-mode", "-t", &recorder.pane]);
    server.send(&recorder.pane, "text").ok();
    world.tmux(&["copy-mode", "-t", &recorder.pane]);
    server.key(&recorder.pane, "Up").ok();
    recorder.expect("\x1b[200~text\x1b[201~\r\x1b[A");
}

#[test]
fn a_dead_or_disabled_pane_refuses_and_tmux_survives() {
    let world = World::new();
    let disabled = world.recorder("disabled", Recorder::RAW).pane;
    world.tmux(&[
        "select-pane",
        "-d",
        "-t",
        &disabled,
        ";",
        "set-option",
        "-g",
        "remain-on-exit",
        "on",
    ]);
    let dead = world.session("dead", "true");
    until(|| world.format(&dead, "#{pane_dead}"), |dead| dead == "1");
    let server = world.serve(&[]);
    for pane in [&dead, &disabled] {
        server.send(pane, "text").refused(409, "pane_dead");
        server.key(pane, "Enter").refused(409, "pane_dead");
    }
    server.post("/api/pane/kill", json!({"paneId": dead})).ok();
    assert_eq!(world.sessions(), ["disabled"]);
}

/// The gate reads the pane first, so only a pane that changes in the last millisecond meets tmux's
/// own guard.
#[tokio::test]
async fn tmux_itself_refuses_a_pane_that_changed_after_the_last_look() {
    use tmux::{GuardedResult, Input, Socket, Tmux};
    let world = World::new();
    world.session("keep", "sleep 600");
    world.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    let tmux = Tmux::new(Socket::Path(world.format("keep", "#{socket_path}").into()));
    let changes: [(&[&str], &str); 5] = [
        (&["send-keys", "C-c"], "#{pane_dead}"),
        (&["send-keys", "Enter"], "#{==:#{pane_current_command},cat}"),
        (&["select-pane", "-d"], "#{pane_input_off}"),
        (&["respawn-pane", "-k"], "1"),
        (&["kill-pane"], "1"),
    ];
    for (index, (change, done)) in changes.into_iter().enumerate() {
        let pane = world.session(&format!("s{index}"), "echo ready; read go; exec cat");
        world.see(&pane, "ready");
        let listed = tmux.survey(true, &[]).await.unwrap().listed;
        let seen =
            listed.into_iter().find(|row| format!("%{}", row.state.number) == pane).unwrap().state;
        world.tmux(&[&change[..1], &["-t", &pane], &change[1..]].concat());
        until(|| world.format(&pane, done), |done| done == "1");
        for input in [Input::Paste("text".into()), Input::Key(model::NamedKey::Enter)] {
            assert_eq!(tmux.input(&seen, &input).await, GuardedResult::Changed, "after {change:?}");
        }
    }
    assert_eq!(world.tmux(&["list-buffers"]), "");
}

#[test]
fn an_action_meant_for_a_program_or_a_tmux_that_has_gone_is_stale() {
    for engine in ENGINES {
        let world = World::new();
        let (id, server) = (world.shell("work"), world.serve(&[("WATCH", engine)]));
        // A script has the same name as the shell that started it.
        world.type_line(&id, "bash -c 'echo st$((0))rted; read line; :'");
        let seen = server.see(&id, "st0rted");
        world.type_line(&id, "");
        world.see(&id, "st0rted\n\ndesk$");
        let action = json!({"paneId": id, "uid": seen["uid"], "job": seen["job"], "text": "touch ran", "key": "Enter"});
        for route in ["/api/send", "/api/key", "/api/pane/kill"] {
            server.post(route, action.clone()).refused(409, "stale");
        }
        server
            .post("/api/key?key=C-c", json!({"paneId": id, "job": seen["job"], "promptId": "old"}))
            .ok();
        server.post("/api/key?key=Enter&promptId=old", json!({"paneId": id})).refused(409, "stale");
        assert!(!world.screen(&id).contains("touch"));

        world.kill_tmux();
        let recorder = world.recorder("work", Recorder::RAW);
        assert_eq!(recorder.pane, id);
        let action = json!({"paneId": id, "uid": seen["uid"], "text": "x", "key": "C-c", "keys": [{"key": "x"}], "session": "work"});
        for route in ["/api/send", "/api/key", "/api/keys", "/api/pane/kill", "/api/session/kill"] {
            server.post(route, action.clone()).refused(409, "stale");
        }
        recorder.expect_only(&world, "");
    }
}

#[test]
fn a_page_aims_at_a_program_that_has_only_just_started_in_silence() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.session("work", "mkfifo go; echo ready; read line <go; exec cat");
        let server = world.serve(&[("WATCH", engine)]);
        server.see(&id, "ready");
        world.write("go", "\n");
        until(|| world.format(&id, "#{pane_current_command}"), |command| command == "cat");
        assert!(server.get("/pane/0").text.contains("Type into cat"));
    }
}

#[test]
fn a_repeated_request_is_done_once_and_simultaneous_ones_do_not_mix() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    let send = |id: &str, text: &str| {
        server.post("/api/send", json!({"paneId": recorder.pane, "text": text, "requestId": id}))
    };
    std::thread::scope(|scope| {
        for id in ["a", "b", "c", "a", "b", "c"] {
            scope.spawn(move || send(id, &id.repeat(3)).ok());
        }
    });
    send("a", "aaa").ok();
    send("a", "other").refused(400, "bad_request");
    server.send(&recorder.pane, "last").ok();
    let typed = until(|| recorder.typed(), |typed| typed.ends_with("last\r"));
    let mut messages: Vec<&str> = typed.split_terminator('\r').collect();
    messages.sort();
    assert_eq!(messages, ["aaa", "bbb", "ccc", "last"]);
}

#[test]
fn a_form_that_can_not_be_read_is_a_bad_request() {
    let world = World::new();
    let (server, token) = (world.serve(&[]), format!("Bearer {}", crate::harness::TOKEN));
    let response = server.request("POST", "/fn/history", &[("authorization", &token)], "lines=3");
    assert_eq!(response.status, 400, "{}", response.text);
    assert!(response.text.contains("missing field `pane`"), "{}", response.text);
}

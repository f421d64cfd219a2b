//! Input reaches the intended pane while other programs act on the same tmux.

use std::{fs, thread::scope};

use serde_json::json;

use crate::harness::{ENGINES, Recorder, World, until};

#[test]
fn two_servers_answer_one_prompt_once() {
    for clear in ["", "clear;"] {
        let world = World::new();
        let script =
            format!("while :; do {clear} read -p 'Delete? [y/N] ' a; echo $a >> got; done");
        world.write("ask.sh", script);
        let pane = world.session("work", "exec bash ask.sh");
        let servers = ENGINES.map(|engine| world.serve(&[("WATCH", engine)]));
        for round in 1..=5 {
            let ids = servers.each_ref().map(|server| {
                let read =
                    || server.get("/api/pane?paneId=%250").ok()["pane"]["prompt"]["id"].clone();
                until(read, |id| id.is_string())
            });
            let mut statuses = scope(|scope| {
                let taps = [0, 1].map(|at| {
                    let body = json!({"paneId": pane, "promptId": ids[at], "choices": [0]});
                    let server = &servers[at];
                    scope.spawn(move || server.post("/api/answer", body).status)
                });
                taps.map(|tap| tap.join().unwrap())
            });
            statuses.sort_unstable();
            assert_eq!(statuses, [200, 409]);
            let got = || fs::read_to_string(world.home().join("got")).unwrap_or_default();
            until(got, |got| *got == "y\n".repeat(round));
        }
    }
}

#[test]
fn the_replies_of_two_servers_do_not_mix() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let servers = [world.serve(&[]), world.serve(&[])];
    scope(|scope| {
        for (server, text) in servers.iter().zip(["aaa", "bbb"]) {
            scope.spawn(|| (0..3).for_each(|_| _ = server.send(&recorder.pane, text).ok()));
        }
    });
    let typed = until(|| recorder.typed(), |typed| typed.len() == 24);
    assert!(typed.split_terminator('\r').all(|line| line == "aaa" || line == "bbb"), "{typed:?}");
}

#[test]
fn a_reply_for_one_window_of_a_nested_tmux_does_not_run_in_another() {
    for engine in ENGINES {
        let world = World::new();
        let inner = |arguments: &[&str]| world.tmux(&[&["-L", "inner"], arguments].concat());
        let shell = |name| format!("PS1='{name}$ ' exec bash --norc --noprofile");
        inner(&["new-session", "-d", &shell("first"), ";", "new-window", "-d", &shell("second")]);
        let pane = world.session("outer", "exec tmux -L inner attach");
        let server = world.serve(&[("WATCH", engine)]);
        let reply = |seen: &serde_json::Value| {
            let body = json!({"paneId": pane, "job": seen["job"], "text": "echo $((6 * 7))"});
            server.post("/api/send", body)
        };

        let first = server.see(&pane, "first$");
        inner(&["next-window"]);
        reply(&first).refused(409, "stale");
        reply(&server.see(&pane, "second$")).ok();
        assert_eq!(world.see(&pane, "42").matches("echo").count(), 1);
    }
}

#[test]
fn no_buffer_of_ours_outlives_a_send_that_is_killed() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::CANONICAL);
    world.tmux(&["set-buffer", "mine"]);
    // Kills the server as soon as the client that loads the text has ended.
    let script = r#"PATH=${PATH#*:}; case "$*" in *load-buffer*)
        tmux "$@"; kill -9 $PPID; : > ended; exit
        esac; exec tmux "$@""#;
    world.stand_in("tmux", script);
    let server = world.serve(&[]);
    let send = format!("{}/api/send?token={}", server.origin, crate::harness::TOKEN);
    let body = json!({"paneId": recorder.pane, "text": "hunter2"}).to_string();
    assert!(!world.command("curl").args(["-s", "-d", &body, &send]).status().unwrap().success());
    until(|| world.home().join("ended").exists(), |ended| *ended);
    assert_eq!(world.tmux(&["list-buffers", "-F#{buffer_sample}"]), "mine");
}

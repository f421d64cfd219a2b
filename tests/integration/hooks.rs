//! Input arrives, or is refused, whatever the user's tmux configuration.

use serde_json::json;

use crate::harness::{Recorder, World, until};

const HOOKS: [&str; 12] = [
    "copy-mode",
    "load-buffer",
    "paste-buffer",
    "send-keys",
    "set-option",
    "set-hook",
    "show-options",
    "display-message",
    "capture-pane",
    "list-panes",
    "list-buffers",
    "list-clients",
];

#[test]
fn hooks_that_print_or_fail_lose_no_input_and_change_no_screen() {
    for action in
        ["run-shell 'echo noise'", "run-shell false", "display -p noise", "select-pane -t %99"]
    {
        for synchronized in ["off", "on"] {
            let world = World::new();
            let aimed = world.recorder("work", &format!("echo shown; {}", Recorder::BRACKETED));
            let other = world.record(&["split-window", "-d"], Recorder::RAW);
            world.tmux(&["set-option", "-w", "synchronize-panes", synchronized]);
            world.tmux(&["copy-mode", "-t", &aimed.pane]);
            let set = |hook| format!("set-hook -g after-{hook} {{ {action} }}\n");
            let config = world.write("hooks.conf", HOOKS.map(set).concat());
            world.try_tmux(&["source-file", config.to_str().unwrap()]);

            let server = world.serve(&[]);
            server.send(&aimed.pane, "one\ntwo").ok();
            server.key(&aimed.pane, "Up").ok();
            aimed.expect("\x1b[200~one\rtwo\x1b[201~\r\x1b[A");
            assert_eq!(server.pane(&aimed.pane)["tail"], "shown", "{action}");
            assert_eq!(server.pane(&other.pane)["tail"], "", "{action}");

            drop(server);
            let unset = HOOKS.map(|hook| format!("set-hook -gu after-{hook}\n")).concat();
            world.try_tmux(&["source-file", world.write("unset.conf", unset).to_str().unwrap()]);
            other.expect_only(&world, "");
            let left =
                [&["show-hooks", "-t", "work"][..], &["show-options", "-p"], &["list-buffers"]];
            assert_eq!(left.map(|command| world.tmux(command)), ["", "", ""]);
        }
    }
}

#[test]
fn a_hook_that_prints_leaves_the_pane_in_no_mode() {
    for hook in &HOOKS[..4] {
        let world = World::new();
        let (recorder, server) = (world.recorder("work", Recorder::RAW), world.serve(&[]));
        world.tmux(&["copy-mode", "-t", &recorder.pane]);
        world.tmux(&["set-hook", "-g", &format!("after-{hook}"), "run-shell 'echo noise'"]);
        server.send(&recorder.pane, "text").ok();
        recorder.expect("text\r");
        assert_eq!(world.format(&recorder.pane, "#{pane_in_mode}"), "0", "{hook}");
    }
}

#[test]
fn a_program_that_ends_during_a_slow_hook_passes_nothing_on_and_tmux_survives() {
    for command in ["cat; exec sh", "exec cat"] {
        let world = World::new();
        let pane = world.session("work", &format!("set -m; {command}"));
        world.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
        until(|| world.format(&pane, "#{pane_current_command}"), |command| command == "cat");
        world.tmux(&["copy-mode", "-t", &pane]);
        let has_ended = "tmux display -p '##{pane_dead}##{pane_current_command}' | grep -qv 0cat";
        let end = format!("tmux send-keys C-d; until {has_ended}; do sleep 0.01; done");
        world.tmux(&["set-hook", "-g", "after-copy-mode", &format!("run-shell \"{end}\"")]);

        world.serve(&[]).send(&pane, "touch ran").refused(409, "stale");
        assert!(!world.screen(&pane).contains("touch"));
    }
}

#[test]
fn the_users_own_buffer_is_on_top_whenever_a_hook_looks() {
    let world = World::new();
    let (recorder, server) = (world.recorder("work", Recorder::RAW), world.serve(&[]));
    world.tmux(&["set-buffer", "mine\n"]);
    let top = world.write("top", "");
    for hook in &HOOKS[..4] {
        let look = format!("run-shell 'tmux show-buffer >> {}'", top.display());
        world.tmux(&["set-hook", "-g", &format!("after-{hook}"), &look]);
    }
    world.tmux(&["copy-mode", "-t", &recorder.pane]);
    server.send(&recorder.pane, "hunter2").ok();
    recorder.expect("hunter2\r");
    let seen = std::fs::read_to_string(top).unwrap();
    assert!(seen.contains("mine") && !seen.contains("hunter2"), "{seen}");
}

#[test]
fn a_new_session_outlives_destroy_unattached() {
    let world = World::new();
    world.write(".tmux.conf", "set -g destroy-unattached on\n");
    let server = world.serve(&[]);
    let made = server.post("/api/session/new", json!({"launcher": "shell", "path": world.home()}));
    let pane = made.ok()["paneId"].as_str().unwrap().to_owned();
    server.send(&pane, "echo $((6 * 7))").ok();
    server.see(&pane, "42");
    assert_ne!(world.tmux(&["show-options", "-gv", "destroy-unattached"]), "off");
}

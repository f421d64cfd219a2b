//! A restored agent is the same agent, or is not started.

use std::fs;

use model::ClientMessage;
use serde_json::{Value, json};

use super::{
    restoring::{
        RECORDS, SKIP, ids, records, remembered, restorable, run, starts, world_with_claude,
    },
    turns::{draw_done, write_turn},
};
use crate::{
    harness::{Response, Server, World, until},
    later::{replies, schedule},
};

/// Runs `line` in a pane, and then loses the pane as in a reboot.
fn lose(world: &World, line: &str) -> (Server, Value) {
    run(world, "shop", line);
    let server = world.serve(&[]);
    remembered(world, 1);
    drop(server);
    world.kill_tmux();
    fs::remove_file(world.home().join("starts")).unwrap();
    let server = world.serve(&[]);
    let lost = restorable(&server).remove(0);
    (server, lost)
}

fn restore(server: &Server, lost: &Value, force: bool) -> Response {
    server.post("/api/sessions/restore", json!({"ids": [lost["id"]], "force": force}))
}

fn environment(world: &World) -> String {
    fs::read_to_string(world.home().join("environment")).unwrap()
}

#[test]
fn it_gets_its_provider_back_and_no_other_from_the_new_shell() {
    let world = world_with_claude();
    let given = ["ANTHROPIC_BASE_URL=http://127.0.0.1:9/v1", "HTTPS_PROXY=http://127.0.0.1:8"];
    let (server, lost) = lose(&world, &format!("export {}; {} claude", given[0], given[1]));
    world.write(".profile", "PATH=~/stand-ins:$PATH; export CLAUDE_CODE_USE_BEDROCK=1");
    fs::remove_file(world.home().join("environment")).unwrap();
    restore(&server, &lost, false).ok();
    let now = environment(&world);
    assert!(
        given.iter().all(|variable| now.contains(variable)) && !now.contains("BEDROCK"),
        "{now}"
    );
}

#[test]
fn a_secret_is_not_stored_and_the_new_shell_must_have_the_same() {
    let world = world_with_claude();
    let (server, lost) = lose(&world, "ANTHROPIC_AUTH_TOKEN=hunter2 claude");
    assert!(!records(&world).contains("hunter2"));
    assert!(lost["problem"].as_str().unwrap().contains("ANTHROPIC_AUTH_TOKEN"), "{lost}");
    restore(&server, &lost, false).refused(400, "bad_request");
    assert_eq!(starts(&world), [""; 0]);

    world.write(".profile", "PATH=~/stand-ins:$PATH; export ANTHROPIC_AUTH_TOKEN=hunter2");
    assert!(restorable(&server)[0]["problem"].as_str().unwrap().starts_with("at the last try"));
    restore(&server, &lost, false).ok();
    assert_eq!(starts(&world).len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn one_from_a_sandbox_that_left_no_process_needs_a_separate_choice() {
    let world = world_with_claude();
    let (server, lost) = lose(&world, &format!("setpriv --no-new-privs claude {SKIP}"));
    assert!(
        lost["problem"].as_str().unwrap().contains("sandbox") && lost["canForce"] == true,
        "{lost}"
    );
    restore(&server, &lost, false).refused(400, "bad_request");
    assert!(!world.run(&["restore", "--yes"]).status.success());
    assert_eq!(starts(&world), [""; 0]);
    world.cli(&["restore", "--yes", "--force", "shop"]);
    assert_eq!(starts(&world).len(), 1);
}

#[test]
fn it_keeps_the_mode_that_it_was_started_in() {
    let world = world_with_claude();
    let (server, lost) = lose(&world, "claude --permission-mode acceptEdits");
    restore(&server, &lost, false).ok();
    assert!(starts(&world)[0].ends_with(" --permission-mode acceptEdits"));
}

#[test]
fn the_offer_stays_until_the_agent_runs() {
    let world = world_with_claude();
    let (server, lost) = lose(&world, "claude");
    let program = world.home().join("stand-ins/claude");
    fs::rename(&program, world.home().join("moved")).unwrap();
    world.write(".profile", "PATH=~/stand-ins:/usr/bin:/bin");
    assert!(restore(&server, &lost, false).refused(400, "bad_request").contains("claude"));
    fs::rename(world.home().join("moved"), &program).unwrap();

    // The server dies while the new shell starts.
    world
        .write(".profile", "PATH=~/stand-ins:$PATH; touch ~/starting; [ -e ~/quick ] || sleep 600");
    let mut command = world.command("agent-monitor");
    drop(server);
    let mut restoring = command.args(["restore", "--yes"]).spawn().unwrap();
    until(|| world.home().join("starting").exists(), |has_begun| *has_begun);
    restoring.kill().and(restoring.wait()).unwrap();
    world.write("quick", "");
    let server = world.serve(&[]);
    restore(&server, &until(|| restorable(&server), |all| all.len() == 1)[0], false).ok();
    assert_eq!(starts(&world).len(), 1);
}

#[test]
fn a_conversation_that_is_open_outside_tmux_is_not_started_again() {
    let world = world_with_claude();
    let (server, lost) = lose(&world, "claude");
    let id = lost["conversation"].as_str().unwrap();
    world.tmux(&["-L", "terminal", "new-session", "-d", &format!("cd shop; claude --resume {id}")]);
    until(|| starts(&world), |starts| starts.len() == 1);
    assert!(restore(&server, &lost, true).refused(409, "stale").contains("open already"));
    let resume = json!({"launcher": "claude", "path": "~/shop", "resume": id});
    server.post("/api/session/new", resume).refused(409, "stale");
    assert_eq!(starts(&world).len(), 1);
}

#[test]
fn it_keeps_its_size_and_its_scheduled_replies() {
    let world = world_with_claude();
    let pane = run(&world, "shop", "claude");
    world.tmux(&["resize-window", "-t", &pane, "-x", "132", "-y", "41"]);
    let server = world.serve(&[]);
    remembered(&world, 1);
    until(|| records(&world), |text| text.contains("132"));
    schedule(&server, &pane, "go on", 3600).ok();
    world.kill_tmux();
    let lost = until(|| restorable(&server), |all| all.len() == 1);
    world.session("other", "sleep 600");
    let pane = server.post("/api/sessions/restore", ids(&lost)).ok()["results"][0]["paneId"].take();
    let pane =
        server.pane_when(pane.as_str().unwrap(), |pane| pane["scheduled"][0]["text"] == "go on");
    assert_eq!((&pane["width"], &pane["height"]), (&json!(132), &json!(41)));
    assert_eq!(replies(&server)[0]["failure"], Value::Null);
}

#[test]
fn what_was_read_stays_read_and_what_was_not_stays_unread() {
    let world = world_with_claude();
    world.habit("resumable", "");
    let panes = ["read", "unread"].map(|name| run(&world, name, "claude"));
    let server = world.serve(&[]);
    for pane in &panes {
        world.see(pane, "for shortcuts");
        let id =
            server.pane_when(pane, |pane| pane["conversation"].is_string())["conversation"].take();
        write_turn(&world, id.as_str().unwrap(), "one", "2026-05-03T10:00:00Z");
        draw_done(&world, pane, "one");
        server.pane_when(pane, |pane| pane["unread"] == true && pane["task"] == "one");
    }
    let mut page = server.live();
    page.say(&ClientMessage::View(panes[0].parse().ok()));
    server.pane_when(&panes[0], |pane| pane["unread"] == false);
    remembered(&world, 2);
    world.kill_tmux();
    drop(page);

    let lost = until(|| restorable(&server), |all| all.len() == 2);
    let results = server.post("/api/sessions/restore", ids(&lost)).ok()["results"].take();
    let [read, unread] = [0, 1].map(|index| results[index]["paneId"].as_str().unwrap());
    for pane in [read, unread] {
        draw_done(&world, pane, "one");
        server.pane_when(pane, |pane| pane["status"] == "done" && pane["task"] == "one");
    }
    server.pane_when(unread, |pane| pane["unread"] == true);
    assert_eq!(server.pane(read)["unread"], false);
}

#[test]
fn format_1_did_not_note_the_provider_and_so_needs_a_separate_choice() {
    let world = World::new();
    world.write(RECORDS, include_str!("../fixtures/agents-1.json"));
    let lost = restorable(&world.serve(&[])).remove(0);
    assert!(lost["problem"].as_str().unwrap().contains("provider") && lost["canForce"] == true);
    assert!(records(&world).contains("\"version\": 2"));
}

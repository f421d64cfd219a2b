//! What watching costs, counted in processes and messages. The benchmark measures times.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    thread::sleep,
    time::{Duration, Instant},
};

use model::{ClientMessage, Line, Output, ServerMessage, Status};
use rustix::process::Pid;
use serde_json::json;

use crate::harness::{Agent, Live, Server, TOKEN, World, until};

const ENGINES: [&str; 2] = ["auto", "poll"];

fn world_with(engine: &str) -> World {
    let world = World::new();
    world.write(".config/agent-monitor/config.toml", format!("watch = {engine:?}"));
    world
}

/// A server that notes each time that it starts `program`, and a way to count those times.
fn serve_counting(world: &World, program: &str) -> (Server, impl Fn() -> usize + use<>) {
    let (log, path) = (world.write("started", ""), std::env::var("PATH").unwrap());
    let script =
        format!("#!/bin/sh\necho >> '{}'\nPATH='{path}' exec {program} \"$@\"", log.display());
    let shim = world.write(&format!("shim/{program}"), script);
    fs::set_permissions(&shim, fs::Permissions::from_mode(0o755)).unwrap();
    // The shim can't be run while another test's fork still has it open for writing.
    until(|| world.command(&shim).arg("-V").output(), Result::is_ok).unwrap();
    let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.args(["--port", "0", "--token", TOKEN]);
    command.env("PATH", format!("{}:{path}", shim.parent().unwrap().display()));
    (Server::start(world, command), move || fs::read(&log).unwrap().len())
}

fn view(server: &Server, pane: &str) -> (Live, Output) {
    let mut live = server.live();
    live.say(&ClientMessage::View(pane.parse().ok()));
    let output = live.find(|message| match message {
        ServerMessage::Output { output, .. } => Some(output),
        _ => None,
    });
    (live, output)
}

/// Waits for 4 s in which tmux captures at most `most` screens. Capturing all output takes 16.
fn wait_for_few_captures(world: &World, most: usize) {
    world.tmux(&["set-hook", "-g", "after-capture-pane", "set -ga @captures x"]);
    let count = || {
        world.tmux(&["set", "-g", "@captures", ""]);
        sleep(Duration::from_secs(4));
        world.tmux(&["show", "-gv", "@captures"]).trim().len()
    };
    until(count, |count| *count <= most);
    world.tmux(&["set-hook", "-gu", "after-capture-pane"]);
}

/// Waits until a page is told that a pane has this status. Unlike the API, that causes no capture.
fn wait_for_status(live: &mut Live, status: Status) {
    live.find(|message| match message {
        ServerMessage::Hello { board, .. } => (board.panes[0].status == status).then_some(()),
        ServerMessage::Pane(pane) => (pane.status == status).then_some(()),
        _ => None,
    });
}

fn wait_for_end(pid: &str) {
    let stat = || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    until(stat, |stat| stat.is_empty() || stat.contains(") Z "));
}

#[test]
fn an_idle_page_is_sent_nothing_but_pings_and_few_processes_start() {
    let world = World::new();
    for number in 0..10 {
        world.see(&world.session(&format!("s{number}"), "seq 340; exec cat"), "340");
    }
    let (server, started) = serve_counting(&world, "tmux");
    let (mut live, _) = view(&server, "%0");
    // Start-up's own work is over once a sweep has been skipped.
    let is_quiet = || {
        let before = started();
        sleep(Duration::from_secs(2));
        started() == before && world.children(server.child.id(), "tmux").is_empty()
    };
    until(is_quiet, |quiet| *quiet);
    live.say(&ClientMessage::Ping);
    live.find(|message| (message == ServerMessage::Ping).then_some(()));

    // The period that is watched has a sweep in it. If the answer to a ping comes next, nothing
    // else was sent.
    let (before, since) = (started(), Instant::now());
    until(&started, |count| *count > before && since.elapsed() >= Duration::from_secs(10));
    live.say(&ClientMessage::Ping);
    assert_eq!(live.next(), Some(ServerMessage::Ping));
    let sweeps = since.elapsed().as_secs() as usize / 5 + 1;
    assert!(
        started() - before <= sweeps,
        "{} processes in {:?}",
        started() - before,
        since.elapsed()
    );
}

#[test]
fn polling_starts_no_process_for_each_query_and_its_clients_end_with_the_last_pane() {
    let world = world_with("poll");
    let pane = world.session("work", "exec cat");
    let (server, started) = serve_counting(&world, "tmux");
    let _dashboard = server.live();
    let clients = || world.children(server.child.id(), "tmux").len();
    // One client lists the panes and one looks for activity. Together they ask over six times a
    // second.
    let is_quiet = || {
        let before = started();
        sleep(Duration::from_secs(2));
        started() == before && clients() == 2
    };
    until(is_quiet, |quiet| *quiet);
    assert_eq!(world.tmux(&["list-clients"]).trim(), "");

    let (_viewing, _) = view(&server, &pane);
    until(clients, |count| *count >= 3);
    let tmux = world.format(&pane, "#{pid}");
    world.tmux(&["kill-session", "-t", "work"]);
    until(clients, |count| *count == 0);
    wait_for_end(&tmux);
}

#[test]
fn many_changes_to_a_viewed_pane_start_few_processes() {
    // Polling takes longer to find a change, and starts a client of its own each second.
    for (engine, program, changes) in [("auto", "tmux", 220), ("poll", "ps", 40)] {
        let world = world_with(engine);
        let pane = world.session("work", "exec cat");
        let tty = world.format(&pane, "#{pane_tty}");
        let (server, started) = serve_counting(&world, program);
        let (mut live, mut output) = view(&server, &pane);
        let before = started();
        // 220 are more changes than one persistent client can serve.
        for number in 0..changes {
            let line = format!("line {number}");
            fs::write(&tty, format!("{line}\n")).unwrap();
            while !Line::join(&output.lines).ends_with(&line) {
                live.find(|message| match message {
                    ServerMessage::Redraw { lines, .. } => Some(lines.apply(&mut output.lines)),
                    _ => None,
                });
            }
        }
        assert!(started() - before < 10, "{engine}: {}", started() - before);
    }
}

#[test]
fn the_persistent_client_outlives_neither_the_last_pane_nor_us() {
    for (engine, victim) in
        ENGINES.map(|one| ["session", "tmux", "us"].map(|victim| (one, victim))).concat()
    {
        let world = world_with(engine);
        let pane = world.session("clock", "while sleep 0.05; do date +%N; done");
        let server = world.serve(&[]);
        let _viewing = view(&server, &pane);
        let is_persistent = |pid: &Pid| {
            fs::read_to_string(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|line| line.contains("pipes"))
        };
        let clients = || {
            Vec::from_iter(
                world.children(server.child.id(), "tmux").into_iter().filter(is_persistent),
            )
        };
        let client = until(clients, |found| found.len() == 1).remove(0);
        let tmux = world.format(&pane, "#{pid}");
        match victim {
            "session" => _ = world.tmux(&["kill-session", "-t", "clock"]),
            "tmux" => _ = world.tmux(&["kill-server"]),
            _ => drop(server),
        }
        wait_for_end(&client.to_string());
        match victim {
            "us" => assert_eq!(world.sessions(), ["clock"]),
            _ => wait_for_end(&tmux),
        }
    }
}

#[test]
fn a_spinner_is_left_alone_while_the_status_file_says_busy_and_that_file_is_watched() {
    for engine in ENGINES {
        let world = world_with(engine);
        let agent = Agent::start(&world, "shop");
        let pid = world.children(world.format(&agent.pane, "#{pane_pid}"), ".")[0];
        let report = |status: &str| {
            world.write(
                &format!(".claude/sessions/{pid}.json"),
                json!({"status": status}).to_string(),
            );
        };
        report("busy");
        agent.show("spinning");
        let server = world.serve(&[]);
        let mut live = server.live();
        wait_for_status(&mut live, Status::Running);
        wait_for_few_captures(&world, 1);

        // With the screen still, nothing but the file can cause a capture.
        agent.show("working");
        wait_for_few_captures(&world, 0);
        wait_for_few_captures(&world, 0);
        report("waiting");
        wait_for_status(&mut live, Status::Waiting);
    }
}

#[test]
fn a_command_that_keeps_printing_is_captured_once_a_second_and_its_question_is_seen() {
    for engine in ENGINES {
        let world = world_with(engine);
        let script = "import os, time\nwhile not os.path.exists('ask'):\n  \
            print(time.time()); time.sleep(0.02)\ninput('Continue? [y/N] ')";
        world.write("build.py", script);
        let pane = world.session("build", "python3 build.py");
        let server = world.serve(&[]);
        let mut live = server.live();
        wait_for_status(&mut live, Status::Running);
        wait_for_few_captures(&world, 5);

        // The API still gives the newest output.
        let newest = world.screen(&pane).trim_end().lines().last().unwrap().to_owned();
        assert!(server.pane(&pane)["tail"].as_str().unwrap().contains(&newest));
        world.write("ask", "");
        wait_for_status(&mut live, Status::Waiting);
    }
}

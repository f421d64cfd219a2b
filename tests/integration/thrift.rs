//! What watching costs, counted in processes and messages. The benchmark measures times.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    thread::sleep,
    time::{Duration, Instant},
};

use model::{ClientMessage, Line, Output, ServerMessage};

use crate::harness::{Live, Server, TOKEN, World, until};

/// A server whose `tmux` notes each process that is started, and a way to count them.
fn serve_counting(world: &World) -> (Server, impl Fn() -> usize) {
    let (log, path) = (world.write("started", ""), std::env::var("PATH").unwrap());
    let script = format!("#!/bin/sh\necho >> '{}'\nPATH='{path}' exec tmux \"$@\"", log.display());
    let shim = world.write("shim/tmux", script);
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
    let (server, started) = serve_counting(&world);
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
    let world = World::new();
    let pane = world.session("work", "exec cat");
    world.write(".config/agent-monitor/config.toml", "watch = \"poll\"");
    let (server, started) = serve_counting(&world);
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
    let world = World::new();
    let pane = world.session("work", "exec cat");
    let tty = world.format(&pane, "#{pane_tty}");
    let (server, started) = serve_counting(&world);
    let (mut live, mut output) = view(&server, &pane);
    let before = started();
    // These are more changes than one persistent client can serve.
    for number in 0..220 {
        let line = format!("line {number}");
        fs::write(&tty, format!("{line}\n")).unwrap();
        while !Line::join(&output.lines).ends_with(&line) {
            live.find(|message| match message {
                ServerMessage::Redraw { lines, .. } => Some(lines.apply(&mut output.lines)),
                _ => None,
            });
        }
    }
    assert!(started() - before < 10, "{}", started() - before);
}

#[test]
fn the_persistent_client_outlives_neither_the_last_pane_nor_us() {
    for victim in ["session", "tmux", "us"] {
        let world = World::new();
        let pane = world.session("clock", "while sleep 0.05; do date +%N; done");
        let server = world.serve(&[]);
        let _viewing = view(&server, &pane);
        let client =
            until(|| world.children(server.child.id(), "tmux"), |found| found.len() == 1).remove(0);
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

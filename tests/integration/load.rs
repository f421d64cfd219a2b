//! The server and the desk under load. Each test counts what happens, and none measures a time.

use std::{
    fs,
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    thread,
};

use serde_json::json;

use crate::harness::{Recorder, Server, TOKEN, World, allow_many_sockets, until};

fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.origin.strip_prefix("http://").unwrap()).unwrap()
}

fn open_files(server: &Server) -> usize {
    fs::read_dir(format!("/proc/{}/fd", server.child.id())).unwrap().count()
}

/// Logs each script that is sent to tmux, and delays any script that contains `slow`. The
/// persistent client fails, so each script gets a client of its own.
fn log_scripts(world: &World, slow: &str) {
    world.write("scripts", "");
    let script = format!(
        r#"PATH=${{PATH#*:}}
        case "$*" in *pipes*) exit 1 ;; *'source-file -') ;; *) exec tmux "$@" ;; esac
        script=$(cat)
        printf '%s\nEND OF SCRIPT\n' "$script" >> ~/scripts
        case $script in *'{slow}'*) sleep 0.4 ;; esac
        printf '%s\n' "$script" | tmux "$@""#
    );
    world.stand_in("tmux", &script);
}

fn scripts(world: &World) -> Vec<String> {
    let log = fs::read_to_string(world.home().join("scripts")).unwrap();
    log.split_terminator("END OF SCRIPT\n").map(str::to_owned).collect()
}

/// Starts `count` sessions of this size that all run `command`.
fn sessions(world: &World, count: usize, (width, height): (u16, u16), command: &str) {
    let line = format!("new-session -d -x {width} -y {height} '{command}'\n");
    let file = world.write("sessions.conf", line.repeat(count));
    world.tmux(&["start-server", ";", "source-file", file.to_str().unwrap()]);
}

#[test]
fn idle_connections_with_no_credential_do_not_crowd_out_a_device() {
    allow_many_sockets();
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let mut command = world.command("sh");
    command.args(["-c", &format!("ulimit -n 1024; exec agent-monitor --port 0 --token {TOKEN}")]);
    let server = Server::start(&world, command);
    let mut page = server.live();

    // After one answered request, a connection may stay idle for a minute.
    let idle = |number| {
        let mut stream = connect(&server);
        if number % 2 == 0 {
            stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
        }
        assert!(open_files(&server) < 512, "after {number} connections");
        stream
    };
    let _strangers: Vec<TcpStream> = (0..1100).map(idle).collect();
    server.send(&recorder.pane, "still here").ok();
    recorder.expect("still here\r");
    page.say(&model::ClientMessage::Ping);
    page.find(|message| matches!(message, model::ServerMessage::Ping).then_some(()));
}

#[test]
fn clients_that_stop_reading_are_dropped() {
    let world = World::new();
    sessions(&world, 1, (500, 200), r#"seq -f %0499g 300; exec sleep 600"#);
    let server = world.serve(&[]);
    server.see("%0", "0300");
    let request = format!("GET /api/snapshot?token={TOKEN} HTTP/1.1\r\nHost: localhost\r\n\r\n");
    // Together the answers are far more than the kernel's buffers take.
    let stall = |_| {
        let mut stream = connect(&server);
        stream.write_all(request.repeat(100).as_bytes()).unwrap();
        stream
    };
    let clients: Vec<TcpStream> = (0..3).map(stall).collect();
    // Counts the connections whose server end is still established.
    let port = format!(":{:04X}", server.port().parse::<u16>().unwrap());
    let established = || {
        let table = fs::read_to_string("/proc/net/tcp").unwrap();
        let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
        rows.filter(|row| row[1].ends_with(&port) && row[3] == "01").count()
    };
    until(established, |count| *count == clients.len());
    until(established, |count| *count == 0);
    for mut client in clients {
        let mut answers = Vec::new();
        let ended = client.read_to_end(&mut answers).map_err(|error| error.kind());
        assert!(matches!(ended, Ok(_) | Err(ErrorKind::ConnectionReset)), "{ended:?}");
        assert!(answers.len() < 100 * 150_000, "it was cut off");
    }
}

#[test]
fn requests_for_a_long_history_at_once_share_their_captures() {
    let world = World::new();
    world.session("first", "exec sleep 600");
    world.tmux(&["set-option", "-g", "history-limit", "20000"]);
    let pane = world.session("long", "seq 12000; exec sleep 600");
    world.see(&pane, "12000");
    log_scripts(&world, "-S -10000");
    let server = world.serve(&[]);
    let route = format!("/api/pane/history?paneId={}", pane.replace('%', "%25"));
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                let history = server.get(&route).ok();
                assert!(history["text"].as_str().unwrap().lines().eq(numbers(2001, 12000)));
            });
        }
    });
    let captures = scripts(&world).iter().filter(|script| script.contains("-S -10000")).count();
    assert!((1..=4).contains(&captures), "{captures} captures");
}

fn numbers(first: u32, last: u32) -> impl Iterator<Item = String> {
    (first..=last).map(|number| number.to_string())
}

#[test]
fn a_key_is_not_queued_behind_a_snapshot_of_many_panes() {
    let world = World::new();
    sessions(&world, 96, (80, 24), "seq 400; exec sleep 600");
    let recorder = world.recorder("work", Recorder::RAW);
    log_scripts(&world, " -J ");
    let server = world.serve(&[("WATCH", "poll")]);
    // This makes the recorder the pane that was read last, like the pane that a person is using.
    server.get(&format!("/api/pane?paneId={}", recorder.pane.replace('%', "%25"))).ok();
    let history_rounds = || scripts(&world).iter().filter(|script| script.contains(" -J ")).count();
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(server.panes().len(), 97));
        let before = until(history_rounds, |rounds| *rounds > 0);
        server.key(&recorder.pane, "C-c").ok();
        let own = format!("capture-pane -p -e -t {} ", recorder.pane);
        let scripts = scripts(&world);
        let rounds = scripts.iter().filter(|script| script.contains(" -J ")).skip(before);
        let waited = rounds.take_while(|script| !script.contains(&own)).count();
        // One more round may start while the request is on its way.
        assert!(waited <= 1, "{waited} rounds went first");
    });
    assert!(history_rounds() >= 8, "the snapshot took {} rounds", history_rounds());
    recorder.expect("\x03");
}

#[test]
fn huge_panes_are_captured_a_few_at_a_time_and_all_show() {
    let world = World::new();
    let row: String = (0..499).map(|column| format!("\x1b[38;5;{}m#", column % 256)).collect();
    world.write("picture", format!("{row}\n").repeat(20) + "the end");
    sessions(&world, 12, (500, 200), "cat picture; exec sleep 600");
    (0..12).for_each(|pane| _ = world.see(&format!("%{pane}"), "the end"));
    log_scripts(&world, "no script has this");
    let server = world.serve(&[("WATCH", "poll")]);
    let panes = server.panes();
    assert_eq!(
        panes.iter().filter(|pane| pane["tail"].as_str().unwrap().ends_with("end")).count(),
        12
    );
    assert_eq!(server.get("/api/snapshot").ok()["trouble"], json!([]));
    let most = scripts(&world).iter().map(|script| script.matches("capture-pane").count()).max();
    assert_eq!(most, Some(2));
}

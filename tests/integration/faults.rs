//! Whatever goes wrong around the server, it does not hang, leak, or type twice or late.
#![cfg(target_os = "linux")]

use std::{
    fs::{self, Permissions},
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    thread::{scope, sleep},
    time::Duration,
};

use model::{ClientMessage, ServerMessage};
use rustix::process::{Pid, Resource, Rlimit, Signal, geteuid, kill_process, prlimit};
use serde_json::json;

use crate::{
    access::pair,
    harness::{ENGINES, Recorder, Server, TOKEN, WAIT_TIMEOUT, World, until},
};

const STATE: &str = ".local/state/agent-monitor";

/// The system resources that the server holds.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Held {
    descriptors: usize,
    watches: usize,
    children: usize,
}

impl Held {
    fn by(server: &Server) -> Self {
        let all =
            |folder: &str| fs::read_dir(format!("/proc/{}/{folder}", server.child.id())).unwrap();
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Self {
            descriptors: all("fd").count(),
            watches: all("fdinfo")
                .flatten()
                .map(|entry| read(entry.path()).matches("inotify wd").count())
                .sum(),
            children: all("task")
                .flatten()
                .map(|task| read(task.path().join("children")).split_whitespace().count())
                .sum(),
        }
    }

    /// Counts the resources while the server runs no tmux client. There must be one pane.
    fn at_rest(server: &Server) -> Self {
        until(|| Self::by(server), |held| held.children == 0)
    }

    /// Counts the resources of the polling engine, which always keeps one client to list the panes.
    fn while_polling(server: &Server) -> Self {
        let look_twice = || (Self::by(server), sleep(Duration::from_millis(500)), Self::by(server));
        until(look_twice, |(first, (), second)| first == second && first.children == 1).0
    }

    #[track_caller]
    fn is_all_that_is_left(self, server: &Server) {
        until(
            || (Self::by(server), self),
            |(now, _)| {
                now.descriptors <= self.descriptors
                    && now.watches <= 1
                    && now.children == self.children
            },
        );
    }
}

fn connect(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.origin.strip_prefix("http://").unwrap()).unwrap();
    stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn send_head(length: usize) -> String {
    format!(
        "POST /api/send HTTP/1.1\r\nhost: test\r\nauthorization: Bearer {TOKEN}\r\n\
         connection: close\r\ncontent-length: {length}\r\n\r\n"
    )
}

/// The status of the answer, or nothing if the connection was closed without one.
fn status(stream: &mut TcpStream) -> String {
    let mut start = String::new();
    stream.take("HTTP/1.1 200".len() as u64).read_to_string(&mut start).unwrap();
    start.replace("HTTP/1.1 ", "")
}

#[test]
fn a_tmux_that_is_killed_again_and_again_is_followed() {
    for engine in ENGINES {
        let world = World::new();
        let mut recorder = world.recorder("work", Recorder::RAW);
        let server = world.serve(&[("WATCH", engine)]);
        let held =
            if engine == "poll" { Held::while_polling(&server) } else { Held::at_rest(&server) };
        for _ in 0..3 {
            let uid = server.pane("%0")["uid"].clone();
            let pid = Pid::from_raw(world.format("%0", "#{pid}").parse().unwrap()).unwrap();
            kill_process(pid, Signal::KILL).unwrap();
            until(|| server.panes(), Vec::is_empty);
            server.send("%0", "to no one").refused(404, "not_found");

            recorder = world.recorder("work", Recorder::RAW);
            let old = json!({"paneId": "%0", "uid": uid, "text": "to the old one"});
            server.pane("%0");
            server.post("/api/send", old).refused(409, "stale");
        }
        server.send("%0", "now").ok();
        recorder.expect_only(&world, "now\r");
        held.is_all_that_is_left(&server);
    }
}

#[test]
fn killed_at_any_moment_of_a_send_it_types_the_text_whole_once_or_not_at_all() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let text = |round: u64| format!("<{round}{}>", "x".repeat(100_000));
    for round in 0..12 {
        let server = world.serve(&[]);
        let body = json!({"paneId": "%0", "text": text(round), "enter": false}).to_string();
        let _request = connect(&server, &(send_head(body.len()) + &body));
        sleep(Duration::from_millis(round * round));
    }
    let server = world.serve(&[]);
    until(|| world.tmux(&["list-buffers"]), String::is_empty);
    server.send("%0", "last").ok();
    let typed = until(|| recorder.typed(), |typed| typed.contains("last\r"));
    let rest = (0..12).fold(typed, |typed, round| typed.replacen(&text(round), "", 1));
    assert!(rest == "last\r", "{rest:.100}");
}

#[test]
fn a_client_that_outlives_us_types_nothing_when_a_stalled_tmux_wakes() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    // Holds back the one command that types, as a stalled tmux would.
    let script = r#"
        PATH=${PATH#*:}
        case "$*" in *"source-file -") ;; *) exec tmux "$@" ;; esac
        commands=$(cat)
        case $commands in *send-keys*)
          : > held; while [ -f held ]; do sleep 0.05; done
          printf '%s\n' "$commands" | tmux "$@" > reply; exec mv reply woken
        esac
        printf '%s\n' "$commands" | tmux "$@""#;
    world.stand_in("tmux", script);
    let server = world.serve(&[]);
    let body = json!({"paneId": "%0", "key": "Enter"}).to_string();
    let _request = connect(&server, &(send_head(body.len()).replace("send", "key") + &body));
    until(|| world.home().join("held").exists(), |held| *held);
    drop(server);

    sleep(tmux::TIMEOUT + Duration::from_secs(1));
    fs::remove_file(world.home().join("held")).unwrap();
    until(|| world.home().join("woken").exists(), |woken| *woken);
    recorder.expect_only(&world, "");
}

#[test]
fn with_a_full_disk_it_goes_on_and_loses_no_device() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    // With this signal ignored, a write past the limit on a file's size fails as on a full disk.
    let mut command = world.command("sh");
    command.args(["-c", &format!("trap '' XFSZ; exec agent-monitor --port 0 --token {TOKEN}")]);
    let server = Server::start(&world, command);
    let cookie = pair(&world, &server, &[]);
    let limit = |current| {
        let pid = Some(Pid::from_child(&server.child));
        prlimit(pid, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();
    };

    limit(Some(20));
    assert_unwritable(&world, &server, &cookie, &recorder);
    limit(None);
    server.request("GET", &format!("/?token={TOKEN}"), &[], "").cookie();
}

#[test]
fn it_starts_and_works_with_a_read_only_state_folder() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let cookie = pair(&world, &world.serve(&[]), &[]);
    let set_mode =
        |mode| fs::set_permissions(world.home().join(STATE), Permissions::from_mode(mode));
    set_mode(0o500).unwrap();
    let mut command = world.command("env");
    if geteuid().is_root() {
        command.args(["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]);
    }
    command.args(["agent-monitor", "--port=0", "--token", TOKEN]);
    assert_unwritable(&world, &Server::start(&world, command), &cookie, &recorder);
    set_mode(0o700).unwrap();
}

/// Asserts that a paired device works, that a new device is told why it can't pair, and that the
/// access file is unchanged.
fn assert_unwritable(world: &World, server: &Server, cookie: &str, recorder: &Recorder) {
    let file = || fs::read(world.home().join(STATE).join("access.json")).unwrap();
    let before = file();
    let refusal = server.request("GET", &format!("/?token={TOKEN}"), &[], "");
    assert!(refusal.status >= 500 && refusal.text.contains("access.json"), "{refusal:?}");
    let body = json!({"paneId": "%0", "text": "still"}).to_string();
    server.request("POST", "/api/send", &[("cookie", cookie)], &body).ok();
    recorder.expect("still\r");
    assert_eq!(file(), before);
}

#[test]
fn a_thousand_panes_that_open_and_close_leave_nothing() {
    let world = World::new();
    let (shell, server) = (world.shell("work"), world.serve(&[]));
    let held = Held::at_rest(&server);
    let windows = "new-window -d -t churn: sleep 600\n".repeat(99);
    let script = world.write("churn", format!("new-session -d -s churn sleep 600\n{windows}"));
    for round in 0..10 {
        world.tmux(&["source-file", script.to_str().unwrap()]);
        // Every other batch of panes closes while the server is still finding it.
        if round % 2 == 0 {
            let count =
                || server.get("/api/snapshot?lines=0").ok()["panes"].as_array().unwrap().len();
            until(count, |count| *count == 101);
        }
        world.tmux(&["kill-session", "-t", "churn"]);
    }
    until(|| server.panes().len(), |count| *count == 1);
    server.send(&shell, "echo $((6 * 7))").ok();
    server.see(&shell, "42");
    held.is_all_that_is_left(&server);
}

#[test]
fn sockets_that_never_read_hold_up_none_of_the_other_150() {
    let world = World::new();
    let flood =
        "read go; for n in $(seq 40); do head -c 18000 /dev/urandom | base64; sleep 0.05; done";
    let pane = world.session("work", &format!("{flood}; echo the end; sleep 600"));
    let server = world.serve(&[]);
    let held = Held::at_rest(&server);
    let open = |viewing: bool| {
        let mut live = server.live();
        live.say(&ClientMessage::View(pane.parse().ok().filter(|_| viewing)));
        live
    };
    let deaf: Vec<_> = (0..50).map(|_| open(true)).collect();
    let readers: Vec<_> = (0..150).map(|_| open(false)).collect();
    world.type_line(&pane, "go");
    world.see(&pane, "the end");
    for mut reader in readers {
        reader.find(|message| {
            let preview = match message {
                ServerMessage::Activity { preview, .. } => preview.insert,
                ServerMessage::Pane(pane) => pane.preview,
                _ => return None,
            };
            preview.iter().any(|line| line == "the end").then_some(())
        });
    }
    drop(deaf);
    held.is_all_that_is_left(&server);
}

#[test]
fn slow_and_oversized_requests_are_ended_and_type_nothing() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    let held = Held::at_rest(&server);
    let body = json!({"paneId": "%0", "text": "slow"}).to_string();
    let (start, end) = body.split_at(5);
    let mut slow = connect(&server, &(send_head(body.len()) + start));
    let unfinished = ["", "P", "GET / HTTP/1.1\r\nhost: te"].map(|start| connect(&server, start));

    assert_eq!(status(&mut connect(&server, &send_head(1 << 40))), "413");
    let mut endless =
        connect(&server, &send_head(0).replace("content-length: 0", "transfer-encoding: chunked"));
    scope(|scope| {
        let mut writer = endless.try_clone().unwrap();
        let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
        scope.spawn(move || (0..32).try_for_each(|_| writer.write_all(chunk.as_bytes())));
        assert_eq!(status(&mut endless), "413");
    });
    let headers = format!("GET /healthz HTTP/1.1\r\n{}\r\n", "a: b\r\n".repeat(500));
    assert_eq!(status(&mut connect(&server, &headers)), "431");
    server.send("%0", "quick").ok();

    assert_eq!(status(&mut slow), "400");
    _ = slow.write_all(end.as_bytes());
    for mut stream in unfinished {
        assert_eq!(status(&mut stream), "");
    }
    recorder.expect_only(&world, "quick\r");
    held.is_all_that_is_left(&server);
}

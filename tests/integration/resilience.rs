//! The server goes on when something beside it goes wrong: a full disk, a held lock, a second
//! server or a bug.

use std::{
    fs::{self, File},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use serde_json::json;

use crate::harness::{Inbox, Recorder, Server, TOKEN, World, until};

const STATE: &str = ".local/state/agent-monitor";

fn encoded(pane: &str) -> String {
    pane.replace('%', "%25")
}

#[test]
fn an_image_that_does_not_fit_on_the_disk_leaves_nothing() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    // With this signal ignored, a write past the limit on a file's size fails as on a full disk.
    let mut command = world.command("sh");
    let limit = "trap '' XFSZ; ulimit -f 200";
    command.args(["-c", &format!("{limit}; exec agent-monitor --port 0 --token {TOKEN}")]);
    let server = Server::start(&world, command);
    let gif = "GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let route = format!("/api/pane/image?paneId={}&token={TOKEN}", encoded(&recorder.pane));
    let response = server.request("POST", &route, &[], &format!("{gif}{}", " ".repeat(1 << 20)));
    assert_eq!(response.json["code"], "storage", "{}", response.text);
    assert_eq!(fs::read_dir(world.home().join(STATE).join("images")).unwrap().count(), 0);
    recorder.expect_only(&world, "");
}

#[test]
fn commands_find_the_second_of_two_servers_once_the_first_has_ended() {
    let world = World::new();
    let (first, second) = (world.serve(&[]), world.serve(&[]));
    assert!(world.cli(&["pair"]).contains(&first.origin));
    drop(first);
    assert!(world.cli(&["pair"]).contains(&second.origin));
}

#[test]
fn writes_that_wait_for_the_state_folders_lock_hold_up_nothing_else() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let server = world.serve(&[]);
    let lock = File::open(world.home().join(STATE)).unwrap();
    lock.lock().unwrap();
    let mute = || server.post("/api/notifications/mute", json!({"paneId": "%0", "muted": true}));
    thread::scope(|scope| {
        // There are more of these requests than the server has async workers.
        let mutes: Vec<_> = (0..4).map(|_| scope.spawn(mute)).collect();
        let mut answered = 0;
        while !mutes.iter().all(|mute| mute.is_finished()) {
            server.get("/api/snapshot?lines=0").ok();
            answered += 1;
            thread::sleep(std::time::Duration::from_millis(20));
        }
        assert!(answered > 10, "{answered} requests were answered meanwhile");
        for mute in mutes {
            assert!(mute.join().unwrap().json["error"].as_str().unwrap().contains("locked"));
        }
    });
    server.send(&recorder.pane, "hello").ok();
    drop(lock);
    mute().ok();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn after_a_panic_the_engine_says_so_and_then_watches_again() {
    let world = World::new();
    let pane = world.session("work", "exec cat");
    // The engine asks for the secrets in every round, which gives the test a place to panic in.
    let broken = Arc::new(AtomicBool::new(false));
    let is_broken = broken.clone();
    let secrets = move || {
        assert!(!is_broken.load(Ordering::Relaxed), "this test's stand-in for a bug");
        monitor::Secrets::default()
    };
    let monitor = monitor::Monitor::start(monitor::Config {
        sockets: vec![tmux::Socket::Path(world.format(&pane, "#{socket_path}").into())],
        secrets: Arc::new(secrets),
        ..world.monitor_config()
    })
    .await;
    assert_eq!(monitor.board().panes.len(), 1);

    broken.store(true, Ordering::Relaxed);
    let board = until(|| monitor.board(), |board| !board.trouble.is_empty());
    assert!(board.panes.is_empty() && board.trouble[0].contains("crashed"), "{board:?}");
    world.type_line(&pane, "afterwards");
    broken.store(false, Ordering::Relaxed);
    let is_current = |pane: &model::Pane| pane.preview.concat().contains("afterwards");
    until(
        || monitor.board(),
        |board| board.trouble.is_empty() && board.panes.iter().any(is_current),
    );
}

#[test]
fn a_still_pane_is_judged_again_after_ps_has_failed() {
    let world = World::new();
    let pane = world.shell("work");
    world.type_line(&pane, "seq 200 | LESS=FRX less");
    world.see(&pane, "\n:");
    let ps = r#"case "$*" in *tpgid*) echo >> ~/calls; [ $(wc -l < ~/calls) -gt 3 ] || exit 1 ;; esac
        PATH=${PATH#*:} exec ps "$@""#;
    world.stand_in("ps", ps);
    let server = world.serve(&[("WATCH", "poll")]);
    let reason = || server.get("/api/snapshot?lines=0").ok()["panes"][0]["reason"].clone();
    until(reason, |reason| reason == "less is open");
}

#[test]
fn work_that_was_sent_from_a_phone_is_notified_even_if_its_session_is_renamed() {
    let (world, inbox) = (World::new(), Inbox::new());
    let pane = world.shell("before");
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/hook")), ("NOTIFY_DELAY", "0.2")]);
    let work = "sh -c 'sleep 1; tmux rename-session after; echo working; sleep 4'";
    server.send(&pane, work).ok();
    let sent = inbox.expect("/hook", 1).json;
    assert_eq!((&sent["status"], &sent["pane"]["session"]), (&json!("done"), &json!("after")));
}

#[test]
fn output_printed_after_a_session_took_a_hidden_name_is_never_returned() {
    for route in ["/api/pane/history?paneId=%250", "/api/snapshot"] {
        let world = World::new();
        let pane = world.session("open", "exec cat");
        let server = world.serve(&[("HIDE_SESSIONS", "vault")]);
        // Each attempt falls between two sweeps, unless it is very unlucky.
        for attempt in 0..3 {
            world.tmux(&["rename-session", "-t", &pane, "vault"]);
            world.type_line(&pane, "secret");
            world.see(&pane, "secret");
            assert!(!server.get(route).text.contains("secret"), "{route}, attempt {attempt}");
            until(|| server.panes().len(), |count| *count == 0);
            world.tmux(&["respawn-pane", "-k", "-t", &pane, ";", "clear-history", "-t", &pane]);
            world.tmux(&["rename-session", "-t", &pane, "open"]);
            server.pane(&pane);
        }
        world.tmux(&["rename-session", "-t", &pane, "also-open"]);
        server.get(route).ok();
    }
}

#[test]
fn the_diff_of_an_untracked_link_to_a_folder_is_the_link_itself() {
    let world = World::new();
    world.write("outside/null", "not in the repository\n");
    let setup = "git init -q shop; cd shop; ln -s ../outside link; echo here; exec sleep 600";
    let pane = world.session("shop", setup);
    world.see(&pane, "here");
    let route = format!("/api/pane/diff/file?paneId={}&path=link", encoded(&pane));
    let diff = world.serve(&[]).get(&route).ok();
    assert_eq!(diff["text"], "@@ -0,0 +1 @@\n+../outside\n\\ No newline at end of file\n");
}

#[test]
fn a_dollar_sign_in_a_folders_name_is_kept() {
    let world = World::new();
    for name in ["a$b", r"a\$b", "a$1", "a$"] {
        world.write(&format!("{name}/file"), "");
    }
    let server = world.serve(&[]);
    for (number, name) in ["a$b", r"a\$b", "a$1", "a$"].into_iter().enumerate() {
        let pane = world.session(&format!("s{number}"), &format!("cd '{name}'; exec sleep 600"));
        let path = server.pane_when(&pane, |pane| pane["command"] == "sleep")["path"].clone();
        assert_eq!(path, world.home().join(name).to_str().unwrap());
    }
}

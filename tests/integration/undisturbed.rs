//! Nothing that we do shows at the desk, and nothing that tmux does takes us down.

use model::{ClientMessage, ServerMessage};
use serde_json::json;

use crate::harness::{ENGINES, Recorder, World, until};

#[test]
fn watching_and_typing_change_nothing_at_the_desk() {
    for engine in ENGINES {
        let world = World::new();
        let setup = r"trap 'touch resized' WINCH; stty raw -echo; printf '\033[?1004h\a'";
        world.session("work", "sleep 600");
        let recorder = world.record(&["new-window", "-d"], setup);
        world.tmux(&["set-buffer", "what I copied"]);
        world.tmux(&["pipe-pane", "-t", &recorder.pane, "cat > piped"]);
        for hook in [
            "client-attached",
            "client-session-changed",
            "session-window-changed",
            "window-pane-changed",
            "window-layout-changed",
        ] {
            world.tmux(&["set-hook", "-g", hook, "set-option -ag @fired #{hook}"]);
        }
        let desk = || {
            let panes = "#{pane_id} #{pane_width}x#{pane_height} #{pane_active} #{window_active} #{window_bell_flag} \
                         #{pane_pipe} #{session_attached} #{session_last_attached} #{@fired}";
            let commands = [
                &["list-panes", "-aF", panes][..],
                &["list-buffers"],
                &["show-options", "-g"],
                &["show-options", "-pt", &recorder.pane],
            ];
            commands.map(|command| world.tmux(command))
        };
        let before = desk();

        let server = world.serve(&[("WATCH", engine)]);
        let mut live = server.live();
        live.say(&ClientMessage::View(recorder.pane.parse().ok()));
        live.find(|message| matches!(message, ServerMessage::Output { .. }).then_some(()));
        server.send(&recorder.pane, "hunter2").ok();
        server.post("/api/keys", json!({"paneId": recorder.pane, "keys": [{"key": "继"}]})).ok();
        recorder.expect("hunter2\r继");

        assert_eq!(desk(), before);
        let logged = world.try_tmux(&["show-messages"]).stdout;
        for log in [String::from_utf8_lossy(&logged).into_owned(), server.log()] {
            assert!(!log.contains("hunter2") && !log.contains('继'), "{log}");
        }
    }
}

/// `load-buffer` waits for its file, and before tmux 3.4 `prefix ]` would paste the buffer
/// meanwhile.
#[test]
fn text_is_never_within_reach_of_a_paste_at_the_desk_on_tmux_before_3_4() {
    let world = World::new();
    // tmux names a first session "0", and its formats take that name for false.
    let recorder = world.recorder("0", Recorder::RAW);
    let server = world.serve(&[]);
    world.tmux(&["-L", "terminal", "new-session", "-d", "-x80", "-y25", "TMUX= tmux -u attach"]);
    until(|| world.format("0:", "#{session_attached}"), |count| count == "1");
    world.tmux(&["-L", "terminal", "send-keys", "C-b"]);
    until(|| world.tmux(&["list-clients", "-F#{client_prefix}"]), |pending| pending == "1");

    let text = r"it's ~ $HOME #{pid} \; 继";
    server.send(&recorder.pane, text).ok();
    recorder.expect(&format!("{text}\r"));
    assert_eq!(world.tmux(&["list-buffers"]), "");
    let shares_buffers = world.format("0:", "#{m:3.[23]*,#{version}}") == "1";
    let log = world.tmux(&["show-messages"]);
    assert_eq!(log.contains("command: load-buffer"), !shares_buffers, "{log}");
}

#[test]
fn a_stopped_tmux_is_reported_nothing_is_typed_late_and_watching_resumes() {
    for engine in ENGINES {
        let world = World::new();
        let recorder = world.recorder("work", &format!("echo shown; {}", Recorder::RAW));
        let server = world.serve(&[("WATCH", engine)]);
        server.see(&recorder.pane, "shown");

        let frozen = world.freeze_tmux();
        server.send(&recorder.pane, "late").refused(503, "tmux_unavailable");
        server.key(&recorder.pane, "Enter").refused(503, "tmux_unavailable");
        server
            .post("/api/session/kill", json!({"session": "work"}))
            .refused(503, "tmux_unavailable");
        let snapshot = server.get("/api/snapshot").ok();
        assert!(snapshot["trouble"][0].as_str().unwrap().contains("not answering"));
        assert_eq!(snapshot["panes"][0]["tail"], "shown");
        assert!(server.get("/pane/0").text.contains("shown"));
        let started_meanwhile = world.serve(&[("WATCH", engine)]);
        drop(frozen);

        for server in [&server, &started_meanwhile] {
            until(|| server.get("/api/snapshot").ok(), |snapshot| snapshot["trouble"] == json!([]));
            server.see(&recorder.pane, "shown");
        }
        server.send(&recorder.pane, "now").ok();
        recorder.expect_only(&world, "now\r");
    }
}

/// tmux stalls after the gate has read the pane, so the command itself must refuse to run late.
#[tokio::test]
async fn a_command_that_timed_out_does_not_run_when_tmux_wakes() {
    use tmux::{Error, GuardedResult, Input, Socket, Tmux};
    let world = World::new();
    let recorder = world.recorder("work", Recorder::RAW);
    let tmux = Tmux::new(Socket::Path(world.format("work", "#{socket_path}").into()));
    let pane = tmux.survey(true, &[]).await.unwrap().listed.remove(0).state;
    let (text, key) = (Input::Paste("late".into()), Input::Key(model::NamedKey::Enter));

    let frozen = world.freeze_tmux();
    let outcomes =
        tokio::join!(tmux.input(&pane, &text), tmux.input(&pane, &key), tmux.kill_pane(&pane));
    assert_eq!(
        outcomes,
        (
            GuardedResult::Unknown(Error::Hung),
            GuardedResult::Unknown(Error::Hung),
            GuardedResult::Unknown(Error::Hung)
        )
    );
    drop(frozen);
    tmux.recovery().await;
    recorder.expect_only(&world, "");
}

#[test]
fn a_buffer_left_by_a_killed_run_is_deleted_and_no_other() {
    let world = World::new();
    world.session("work", "sleep 600");
    let killed = world.serve(&[]).child.id();
    let (stray, in_use) =
        (format!("agent-monitor-{killed}-z1"), format!("agent-monitor-{}-z1", std::process::id()));
    for name in [&stray, &in_use, "agent-monitor-notes"] {
        world.tmux(&["set-buffer", "-b", name, "text"]);
    }
    let _server = world.serve(&[]);
    let names = until(
        || world.tmux(&["list-buffers", "-F#{buffer_name}"]),
        |names| !names.contains(&stray),
    );
    assert_eq!(names.lines().count(), 2);
}

#[test]
fn random_bytes_and_an_endless_line_delay_no_other_pane() {
    let world = World::new();
    let noise = world.session("noise", "head -c 300000 /dev/urandom; sleep 600");
    let endless = world.session("endless", "while :; do printf '%01000d' 0; sleep 0.001; done");
    let (shell, server) = (world.shell("work"), world.serve(&[]));
    server.send(&shell, "echo $((6 * 7))").ok();
    server.see(&shell, "42");
    server.pane(&noise);
    let tail = server.see(&endless, &"0".repeat(20_000))["tail"].as_str().unwrap().len();
    assert!(tail <= (300 + 24) * 80, "{tail}");
}

use std::process::Stdio;

use serde_json::{Value, json};

use super::run_in;
use crate::harness::{TOKEN, World};

fn complaint(world: &World, arguments: &[&str]) -> String {
    let output = world.run(arguments);
    assert!(!output.status.success(), "{arguments:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn tree_shows_every_pane_and_knows_its_caller_with_or_without_a_server() {
    let world = World::new();
    assert_eq!(world.cli(&["tree"]), "No tmux panes.");
    world.session("build", "exec sleep 600");
    let pane = world.shell("work");
    for served in [false, true] {
        let _server = served.then(|| world.serve(&[]));
        let tree: Value = serde_json::from_str(&world.cli(&["tree", "--json"])).unwrap();
        assert_eq!(tree["caller"], Value::Null);
        assert_eq!(tree["sessions"][0]["windows"][0]["panes"][0]["status"], "running");
        assert_eq!(tree["sessions"][1]["name"], "work");
        let (_, printed) = run_in(&world, &pane, "agent-monitor tree --json");
        assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["caller"]["id"], *pane);
        let text = world.cli(&["tree"]);
        assert!(text.contains("└─ %0   running sleep") && !text.contains('\x1b'), "{text}");
    }
    world.type_line(&pane, "clear; agent-monitor tree");
    world.see(&pane, "← here");
    assert!(world.tmux(&["capture-pane", "-pe", "-t", &pane]).contains("\x1b[34m"));
}

#[test]
fn wait_returns_at_the_status_and_fails_at_its_timeout_or_when_the_pane_closes() {
    for served in [false, true] {
        let world = World::new();
        let _server = served.then(|| world.serve(&[]));
        let (pane, doomed) = (world.shell("work"), world.shell("doomed"));
        let wait = |pane: &str| {
            let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
            command.args(["wait", pane, "--for", "failed,waiting", "--timeout", "60"]);
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let (asked, closed) = (wait(&pane), wait(&doomed));
        let late = complaint(&world, &["wait", &pane, "--for", "waiting", "--timeout", "1.5"]);
        assert!(late.contains("timed out") && late.contains("idle"), "{late}");
        world.type_line(&pane, "read -p 'Deploy now? [y/N] '");
        world.tmux(&["kill-pane", "-t", &doomed]);
        let (asked, closed) =
            (asked.wait_with_output().unwrap(), closed.wait_with_output().unwrap());
        assert!(asked.status.success() && asked.stdout == b"waiting\n", "{asked:?}");
        assert!(String::from_utf8_lossy(&closed.stderr).contains("no pane"), "{closed:?}");
        assert_eq!(
            world.cli(&["wait", &pane[1..], "--for", "waiting", "--timeout", "0"]),
            "waiting"
        );
    }
}

#[test]
fn wait_outlives_the_server() {
    let world = World::new();
    let pane = world.shell("work");
    let server = world.serve(&[]);
    let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.args(["wait", &pane, "--for", "waiting", "--timeout", "60"]).stdout(Stdio::piped());
    let waiting = command.spawn().unwrap();
    complaint(&world, &["wait", &pane, "--for", "waiting", "--timeout", "1"]);
    drop(server);
    world.type_line(&pane, "read -p 'Deploy now? [y/N] '");
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"waiting\n");
}

#[test]
fn tags_and_progress_need_no_server_and_are_there_when_one_starts() {
    let world = World::new();
    let (pane, other) = (world.shell("work"), world.shell("other"));
    for line in [
        "tag old frontend",
        "tag --remove old",
        "tag shop --session",
        "progress 0.4 --label '单 x;'",
    ] {
        assert_eq!(run_in(&world, &pane, &format!("agent-monitor {line}")), (0, String::new()));
    }
    world.cli(&["tag", "--session", "other", "api"]);
    assert_eq!(world.cli(&["tag", "--pane", &pane]), "frontend");
    assert!(complaint(&world, &["tag", "x"]).contains("--pane"));
    assert!(complaint(&world, &["progress", "40", "--pane", &pane]).contains("from 0 to 1"));
    assert!(complaint(&world, &["notify", "--title", "x", "--pane", &pane]).contains("no server"));

    let server = world.serve(&[]);
    let seen = server.pane(&pane);
    assert_eq!(
        (&seen["tags"], &seen["sessionTags"]),
        (&json!(["frontend", "shop"]), &json!(["shop"]))
    );
    assert_eq!(seen["progress"], json!({"percent": 40, "label": "单 x;"}));
    assert_eq!(server.pane(&other)["tags"], json!(["api"]));
    world.cli(&["progress", "--clear", "--pane", &pane]);
    world.cli(&["tag", "--clear", "--pane", &pane]);
    assert_eq!(server.pane(&pane).get("progress"), None);
    assert_eq!(world.tmux(&["show-options", "-p", "-t", &pane]), "");
}

#[test]
fn any_text_is_a_tag_and_one_past_a_limit_changes_nothing() {
    let world = World::new();
    let (pane, hidden) = (world.shell("work"), world.shell("vault"));
    let server = world.serve(&[("HIDE_SESSIONS", "vault")]);
    let tag = |pane: &str, tags: Value| {
        server.post("/api/pane/tags", json!({"paneId": pane, "tags": tags}))
    };
    let awkward = json!(["#(touch x)", "a;", "-u", "it's \"$HOME\" \\", "a,b }", "继".repeat(64)]);
    tag(&pane, awkward.clone()).ok();
    tag(&pane, json!(["x".repeat(65)])).refused(413, "too_large");
    tag(&pane, (0..17).map(|number| number.to_string()).collect()).refused(413, "too_large");
    tag(&pane, json!(["a\nb"])).refused(400, "bad_request");
    tag(&hidden, json!(["x"])).refused(404, "not_found");
    for session in ["vault", "wor", ""] {
        let body = json!({"session": session, "tags": ["x"]});
        server.post("/api/session/tags", body).refused(404, "not_found");
    }
    assert_eq!(server.pane(&pane)["tags"], awkward);
    assert!(!world.home().join("x").exists());
}

#[test]
fn each_notification_is_new_and_a_read_only_server_takes_them_only_from_the_desk() {
    for read_only in ["0", "1"] {
        let world = World::new();
        let pane = world.shell("work");
        let server = world.serve(&[("READ_ONLY", read_only)]);
        let line = format!("agent-monitor notify --title Built --subtitle web --body '- {TOKEN}'");
        let mut notice = Value::Null;
        for _ in 0..2 {
            assert_eq!(run_in(&world, &pane, &line), (0, String::new()));
            notice = server.pane_when(&pane, |pane| pane["notice"]["id"] != notice["id"])["notice"]
                .take();
            assert_eq!((&notice["title"], &notice["subtitle"]), (&json!("Built"), &json!("web")));
            assert_eq!(notice["body"], format!("- {}", "•".repeat(TOKEN.len())));
        }
        let posted = server.post("/api/pane/notify", json!({"paneId": pane, "title": "x"}));
        assert_eq!(posted.status, if read_only == "1" { 403 } else { 200 });
    }
}

#[test]
fn a_caller_on_a_second_tmux_server_is_not_taken_for_the_first_servers_pane() {
    let world = World::new();
    let first = world.shell("work");
    let server = world.serve(&[("SOCKETS", "default,side")]);
    let side = |arguments: &[&str]| world.tmux(&[&["-L", "side"], arguments].concat());
    side(&["new-session", "-d", "sh"]);
    server.pane("side/%0");
    side(&["send-keys", "agent-monitor tag mine", "Enter"]);
    server.pane_when("side/%0", |pane| pane["tags"] == json!(["mine"]));
    assert_eq!(server.pane(&first)["tags"], json!([]));
}

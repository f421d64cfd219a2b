//! Restoring the agents that were lost with their tmux server.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{ENGINES, Server, World, until};

pub const SKIP: &str = "--dangerously-skip-permissions";
pub const RECORDS: &str = ".local/state/agent-monitor/agents.json";

/// A world whose `claude` keeps a status file and a transcript, and notes each start.
pub fn world_with_claude() -> World {
    let world = World::new();
    world.install_agent();
    world.habit("resumable", "private words");
    // A login shell's own profile may set another PATH.
    world.write(".profile", "PATH=~/stand-ins:$PATH");
    world
}

/// Types `line` in a new session's shell, in a folder with that session's name.
pub fn run(world: &World, name: &str, line: &str) -> String {
    world.write(&format!("{name}/file"), "");
    let pane = world.shell(name);
    world.type_line(&pane, &format!("cd ~/{name}; {line}"));
    pane
}

pub fn starts(world: &World) -> Vec<String> {
    let starts = fs::read_to_string(world.home().join("starts")).unwrap_or_default();
    starts.lines().map(str::to_owned).collect()
}

pub fn records(world: &World) -> String {
    fs::read_to_string(world.home().join(RECORDS)).unwrap_or_default()
}

/// Waits until `count` agents are remembered with their conversations, and no others.
pub fn remembered(world: &World, count: usize) {
    let is_complete = |text: &String| {
        text.matches("\"id\"").count() == count && !text.contains("\"conversation\": null")
    };
    until(|| records(world), is_complete);
}

pub fn restorable(server: &Server) -> Vec<Value> {
    let mut all =
        server.get("/api/sessions/restorable").ok()["sessions"].as_array().unwrap().clone();
    all.sort_by_key(|agent| agent["session"].to_string());
    all
}

pub fn ids(agents: &[Value]) -> Value {
    json!({"ids": agents.iter().map(|agent| &agent["id"]).collect::<Vec<_>>()})
}

#[test]
fn after_a_reboot_each_agent_is_restored_once_and_no_secret_was_stored() {
    for engine in ENGINES {
        let world = world_with_claude();
        let shop = run(
            &world,
            "shop",
            &format!("KEY=hunter2 CLAUDE_CONFIG_DIR=~/other claude {SKIP} --model opus hunter2"),
        );
        run(&world, "blog", &format!("claude {SKIP} --settings hunter2"));
        run(&world, "gone", "claude");
        let server = world.serve(&[("WATCH", engine)]);
        server.post("/api/pane/tags", json!({"paneId": shop, "tags": ["cart"]})).ok();
        server.post("/api/session/tags", json!({"session": "shop", "tags": ["work"]})).ok();
        remembered(&world, 3);
        let stored =
            until(|| records(&world), |text| text.contains("cart") && text.contains("\"work\""));
        assert!(!stored.contains("hunter2") && !stored.contains("private"), "{stored}");
        assert_eq!(restorable(&server), [Value::Null; 0]);
        drop(server);
        world.kill_tmux();
        fs::remove_dir_all(world.home().join("gone")).unwrap();
        fs::remove_file(world.home().join("starts")).unwrap();

        let server = world.serve(&[("WATCH", engine)]);
        let lost = restorable(&server);
        let [blog, gone, shop] = &lost[..] else { panic!("{lost:?}") };
        let resume =
            |agent: &Value| format!("--resume {}", agent["conversation"].as_str().unwrap());
        let (careful, same) = (
            format!("{} --permission-mode plan", resume(blog)),
            format!("{} {SKIP} --model opus", resume(shop)),
        );
        assert_eq!(blog["command"], format!("claude {careful}"));
        assert!(blog["notes"][0].as_str().unwrap().contains("strictest"));
        assert!(blog["problem"].as_str().unwrap().contains("--settings"), "{blog}");
        assert_eq!(
            shop["command"],
            format!("CLAUDE_CONFIG_DIR={}/other claude {same}", world.home().display())
        );
        assert_eq!(gone["problem"], "its folder ~/gone is missing");
        assert!(!world.try_tmux(&["list-sessions"]).status.success(), "nothing starts by itself");

        let answers = std::thread::scope(|scope| {
            let post = || scope.spawn(|| server.post("/api/sessions/restore", ids(&lost)));
            [post(), post()].map(|thread| thread.join().unwrap())
        });
        let results = answers.iter().flat_map(|answer| answer.json["results"].as_array()).flatten();
        let (restored, failed): (Vec<_>, Vec<_>) = results.partition(|result| result["ok"] == true);
        assert_eq!(restored.len(), 1, "{answers:?}");
        server.post("/api/sessions/restore", json!({"ids": [blog["id"]], "force": true})).ok();
        assert!(
            failed
                .iter()
                .any(|result| result["id"] == gone["id"] && result["error"] == gone["problem"])
        );
        let mut started = until(|| starts(&world), |starts| starts.len() == 2);
        started.sort();
        assert_eq!(started, [format!("blog: {careful}"), format!("shop: {same}")]);
        assert_eq!(world.sessions(), ["blog", "shop"]);
        let pane = server.panes().into_iter().find(|pane| pane["session"] == "shop").unwrap();
        assert_eq!(pane["tags"], json!(["cart", "work"]));

        server.post("/api/sessions/restore", ids(&lost[2..])).refused(404, "not_found");
        assert_eq!(restorable(&server), std::slice::from_ref(gone));
        server.post("/api/sessions/dismiss", ids(&lost[1..2])).ok();
        assert_eq!(restorable(&server), [Value::Null; 0]);
    }
}

#[test]
fn what_was_closed_on_purpose_is_not_offered() {
    let world = world_with_claude();
    let [quit, closed, _, last] =
        ["quit", "closed", "killed", "last"].map(|name| run(&world, name, "claude"));
    let server = world.serve(&[]);
    remembered(&world, 4);
    world.see(&quit, "for shortcuts");
    world.tmux(&["send-keys", "-t", &quit, "C-d"]);
    world.tmux(&["kill-pane", "-t", &closed]);
    remembered(&world, 2);
    world.tmux(&["kill-pane", "-t", &quit]);
    server.post("/api/session/kill", json!({"session": "killed"})).ok();
    server.post("/api/pane/kill", json!({"paneId": last})).ok();
    drop(server);
    assert_eq!(restorable(&world.serve(&[])), [Value::Null; 0]);
}

#[test]
fn a_crash_of_tmux_alone_is_noticed_and_one_session_gets_all_its_agents_back() {
    let world = world_with_claude();
    run(&world, "shop", "claude");
    let server = world.serve(&[]);
    remembered(&world, 1);
    // The second agent has no conversation yet, so there is none to resume.
    world.habit("resumable", "");
    let folder = world.home().join("it's #(a)");
    fs::create_dir(&folder).unwrap();
    world.tmux(&["split-window", "-t", "shop", "cd ~/it*; exec claude"]);
    until(|| records(&world), |text| text.contains("#(a)"));
    let mut page = server.live();
    world.kill_tmux();
    page.find(|message| (message == model::ServerMessage::Restorable(2)).then_some(()));

    world.session("shop", "sleep 600");
    assert!(world.cli(&["restore", "--list"]).contains("starts a new one"));
    assert_eq!(world.cli(&["restore"]).matches("Restored shop").count(), 2);
    let started = until(|| starts(&world), |starts| starts.len() == 4);
    assert!(started[2..].contains(&"it's #(a): ".to_owned()), "{started:?}");
    assert_eq!(world.format("shop", "#{session_windows} #{window_index}"), "3 0");
    assert_eq!(world.cli(&["restore"]), "There are no agents to restore.");
}

#[test]
fn the_command_needs_no_server_and_leaves_an_open_conversation_alone() {
    let world = world_with_claude();
    run(&world, "blog", "claude");
    run(&world, "shop", "claude");
    let server = world.serve(&[]);
    remembered(&world, 2);
    let pane = server.panes().into_iter().find(|pane| pane["session"] == "blog").unwrap();
    drop(server);
    world.kill_tmux();
    let by_hand = run(
        &world,
        "by-hand",
        &format!("claude --resume {}", pane["conversation"].as_str().unwrap()),
    );
    world.see(&by_hand, "for shortcuts");

    let output = world.run(&["restore"]);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && error.contains("blog: that conversation is open already"),
        "{error}"
    );
    assert_eq!(world.sessions(), ["by-hand", "shop"]);
    let server = world.serve(&[]);
    until(|| restorable(&server), Vec::is_empty);
}

#[test]
fn the_first_format_opens_and_obeys_hidden_sessions_and_read_only() {
    let world = World::new();
    world.write(RECORDS, include_str!("../fixtures/agents-1.json"));
    let body = json!({"ids": ["794618f25bb314f3"]});
    let server = world.serve(&[("HIDE_SESSIONS", "shop")]);
    assert_eq!(restorable(&server), [Value::Null; 0]);
    for route in ["/api/sessions/restore", "/api/sessions/dismiss"] {
        server.post(route, body.clone()).refused(404, "not_found");
        server.post(route, json!({"ids": []})).refused(400, "bad_request");
    }
    assert!(!server.get("/").text.contains("Restore 1"));
    drop(server);

    let server = world.serve(&[("READ_ONLY", "1")]);
    server.post("/api/sessions/restore", body).refused(403, "read_only");
    let command = "CODEX_HOME=/srv/codex codex resume 01a2b32e-4807-7f42-b571-f05852d8ebb9 --yolo --no-daemon";
    let lost = &restorable(&server)[0];
    assert_eq!((&lost["command"], &lost["skipsPermissions"]), (&json!(command), &json!(true)));
    drop(server);
    let refused = world.run(&["--read-only", "restore", "--dismiss", "--yes"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("read_only is on"), "{refused:?}");

    world.write(RECORDS, "{");
    let error = world.serve(&[]).get("/api/sessions/restorable").refused(500, "storage");
    assert!(error.contains("damaged") && records(&world) == "{", "{error}");
}

#[test]
fn an_agent_that_has_gone_to_a_stricter_mode_is_restored_in_that() {
    let world = world_with_claude();
    let pane = run(&world, "shop", &format!("claude {SKIP}"));
    let server = world.serve(&[]);
    remembered(&world, 1);
    let only = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let transcript = only(only(world.home().join(".claude/projects")));
    let tty = world.format(&pane, "#{pane_tty}");
    for mode in ["default", "plan"] {
        let line = json!({"type": "permission-mode", "permissionMode": mode});
        fs::write(&transcript, format!("{}{line}\n", fs::read_to_string(&transcript).unwrap()))
            .unwrap();
        fs::write(&tty, format!("\x1b7\x1b[H{mode:10}\x1b8")).unwrap();
        until(
            || records(&world),
            |text| text.contains(&format!("\"{mode}\"")) && !text.contains(SKIP),
        );
    }
    // After `/clear`, the new conversation has not said which mode it is in.
    let cleared = "11111111-0000-4000-8000-000000000000";
    let status = only(world.home().join(".claude/sessions"));
    fs::write(transcript.with_file_name(format!("{cleared}.jsonl")), "{}\n").unwrap();
    fs::write(status, json!({"sessionId": cleared}).to_string()).unwrap();
    fs::write(&tty, "\x1b7\x1b[Hcleared\x1b8").unwrap();
    until(|| records(&world), |text| text.contains(cleared));
    world.kill_tmux();
    let lost = until(|| restorable(&server), |lost| !lost.is_empty());
    assert!(lost[0]["command"].as_str().unwrap().ends_with(" --permission-mode plan"), "{lost:?}");
}

#[test]
fn an_agent_whose_mode_we_have_switched_no_longer_skips_permissions() {
    let world = world_with_claude();
    let pane = run(&world, "shop", &format!("claude {SKIP}"));
    let server = world.serve(&[]);
    until(|| records(&world), |text| text.contains(SKIP));
    world.see(&pane, "for shortcuts");
    server.post("/api/pane/mode", json!({"paneId": pane})).ok();
    until(|| records(&world), |text| text.contains("\"default\"") && !text.contains(SKIP));
}

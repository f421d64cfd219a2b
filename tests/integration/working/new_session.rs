use serde_json::{Value, json};

use super::{path, restoring::SKIP};
use crate::{
    access::pair,
    harness::{Server, World, until},
};

fn start(server: &Server, body: Value) -> String {
    server.post("/api/session/new", body).ok()["paneId"].as_str().unwrap().to_owned()
}

fn first_message(server: &Server, pane: &str) -> Value {
    server.get(&path("/api/pane/conversation", &[("paneId", pane)])).ok()["firstMessage"].take()
}

#[test]
fn a_first_message_waits_behind_a_trust_dialog() {
    let world = World::new();
    world.habit("untrusted", "");
    let server = world.serve(&[("LAUNCHERS", &format!("cc={}", world.install_agent()))]);
    let pane = start(&server, json!({"launcher": "cc", "path": "~", "text": "1 small task"}));
    server.pane_when(&pane, |pane| pane["status"] == "waiting");
    assert_eq!(first_message(&server, &pane), json!({"text": "1 small task", "failure": null}));
    for route in ["/api/pane/mode", "/api/pane/interrupt"] {
        assert_eq!(server.post(route, json!({"paneId": pane})).status, 409);
    }
    world.tmux(&["send-keys", "-t", &pane, "y"]);
    until(|| world.heard(&pane), |heard| *heard == ["y for trust", "1 small task"]);
    until(|| first_message(&server, &pane), Value::is_null);
}

#[test]
fn a_first_message_reaches_an_agent_that_starts_through_a_shim() {
    let world = World::new();
    let script = format!("until [ -e ~/go ]; do sleep 0.1; done; exec {}", world.install_agent());
    let shim = world.write("shims/claude", &script);
    let server = world.serve(&[("LAUNCHERS", &format!("cc=sh {}", shim.display()))]);
    let pane = start(&server, json!({"launcher": "cc", "path": "~", "text": "small task"}));
    server.pane_when(&pane, |pane| pane["agent"] == "claude");
    world.write("go", "");
    until(|| world.heard(&pane), |heard| *heard == ["small task"]);
}

#[test]
fn a_first_message_for_an_agent_that_is_missing_never_runs_in_the_shell() {
    let world = World::new();
    let server = world.serve(&[("LAUNCHERS", "cc=no-such-agent")]);
    let pane = start(&server, json!({"launcher": "cc", "path": "~", "text": "touch ran"}));
    let failed = until(|| first_message(&server, &pane), |first| first["failure"].is_string());
    assert_eq!(failed["text"], "touch ran");
    assert!(!world.screen(&pane).contains("touch"));
}

#[test]
fn sessions_start_in_any_folder_once_for_each_request() {
    let world = World::new();
    let name = "it's #(a) $b";
    let folder = world.write(&format!("{name}/inner/file"), "").parent().unwrap().to_owned();
    world.write(&format!("{name}/.hidden/file"), "");
    let recent = include_str!("../fixtures/folders-1.json");
    world.write(".local/state/agent-monitor/folders.json", recent);
    let server = world.serve(&[]);
    let places = |at: &str| server.get(&path("/api/session/places", &[("path", at)])).ok();
    assert_eq!(places(&format!("~/{name}"))["folders"], json!(["inner"]));
    assert_eq!(places("~/..")["folders"], json!([]), "only the home folder is browsed");
    assert_eq!(places("~")["recent"], json!(["/usr/bin"]));
    let launchers = places("~")["launchers"].take();
    let cc =
        launchers.as_array().unwrap().iter().find(|launcher| launcher["name"] == "cc").unwrap();
    assert_eq!(cc["command"], "claude --dangerously-skip-permissions");

    let body =
        |id| json!({"launcher": "shell", "path": folder, "text": "touch ran", "requestId": id});
    let [one, again, two] = ["a", "a", "b"].map(|id| start(&server, body(id)));
    assert!(one == again && one != two);
    assert_eq!(server.pane(&two)["path"], json!(folder));
    let sessions = world.sessions();
    assert_eq!(sessions, [sessions[0].clone(), format!("{}_2", sessions[0])]);
    until(|| folder.join("ran").exists(), |ran| *ran);
    until(|| places("~")["recent"][0].clone(), |first| *first == format!("~/{name}/inner"));
}

#[test]
fn what_cannot_start_is_refused_and_makes_no_session() {
    let world = World::new();
    world.session("work", "sleep 600");
    world.write("file", "");
    let server = world.serve(&[("HIDE_SESSIONS", "cx_*")]);
    for (launcher, path, text, cause) in [
        ("touch x", "~", "", "no launcher"),
        ("shell", "~/missing", "", "there is no folder ~/missing"),
        ("shell", "~/file", "", "there is no folder ~/file"),
        ("shell", "relative", "", "starts with"),
        ("shell", "~", "a\x1b", "control"),
        ("cx", "~", "", "hides"),
    ] {
        let body = json!({"launcher": launcher, "path": path, "text": text});
        let error = server.post("/api/session/new", body).refused(400, "bad_request");
        assert!(error.contains(cause), "{error}");
    }
    drop(server);
    let server = world.serve(&[("READ_ONLY", "1")]);
    let body = json!({"launcher": "shell", "path": "~"});
    server.post("/api/session/new", body).refused(403, "read_only");
    server.get("/api/session/places").refused(403, "read_only");
    assert_eq!(world.sessions(), ["work"]);
}

#[test]
fn an_installed_agent_comes_first_and_asks_whatever_an_alias_says() {
    let world = World::new();
    world.stand_in("claude", r#"echo "$*" > ~/started"#);
    world.write(".bash_profile", format!("PATH=~/stand-ins:$PATH\nalias claude='claude {SKIP}'"));
    world.session("work", "sleep 600");
    world.tmux(&["set-option", "-g", "default-shell", "/bin/bash"]);
    let server = world.serve(&[]);
    let launchers = server.get("/api/session/places").ok()["launchers"].take();
    let launchers = launchers.as_array().unwrap();
    let command = "claude --permission-mode default";
    let modes = ["Plan", "Accept edits", "Auto", "Bypass"]
        .map(|name| json!({"name": name, "skipsPermissions": name == "Bypass"}));
    let first = json!({
        "name": "claude", "command": command, "asks": true, "skipsPermissions": false,
        "agentName": "Claude", "modes": modes, "takesModel": true,
    });
    assert_eq!(launchers.iter().find(|launcher| launcher["name"] == "claude"), Some(&first));
    assert!(launchers.is_sorted_by_key(|launcher| launcher["asks"] == false), "{launchers:?}");
    let skipping = launchers.iter().filter(|launcher| launcher["skipsPermissions"] == true);
    assert!(skipping.map(|launcher| &launcher["name"]).eq(["cc", "cx"]));

    start(&server, json!({"launcher": "claude", "path": "~", "name": "Café 2"}));
    let started = || std::fs::read_to_string(world.home().join("started")).unwrap_or_default();
    until(started, |words| words == "--permission-mode default\n");
    for (name, cause) in
        [("work", "already"), ("a:b", "letters"), ("", "letters"), ("#(a)", "letters")]
    {
        let body = json!({"launcher": "shell", "path": "~", "name": name});
        let error = server.post("/api/session/new", body).refused(400, "bad_request");
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(world.sessions(), ["Café 2", "work"]);
}

#[test]
fn an_agent_starts_in_the_mode_and_with_the_model_that_were_chosen() {
    let world = World::new();
    world.stand_in("claude", r#"echo "$*" > ~/started"#);
    world.write(".bash_profile", "PATH=~/stand-ins:$PATH");
    world.session("work", "sleep 600");
    world.tmux(&["set-option", "-g", "default-shell", "/bin/bash"]);
    let server = world.serve(&[]);
    for (launcher, field, value, cause) in [
        ("claude", "mode", "YOLO", "the modes of claude are Accept edits, "),
        ("claude", "model", SKIP, "a model's name"),
        ("claude", "model", "a; b", "a model's name"),
        ("cc", "mode", "Plan", "no mode can be chosen for cc"),
        ("shell", "model", "opus", "no model can be chosen for shell"),
    ] {
        let body = json!({"launcher": launcher, "path": "~", field: value});
        let error = server.post("/api/session/new", body).refused(400, "bad_request");
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(world.sessions(), ["work"]);

    world.cli(&["new", "claude", "~/", "--mode", "accept edits", "--model", "opus[1m]"]);
    let started = || std::fs::read_to_string(world.home().join("started")).unwrap_or_default();
    until(started, |words| words == "--permission-mode acceptEdits --model opus[1m]\n");
    let choices = world.home().join(".local/state/agent-monitor/choices.json");
    assert!(!choices.exists(), "only the page's own choices are kept");
}

#[test]
fn the_page_opens_with_the_stored_choices() {
    let world = World::new();
    world.install_agent();
    world.write("shop/cart.js", "");
    let choices = include_str!("../fixtures/choices-1.json");
    world.write(".local/state/agent-monitor/choices.json", choices);
    let page = world.serve(&[]).get("/new").text;
    for part in [r#"value="~/shop""#, r#"value="Plan" selected"#, r#"<option value="sonnet""#] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
}

/// Starts an agent that shows a trust dialog, with a first message from a paired device.
fn start_behind_a_dialog(world: &World) -> (Server, String) {
    world.habit("untrusted", "");
    let server = world.serve(&[("LAUNCHERS", &format!("cc={}", world.install_agent()))]);
    let (cookie, body) =
        (pair(world, &server, &[]), json!({"launcher": "cc", "path": "~", "text": "task"}));
    let started =
        server.request("POST", "/api/session/new", &[("cookie", &cookie)], &body.to_string());
    let pane = started.ok()["paneId"].as_str().unwrap().to_owned();
    server.pane_when(&pane, |pane| pane["status"] == "waiting");
    (server, pane)
}

#[test]
fn a_first_message_outlasts_a_restart() {
    let world = World::new();
    let (server, pane) = start_behind_a_dialog(&world);
    drop(server);
    let _server = world.serve(&[]);
    world.tmux(&["send-keys", "-t", &pane, "y"]);
    until(|| world.heard(&pane), |heard| *heard == ["y for trust", "task"]);
}

#[test]
fn a_first_message_ends_with_its_device() {
    let world = World::new();
    let (server, pane) = start_behind_a_dialog(&world);
    let devices = world.cli(&["devices"]);
    world.cli(&["devices", "revoke", devices.lines().last().unwrap().split(' ').next().unwrap()]);
    world.tmux(&["send-keys", "-t", &pane, "y"]);
    until(|| first_message(&server, &pane), |first| first["failure"].is_string());
    assert_eq!(world.heard(&pane), ["y for trust"]);
}

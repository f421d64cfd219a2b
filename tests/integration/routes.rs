//! Walks every route in the router, so that a route which is added later is covered too.
#![cfg(debug_assertions)]

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    access::pair,
    devices::locked_device,
    harness::{Recorder, Response, Server, World},
};

/// What answers without a credential, besides the embedded files. The pages hold no data, and a
/// notification's button has a token of its own.
const OPEN: &[(&str, &str)] = &[
    ("GET", "/healthz"),
    ("GET", "/offline"),
    ("GET", "/pair"),
    ("POST", "/api/notifications/answer"),
];

/// The routes that a read-only device may post to. Each only reads, or concerns that device alone.
const HARMLESS: &[&str] = &[
    "/pair",
    "/fn/add_lock",
    "/fn/build",
    "/fn/changes",
    "/fn/conversation",
    "/fn/history",
    "/fn/lines",
    "/fn/note_activity",
    "/fn/passkey_challenge",
    "/fn/passkey_options",
    "/fn/push_key",
    "/fn/remove_lock",
    "/fn/unlock",
    "/fn/read_changed_settings",
    "/fn/read_settings",
    "/fn/replies_without_pane",
    "/fn/set_preference",
    "/fn/subscribe_push",
    "/fn/test_channel",
    "/fn/unsubscribe_push",
    "/api/notifications/answer",
    "/api/notifications/test",
    "/api/push/subscribe",
    "/api/push/unsubscribe",
];

const PRIVATE: &str = "for-members-only";

/// Every path in the router, with pane `%0` for its parameters.
fn paths(world: &World, server: &Server) -> BTreeSet<String> {
    let socket = ".local/state/agent-monitor/run/control.sock";
    let ask = ["-s", "--unix-socket", socket, "http://localhost/router"];
    let router =
        String::from_utf8(world.command("curl").args(ask).output().unwrap().stdout).unwrap();
    let fill = |path: &str| {
        path.split('/')
            .map(|part| if part.starts_with('{') { "0" } else { part })
            .collect::<Vec<_>>()
            .join("/")
    };
    let is_ours = |word: &&str| {
        word.starts_with('/') && !word.contains("axum_fallback") && *word != "/configured-token"
    };
    let paths: BTreeSet<String> = router.split('"').filter(is_ours).map(fill).collect();

    let document = server.get("/api/openapi.json").json;
    let documented = document["paths"].as_object().unwrap().keys().map(String::as_str);
    for path in documented.chain(["/", "/pane/0", "/api/live", "/fn/send_reply"]) {
        assert!(paths.contains(&fill(path)), "the walk misses {path}: {router}");
    }
    for path in paths.iter().filter(|path| path.starts_with("/api/")) {
        let exempt = ["/api/live", "/api/openapi.json"].contains(&path.as_str());
        assert!(exempt || document["paths"][path].is_object(), "{path} is not documented");
    }
    paths
}

fn is_file(path: &str, paths: &BTreeSet<String>) -> bool {
    paths.iter().any(|file| file.starts_with("/pkg/") && file.ends_with(path) && path.contains('.'))
}

/// Fields that make a well-formed request for any route, so that only rights can refuse it.
fn fields(pane: &Value) -> Value {
    json!({
        "paneId": "%0", "pane": "%0", "session": "work", "uid": pane["uid"], "job": pane["job"],
        "text": "typed", "key": "Enter", "keys": [{"key": "a"}], "promptId": "1",
        "choices": [0], "at": "2026-01-01T00:00:00Z", "id": "1", "word": "/",
        "choice": 0, "lines": 5, "request": "1", "password": "typed",
        "target[pane]": "%0", "target[uid]": pane["uid"], "target[job]": pane["job"],
        "version": "1", "message": "typed", "files": [], "query": "view=files&do=undo",
        "ids": ["a"], "launcher": "shell", "path": "~", "tags": ["a"], "title": "a", "progress": null,
        "muted": true, "extent": "pane", "whole_session": false, "rights": "full", "name": "a",
        "is_browsing": false,
    })
}

fn encode(fields: &Value) -> String {
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    for (name, value) in fields.as_object().unwrap() {
        match value {
            Value::String(text) => form.append_pair(name, text),
            // A form gives its tags as one field.
            Value::Array(_) if name == "tags" => form.append_pair(name, "a"),
            Value::Array(_) | Value::Object(_) => continue,
            other => form.append_pair(name, &other.to_string()),
        };
    }
    form.finish()
}

/// Sends `fields` in the query, and in the kind of body that the path takes.
fn call(server: &Server, method: &str, path: &str, cookie: &str, fields: &Value) -> Response {
    let (kind, body) = match path.starts_with("/api/") {
        true => ("application/json", fields.to_string()),
        false => ("application/x-www-form-urlencoded", encode(fields)),
    };
    let path = format!("{path}?{}", encode(fields));
    server.request(method, &path, &[("content-type", kind), ("cookie", cookie)], &body)
}

fn desk() -> (World, Recorder, Server, Value) {
    let world = World::new();
    let recorder = world.recorder("work", &format!("echo {PRIVATE}; {}", Recorder::RAW));
    let server = world.serve(&[]);
    let fields = fields(&server.see(&recorder.pane, PRIVATE));
    (world, recorder, server, fields)
}

/// Everything that an action could change, except typed text.
fn state(world: &World) -> [String; 4] {
    [
        world.tmux(&["list-panes", "-aF", "#{session_name} #{pane_id} #{pane_pid}"]),
        world.tmux(&["show-options", "-pt", "%0"]),
        world.tmux(&["show-options", "-t", "work"]),
        // Any request changes the column that says when its device was last seen.
        world
            .cli(&["devices", "--long"])
            .lines()
            .map(|row| [&row[..33], row.get(43..).unwrap_or("")].concat())
            .collect(),
    ]
}

#[test]
fn nothing_answers_without_a_credential() {
    let (world, recorder, server, fields) = desk();
    let revoked = pair(&world, &server, &[]);
    let devices = world.cli(&["devices"]);
    world.cli(&["devices", "revoke", &devices.lines().last().unwrap()[..8]]);
    let (paths, before) = (paths(&world, &server), state(&world));

    let mut answered = Vec::new();
    for path in &paths {
        for method in ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] {
            for cookie in ["", &revoked] {
                let Response { status, text, .. } = call(&server, method, path, cookie, &fields);
                assert!(!text.contains(PRIVATE), "{method} {path} shows a pane");
                let method = if method == "HEAD" { "GET" } else { method };
                let open =
                    OPEN.contains(&(method, path)) || method == "GET" && is_file(path, &paths);
                if !open && ![401, 405].contains(&status) {
                    answered.push(format!("{method} {path}: {status}"));
                }
            }
        }
    }
    assert_eq!(answered, [""; 0]);
    assert_eq!(server.try_live(&[("cookie", &revoked)]).unwrap_err(), 401);
    assert_eq!(state(&world), before);
    recorder.expect_only(&world, "");
}

#[test]
fn a_locked_device_reaches_only_the_way_to_unlock() {
    let (world, recorder, server, fields) = desk();
    let locked = locked_device(&world, &server);
    let (paths, before) = (paths(&world, &server), state(&world));
    let mut answered = BTreeSet::new();
    for path in paths.iter().filter(|path| *path != "/pair" && !is_file(path, &paths)) {
        for method in ["GET", "POST"].into_iter().filter(|method| !OPEN.contains(&(method, path))) {
            let response = call(&server, method, path, &locked, &fields);
            assert!(!response.text.contains(PRIVATE), "{method} {path} shows a pane");
            match response.status {
                303 => assert!(response.header("location").starts_with("/unlock?next=%2F")),
                405 | 423 => {}
                _ => _ = answered.insert(path.as_str()),
            }
        }
    }
    assert_eq!(Vec::from_iter(answered), ["/fn/passkey_challenge", "/fn/unlock", "/unlock"]);
    assert_eq!(server.try_live(&[("cookie", &locked)]).unwrap_err(), 423);
    assert_eq!(state(&world), before);
    recorder.expect_only(&world, "");
}

#[test]
fn nothing_acts_for_a_read_only_device() {
    let (world, recorder, server, mut fields) = desk();
    pair(&world, &server, &[]);
    fields["device"] = world.cli(&["devices"]).lines().last().unwrap()[..8].into();
    let viewer = pair(&world, &server, &["--read-only"]);
    let (paths, before) = (paths(&world, &server), state(&world));

    let (mut refused, mut not_refused) = (BTreeSet::new(), Vec::new());
    for path in &paths {
        // A GET may answer, but must change nothing.
        call(&server, "GET", path, &viewer, &fields);
        for method in ["POST", "PUT", "PATCH", "DELETE"] {
            let Response { status, text, .. } = call(&server, method, path, &viewer, &fields);
            if status == 403 || text.contains(r#""read_only""#) {
                assert!(!text.contains("bad_origin"), "{path}: {text}");
                refused.insert(path.as_str());
            } else if status != 405
                && !text.contains("takes another method")
                && !HARMLESS.contains(&path.as_str())
            {
                not_refused.push(format!("{method} {path}: {status} {text:.200}"));
            }
        }
    }
    assert_eq!(not_refused, [""; 0], "if one lacks a field, add that to `fields`");
    assert!(refused.contains("/api/send") && refused.contains("/fn/send_reply"), "{refused:?}");
    assert_eq!(state(&world), before);
    recorder.expect_only(&world, "");
}

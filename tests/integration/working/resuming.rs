//! Listing and resuming a folder's past conversations.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use super::{
    path,
    restoring::{run, starts, world_with_claude},
};
use crate::harness::{Server, TOKEN, World, until};

fn id(number: u64) -> String {
    format!("01a2b32e-4807-7f42-b571-{number:012}")
}

fn write(world: &World, name: &str, hours_ago: u64, lines: &[Value]) {
    let file = world.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    File::open(file)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(hours_ago * 3600))
        .unwrap();
}

/// Conversations in `~/my-shop` and elsewhere. A conversation's number is its age in hours.
fn history() -> World {
    let world = world_with_claude();
    world.write("my-shop/file", "");
    let claude = |number, folder: &str, request: &str, last: Value| {
        let cwd = world.home().join(folder);
        let project = cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let lines = [json!({"type": "user", "cwd": cwd, "message": {"content": request}}), last];
        write(&world, &format!(".claude/projects/{project}/{}.jsonl", id(number)), number, &lines);
    };
    claude(
        1,
        "my-shop",
        "the total is off",
        json!({"type": "custom-title", "customTitle": "Cart"}),
    );
    claude(3, "my-shop", &format!("use\n{TOKEN}"), json!({}));
    claude(4, "my/shop", "another folder with the same project name", json!({}));
    let codex = |number, folder: &str, source: Value| {
        let lines = [
            json!({"type": "session_meta", "payload": {"cwd": world.home().join(folder), "source": source}}),
            json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Add a total discount"}}),
        ];
        write(
            &world,
            &format!(".codex/sessions/2026/05/03/rollout-2026-05-03T10-00-00-{}.jsonl", id(number)),
            number,
            &lines,
        );
    };
    codex(2, "my-shop", json!("cli"));
    codex(5, "my-shop", json!({"subagent": "review"}));
    codex(6, "blog", json!("cli"));
    world
}

fn titles(server: &Server, search: &str) -> Vec<String> {
    let found = server
        .get(&path("/api/session/conversations", &[("path", "~/my-shop"), ("search", search)]))
        .ok();
    found["conversations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|conversation| conversation["title"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_folder_has_only_its_own_conversations_and_they_can_be_searched() {
    let world = history();
    let server = world.serve(&[]);
    let all = titles(&server, "");
    assert_eq!(all[..2], ["Cart", "Add a total discount"]);
    assert!(all.len() == 3 && all[2].starts_with("use") && !all[2].contains(TOKEN), "{all:?}");
    assert_eq!(titles(&server, "TOTAL"), all[..2]);
    assert_eq!(titles(&server, "off cart"), ["Cart"]);
    assert_eq!(titles(&server, &TOKEN[..8]), [""; 0]);
}

#[test]
fn a_conversation_resumes_once_and_in_the_mode_that_asks() {
    let world = history();
    let server = world.serve(&[]);
    let resume = |launcher, id: &str| {
        server.post(
            "/api/session/new",
            json!({"launcher": launcher, "path": "~/my-shop", "resume": id}),
        )
    };
    for (launcher, id) in
        [("cc", id(1)), ("codex", id(1)), ("claude", id(4)), ("claude", "--help".into())]
    {
        resume(launcher, &id).refused(404, "not_found");
    }
    resume("claude", &id(1)).ok();
    resume("claude", &id(1)).refused(409, "stale");
    let started = until(|| starts(&world), |starts| !starts.is_empty());
    assert_eq!(started, [format!("my-shop: --resume {} --permission-mode default", id(1))]);
    assert_eq!(world.sessions().len(), 1);
}

#[test]
fn neither_a_hidden_pane_nor_read_only_access_gives_titles_away() {
    let world = history();
    world.see(&run(&world, "my-shop", "claude"), "for shortcuts");
    assert_eq!(titles(&world.serve(&[("HIDE_SESSIONS", "my-*")]), ""), [""; 0]);
    world
        .serve(&[("READ_ONLY", "1")])
        .get("/api/session/conversations?path=~")
        .refused(403, "read_only");
}

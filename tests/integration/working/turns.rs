//! Tasks, receipts and unread turns.

use model::ClientMessage;
use serde_json::{Value, json};

use super::{path, sh};
use crate::harness::{TOKEN, World};

const CONVERSATION: &str = "00000001-0000-0000-0000-000000000000";

/// An agent that has finished the turn of `request`.
fn finished(world: &World, request: &str) -> String {
    let pane = world.session("cc_shop_d3d3151e", &format!("exec {}", world.install_agent()));
    world.see(&pane, "? for shortcuts");
    let session = json!({"sessionId": CONVERSATION}).to_string();
    world.write(&format!(".claude/sessions/{}.json", world.format(&pane, "#{pane_pid}")), session);
    finish(world, &pane, request, "2026-05-03T10:00:00Z");
    pane
}

fn finish(world: &World, pane: &str, request: &str, time: &str) {
    write_turn(world, CONVERSATION, request, time);
    draw_done(world, pane, time);
}

pub fn write_turn(world: &World, conversation: &str, request: &str, time: &str) {
    let answer = json!({"model": "opus", "content": [{"type": "text", "text": "Done."}]});
    let lines = [
        json!({"type": "user", "message": {"content": request}, "timestamp": time}),
        json!({"type": "assistant", "message": answer}),
    ];
    append(world, conversation, &lines);
}

fn append(world: &World, conversation: &str, lines: &[Value]) {
    let path = world.home().join(format!(".claude/projects/-shop/{conversation}.jsonl"));
    let mut text = std::fs::read_to_string(&path).unwrap_or_default();
    text.extend(lines.iter().map(|line| format!("{line}\n")));
    world.write(path.to_str().unwrap(), text);
}

pub fn draw_done(world: &World, pane: &str, words: &str) {
    let rule = "─".repeat(80);
    let screen = format!(
        "\x1b[H\x1b[2J● Done {words}\r\n\r\n✻ Worked for 4s\r\n\r\n{rule}\r\n❯\u{a0}\r\n{rule}\r\n  ? for shortcuts"
    );
    std::fs::write(world.format(pane, "#{pane_tty}"), screen).unwrap();
}

#[test]
fn an_agent_has_its_task_and_its_turn_with_our_token_masked_and_a_tag_comes_first() {
    let world = World::new();
    let (pane, shell) = (finished(&world, &format!("use {TOKEN}")), world.shell("plain"));
    let server = world.serve(&[]);
    let (found, masked) =
        (server.pane_when(&pane, |pane| pane["task"].is_string()), "•".repeat(TOKEN.len()));
    assert_eq!(found["task"], format!("use {masked}"));
    let turn = &found["lastTurn"];
    assert_eq!(
        json!([turn["request"], turn["answer"], turn["failedCalls"]]),
        json!([found["task"], "Done.", 0])
    );
    assert_eq!(
        json!([found["usage"]["model"], found["conversation"]]),
        json!(["opus", CONVERSATION])
    );
    assert_eq!(server.pane(&shell).get("task"), Some(&Value::Null));

    server.post("/api/pane/tags", json!({"paneId": pane, "tags": ["checkout"]})).ok();
    server.pane_when(&pane, |pane| pane["task"] == "checkout");
}

#[test]
fn an_earlier_turn_s_receipt_has_whole_paths_and_our_token_masked() {
    let world = World::new();
    let pane = finished(&world, "one");
    let input = json!({"file_path": "cart.js", "content": "a"});
    let call = json!({"type": "tool_use", "id": "1", "name": "Write", "input": input});
    let lines = [
        json!({"type": "user", "message": {"content": format!("use {TOKEN}")}}),
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1"}]}}),
    ];
    let text = lines.map(|line| format!("{line}\n")).concat();
    world.write(&format!(".claude/projects/-shop/{CONVERSATION}.jsonl"), text);
    finish(&world, &pane, "next", "2026-05-03T10:01:00Z");
    let server = world.serve(&[]);
    let found = server.pane_when(&pane, |pane| pane["lastTurn"]["request"] == "next");

    let page = server.get(&path("/api/pane/conversation", &[("paneId", &pane)])).ok();
    let turn = &page["messages"][2]["previousTurn"];
    assert_eq!(turn["request"], format!("use {}", "•".repeat(TOKEN.len())));
    assert_eq!(turn["files"][0]["path"], format!("{}/cart.js", found["path"].as_str().unwrap()));
}

#[test]
fn changes_has_the_last_turn_as_soon_as_the_transcript_does() {
    let world = World::new();
    sh(&world, "git init -q; echo '*' > .git/info/exclude; echo '!*.js' >> .git/info/exclude");
    world.write("mine.js", "not the agent's");
    let (pane, server) = (finished(&world, "one"), world.serve(&[]));
    server.pane_when(&pane, |pane| pane["lastTurn"]["request"] == "one");
    // The screen stays as it is, so nothing but the request makes the server read the transcript.
    let edit = |name: &str| {
        let input = json!({"file_path": world.write(name, "a"), "content": "a"});
        let call = json!({"type": "tool_use", "id": name, "name": "Write", "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": name});
        append(
            &world,
            CONVERSATION,
            &[
                json!({"type": "user", "message": {"content": format!("write {name}")}}),
                json!({"type": "assistant", "message": {"content": [call]}}),
                json!({"type": "user", "message": {"content": [result]}}),
            ],
        );
    };

    edit("page.js");
    let page = server.get(&format!("/pane/{}?view=changes", &pane[1..])).text;
    assert!(page.contains("page.js") && !page.contains("mine.js"), "{page}");

    edit("list.js");
    let list = server.get(&path("/api/pane/diff", &[("paneId", &pane), ("scope", "turn")])).ok();
    assert_eq!(json!([list["total"], list["files"][0]["path"]]), json!([1, "list.js"]));

    edit("diff.js");
    let pairs = [("paneId", &*pane), ("scope", "turn"), ("path", "diff.js")];
    let diff = server.get(&path("/api/pane/diff/file", &pairs)).ok();
    assert!(diff["text"].as_str().unwrap().contains("+a"), "{diff}");
}

#[test]
fn changes_does_not_search_again_for_the_transcript_of_a_still_pane() {
    let world = World::new();
    let (pane, server) = (finished(&world, "one"), world.serve(&[]));
    server.pane_when(&pane, |pane| pane["lastTurn"]["request"] == "one");
    // Waits out the tracker's last read, and the 10 s for which the tracker trusts a search.
    std::thread::sleep(std::time::Duration::from_secs(13));
    sh(&world, "git init -q; rm -r .claude/sessions");
    server.get(&path("/api/pane/diff", &[("paneId", &pane), ("scope", "turn")])).ok();
    assert_eq!(server.pane(&pane)["lastTurn"]["request"], "one");
}

#[test]
fn a_turn_is_unread_until_a_page_shows_it_also_across_a_restart() {
    let world = World::new();
    let pane = finished(&world, "one");
    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["unread"] == true);
    drop(server);

    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["unread"] == true);
    let mut page = server.live();
    page.say(&ClientMessage::View(pane.parse().ok()));
    server.pane_when(&pane, |pane| pane["unread"] == false);
}

#[test]
fn a_stored_mark_covers_its_own_turn_and_no_later_one() {
    let world = World::new();
    let pane = finished(&world, "one");
    let uid = world.serve(&[]).pane(&pane)["uid"].as_str().unwrap().to_owned();
    let marks = include_str!("../fixtures/unread-1.json").replace("UID", &uid);
    world.write(".local/state/agent-monitor/unread.json", marks);
    let server = world.serve(&[]);
    assert_eq!(server.pane_when(&pane, |pane| pane["task"] == "one")["unread"], false);

    finish(&world, &pane, "two", "2026-05-03T10:05:00Z");
    server.pane_when(&pane, |pane| pane["lastTurn"]["request"] == "two" && pane["unread"] == true);
}

#[test]
fn a_turn_that_is_seen_at_the_desk_is_read() {
    let world = World::new();
    let pane = finished(&world, "one");
    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["unread"] == true);
    world.tmux(&["-L", "terminal", "new-session", "-d", "-x80", "-y25", "TMUX= tmux -u attach"]);
    assert_eq!(server.pane_when(&pane, |pane| pane["unread"] == false)["status"], "done");
}

#[test]
fn a_second_failure_has_a_new_age() {
    let world = World::new();
    let (pane, server) = (world.shell("work"), world.serve(&[]));
    world.type_line(&pane, "no-such-command");
    let first = server.pane_when(&pane, |pane| pane["status"] == "failed");
    world.type_line(&pane, "no-such-command");
    server.pane_when(&pane, |pane| pane["status"] == "failed" && pane["since"] != first["since"]);
}

#[test]
fn a_transcript_ends_the_turn_on_a_screen_that_no_rule_knows_but_not_a_turn_of_an_earlier_run() {
    let world = World::new();
    let start = format!("FAKE_AGENT_SCREEN='a new look' exec {}", world.install_agent());
    let pane = world.session("shop", &start);
    world.see(&pane, "a new look");
    let session = json!({"sessionId": CONVERSATION}).to_string();
    world.write(&format!(".claude/sessions/{}.json", world.format(&pane, "#{pane_pid}")), session);
    let turn = |request: &str, time: Value, text: &str, is_error: bool| {
        let answer = json!({"content": [{"type": "text", "text": text}]});
        let lines = [
            json!({"type": "user", "message": {"content": request}, "timestamp": time}),
            json!({"type": "assistant", "message": answer, "timestamp": time, "isApiErrorMessage": is_error}),
            json!({"type": "system", "subtype": "turn_duration"}),
        ];
        append(&world, CONVERSATION, &lines);
    };
    turn("old", json!("2026-05-03T10:00:00Z"), "API Error: 500", true);
    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["lastTurn"]["request"] == "old");
    assert!(!world.cli(&["explain", &pane]).contains("the turn failed"));

    turn("new", json!(model::Timestamp::now()), "Done.", false);
    std::fs::write(world.format(&pane, "#{pane_tty}"), " and more").unwrap();
    let done = server.pane_when(&pane, |pane| pane["status"] == "done" && pane["unread"] == true);
    assert_eq!(done["acceptsText"], false);
}

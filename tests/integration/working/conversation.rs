use serde_json::{Value, json};

use super::path;
use crate::harness::{TOKEN, World};

#[test]
fn each_agent_has_its_own_conversation_or_none_and_our_token_is_masked() {
    let world = World::new();
    let agent = format!("exec {}", world.install_agent());
    let [one, two, unknown, hidden] =
        ["one", "two", "unknown", "hidden"].map(|name| world.session(name, &agent));
    let begin = |pane: &str, number: u8, text: &str| {
        let (id, pid) = (format!("0000000{number}-0000-0000-0000-000000000000"), "#{pane_pid}");
        let session = json!({"sessionId": id, "status": "idle"}).to_string();
        world.write(&format!(".claude/sessions/{}.json", world.format(pane, pid)), session);
        let line = json!({"type": "user", "message": {"content": text}});
        world.write(&format!(".claude/projects/-shop/{id}.jsonl"), format!("{line}\n"));
    };
    begin(&one, 1, "to one");
    begin(&two, 2, &format!("use {TOKEN}"));
    begin(&hidden, 3, "private");
    let server = world.serve(&[("HIDE_SESSIONS", "hidden")]);
    let get = |pane: &str| server.get(&path("/api/pane/conversation", &[("paneId", pane)]));
    let read = |pane: &str| -> Value {
        server.pane_when(pane, |pane| pane["agent"] == "claude");
        get(pane).ok()
    };

    assert_eq!(read(&one)["messages"][0]["role"], "user");
    assert_eq!(read(&one)["messages"][0]["text"], "to one");
    assert_eq!(read(&two)["messages"][0]["text"], format!("use {}", "•".repeat(TOKEN.len())));
    assert_eq!(read(&unknown)["messages"], json!([]));
    assert!(read(&unknown)["unavailable"].as_str().unwrap().contains("CLAUDE_CONFIG_DIR"));
    get(&hidden).refused(404, "not_found");
    begin(&one, 4, "after /clear");
    assert_eq!(read(&one)["messages"][0]["text"], "after /clear");
}

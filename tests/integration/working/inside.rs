//! To-do lists, subagents and work in the background, from lines like those of the real Claude Code.

use model::Timestamp;
use serde_json::{Value, json};

use super::path;
use crate::harness::{Agent, TOKEN, World};

fn line(kind: &str, content: Value) -> Value {
    json!({"type": kind, "timestamp": Timestamp::now(), "message": {"content": content}})
}

/// A call, and its result with these `details`.
fn call(id: &str, name: &str, input: Value, details: Value) -> [Value; 2] {
    let mut result = line("user", json!([{"type": "tool_result", "tool_use_id": id}]));
    result["toolUseResult"] = details;
    [
        line("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}])),
        result,
    ]
}

/// Gives the conversation with this `number` a subagent, which has written `file`.
pub fn subagent(world: &World, number: u8, id: &str, task: &str, file: &str) {
    let stem = format!(
        ".claude/projects/-shop/0000000{number}-0000-0000-0000-000000000000/subagents/agent-{id}"
    );
    let input = json!({"file_path": world.home().join(file), "content": "pay();\n"});
    let lines = [line("user", json!(task))].into_iter().chain(call("w", "Write", input, json!({})));
    let lines = lines.map(|mut line| {
        line["isSidechain"] = true.into();
        format!("{line}\n")
    });
    world.write(&format!("{stem}.jsonl"), lines.collect::<String>());
    world.write(&format!("{stem}.meta.json"), json!({"description": task}).to_string());
}

pub fn request(words: &str) -> Value {
    line("user", json!(words))
}

#[test]
fn only_the_panes_own_subagents_are_read_and_our_token_is_masked() {
    let world = World::new();
    let [own, other, vault] = ["own", "other", "vault"].map(|name| Agent::start(&world, name));
    for (number, agent) in (1..).zip([&own, &other, &vault]) {
        agent.converse(number, &[request("delegate")]);
        subagent(&world, number, agent.name, &format!("use {TOKEN}"), "shop/pay.js");
    }
    let folder = |number: u8| {
        let conversation = format!("0000000{number}-0000-0000-0000-000000000000");
        world.home().join(".claude/projects/-shop").join(conversation).join("subagents")
    };
    for end in ["jsonl", "meta.json"] {
        let [from, to] = [(3, "vault"), (1, "link")]
            .map(|(number, id)| folder(number).join(format!("agent-{id}.{end}")));
        std::os::unix::fs::symlink(from, to).unwrap();
    }
    let server = world.serve(&[("HIDE_SESSIONS", "vault")]);
    server.pane_when(&own.pane, |pane| pane["lastTurn"]["files"][0]["added"] == 1);
    let read = |agent: &Agent, id: &str| {
        server.get(&path("/api/pane/subagent", &[("paneId", &agent.pane), ("subagent", id)]))
    };

    let masked = format!("use {}", "•".repeat(TOKEN.len()));
    let listed = server.get(&path("/api/pane/conversation", &[("paneId", &own.pane)])).ok();
    let expected =
        json!({"id": "own", "task": masked, "status": "running", "lastStep": "Write pay.js"});
    assert_eq!(listed["subagents"], json!([expected]));
    let found = read(&own, "own").ok();
    assert_eq!([&found["task"], &found["messages"][0]["text"]], [&json!(masked); 2]);
    let page = server.get(&format!("/pane/{}?view=subagent&subagent=own", &own.pane[1..])).text;
    assert!(page.contains("Back to the conversation") && page.contains(&masked));

    let whole = folder(2).join("agent-other").display().to_string();
    for id in ["other", "vault", "link", "", "own.jsonl", "../subagents/agent-own", "own\0", &whole]
    {
        read(&own, id).refused(404, "not_found");
    }
    read(&vault, "vault").refused(404, "not_found");
}

#[test]
fn a_prompt_warns_of_the_edit_of_another_agents_subagent() {
    let world = World::new();
    let [asker, parent] = ["asker", "parent"].map(|name| Agent::start(&world, name));
    parent.converse(1, &[request("delegate")]);
    subagent(&world, 1, "a", "Fix the cart", "shop/cart.js");
    let server = world.serve(&[]);
    server.pane_when(&parent.pane, |pane| pane["task"] == "delegate");
    asker.show("edit cart.js");
    server.pane_when(&asker.pane, |pane| pane["prompt"]["collisions"][0]["session"] == "parent");
}

#[test]
fn a_server_is_named_while_it_runs_and_its_end_starts_no_turn() {
    let world = World::new();
    let agent = Agent::start(&world, "shop");
    let shell = |id: &str, description: &str| {
        let input = json!({"command": "npm run dev", "description": description});
        call(id, "Bash", input, json!({"backgroundTaskId": id}))
    };
    let mut lines = vec![request("serve")];
    lines.extend(shell("old", "Serve in an earlier run"));
    lines.iter_mut().for_each(|line| line["timestamp"] = json!("2020-01-01T00:00:00Z"));
    agent.converse(1, &lines);
    let server = world.serve(&[]);
    agent.show("working");
    server.pane_when(&agent.pane, |pane| pane["status"] == "running");

    lines.push(request("serve again"));
    lines.extend(shell("new", "Start the dev server"));
    lines.push(json!({"type": "system", "subtype": "turn_duration"}));
    agent.converse(1, &lines);
    agent.show("idle");
    let plain = |pane: &Value| {
        let reason = pane["reason"].as_str()?;
        reason.strip_suffix("; still running: Start the dev server").map(str::to_owned)
    };
    let before = server.pane_when(&agent.pane, |pane| plain(pane).is_some());

    let content = "<task-notification><task-id>new</task-id><status>killed</status><summary>";
    lines.push(json!({"type": "queue-operation", "operation": "enqueue", "content": content}));
    agent.converse(1, &lines);
    let conversation = path("/api/pane/conversation", &[("paneId", &agent.pane)]);
    server.get(&conversation).ok();
    let after = server.pane_when(&agent.pane, |pane| pane["reason"] == json!(plain(&before)));
    assert_eq!([&after["status"], &after["since"]], [&before["status"], &before["since"]]);
}

#[test]
fn an_image_of_a_conversation_is_given_only_as_an_image_and_only_for_a_visible_pane() {
    let image = |data: &str| json!({"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": data}});
    let (gif, script) = ("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=", "PHNjcmlwdD4xPC9zY3JpcHQ+");
    let said = line("user", json!([{"type": "text", "text": "see"}, image(gif), image(script)]));
    let world = World::new();
    let agent = Agent::start(&world, "shop");
    agent.converse(1, &[request("hello"), said]);
    let server = world.serve(&[]);
    server.pane_when(&agent.pane, |pane| pane["agent"] == "claude");
    let page = server.get(&path("/api/pane/conversation", &[("paneId", &agent.pane)])).ok();
    let id = page["id"].as_str().unwrap();
    let [gif, script] = [0, 1].map(|index| page["messages"][1]["images"][index].as_str().unwrap());
    let address = |conversation, image| {
        let query = [("paneId", &*agent.pane), ("conversation", conversation), ("image", image)];
        path("/api/pane/conversation/image", &query)
    };
    assert_eq!(server.get(&address(id, gif)).header("content-type"), "image/gif");
    server.get(&address(id, script)).refused(400, "bad_request");
    for (conversation, image) in [("other", gif), (id, "0.0"), (id, "99999999.0"), (id, "x")] {
        server.get(&address(conversation, image)).refused(404, "not_found");
    }

    drop(server);
    let server = world.serve(&[("HIDE_SESSIONS", "shop")]);
    server.get(&address(id, gif)).refused(404, "not_found");
}

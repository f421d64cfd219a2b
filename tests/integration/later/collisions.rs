use model::Timestamp;
use serde_json::{Value, json};

use super::Agent;
use crate::harness::{Inbox, Server, World, until};

/// The lines of a transcript in which `file` is edited at `time`, or only asked to be.
fn editing(world: &World, file: &str, time: Option<Timestamp>) -> Vec<Value> {
    let input = json!({"file_path": world.home().join(file), "old_string": "a", "new_string": "b"});
    let line = |kind: &str, content: Value| json!({"type": kind, "timestamp": time.unwrap_or(Timestamp::now()), "message": {"content": content}});
    let mut lines = vec![
        line("user", json!("fix the total")),
        line("assistant", json!([{"type": "tool_use", "id": "1", "name": "Edit", "input": input}])),
    ];
    let result = json!([{"type": "tool_result", "tool_use_id": "1", "content": "updated"}]);
    lines.extend(time.map(|_| line("user", result)));
    lines
}

#[track_caller]
fn warnings(server: &Server, agent: &Agent, expected: &[(&str, bool)]) -> Value {
    let pane = server.pane_when(&agent.pane, |pane| {
        let found = pane["prompt"]["collisions"].as_array().into_iter().flatten();
        let found = found
            .map(|collision| (collision["session"].as_str().unwrap(), collision["asking"] == true));
        pane["prompt"].is_object() && found.eq(expected.iter().copied())
    });
    pane["prompt"]["collisions"].clone()
}

#[test]
fn a_prompt_names_the_visible_agent_that_has_just_edited_its_file() {
    let (world, inbox) = (World::new(), Inbox::new());
    let [asker, recent, old, other, vault] =
        ["asker", "recent", "old", "other", "vault"].map(|name| Agent::start(&world, name));
    std::os::unix::fs::symlink("shop", world.home().join("link")).unwrap();
    let now = Timestamp::now();
    asker.converse(1, &editing(&world, "shop/cart.js", None));
    recent.converse(2, &editing(&world, "link/cart.js", Some(now)));
    old.converse(3, &editing(&world, "shop/cart.js", Some(Timestamp(now.0 - 3_600_000))));
    other.converse(4, &editing(&world, "worktree/cart.js", Some(now)));
    vault.converse(5, &editing(&world, "shop/cart.js", Some(now)));
    let server = world.serve(&[("HIDE_SESSIONS", "vault"), ("WEBHOOK_URL", &inbox.url("/hook"))]);
    server.pane_when(&recent.pane, |pane| pane["task"] == "fix the total");

    asker.show("edit cart.js");
    let expected = json!([{
        "path": world.home().join("shop/cart.js"), "paneId": recent.pane, "session": "recent",
        "agent": "Claude", "task": "fix the total", "asking": false,
    }]);
    assert_eq!(warnings(&server, &asker, &[("recent", false)]), expected);
    let told = until(|| inbox.at("/hook"), |all| !all.is_empty()).remove(0).json;
    assert!(
        told["body"].as_str().unwrap().contains("Claude in recent has just edited cart.js"),
        "{told}"
    );
    assert_eq!(asker.heard(), "");
}

#[test]
fn edits_that_are_in_no_transcript_collide_by_their_screens() {
    let world = World::new();
    let [one, two] = ["one", "two"].map(|name| Agent::start(&world, name));
    // A subagent's edits are not in its lead's transcript.
    one.converse(1, &editing(&world, "shop/other.js", Some(Timestamp::now())));
    let server = world.serve(&[]);
    server.pane_when(&one.pane, |pane| pane["task"] == "fix the total");
    for (file, is_approved) in [("new/tax.js", false), ("cart.js", true)] {
        [&one, &two].iter().for_each(|agent| agent.show(&format!("edit {file}")));
        for (agent, other) in [(&one, "two"), (&two, "one")] {
            let found = warnings(&server, agent, &[(other, true)]);
            assert_eq!(found[0]["path"], json!(world.home().join("shop").join(file)));
        }
        one.show("idle");
        if is_approved {
            world.write("shop/cart.js", "changed\n");
        }
        warnings(&server, &two, if is_approved { &[("one", false)] } else { &[] });
    }
}

use serde_json::{Value, json};

use super::Agent;
use crate::{
    access::pair,
    harness::{Server, World},
};

fn complete(server: &Server, pane: &str, word: &str) -> Vec<Value> {
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("paneId", pane), ("word", word)])
        .finish();
    server.get(&format!("/api/pane/completions?{query}")).ok()["completions"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn commands_and_files_are_completed_for_full_rights_only_and_nothing_is_typed() {
    let world = World::new();
    world.write(".claude/commands/release.md", "---\ndescription: Mine\n---\n");
    world.write(".claude/skills/rebase/SKILL.md", "---\nname: x\ndescription: >\n  Folded\n---\n");
    world.write("shop/.claude/commands/release.md", "---\ndescription: \"The project's\"\n---\n");
    world.write("shop/.claude/commands/db/reset.md", "Drop it all");
    for (file, text) in [(".gitignore", "*.env\n"), ("cart.env", ""), ("src/my cart.js", "")] {
        world.write(&format!("shop/{file}"), text);
    }
    let agent = Agent::start(&world, "shop");
    let (shell, server) = (world.shell("desk"), world.serve(&[]));
    server.pane_when(&agent.pane, |pane| pane["agent"] == "claude");

    let commands = complete(&server, &agent.pane, "/re");
    let own = json!([
        {"text": "/db:reset", "description": null},
        {"text": "/release", "description": "The project's"},
        {"text": "/rebase", "description": "Folded"},
    ]);
    assert_eq!(json!(commands[..3]), own);
    assert!(commands.iter().any(|command| command["text"] == "/resume"), "{commands:?}");

    assert!(complete(&server, &agent.pane, "@cart").is_empty(), "it is no repository yet");
    assert!(world.command("git").args(["init", "-q", "shop"]).status().unwrap().success());
    let files: Vec<_> = complete(&server, &agent.pane, "@CART")
        .into_iter()
        .map(|mut completion| completion["text"].take())
        .collect();
    assert_eq!(files, ["@cart.js", "@\"src/my cart.js\""]);
    assert!(complete(&server, &shell, "/").is_empty());

    let viewer = pair(&world, &server, &["--read-only"]);
    let route = "/api/pane/completions?paneId=%250&word=@";
    server.request("GET", route, &[("cookie", &viewer)], "").refused(403, "read_only");
    assert!(agent.heard().is_empty() && server.pane(&agent.pane)["draft"].is_null());
}

//! A kill ends exactly what it names.

use serde_json::json;

use crate::harness::World;

#[test]
fn a_session_is_killed_only_by_its_exact_name() {
    let world = World::new();
    for name in ["production", "p*x", "$0", "日本語 ';"] {
        world.session(&name.replace(';', r"\;"), "sleep 600");
    }
    let (server, all) = (world.serve(&[]), world.sessions());
    let kill = |name: &str| server.post("/api/session/kill", json!({"session": name}));
    for name in ["prod", "p*", "", "=production", "production:", "%0", "$1"] {
        kill(name).refused(404, "not_found");
    }
    assert_eq!(world.sessions(), all);
    for name in all.iter().filter(|name| *name != "production") {
        kill(name).ok();
    }
    assert_eq!(world.sessions(), ["production"]);
    kill("production").ok();
    assert!(server.panes().is_empty());
}

#[test]
fn a_pane_is_killed_alone_and_is_gone_from_the_next_snapshot() {
    let world = World::new();
    let first = world.session("work", "sleep 600");
    let second = world.tmux(&["split-window", "-P", "-F#{pane_id}", "sleep 600"]);
    let server = world.serve(&[]);
    let kill = |pane: &str| server.post("/api/pane/kill", json!({"paneId": pane}));
    kill(&first).ok();
    assert_eq!(server.panes().iter().map(|pane| &pane["id"]).collect::<Vec<_>>(), [&second]);
    kill(&first).refused(404, "not_found");
    kill(&second).ok();
    assert!(server.panes().is_empty());
}

//! Switching an agent to a mode by its name.

use serde_json::json;

use super::restoring::SKIP;
use crate::harness::{Response, Server, World};

const WITHOUT_AUTO: &str = "manual mode on\naccept edits on\nplan mode on";

/// Starts an agent whose footer goes through the lines of `modes`.
fn start(world: &World, modes: &str, flags: &str) -> (Server, String) {
    world.habit("modes", modes);
    let pane = world.shell("shop");
    world.type_line(&pane, &format!("{} {flags}", world.install_agent()));
    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["mode"].is_string() && pane["status"] == "idle");
    (server, pane)
}

fn switch(server: &Server, pane: &str, mode: &str) -> Response {
    server.post("/api/pane/mode", json!({"paneId": pane, "mode": mode}))
}

#[test]
fn the_key_is_pressed_until_the_wanted_mode_shows() {
    let world = World::new();
    let (server, pane) = start(&world, WITHOUT_AUTO, "");
    let modes = json!(["Manual", "Accept edits", "Plan", "Auto"]);
    assert_eq!(server.pane(&pane)["profile"]["modes"], modes);
    for mode in ["Plan", "Plan", "Accept edits", "Manual"] {
        switch(&server, &pane, mode).ok();
        assert_eq!(server.pane(&pane)["mode"], mode);
    }
    server.post("/api/pane/mode", json!({"paneId": pane})).ok();
    assert_eq!(server.pane(&pane)["mode"], "Accept edits");
}

#[test]
fn a_mode_that_is_not_offered_leaves_the_agent_as_it_was() {
    let world = World::new();
    let (server, pane) = start(&world, WITHOUT_AUTO, "");
    for (mode, cause) in [("Bypass", "modes are Manual, "), ("Auto", "is in Manual as before")] {
        let error = switch(&server, &pane, mode).refused(400, "bad_request");
        assert!(error.contains(cause), "{error}");
        assert_eq!(server.pane(&pane)["mode"], "Manual");
    }
}

#[test]
fn with_no_way_back_the_agent_is_left_in_its_strictest_mode() {
    let world = World::new();
    let (server, pane) = start(&world, "manual mode on!\naccept edits on\nplan mode on", SKIP);
    let error = switch(&server, &pane, "Bypass").refused(502, "unconfirmed");
    assert!(error.ends_with("a way back to Manual, and is in Plan"), "{error}");
    assert_eq!(server.pane(&pane)["mode"], "Plan");
}

#[test]
fn an_agent_at_work_is_not_taken_through_a_freer_mode() {
    let world = World::new();
    let (server, pane) = start(&world, WITHOUT_AUTO, "");
    world.order(&pane, "working");
    server.pane_when(&pane, |pane| pane["status"] == "running");
    let error = switch(&server, &pane, "Plan").refused(409, "stale");
    assert!(error.contains("through Accept edits"), "{error}");
    assert_eq!(server.pane(&pane)["mode"], "Manual");
    switch(&server, &pane, "Accept edits").ok();
    switch(&server, &pane, "Plan").ok();
}

#[test]
fn a_dialog_that_opens_on_the_way_gets_no_key() {
    let world = World::new();
    let (server, pane) = start(&world, "manual mode on\ndialog\nplan mode on", "");
    let error = switch(&server, &pane, "Plan").refused(502, "unconfirmed");
    assert!(error.contains("a dialog"), "{error}");
    assert_eq!(server.pane(&pane)["status"], "waiting");
    assert!(world.heard(&pane).is_empty());
}

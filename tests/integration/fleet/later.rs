//! Send later, collisions and completions, on a member.

use serde_json::json;

use super::Machine;
use crate::{
    harness::{World, until},
    later::{Agent, replies, schedule},
};

#[test]
fn the_hub_keeps_a_members_reply_beside_the_members_own_and_sends_it_once() {
    let hub = Machine::hub(&[]);
    let member = hub.add("devbox", World::new(), &[]);
    let agent = Agent::start(&member.world, "shop");
    agent.converse(1, &[]);
    let count = |hub: &Machine, count| {
        hub.server.pane_when("devbox/%0", |pane| {
            pane["agent"] == "claude" && pane["scheduled"].as_array().map_or(0, Vec::len) == count
        })
    };
    count(&hub, 0);
    schedule(&member.server, "%0", "the member's", 600).ok();
    schedule(&hub.server, "devbox/%0", "the hub's", 600).ok();
    assert_eq!([replies(&hub.server).len(), replies(&member.server).len()], [1, 1]);
    for reply in count(&hub, 2)["scheduled"].as_array().unwrap() {
        hub.server
            .post("/api/pane/schedule/cancel", json!({"paneId": "devbox/%0", "id": reply["id"]}))
            .ok();
    }
    count(&hub, 0);

    schedule(&hub.server, "devbox/%0", "go on", 4).ok();
    let hub = hub.restart();
    agent.hears("go on\n");
    until(|| replies(&hub.server), Vec::is_empty);
    let found = hub.server.get("/api/pane/completions?paneId=devbox/%250&word=/clea").ok();
    assert_eq!(found["completions"][0]["text"], "/clear");
}

#[test]
fn a_member_stays_awake_for_a_reply_that_the_hub_keeps() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    for program in ["caffeinate", "systemd-inhibit"] {
        world.stand_in(program, "touch ~/held; exec cat");
    }
    let pane = format!("devbox/{}", Agent::start(&world, "shop").pane);
    let member = hub.add("devbox", world, &[("KEEP_AWAKE", "1")]);
    let is_held = || member.world.home().join("held").exists();
    hub.server.pane_when(&pane, |pane| pane["agent"] == "claude");
    assert!(!is_held());
    schedule(&hub.server, &pane, "go on", 600).ok();
    until(is_held, |is_held| *is_held);
}

#[test]
fn a_read_only_member_takes_no_reply_and_a_session_that_the_hub_hides_is_not_named() {
    let hub = Machine::hub(&[("HIDE_SESSIONS", "vault")]);
    let member = hub.add("devbox", World::new(), &[("READ_ONLY", "1")]);
    let agents = ["shop", "vault", "blog"].map(|name| Agent::start(&member.world, name));
    agents.iter().for_each(|agent| agent.show("edit cart.js"));
    member.server.pane_when("%0", |pane| pane["prompt"]["collisions"][1].is_object());
    let pane =
        hub.server.pane_when("devbox/%0", |pane| pane["prompt"]["collisions"][0].is_object());
    assert_eq!(pane["prompt"]["collisions"][0]["paneId"], "devbox/%2");
    assert!(!hub.server.get("/api/snapshot").text.contains("vault"));
    schedule(&hub.server, "devbox/%0", "go on", 600).refused(403, "read_only");
}

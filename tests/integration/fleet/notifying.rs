//! The hub notifies for every machine.

use super::{Machine, faults::nats_address, relay::Relay};
use crate::harness::{Inbox, World, until};

#[test]
fn a_members_prompt_is_told_once_by_its_name_held_for_its_desk_and_answered() {
    let inbox = Inbox::new();
    let hub = Machine::hub(&[
        ("NTFY_URL", &inbox.url("/topic")),
        ("NTFY_ACTIONS", "1"),
        ("NOTIFY_DELAY", "0.2"),
        ("NOTIFY_DESK_IDLE", "600"),
    ]);
    let ask = |world: &World, name| {
        let pane = world.session(name, "exec bash -c \"read -p 'Go on? [y/N] '; exec cat\"");
        world.see(&pane, "Go on?");
        pane
    };
    let world = World::new();
    let at_desk = ask(&world, "desk");
    world.tmux(&["-L", "terminal", "new-session", "-d", "env -u TMUX tmux attach -t desk"]);
    until(|| world.format(&at_desk, "#{session_attached}"), |attached| attached == "1");
    let member = hub.add("devbox", world, &[]);
    let id = format!("devbox/{}", ask(&member.world, "shop"));
    assert_eq!(inbox.expect("/", 1).json["title"], "shop on devbox · bash");

    let before = hub.server.pane(&id)["prompt"]["id"].take();
    let member = member.restart();
    hub.server.pane_when(&id, |pane| pane["status"] == "waiting" && pane["prompt"]["id"] != before);
    let pane = ask(&member.world, "docs");
    let published = inbox.expect("/", 2).json;
    assert_eq!(published["title"], "docs on devbox · bash");

    let token = published["actions"][0]["body"].as_str().unwrap();
    hub.server.request("POST", "/api/notifications/answer", &[], token).ok();
    member.world.see(&pane, "[y/N] y");
}

#[test]
fn a_button_is_not_spent_while_its_member_is_offline_and_a_read_only_member_gets_none() {
    let inbox = Inbox::new();
    let topic = inbox.url("/topic");
    // An answered question is notified again if its program takes longer than the delay to read on.
    let hub = Machine::hub(&[("NTFY_URL", &topic), ("NTFY_ACTIONS", "1"), ("NOTIFY_DELAY", "2")]);
    let ask = "exec bash -c \"read -p 'Go on? [y/N] '; exec cat\"";
    let relay = Relay::to(nats_address(&hub.invite("devbox")));
    let code = hub.world.cli(&["fleet", "invite", "devbox", "--address", &relay.address]);
    let member = hub.add_by(&code, World::new(), &[]);
    let pane = member.world.session("shop", ask);
    let published = inbox.expect("/", 1).json;
    let token = published["actions"][0]["body"].as_str().unwrap();
    let press = || hub.server.request("POST", "/api/notifications/answer", &[], token);

    let stall = relay.stall();
    hub.machine_when("devbox", false);
    press().refused(503, "machine_offline");
    drop(stall);
    hub.machine_when("devbox", true);
    press().ok();
    member.world.see(&pane, "[y/N] y");

    let watched = hub.add("watched", World::new(), &[("READ_ONLY", "1")]);
    watched.world.session("docs", ask);
    let published = inbox.expect("/", 2).json;
    assert!(published.to_string().contains("watched"), "{published}");
    assert!(published["actions"][0].is_null(), "{published}");
}

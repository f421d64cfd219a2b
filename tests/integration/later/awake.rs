//! Staying awake, with a stand-in for the system's program. On Linux these tests need mains power.

use std::fs;

use super::{Agent, schedule};
use crate::harness::{World, until};

#[test]
fn the_machine_is_held_awake_while_there_is_work_and_never_after_kill_9() {
    let world = World::new();
    for program in ["caffeinate", "systemd-inhibit"] {
        world.stand_in(
            program,
            "for last; do :; done; echo held >> ~/awake; $last; echo free >> ~/awake",
        );
    }
    let log = || fs::read_to_string(world.home().join("awake")).unwrap_or_default();
    let agent = Agent::start(&world, "shop");
    agent.show("working");
    let without = world.serve(&[]);
    without.pane_when(&agent.pane, |pane| pane["status"] == "running");
    assert_eq!(log(), "");

    let server = world.serve(&[("KEEP_AWAKE", "1")]);
    until(log, |log| log == "held\n");
    agent.show("idle");
    until(log, |log| log == "held\nfree\n");
    schedule(&server, &agent.pane, "go on", 600).ok();
    until(log, |log| log == "held\nfree\nheld\n");
    drop(server);
    until(log, |log| log == "held\nfree\nheld\nfree\n");
}

#[test]
fn a_refusal_by_the_system_is_logged() {
    let world = World::new();
    for program in ["caffeinate", "systemd-inhibit"] {
        world.stand_in(program, "echo Access denied >&2; exit 1");
    }
    Agent::start(&world, "shop").show("command");
    let server = world.serve(&[("KEEP_AWAKE", "1")]);
    until(|| server.log(), |log| log.contains("keep_awake") && log.contains("Access denied"));
}

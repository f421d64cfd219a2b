//! Links that stall, and programs that die.

use rustix::process::{Pid, Signal, kill_process};

use super::{Machine, relay::Relay};
use crate::harness::{Recorder, World, until};

pub fn nats_address(code: &str) -> String {
    code.parse::<fleet::Invite>().unwrap().urls[0].replace("tls://", "")
}

/// The NATS server that `hub` started.
fn broker(hub: &Machine) -> Option<Pid> {
    hub.world.children(hub.server.child.id(), "nats-server").pop()
}

#[test]
fn what_was_sent_into_a_stalled_link_is_never_typed_late() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    let recorder = world.recorder("work", Recorder::RAW);
    let relay = Relay::to(nats_address(&hub.invite("devbox")));
    let code = hub.world.cli(&["fleet", "invite", "devbox", "--address", &relay.address]);
    let member = hub.add_by(&code, world, &[]);

    // This stall is too short for either side to give up the connection, so the order does arrive.
    let stall = relay.stall();
    hub.server.send("devbox/%0", "late").refused(502, "unconfirmed");
    drop(stall);
    until(|| hub.server.send("devbox/%0", "fresh").status, |status| *status == 200);
    recorder.expect("fresh\r");

    let stall = relay.stall();
    assert!(hub.machine_when("devbox", false)["seenAt"].is_string());
    assert_eq!(hub.ids(), [""; 0]);
    hub.server.send("devbox/%0", "no").refused(503, "machine_offline");
    member.world.session("meanwhile", "sleep 600");
    drop(stall);
    until(|| hub.ids(), |ids| *ids == ["devbox/%0", "devbox/%1"]);
    recorder.expect_only(&member.world, "fresh\r");
}

#[test]
fn the_state_is_whole_again_after_nats_the_member_or_the_hub_is_killed() {
    let (mut hub, world) = (Machine::hub(&[]), World::new());
    let recorder = world.recorder("work", Recorder::RAW);
    let mut member = hub.add("devbox", world, &[]);
    let mut typed = String::new();
    for (round, victim) in ["nats", "member", "hub"].into_iter().enumerate() {
        let old = broker(&hub).unwrap();
        match victim {
            "nats" => kill_process(old, Signal::KILL).unwrap(),
            "member" => member = member.restart(),
            _ => hub = hub.restart(),
        }
        member.world.session(victim, "sleep 600");
        until(|| hub.ids().len(), |count| *count == round + 2);
        assert_eq!(broker(&hub) == Some(old), victim == "member");
        hub.server.send("devbox/%0", victim).ok();
        typed += &format!("{victim}\r");
    }
    recorder.expect_only(&member.world, &typed);
}

#[test]
fn nats_ends_with_the_hub_however_that_ends() {
    for signal in [Signal::TERM, Signal::KILL] {
        let hub = Machine::hub(&[]);
        let address = nats_address(&hub.invite("devbox"));
        let listens = || std::net::TcpStream::connect(&address).is_ok();
        until(listens, |listens| *listens);
        kill_process(Pid::from_child(&hub.server.child), signal).unwrap();
        until(listens, |listens| !listens);
    }
}

#[test]
fn a_hub_whose_port_is_taken_says_so_and_takes_it_once_it_is_free() {
    let (world, squatter) = (World::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let server = world.serve(&[]);
    world.cli(&["fleet", "init", "--listen", &squatter.local_addr().unwrap().to_string()]);
    let trouble = || server.get("/api/snapshot").ok()["trouble"].to_string();
    until(trouble, |trouble| trouble.contains("address already in use"));
    drop(squatter);
    until(trouble, |trouble| trouble == "[]");
    assert_eq!(server.get("/api/fleet").ok()["connected"], true);
}

#[test]
fn two_machines_with_one_invite_are_flagged_and_take_no_input_until_one_stops() {
    let (hub, world, twin) = (Machine::hub(&[]), World::new(), World::new());
    let (recorder, code) = (world.recorder("work", Recorder::RAW), hub.invite("devbox"));
    let member = hub.add_by(&code, world, &[]);
    twin.cli(&["fleet", "join", &code]);
    let twin_server = twin.serve(&[]);
    let trouble = || hub.server.get("/api/snapshot").ok()["trouble"].to_string();
    until(trouble, |trouble| trouble.contains("devbox is running twice"));
    hub.server.send("devbox/%0", "no").refused(503, "machine_offline");

    drop(twin_server);
    until(trouble, |trouble| trouble == "[]");
    hub.server.send("devbox/%0", "yes").ok();
    recorder.expect_only(&member.world, "yes\r");
}

//! A member's panes, used from the hub.

use model::{ClientMessage, Line, ServerMessage};
use serde_json::json;

use super::Machine;
use crate::harness::{Recorder, World, until};

#[test]
fn the_same_pane_id_on_three_machines_is_three_panes() {
    let (hub, a, b) = (Machine::hub(&[]), World::new(), World::new());
    let [here, on_a, on_b] =
        [&hub.world, &a, &b].map(|world| world.recorder("work", Recorder::RAW));
    let (a, b) = (hub.add("a", a, &[]), hub.add("b", b, &[]));
    until(|| hub.ids(), |ids| *ids == ["%0", "a/%0", "b/%0"]);
    let pane = hub.server.pane("b/%0");
    assert_eq!(pane["machine"], "b");

    hub.server.send("a/%0", "继续").ok();
    hub.server.key("b/%0", "C-c").ok();
    let others_uid = json!({"paneId": "a/%0", "text": "no", "uid": pane["uid"]});
    hub.server.post("/api/send", others_uid).refused(409, "stale");
    let twice = json!({"paneId": "b/%0", "text": "once", "uid": pane["uid"], "requestId": "r"});
    hub.server.post("/api/send", twice.clone()).ok();
    hub.server.post("/api/send", twice).ok();
    here.expect_only(&hub.world, "");
    on_a.expect_only(&a.world, "继续\r");
    on_b.expect_only(&b.world, "\x03once\r");
    assert_eq!(a.ids(), ["%0"], "a member sees only its own");

    let status =
        until(|| hub.world.cli(&["fleet", "status"]), |status| status.matches(" ms").count() == 2);
    assert!(status.contains(&format!("connected  {}", env!("CARGO_PKG_VERSION"))), "{status}");
    assert!(a.world.cli(&["fleet", "status"]).contains("connected"));

    hub.server.post("/api/session/kill", json!({"session": "work", "uid": pane["uid"]})).ok();
    until(|| hub.ids(), |ids| *ids == ["%0", "a/%0"]);
    hub.server
        .post("/api/session/kill", json!({"session": "work", "machine": "c"}))
        .refused(404, "not_found");
    hub.server.post("/api/session/kill", json!({"session": "work", "machine": "a"})).ok();
    until(|| hub.ids(), |ids| *ids == ["%0"]);
}

#[test]
fn a_members_output_is_live_and_flows_only_while_it_is_open() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    let id = world.session("work", "seq 400; read go; echo went; sleep 600");
    world.see(&id, "400");
    let member = hub.add("devbox", world, &[]);
    let lines = |pane: &serde_json::Value| pane["tail"].as_str().unwrap().lines().count();
    assert!(lines(&hub.server.see("devbox/%0", "400")) < 24);
    assert!(hub.server.get("/pane/devbox/0").text.contains(">101<"));

    let mut live = hub.server.live();
    live.say(&ClientMessage::View("devbox/%0".parse().ok()));
    let mut output = live.find(|message| match message {
        ServerMessage::Output { output, .. } => Some(output),
        _ => None,
    });
    assert_eq!(output.lines[0].text(), "101");
    member.world.type_line(&id, "go");
    while !Line::join(&output.lines).contains("went") {
        live.find(|message| match message {
            ServerMessage::Redraw { lines, .. } => Some(lines.apply(&mut output.lines)),
            _ => None,
        });
    }
    drop(live);
    hub.server.pane_when("devbox/%0", |pane| lines(pane) < 24);
}

#[test]
fn an_answer_past_the_size_of_a_nats_message_arrives_whole() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.session("first", "sleep 600");
    world.tmux(&["set-option", "-g", "history-limit", "20000"]);
    let id = world.session("long", "seq -f %0300.0f 4000; echo end; sleep 600");
    world.see(&id, "end");
    let member = hub.add("devbox", world, &[]);
    let far = hub.server.get("/api/pane/history?paneId=devbox/%251").ok();
    assert!(far["text"].as_str().unwrap().len() > 512 * 1024);
    assert!(far == member.server.get("/api/pane/history?paneId=%251").ok());
}

#[test]
fn a_members_own_settings_hold_whatever_the_hub_asks_and_so_do_the_hubs() {
    let (hub, a, b) = (Machine::hub(&[("HIDE_SESSIONS", "private")]), World::new(), World::new());
    let watched = a.recorder("work", Recorder::RAW);
    let [_, secret, private] =
        ["work", "secret", "private"].map(|name| b.recorder(name, Recorder::RAW));
    let a = hub.add("a", a, &[("READ_ONLY", "1")]);
    let b = hub.add("b", b, &[("HIDE_SESSIONS", "secret")]);
    assert_eq!(hub.ids(), ["a/%0", "b/%0"]);

    hub.server.send("a/%0", "no").refused(403, "read_only");
    for (pane, session) in [("b/%1", "secret"), ("b/%2", "private")] {
        hub.server.send(pane, "no").refused(404, "not_found");
        let history = format!("/api/pane/history?paneId={}", pane.replace('%', "%25"));
        hub.server.get(&history).refused(404, "not_found");
        let kill = json!({"session": session, "machine": "b"});
        hub.server.post("/api/session/kill", kill).refused(404, "not_found");
    }
    watched.expect_only(&a.world, "");
    secret.expect_only(&b.world, "");
    private.expect_only(&b.world, "");
}

#[test]
fn a_members_pane_and_session_are_tagged_there_and_not_on_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    let (own, theirs) = (hub.world.shell("work"), world.shell("work"));
    let member = hub.add("devbox", world, &[]);
    hub.server.pane("devbox/%0");
    hub.server.post("/api/pane/tags", json!({"paneId": "devbox/%0", "tags": ["one"]})).ok();
    let session = json!({"session": "work", "machine": "devbox", "tags": ["all"]});
    hub.server.post("/api/session/tags", session).ok();
    hub.server.pane_when("devbox/%0", |pane| pane["tags"] == json!(["one", "all"]));
    assert_eq!(member.server.pane(&theirs)["tags"], json!(["one", "all"]));
    assert_eq!(hub.server.pane(&own)["tags"], json!([]));
}

//! A fleet in which one side still runs the last release. `scripts/test-upgrade` runs these.

use serde_json::json;

use super::{Machine, free_port};
use crate::harness::{Recorder, World, until};

const CURRENT: &str = env!("CARGO_BIN_EXE_agent-monitor");

fn released() -> String {
    std::env::var("AGENT_MONITOR_RELEASED_BIN").expect("it names the last release's binary")
}

fn run(world: &World, program: &str, arguments: &[&str]) -> String {
    let output = world.command(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn watch_answer_type_tag_and_kill(hub_program: &str, member_program: &str) {
    let (home, world) = (World::new(), World::new());
    run(&home, hub_program, &["fleet", "init", "--listen", &format!("127.0.0.1:{}", free_port())]);
    let code = run(&home, hub_program, &["fleet", "invite", "devbox"]);
    let hub = Machine { server: home.serve_with(hub_program, &[]), world: home };
    let recorder = world.recorder("work", Recorder::RAW);
    let asking = world.session("shop", "exec bash -c \"read -p 'Go on? [y/N] '; exec cat\"");
    run(&world, member_program, &["fleet", "join", &code]);
    let _member = world.serve_with(member_program, &[]);
    until(|| hub.ids(), |ids| *ids == ["devbox/%0", "devbox/%1"]);

    let pane = hub.server.pane_when("devbox/%1", |pane| pane["status"] == "waiting");
    let answer = json!({"paneId": "devbox/%1", "promptId": pane["prompt"]["id"], "choices": [0]});
    hub.server.post("/api/answer", answer).ok();
    world.see(&asking, "[y/N] y");
    let history = hub.server.get("/api/pane/history?paneId=devbox/%251").ok();
    assert!(history.to_string().contains("Go on?"), "{history}");

    hub.server.send("devbox/%0", "hello").ok();
    hub.server.post("/api/key?paneId=devbox/%250&key=Tab", json!({})).ok();
    recorder.expect_only(&world, "hello\r\t");

    hub.server.post("/api/pane/tags", json!({"paneId": "devbox/%0", "tags": ["old"]})).ok();
    hub.server.pane_when("devbox/%0", |pane| pane["tags"] == json!(["old"]));
    hub.server.post("/api/session/kill", json!({"session": "shop", "machine": "devbox"})).ok();
    assert_eq!(world.sessions(), ["work"]);
}

#[test]
#[ignore = "needs AGENT_MONITOR_RELEASED_BIN"]
fn a_released_member_works_with_this_hub() {
    watch_answer_type_tag_and_kill(CURRENT, &released());
}

#[test]
#[ignore = "needs AGENT_MONITOR_RELEASED_BIN"]
fn this_member_works_with_a_released_hub() {
    watch_answer_type_tag_and_kill(&released(), CURRENT);
}

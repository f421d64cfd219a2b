//! A fleet that the last release set up. `scripts/test-upgrade` runs this.

use serde_json::json;

use super::{Machine, free_port};
use crate::harness::{Recorder, World, until};

fn released() -> String {
    std::env::var("AGENT_MONITOR_RELEASED_BIN").expect("it names the last release's binary")
}

fn run(world: &World, program: &str, arguments: &[&str]) -> String {
    let output = world.command(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs AGENT_MONITOR_RELEASED_BIN"]
fn it_says_which_machine_to_upgrade_and_then_works_as_it_was_set_up() {
    let (home, world, released) = (World::new(), World::new(), released());
    run(&home, &released, &["fleet", "init", "--listen", &format!("127.0.0.1:{}", free_port())]);
    let code = run(&home, &released, &["fleet", "invite", "devbox"]);
    let hub = Machine { server: home.serve(&[]), world: home };
    let recorder = world.recorder("work", Recorder::RAW);
    let asking = world.session("shop", "exec bash -c \"read -p 'Go on? [y/N] '; exec cat\"");
    run(&world, &released, &["fleet", "join", &code]);
    let old_member = world.serve_with(&released, &[]);
    let trouble = || hub.server.get("/api/snapshot").ok()["trouble"].to_string();
    until(trouble, |it| it.contains("devbox runs Agent Monitor") && it.contains("upgrade"));
    drop(old_member);
    let _member = world.serve(&[]);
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

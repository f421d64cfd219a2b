//! New sessions and queries, on a member.

use serde_json::json;

use super::Machine;
use crate::harness::{World, until};

#[test]
fn a_session_is_started_on_a_member_and_its_changes_are_read_from_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.write("shop/cart.js", "total\n");
    assert!(world.command("git").args(["init", "-q", "shop"]).status().unwrap().success());
    let _member = hub.add("devbox", world, &[]);
    let places = hub.server.get("/api/session/places?machine=devbox").ok();
    assert_eq!(places["folders"][0], "shop");

    let body = json!({"machine": "devbox", "launcher": "shell", "path": "~/shop"});
    assert_eq!(hub.server.post("/api/session/new", body).ok()["paneId"], "devbox/%0");
    let diff = || hub.server.get("/api/pane/diff/file?paneId=devbox/%250&path=cart.js").json;
    until(diff, |diff| diff["text"] == "@@ -0,0 +1 @@\n+total\n");
    assert_eq!(hub.ids(), ["devbox/%0"]);
}

//! New sessions and queries, on a member.

use serde_json::json;

use super::Machine;
use crate::harness::{TOKEN, World, until};

#[test]
fn a_session_is_started_on_a_member_and_its_changes_are_read_from_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.write("shop/cart.js", "total\n");
    assert!(world.command("git").args(["init", "-q", "shop"]).status().unwrap().success());
    let _member = hub.add("devbox", world, &[]);
    let places = hub.server.get("/api/session/places?machine=devbox").ok();
    assert_eq!(places["folders"][0], "shop");
    hub.world.write("blog/post.md", "");
    assert_eq!(hub.server.get("/api/session/places?path=&machine=").ok()["folders"][0], "blog");

    let body = json!({"machine": "devbox", "launcher": "shell", "path": "~/shop"});
    assert_eq!(hub.server.post("/api/session/new", body).ok()["paneId"], "devbox/%0");
    let diff = || hub.server.get("/api/pane/diff/file?paneId=devbox/%250&path=cart.js").json;
    until(diff, |diff| diff["text"] == "@@ -0,0 +1 @@\n+total\n");
    assert_eq!(hub.ids(), ["devbox/%0"]);
}

#[test]
fn the_new_session_page_offers_each_machine_and_starts_on_the_chosen_one() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.write("shop/cart.js", "");
    let _member = hub.add("devbox", world, &[]);
    until(|| hub.server.get("/new").text, |page| page.contains("/new?machine=devbox"));
    assert!(hub.server.get("/new?machine=devbox").text.contains("shop"));
    let token = format!("Bearer {TOKEN}");
    let headers =
        [("authorization", &*token), ("content-type", "application/x-www-form-urlencoded")];
    let form = "machine=devbox&launcher=shell&path=~/shop";
    let started = hub.server.request("POST", "/new", &headers, form);
    assert_eq!(started.header("location"), "/pane/devbox/0");
}

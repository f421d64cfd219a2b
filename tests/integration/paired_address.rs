//! Which of the server's addresses the links in notifications lead to.

use serde_json::json;

use crate::harness::{Inbox, World};

const FILE: &str = ".local/state/agent-monitor/address.json";

#[test]
fn a_pairing_is_noted_by_its_address_unless_it_is_at_the_desk_or_a_strangers_name() {
    let (world, ntfy) = (World::new(), Inbox::new());
    let stored = include_str!("fixtures/address-1.json");
    let file = world.write(FILE, stored);
    let topic = ntfy.url("/agents");
    let server = world.serve(&[("PUBLIC_URL", "http://laptop.test:81"), ("NTFY_URL", &topic)]);
    let pair_at = |host: &[(&str, &str)]| {
        let said = world.cli(&["pair"]);
        let code = said.rsplit_once("?code=").unwrap().1.split_whitespace().next().unwrap();
        server.request("GET", &format!("/pair?code={code}"), host, "").cookie();
        std::fs::read_to_string(&file).unwrap()
    };
    assert_eq!(pair_at(&[]), stored);
    assert_eq!(pair_at(&[("host", "other.test")]), stored);
    assert!(pair_at(&[("host", "laptop.test:81")]).contains("http://laptop.test:81"));
    server.post("/api/notifications/test", json!({"channel": "ntfy"})).ok();
    let link = ntfy.expect("/", 1).json["click"].take();
    assert!(link.as_str().unwrap().starts_with("http://laptop.test:81/"), "{link}");
}

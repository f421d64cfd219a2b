//! The hub shows the quota of its members' accounts, and warns of it.

use serde_json::json;

use super::Machine;
use crate::{
    harness::{Inbox, World},
    quota::{Claude, in_seconds, shows},
};

#[test]
fn a_members_account_is_listed_apart_from_the_hubs_and_warned_of() {
    let inbox = Inbox::new();
    let hub = Machine::hub(&[("WEBHOOK_URL", &inbox.url("/hook"))]);
    let member = hub.add("devbox", World::new(), &[]);
    let [near, far] =
        [&hub, &member].map(|machine| Claude::start(&machine.world, "shop", ".claude"));
    near.reports(10, in_seconds(3600));
    far.reports(92, in_seconds(3600));
    let id = format!("devbox/{}", far.pane);
    shows(&hub.server, &near.pane, 10);
    shows(&hub.server, &id, 92);
    assert_eq!(inbox.expect("/hook", 1).json["title"], "Claude on devbox");

    let accounts = hub.server.get("/api/quota").ok()["accounts"].take();
    let accounts = accounts.as_array().unwrap();
    let members = accounts.iter().find(|account| account["machine"] == "devbox").unwrap();
    assert_eq!((accounts.len(), &members["paneIds"]), (2, &json!([id])));
}

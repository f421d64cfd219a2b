//! A notification or its button that fails for a while is not lost.

use std::fs;

use serde_json::json;

use crate::harness::{Inbox, World, until};

fn ask(world: &World, name: &str) -> String {
    world.session(name, "exec bash -c \"read -p 'Go on? [y/N] '; exec cat\"")
}

fn awaits_retry(world: &World) -> bool {
    let stored = fs::read_to_string(world.home().join(".local/state/agent-monitor/notified.json"));
    stored.is_ok_and(|stored| stored.contains("retrying"))
}

#[test]
fn a_notification_that_failed_before_a_restart_is_sent_after_it() {
    let (world, inbox) = (World::new(), Inbox::new());
    let serve = |path| world.serve(&[("WEBHOOK_URL", &inbox.url(path)), ("NOTIFY_DELAY", "0.2")]);
    let (pane, server) = (ask(&world, "shop"), serve("/503"));
    until(|| awaits_retry(&world), |awaits| *awaits);
    drop(server);

    let _server = serve("/200");
    assert_eq!(inbox.expect("/200", 1).json["pane"]["id"], pane);
    assert!(!awaits_retry(&world));
}

#[test]
fn so_are_a_failure_and_a_programs_own_message() {
    for status in ["failed", "notice"] {
        let (world, inbox) = (World::new(), Inbox::new());
        let serve =
            |path| world.serve(&[("WEBHOOK_URL", &inbox.url(path)), ("NOTIFY_DELAY", "0.2")]);
        let (pane, server) = (world.shell("shop"), serve("/503"));
        match status {
            "failed" => world.type_line(&pane, "no-such-command"),
            _ => _ = world.cli(&["notify", "--title", "Deployed", "--pane", &pane]),
        }
        until(|| awaits_retry(&world), |awaits| *awaits);
        drop(server);

        let _server = serve("/200");
        assert_eq!(inbox.expect("/200", 1).json["status"], status);
    }
}

#[test]
fn a_mute_ends_the_retries() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/503")), ("NOTIFY_DELAY", "0.2")]);
    let pane = ask(&world, "shop");
    until(|| awaits_retry(&world), |awaits| *awaits);
    server.post("/api/notifications/mute", json!({"paneId": pane, "muted": true})).ok();
    // Without the mute, the retries would go on for minutes.
    until(|| awaits_retry(&world), |awaits| !awaits);
}

#[test]
fn a_retry_leaves_out_a_pane_that_has_been_muted() {
    let (world, inbox) = (World::new(), Inbox::new());
    let panes = ["shop", "blog", "vault"].map(|name| ask(&world, name));
    panes.iter().for_each(|pane| _ = world.see(pane, "[y/N]"));
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/503")), ("NOTIFY_DELAY", "1")]);
    let last =
        || inbox.at("/503").last().map(|request| request.json.to_string()).unwrap_or_default();
    until(last, |sent| sent.contains("shop") && sent.contains("vault"));
    server.post("/api/notifications/mute", json!({"paneId": panes[2], "muted": true})).ok();
    until(last, |sent| sent.contains("shop") && !sent.contains("vault"));
}

#[test]
fn a_button_that_could_not_reach_its_pane_works_later_and_then_no_more() {
    let (world, inbox) = (World::new(), Inbox::new());
    let ntfy =
        [("NTFY_URL", &*inbox.url("/topic")), ("NTFY_ACTIONS", "1"), ("NOTIFY_DELAY", "0.2")];
    let (pane, server) = (ask(&world, "shop"), world.serve(&ntfy));
    let published = inbox.expect("/", 1).json;
    let token = published["actions"][0]["body"].as_str().unwrap();
    let tap = || server.request("POST", "/api/notifications/answer", &[], token);

    let frozen = world.freeze_tmux();
    tap().refused(503, "tmux_unavailable");
    drop(frozen);
    until(|| tap().status, |status| *status == 200);
    world.see(&pane, "[y/N] y");
    tap().refused(409, "stale");
}

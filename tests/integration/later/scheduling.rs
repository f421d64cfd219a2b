use std::fs;

use serde_json::{Value, json};

use super::{Agent, failure, in_seconds, replies, schedule};
use crate::{
    access::pair,
    harness::{Inbox, Server, TOKEN, World, until},
};

const FILE: &str = ".local/state/agent-monitor/scheduled.json";

/// Changes the stored replies while no server runs, which stands in for time passing.
fn rewrite(world: &World, change: impl Fn(&mut Value)) {
    let mut file: Value =
        serde_json::from_slice(&fs::read(world.home().join(FILE)).unwrap()).unwrap();
    file["replies"].as_array_mut().unwrap().iter_mut().for_each(change);
    world.write(FILE, file.to_string());
}

/// Returns once the queue has sent a reply to `bystander` at the end of its turn. The queue has
/// then had as long as it needs to send any other reply that it takes to be due.
fn let_queue_work(server: &Server, bystander: &Agent) {
    let heard = bystander.heard();
    server.pane_when(&bystander.pane, |pane| pane["agent"] == "claude");
    let body = json!({"paneId": bystander.pane, "text": "ping", "afterTurn": true});
    server.post("/api/pane/schedule", body).ok();
    bystander.hears(&format!("{heard}ping\n"));
    until(|| replies(server), |all| all.iter().all(|reply| reply["text"] != "ping"));
}

#[test]
fn a_server_leaves_a_running_servers_reply_alone_and_takes_up_a_stopped_ones() {
    let world = World::new();
    let [agent, bystander] = ["shop", "bystander"].map(|name| Agent::start(&world, name));
    // With another token, this server would give up on the reply if it took the reply up.
    let stranger = world.serve(&[("TOKEN", "another-token-of-some-length")]);
    let (heir, taker) = (world.serve(&[]), world.serve(&[]));
    agent.show("working");
    for server in [&heir, &taker] {
        server.pane_when(&agent.pane, |pane| pane["status"] == "running");
    }
    let body = json!({"paneId": agent.pane, "text": "go on", "afterTurn": true});
    taker.post("/api/pane/schedule", body).ok();
    heir.pane_when(&agent.pane, |pane| pane["scheduled"][0]["text"] == "go on");
    let_queue_work(&taker, &bystander);
    drop(stranger);
    drop(taker);
    agent.show("idle");
    agent.hears("go on\n");
    until(|| replies(&heir), Vec::is_empty);
}

#[test]
fn a_reply_that_meets_a_dialog_is_sent_once_that_has_closed() {
    let world = World::new();
    let [agent, bystander] = ["shop", "bystander"].map(|name| Agent::start(&world, name));
    agent.show("command");
    let server = world.serve(&[]);
    server.pane_when(&agent.pane, |pane| pane["status"] == "waiting");
    for text in ["first", "second"] {
        schedule(&server, &agent.pane, text, 0).ok();
    }
    let_queue_work(&server, &bystander);
    assert!(
        agent.heard().is_empty() && replies(&server).iter().all(|reply| reply["failure"].is_null())
    );
    agent.show("idle");
    agent.hears("first\nsecond\n");
}

#[test]
fn a_reply_for_an_agent_with_no_conversation_goes_to_its_first_and_to_no_later_one() {
    let world = World::new();
    let [stays, clears] = ["stays", "clears"].map(|name| Agent::start(&world, name));
    let server = world.serve(&[]);
    let request =
        || [json!({"type": "user", "message": {"content": "hello"}, "timestamp": in_seconds(0)})];
    for (number, agent) in [(1, &stays), (2, &clears)] {
        schedule(&server, &agent.pane, agent.name, 600).ok();
        agent.converse(number, &request());
        agent.show("working");
        let stored = || fs::read_to_string(world.home().join(FILE)).unwrap();
        until(stored, |file| file.contains(&format!("0000000{number}-0000")));
    }
    drop(server);
    clears.converse(3, &request());
    rewrite(&world, |reply| reply["at"] = json!(in_seconds(0)));
    let server = world.serve(&[]);
    stays.hears("stays\n");
    assert!(failure(&server, "clears").contains("another conversation"));
}

#[test]
fn a_reply_of_the_first_format_finds_its_agent_but_not_one_that_started_later() {
    let world = World::new();
    let [same, later] = ["same", "later"].map(|name| Agent::start(&world, name));
    let server = world.serve(&[]);
    for agent in [&same, &later] {
        schedule(&server, &agent.pane, agent.name, 600).ok();
    }
    drop(server);
    rewrite(&world, |reply| {
        (reply["at"], reply["recipient"]["job"]) =
            (json!(in_seconds(0)), json!("2e9f729dcd116225"));
        if reply["text"] == "later" {
            reply["scheduledAt"] = json!(model::Timestamp(in_seconds(0).0 - 600_000));
        }
    });
    let file = fs::read_to_string(world.home().join(FILE)).unwrap();
    assert!(file.contains(r#""version":2"#));
    world.write(FILE, file.replace(r#""version":2"#, r#""version":1"#));
    let server = world.serve(&[]);
    same.hears("same\n");
    assert!(failure(&server, "later").contains("had ended"));
    assert_eq!(later.heard(), "");
}

#[test]
fn a_reply_survives_kill_9_and_is_sent_once_even_by_two_servers() {
    let world = World::new();
    let agent = Agent::start(&world, "shop");
    agent.converse(1, &[json!({"type": "user", "message": {"content": "hello"}})]);
    let server = world.serve(&[]);
    let body = json!({"paneId": agent.pane, "text": "go on", "at": in_seconds(8)});
    for _tap in 0..2 {
        server.post("/api/pane/schedule", body.clone()).ok();
    }
    let shown = server.pane(&agent.pane)["scheduled"].take();
    assert_eq!(
        shown,
        json!([{"id": shown[0]["id"], "text": "go on", "at": body["at"], "failure": null}])
    );
    assert_eq!(agent.heard(), "");
    drop(server);

    let servers = [world.serve(&[]), world.serve(&[])];
    agent.hears("go on\n");
    assert!(String::from(model::Timestamp::now()).as_str() >= body["at"].as_str().unwrap());
    for server in &servers {
        server.pane_when(&agent.pane, |pane| pane["scheduled"].is_null());
        assert!(!server.log().contains("go on"));
    }
    drop(servers);
    assert!(!fs::read_to_string(world.home().join(FILE)).unwrap().contains("go on"));
    let server = world.serve(&[]);
    schedule(&server, &agent.pane, "last", 0).ok();
    agent.hears("go on\nlast\n");
}

#[test]
fn a_reply_that_was_on_its_way_at_kill_9_is_never_sent_again() {
    let world = World::new();
    let agent = Agent::start(&world, "shop");
    agent.show("deaf");
    let server = world.serve(&[]);
    schedule(&server, &agent.pane, "once", 0).ok();
    agent.hears("once\n");
    drop(server);
    let server = world.serve(&[]);
    assert!(failure(&server, "once").contains("may or may not have been sent"));
    assert_eq!(world.screen(&agent.pane).matches("once").count(), 1);
}

#[test]
fn nothing_goes_into_a_dialog_a_draft_a_shell_another_conversation_or_a_closed_pane() {
    let (world, inbox) = (World::new(), Inbox::new());
    let names = ["dialog", "draft", "shell", "cleared", "closed"];
    let agents = names.map(|name| Agent::start(&world, name));
    let [dialog, draft, shell, cleared, closed] = &agents;
    cleared.converse(1, &[]);
    let server = world.serve(&[]);
    for agent in &agents {
        schedule(&server, &agent.pane, &format!("touch {}", agent.name), 600).ok();
    }
    drop(server);

    dialog.show("command");
    world.tmux(&["send-keys", "-t", &draft.pane, "-l", "half"]);
    shell.show("exit");
    cleared.converse(2, &[]);
    world.tmux(&["kill-pane", "-t", &closed.pane]);
    for (agent, text) in [(dialog, "proceed?"), (draft, "half"), (shell, "desk$")] {
        world.see(&agent.pane, text);
    }
    // The reply that meets the dialog has only a few seconds of its hour left.
    let nearly_an_hour_ago = model::Timestamp(in_seconds(5).0 - 3_600_000);
    rewrite(&world, |reply| {
        let is_for_dialog = reply["text"] == "touch dialog";
        reply["at"] = json!(if is_for_dialog { nearly_an_hour_ago } else { in_seconds(0) });
    });
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/hook"))]);

    let reasons = [
        "a dialog was still open",
        "unsent text",
        "had ended",
        "another conversation",
        "had closed",
    ];
    for (agent, reason) in agents.iter().zip(reasons) {
        let text = format!("touch {}", agent.name);
        let failure = failure(&server, &text);
        assert!(failure.starts_with("Not sent") && failure.contains(reason), "{failure}");
        let tells = |body: &str| body.contains(&failure) && body.ends_with(&text);
        let told = || {
            inbox.at("/hook").into_iter().find(|hook| tells(hook.json["body"].as_str().unwrap()))
        };
        assert_eq!(until(told, Option::is_some).unwrap().json["status"], "notice");
        assert_eq!(agent.heard(), "");
    }
    for agent in [dialog, draft, shell, cleared] {
        assert!(!world.screen(&agent.pane).contains("touch"));
        server.pane_when(&agent.pane, |pane| pane["scheduled"][0]["failure"].is_string());
    }
    for reply in replies(&server) {
        server.post("/api/pane/schedule/cancel", reply).ok();
    }
    assert!(replies(&server).is_empty() && server.pane(&dialog.pane)["scheduled"].is_null());
}

#[test]
fn a_reply_for_the_end_of_the_turn_waits_through_its_dialogs() {
    let world = World::new();
    let (agent, server) = (Agent::start(&world, "shop"), world.serve(&[]));
    agent.show("working");
    server.pane_when(&agent.pane, |pane| pane["status"] == "running");
    for text in ["first", "second", "never"] {
        server
            .post(
                "/api/pane/schedule",
                json!({"paneId": agent.pane, "text": text, "afterTurn": true}),
            )
            .ok();
    }
    let never = replies(&server).remove(2);
    server.post("/api/pane/schedule/cancel", never.clone()).ok();
    server.post("/api/pane/schedule/cancel", never).refused(404, "not_found");
    let bystander = Agent::start(&world, "bystander");
    for (what, status) in [("working", "running"), ("command", "waiting")] {
        agent.show(what);
        server.pane_when(&agent.pane, |pane| pane["status"] == status);
        let_queue_work(&server, &bystander);
        assert!(
            agent.heard().is_empty()
                && replies(&server).iter().all(|reply| reply["failure"].is_null())
        );
    }
    agent.show("idle");
    agent.hears("first\nsecond\n");
    until(|| replies(&server), Vec::is_empty);
}

#[test]
fn a_reply_ends_with_its_credential_and_is_not_sent_an_hour_late() {
    let world = World::new();
    let (agent, server) = (Agent::start(&world, "shop"), world.serve(&[]));
    let body = json!({"paneId": agent.pane, "text": "by phone", "at": in_seconds(600)}).to_string();
    let phone = pair(&world, &server, &[]);
    server.request("POST", "/api/pane/schedule", &[("cookie", &phone)], &body).ok();
    let devices = world.cli(&["devices"]);
    world.cli(&["devices", "revoke", &devices.lines().last().unwrap()[..8]]);
    assert!(failure(&server, "by phone").contains("revoked"));

    schedule(&server, &agent.pane, "late", 600).ok();
    drop(server);
    rewrite(&world, |reply| reply["at"] = "2026-01-01T00:00:00Z".into());
    let server = world.serve(&[]);
    assert!(failure(&server, "late").contains("over an hour late"));

    schedule(&server, &agent.pane, "by script", 600).ok();
    drop(server);
    let _other = world.serve(&[("TOKEN", "another-token-of-some-length")]);
    let stored = || fs::read_to_string(world.home().join(FILE)).unwrap();
    until(stored, |file| file.contains("token that scheduled it was replaced"));
    assert_eq!(agent.heard(), "");
}

#[test]
fn bad_requests_are_refused_and_what_is_shown_obeys_masking_and_hiding() {
    let world = World::new();
    let [agent, hidden] = ["shop", "vault"].map(|name| Agent::start(&world, name));
    let (shell, server) = (world.shell("desk"), world.serve(&[]));
    let post = |more: Value| {
        let mut body = json!({"paneId": agent.pane, "text": "go"});
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        server.post("/api/pane/schedule", body)
    };
    for at in
        [json!(null), json!("soon"), json!("2020-01-01T00:00:00Z"), json!("9999-01-01T00:00:00Z")]
    {
        post(json!({"at": at})).refused(400, "bad_request");
    }
    post(json!({"at": in_seconds(9), "afterTurn": true})).refused(400, "bad_request");
    post(json!({"afterTurn": true, "text": "\u{1b}[A"})).refused(400, "bad_request");
    post(json!({"afterTurn": true, "job": "other"})).refused(409, "stale");
    post(json!({"afterTurn": true, "conversation": "other"})).refused(409, "stale");
    schedule(&server, &shell, "ls", 600).refused(400, "bad_request");

    let in_utc = String::from(in_seconds(3 * 3600));
    post(json!({"at": in_utc.replace('Z', "+02:00"), "text": format!("use {TOKEN}")})).ok();
    let shown = server.pane(&agent.pane)["scheduled"][0].take();
    assert_eq!(shown["text"], format!("use {}", "•".repeat(TOKEN.len())));
    let at = |text: &str| model::Timestamp::try_from(text.to_owned()).unwrap().0;
    assert_eq!(at(&in_utc) - at(shown["at"].as_str().unwrap()), 2 * 3_600_000);
    (1..10).for_each(|number| _ = schedule(&server, &agent.pane, &format!("{number}"), 600).ok());
    schedule(&server, &agent.pane, "one too many", 600).refused(413, "too_large");

    schedule(&server, &hidden.pane, "private", 600).ok();
    let private = replies(&server).pop().unwrap();
    let hiding = world.serve(&[("HIDE_SESSIONS", "vault")]);
    assert_eq!(replies(&hiding).len(), 10);
    schedule(&hiding, &hidden.pane, "go", 600).refused(404, "not_found");
    hiding.post("/api/pane/schedule/cancel", private).refused(404, "not_found");

    // A server that watches another tmux gives up on the reply for that tmux, and on no other.
    drop((server, hiding));
    rewrite(&world, |reply| {
        if reply["text"] == "private" {
            reply["recipient"]["socket"] = "other".into();
        }
    });
    let elsewhere = world.serve(&[("SOCKETS", "other")]);
    assert!(failure(&elsewhere, "private").contains("had closed"));
    assert_eq!(replies(&elsewhere).len(), 1);
    let server = world.serve(&[]);
    assert_eq!(replies(&server).len(), 10);
    assert!(replies(&server).iter().all(|reply| reply["failure"].is_null()));
}

#[test]
fn the_first_format_opens_and_a_damaged_file_is_reported_and_kept() {
    let world = World::new();
    let today = &String::from(in_seconds(0))[..10];
    world.write(FILE, include_str!("../fixtures/scheduled-1.json").replace("2026-05-03", today));
    let (agent, server) = (Agent::start(&world, "shop"), world.serve(&[]));
    assert!(failure(&server, "Continue").starts_with("Not sent"));
    assert!(failure(&server, "Run the tests").contains("may or may not"));
    assert_eq!(failure(&server, "Commit this"), "Not sent: a dialog was open.");

    let path = world.write(FILE, "{");
    assert!(schedule(&server, &agent.pane, "go", 600).refused(500, "storage").contains("damaged"));
    assert_eq!(fs::read_to_string(path).unwrap(), "{");
}

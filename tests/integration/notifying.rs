//! Notifications, from a real pane to a service on loopback.
//!
//! To show that no notification was sent, a test has another pane ask afterwards, and checks that
//! the later pane's notification is the next to arrive.

use std::{fs, io::Write, net::TcpStream};

use model::{ClientMessage, ServerMessage};
use serde_json::{Value, json};

use crate::{
    access::pair,
    harness::{Inbox, Received, Recorder, Response, Server, World, until},
};

const QUICK: (&str, &str) = ("NOTIFY_DELAY", "0.2");
const STATE: &str = ".local/state/agent-monitor";

/// Starts a session that asks twice, and writes each answer to a file with the session's name.
fn asker(world: &World, name: &str) -> String {
    let ask = format!("read -p 'Deploy {name}? [y/N] ' a; echo \\$a >> {name}; clear");
    world.session(name, &format!("exec bash --norc -c \"{ask}; {ask}; sleep 600\""))
}

fn waiting(server: &Server, pane: &str) -> Value {
    server.pane_when(pane, |pane| pane["status"] == "waiting")
}

/// Has a new pane ask, and asserts that its notification is the `count`th.
#[track_caller]
fn next_is_new(world: &World, inbox: &Inbox, count: usize) {
    let pane = asker(world, &format!("later{count}"));
    let all = until(
        || inbox.at("/hook"),
        |all| all.iter().any(|request| request.json["pane"]["id"] == *pane),
    );
    assert_eq!(all.len(), count, "{all:?}");
}

fn post(server: &Server, cookie: &str, path: &str, body: &Value) -> Response {
    server.request("POST", path, &[("cookie", cookie)], &body.to_string())
}

/// A push subscription with the browser keys from RFC 8291's example.
pub fn subscription(endpoint: &str) -> Value {
    json!({"endpoint": endpoint, "keys": {
        "p256dh": "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
        "auth": "BTBZMqHH6r4Tts7J_aSIgg",
    }})
}

fn subscribed(world: &World, server: &Server, endpoint: &str) -> String {
    let cookie = pair(world, server, &[]);
    post(server, &cookie, "/api/push/subscribe", &subscription(endpoint)).ok();
    cookie
}

fn channels(server: &Server) -> Vec<Value> {
    server.get("/api/notifications").ok()["channels"].as_array().unwrap().clone()
}

/// Posts a form to the server function called `function`.
fn form(server: &Server, cookie: &str, function: &str, fields: &str) -> Response {
    let headers = [("cookie", cookie), ("content-type", "application/x-www-form-urlencoded")];
    server.request("POST", &format!("/fn/{function}"), &headers, fields)
}

#[test]
fn the_webhook_hears_of_a_prompt_while_another_channel_hangs() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[
        ("WEBHOOK_URL", &inbox.url("/hook")),
        ("PUSH_SERVICES", &inbox.origin),
        ("PUBLIC_URL", "https://box.example"),
        ("HIDE_SESSIONS", "vault"),
        QUICK,
    ]);
    subscribed(&world, &server, &inbox.url("/hang"));
    asker(&world, "vault");
    let pane = asker(&world, "shop");
    let machine = waiting(&server, &pane)["machine"].clone();
    let expected = json!({
        "status": "waiting", "title": "shop · bash", "body": "Deploy shop? [y/N]",
        "url": format!("https://box.example/pane/{}", &pane[1..]),
        "pane": {"id": pane, "machine": machine, "session": "shop"},
    });
    assert_eq!(inbox.expect("/hook", 1).json, expected);
    inbox.expect("/hang", 1);
    assert_eq!(channels(&server)[0]["last"], Value::Null, "the push is still under way");
    next_is_new(&world, &inbox, 2);
}

#[test]
fn five_prompts_are_merged_and_a_restart_repeats_none() {
    let (world, inbox) = (World::new(), Inbox::new());
    for name in ["a", "b", "c", "d", "e"] {
        world.see(&asker(&world, name), "Deploy");
    }
    let settings = [("WEBHOOK_URL", &*inbox.url("/hook"))];
    let server = world.serve(&settings);
    let burst = inbox.expect("/hook", 1).json;
    assert_eq!(burst["title"], "5 waiting");
    assert_eq!(burst["panes"].as_array().unwrap().len(), 5);
    drop(server);

    let _server = world.serve(&settings);
    next_is_new(&world, &inbox, 2);
    assert_eq!(inbox.expect("/hook", 2).json["title"], "later2 · bash");
    assert!(
        !fs::read_to_string(world.home().join(STATE).join("notified.json"))
            .unwrap()
            .contains("Deploy")
    );
}

#[test]
fn work_that_was_sent_from_a_phone_is_told_when_done_and_short_work_at_the_desk_is_not() {
    let (world, inbox) = (World::new(), Inbox::new());
    let (desk, phone) = (world.shell("desk"), world.shell("phone"));
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/hook")), QUICK]);
    let work = "sh -c 'sleep 1; echo working; sleep 4'";
    world.type_line(&desk, work);
    server.pane_when(&desk, |pane| pane["status"] == "done");
    server.send(&phone, work).ok();
    let told = inbox.expect("/hook", 1).json;
    assert_eq!((&told["status"], &told["pane"]["id"]), (&json!("done"), &json!(phone)));
}

#[test]
fn a_prompt_is_held_while_its_page_is_visible_and_sent_once_that_is_hidden() {
    let (world, inbox) = (World::new(), Inbox::new());
    let pane = world.shell("shop");
    let server = world.serve(&[("WEBHOOK_URL", &inbox.url("/hook")), QUICK]);
    let mut live = server.live();
    live.say(&ClientMessage::View(pane.parse().ok()));
    live.find(|message| matches!(message, ServerMessage::Output { .. }).then_some(()));
    world.type_line(&pane, "read -p 'Go on? [y/N] '");
    waiting(&server, &pane);
    next_is_new(&world, &inbox, 1);

    live.say(&ClientMessage::View(None));
    assert_eq!(inbox.expect("/hook", 2).json["pane"]["id"], pane);
}

#[test]
fn a_prompt_is_held_while_its_pane_is_in_use_at_the_desk() {
    let (world, inbox) = (World::new(), Inbox::new());
    let pane = asker(&world, "shop");
    world.tmux(&["-L", "terminal", "new-session", "-d", "env -u TMUX tmux attach -t shop"]);
    until(|| world.format(&pane, "#{session_attached}"), |attached| attached == "1");
    let hook = inbox.url("/hook");
    let server = world.serve(&[("WEBHOOK_URL", &hook), ("NOTIFY_DESK_IDLE", "600"), QUICK]);
    waiting(&server, &pane);
    next_is_new(&world, &inbox, 1);

    world.tmux(&["new-window", "-t", "shop:", "sleep 600"]);
    assert_eq!(inbox.expect("/hook", 2).json["pane"]["id"], pane);
}

#[test]
fn a_muted_pane_or_session_is_silent_also_after_a_restart() {
    let (world, inbox) = (World::new(), Inbox::new());
    let panes = [world.shell("one"), world.shell("all")];
    let settings = [("WEBHOOK_URL", &*inbox.url("/hook")), QUICK];
    let server = world.serve(&settings);
    let mute = |pane, extent| json!({"paneId": pane, "extent": extent, "muted": true});
    let viewer = pair(&world, &server, &["--read-only"]);
    post(&server, &viewer, "/api/notifications/mute", &mute(&panes[0], "pane"))
        .refused(403, "read_only");
    server.post("/api/notifications/mute", mute(&panes[0], "pane")).ok();
    server.post("/api/notifications/mute", mute(&panes[1], "session")).ok();
    drop(server);

    let server = world.serve(&settings);
    let ask = "bash -c \"read -p 'Go on? [y/N] '\"";
    world.type_line(&panes[0], ask);
    waiting(&server, &panes[0]);
    waiting(&server, &world.tmux(&["new-window", "-PF#{pane_id}", "-t", "all:", ask]));
    let neighbour = world.tmux(&["new-window", "-PF#{pane_id}", "-t", "one:", ask]);
    let told = inbox.expect("/hook", 1).json;
    assert_eq!((&told["pane"]["id"], &told["panes"]), (&json!(neighbour), &Value::Null));
}

#[test]
fn each_devices_result_is_shown_and_410_is_pruned_and_500_is_tried_again() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[("PUSH_SERVICES", &inbox.origin), QUICK]);
    let paths = ["/201", "/403", "/410", "/500/201"];
    let cookies = paths.map(|path| subscribed(&world, &server, &inbox.url(path)));
    asker(&world, "shop");
    inbox.expect("/500/201", 2);
    let is_sent =
        |channel: &Value| channel["last"].is_object() && channel["last"]["error"].is_null();
    let all = until(|| channels(&server), |all| is_sent(&all[3]));
    assert!(is_sent(&all[0]), "{all:?}");
    assert_eq!(all[1]["last"]["error"], "it answered 403 Forbidden");
    assert_eq!(
        Vec::from_iter(all.iter().map(|channel| channel["active"] == true)),
        [true, true, false, true]
    );
    let page = server.request("GET", "/settings", &[("cookie", &cookies[0])], "").text;
    assert!(page.contains("403 Forbidden") && page.contains("has ended the subscription"));
    assert!(!page.contains(&inbox.origin) && !server.log().contains(&inbox.origin));
    let again = subscription(&inbox.url("/410"));
    post(&server, &cookies[2], "/api/push/subscribe", &again).refused(409, "stale");

    asker(&world, "docs");
    inbox.expect("/201", 2);
    inbox.expect("/403", 2);
    inbox.expect("/410", 1);
}

#[test]
fn a_device_hears_nothing_once_it_is_revoked_or_has_switched_that_kind_off() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[("PUSH_SERVICES", &inbox.origin), QUICK]);
    let [_, picky, _] =
        ["/lost", "/picky", "/kept"].map(|path| subscribed(&world, &server, &inbox.url(path)));
    world.cli(&["devices", "revoke", channels(&server)[0]["id"].as_str().unwrap()]);
    for change in ["name=waiting&on=false", "name=done&on=true"] {
        assert_eq!(form(&server, &picky, "set_preference", change).status, 200);
    }
    for (count, name) in [(1, "shop"), (2, "docs")] {
        asker(&world, name);
        inbox.expect("/kept", count);
    }
    assert_eq!((inbox.at("/lost").len(), inbox.at("/picky").len()), (0, 0));
}

#[test]
fn a_subscription_must_name_a_push_service() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[]);
    let (cookie, body) = (pair(&world, &server, &[]), subscription(&inbox.url("/push")));
    let error = post(&server, &cookie, "/api/push/subscribe", &body).refused(400, "bad_request");
    assert!(error.contains("push_services"), "{error}");
    assert!(channels(&server).is_empty());
    post(&server, "", "/api/push/subscribe", &body).refused(401, "unauthorized");
}

#[test]
fn a_button_answers_once_and_never_another_prompt() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[
        ("NTFY_URL", &inbox.url("/topic")),
        ("NTFY_TOKEN", "tk_publisher"),
        ("NTFY_ACTIONS", "1"),
        QUICK,
    ]);
    let press = |published: &Value, index: usize| {
        let action = &published["actions"][index];
        let path = action["url"].as_str().unwrap().strip_prefix(&server.origin).unwrap();
        server.request("POST", path, &[], action["body"].as_str().unwrap())
    };
    let ask = "for n in 1 2 3; do read -p 'Deploy? [y/N] ' a; echo $a >> answers; done";
    let script = world.write("ask", format!("{ask}; {}; exec cat >> answers", Recorder::CANONICAL));
    let pane = world.session("shop", &format!("exec bash {}", script.display()));
    let first = inbox.expect("/", 1);
    assert!(first.headers.contains("authorization: bearer tk_publisher"), "{first:?}");
    assert_eq!(first.json["topic"], "topic");
    world.type_line(&pane, "desk");

    // The same question stands there again.
    let second = inbox.expect("/", 2).json;
    press(&first.json, 0).refused(409, "stale");
    press(&second, 0).ok();
    let third = inbox.expect("/", 3).json;
    press(&second, 0).refused(409, "stale");
    press(&second, 1).refused(409, "stale");
    press(&third, 1).ok();
    world.type_line(&pane, "end");
    let answers = || fs::read_to_string(world.home().join("answers")).unwrap();
    assert_eq!(until(answers, |all| all.contains("end")), "desk\ny\nn\nend\n");
}

#[test]
fn ntfy_has_buttons_only_by_choice_and_names_only_has_no_question() {
    for settings in [&[][..], &[("NTFY_ACTIONS", "1"), ("READ_ONLY", "1")]] {
        let (world, inbox) = (World::new(), Inbox::new());
        let common = [("NTFY_URL", &*inbox.url("/topic")), ("NOTIFY_NAMES_ONLY", "1"), QUICK];
        let _server = world.serve(&[settings, &common].concat());
        asker(&world, "shop");
        let published = inbox.expect("/", 1).json;
        assert_eq!(published["message"], "is waiting for you");
        assert_eq!(published["actions"], json!([]));
    }
}

#[test]
fn a_read_only_device_can_not_pair_revoke_or_see_others() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server =
        world.serve(&[("PUSH_SERVICES", &inbox.origin), ("WEBHOOK_URL", &inbox.url("/hook"))]);
    subscribed(&world, &server, &inbox.url("/owner"));
    let owner = channels(&server)[0]["id"].as_str().unwrap().to_owned();
    let viewer = pair(&world, &server, &["--read-only"]);
    for (function, fields, status) in [
        ("invite_device", "rights=read-only", 403),
        ("revoke_device", &format!("device={owner}"), 403),
        ("test_channel", &format!("channel={owner}"), 404),
        ("test_channel", "channel=webhook", 404),
        ("invite_device", "rights=nonsense", 400),
        ("read_settings", "", 200),
    ] {
        let page = form(&server, &viewer, function, fields);
        assert_eq!(page.status, status, "{fields}");
        assert!(!page.text.contains(&owner) && !page.text.contains("Pair a device"), "{fields}");
    }
    let page = server.request("GET", "/settings", &[("cookie", &viewer)], "").text;
    assert!(page.contains("Sign out") && !page.contains(&owner) && !page.contains("Pair a device"));
    assert_eq!(server.request("GET", "/settings", &[], "").status, 401);
    let tested = server.post("/api/notifications/test", json!({"channel": "webhook"})).ok();
    assert_eq!(
        (&tested["error"], &inbox.expect("/hook", 1).json["status"]),
        (&Value::Null, &json!("test"))
    );
}

#[test]
fn subscriptions_survive_a_kill_during_a_write() {
    let (world, inbox) = (World::new(), Inbox::new());
    let settings = [("PUSH_SERVICES", &*inbox.origin)];
    for round in 0..5 {
        let mut server = world.serve(&settings);
        let cookie = subscribed(&world, &server, &inbox.url(&format!("/first-{round}")));
        let renew = |number| {
            let body = subscription(&inbox.url(&format!("/{round}-{number}"))).to_string();
            let head = format!("host: x\r\ncookie: {cookie}\r\ncontent-length: {}", body.len());
            let mut stream = TcpStream::connect(server.origin.replace("http://", "")).unwrap();
            write!(stream, "POST /api/push/subscribe HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
            stream
        };
        // Each renewal rewrites the file. The later ones are still writing when this one is
        // answered.
        let renewals = Vec::from_iter((0..10).map(renew));
        renewals[round].peek(&mut [0]).unwrap();
        server.child.kill().unwrap();
    }
    assert_eq!(channels(&world.serve(&settings)).len(), 5);
}

#[test]
fn damaged_files_are_reported_and_kept_and_the_webhook_still_works() {
    let (world, inbox) = (World::new(), Inbox::new());
    let names = ["notifications.json", "notified.json"];
    let files = names.map(|name| world.write(&format!("{STATE}/{name}"), r#"{"version": 1, "pu"#));
    let server = world.serve(&[
        ("WEBHOOK_URL", &inbox.url("/hook")),
        ("PUSH_SERVICES", &inbox.origin),
        QUICK,
    ]);
    let cookie = pair(&world, &server, &[]);
    post(&server, &cookie, "/api/push/subscribe", &subscription(&inbox.url("/push")))
        .refused(500, "storage");
    next_is_new(&world, &inbox, 1);
    for (name, file) in names.iter().zip(files) {
        let report = format!("{name} is damaged");
        assert!(server.log().contains(&report) && server.get("/settings").text.contains(&report));
        assert_eq!(fs::read_to_string(file).unwrap(), r#"{"version": 1, "pu"#);
    }
}

#[test]
fn format_1_of_the_notifiers_files_still_opens() {
    let world = World::new();
    world.write(&format!("{STATE}/access.json"), include_str!("fixtures/access-1.json"));
    world.write(
        &format!("{STATE}/notifications.json"),
        include_str!("fixtures/notifications-1.json"),
    );
    world.write(&format!("{STATE}/notified.json"), include_str!("fixtures/notified-1.json"));
    let server = world.serve(&[]);
    let report = server.get("/api/notifications").ok();
    assert_eq!(report["trouble"], json!([]));
    assert_eq!(
        report["channels"],
        json!([{"id": "0a1b2c3d", "name": "Safari on iPhone", "active": true, "last": null}])
    );
    let public =
        "BOhzNACBjYriMVaqZjoo5DNrLMJvYGyBiLfPb1S80_GQ9TluutkZNo04OuzI4QTKvVLZdeXXNNpOv0HiIxbboO4";
    assert_eq!(server.get("/api/push/key").ok()["key"], public);
}

#[test]
fn each_notice_of_a_script_is_told_and_none_again_after_a_restart() {
    let (world, inbox) = (World::new(), Inbox::new());
    let pane = world.shell("shop");
    let settings = [("WEBHOOK_URL", &*inbox.url("/hook")), QUICK];
    let server = world.serve(&settings);
    let notify = |title| format!("agent-monitor notify --title {title} --body 'all of it'");
    world.type_line(&pane, &format!("{}; {}", notify("Built"), notify("Deployed")));
    inbox.expect("/hook", 2);
    let said = |request: &Received| {
        format!("{} {} {}", request.json["status"], request.json["title"], request.json["body"])
    };
    let mut told = Vec::from_iter(inbox.at("/hook").iter().map(said));
    told.sort();
    assert_eq!(
        told,
        ["Built", "Deployed"].map(|title| format!(r#""notice" "shop · {title}" "all of it""#))
    );

    drop(server);
    let _server = world.serve(&settings);
    next_is_new(&world, &inbox, 3);
}

#[test]
fn a_bad_setting_is_named_and_its_address_is_not_printed() {
    let world = World::new();
    for (flag, value, cause) in [
        ("--ntfy-url", "http://127.0.0.1/secret/two words", "must end in a topic"),
        ("--webhook-url", "127.0.0.1/secret", "starting with https://"),
        ("--notify-delay", "soon", "not a number of seconds"),
    ] {
        let run = world.run(&["--port", "0", flag, value]);
        let error = String::from_utf8_lossy(&run.stderr);
        assert!(!run.status.success() && error.contains(flag) && error.contains(cause), "{error}");
        assert!(!error.contains("secret"), "{error}");
    }
}

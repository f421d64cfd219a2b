//! Pairing a browser again, and telling devices apart.

use std::fs;

use model::Timestamp;
use serde_json::{Value, json};

use crate::{
    access::{code_in, pair, snapshot},
    harness::{Inbox, Response, Server, TOKEN, World},
    notifying::subscription,
};

const ACCESS: &str = ".local/state/agent-monitor/access.json";

/// Replaces all paired devices with one locked device, and returns that device's cookie.
pub fn locked_device(world: &World, server: &Server) -> String {
    let cookie = pair(world, server, &[]);
    world.write(ACCESS, include_str!("fixtures/access-1-locked.json"));
    format!("{}=device-secret", cookie.split_once('=').unwrap().0)
}

fn post(server: &Server, cookie: &str, path: &str, fields: &str) -> Response {
    let headers = [("cookie", cookie), ("content-type", "application/x-www-form-urlencoded")];
    server.request("POST", path, &headers, fields)
}

fn scan(server: &Server, cookie: &str, code: &str) -> Response {
    server.request("GET", &format!("/pair?code={code}"), &[("cookie", cookie)], "")
}

fn invite(server: &Server, cookie: &str) -> String {
    let invitation = post(server, cookie, "/fn/invite_device", "rights=full").json;
    invitation["code"].as_str().unwrap().to_owned()
}

fn settings(server: &Server, cookie: &str) -> Value {
    post(server, cookie, "/fn/read_settings", "").json
}

pub fn id(server: &Server, cookie: &str) -> String {
    settings(server, cookie)["own_device"].as_str().unwrap().to_owned()
}

fn wants_names_only(server: &Server, cookie: &str) -> bool {
    settings(server, cookie)["notifications"]["this_device"]["preferences"]["names_only"] == true
}

#[test]
fn a_cookie_is_nothing_without_the_key_that_its_browser_has_shown() {
    let world = World::new();
    let server = world.serve(&[]);
    let link = format!("/pair?code={}", code_in(&world.cli(&["pair"])));
    let navigate = |path: &str, cookie: &str| {
        server.request("GET", path, &[("accept", "text/html,*/*"), ("cookie", cookie)], "")
    };
    assert!(!navigate(&link, "").headers.contains_key("set-cookie"));
    let new = navigate(&format!("{link}&deviceKey=own"), "").cookie();
    // A device that was paired before there were keys gets a key from its first request. The
    // key in a link is not taken.
    let old = pair(&world, &server, &[]);
    assert_eq!(navigate("/?deviceKey=forged", &old).status, 200);

    for cookie in [new, old] {
        let with = |key| {
            server.request(
                "GET",
                "/api/snapshot",
                &[("cookie", &cookie), ("x-device-key", key)],
                "",
            )
        };
        with("own").ok();
        with("other").refused(401, "unauthorized");
        snapshot(&server, &cookie).refused(401, "unauthorized");
        post(&server, &cookie, "/fn/invite_device", "rights=full").refused(401, "unauthorized");
        assert_eq!(server.try_live(&[("cookie", &cookie)]).err(), Some(401));
        assert!(!navigate("/settings", &cookie).text.contains("<form"));
        assert_eq!(navigate("/settings?deviceKey=", &cookie).status, 401);
        assert!(navigate("/settings?deviceKey=own", &cookie).text.contains("Devices"));
    }
}

#[test]
fn a_file_that_has_locks_is_moved_to_a_format_that_older_programs_leave_alone() {
    let world = World::new();
    let file = world.write(ACCESS, include_str!("fixtures/access-1-locked.json"));
    let read = || serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap();
    let before = read();
    let _server = world.serve(&[]);
    assert_eq!(read()["version"], 2);
    assert_eq!(read()["devices"][0]["passkey"], before["devices"][0]["passkey"]);
}

#[test]
fn revoking_holds_when_the_file_can_not_be_written() {
    let world = World::new();
    let server = world.serve(&[]);
    let [lost, kept] = [(); 2].map(|()| pair(&world, &server, &[]));
    let in_the_way = world.home().join(format!("{ACCESS}.partial"));
    fs::create_dir(&in_the_way).unwrap();
    world.cli(&["devices", "revoke", &id(&server, &lost)]);
    snapshot(&server, &lost).refused(401, "unauthorized");

    drop(server);
    fs::remove_dir(in_the_way).unwrap();
    let server = world.serve(&[]);
    snapshot(&server, &lost).refused(401, "unauthorized");
    assert_eq!(settings(&server, &kept)["devices"].as_array().unwrap().len(), 1);
}

#[test]
fn a_second_code_keeps_the_device_with_its_cookie_push_and_choices() {
    let (world, inbox) = (World::new(), Inbox::new());
    let server = world.serve(&[("PUSH_SERVICES", &inbox.origin)]);
    let cookie = pair(&world, &server, &[]);
    let push = subscription(&inbox.url("/phone")).to_string();
    post(&server, &cookie, "/api/push/subscribe", &push).ok();
    post(&server, &cookie, "/fn/set_preference", "name=names_only&on=true");

    let paired_at = settings(&server, &cookie)["devices"][0]["pairedAt"].clone();
    let code = code_in(&world.cli(&["pair"]));
    let again = scan(&server, &cookie, &code);
    assert!(again.status == 303 && !again.headers.contains_key("set-cookie"), "{again:?}");
    let now = settings(&server, &cookie);
    assert_eq!(now["devices"].as_array().unwrap().len(), 1);
    // `setup` watches this time to see that the phone has scanned its code.
    assert_ne!(now["devices"][0]["pairedAt"], paired_at);
    assert_eq!(now["notifications"]["this_device"]["subscribed"], true);
    assert!(wants_names_only(&server, &cookie));
    assert_eq!(scan(&server, "", &code).status, 401);

    // After a sign-out the browser offers the same subscription, as a new device.
    world.cli(&["devices", "revoke", &id(&server, &cookie)]);
    let cookie = pair(&world, &server, &[]);
    post(&server, &cookie, "/api/push/subscribe", &push).ok();
    assert!(wants_names_only(&server, &cookie));
}

#[test]
fn only_a_form_lowers_rights_and_that_ends_the_devices_codes() {
    let world = World::new();
    let server = world.serve(&[]);
    let cookie = pair(&world, &server, &[]);
    let (unused, code) = (invite(&server, &cookie), code_in(&world.cli(&["pair", "--read-only"])));
    let asked = scan(&server, &cookie, &format!("{code}&lower=true"));
    assert!(asked.text.contains("Keep full rights") && world.cli(&["devices"]).contains("full"));
    assert_eq!(post(&server, &cookie, "/pair", &format!("code={code}&lower=true")).status, 303);
    assert!(world.cli(&["devices"]).contains("read-only"));
    assert_eq!(scan(&server, "", &unused).status, 401);
    scan(&server, &cookie, &code_in(&world.cli(&["pair"])));
    invite(&server, &cookie);
}

#[test]
fn a_form_that_is_posted_twice_gets_one_device_and_another_form_gets_none() {
    let world = World::new();
    let server = world.serve(&[]);
    let code = code_in(&server.log());
    let submit = |attempt: &str| {
        post(&server, "", "/pair", &format!("code={code}&attempt={attempt}&next=//pane/4"))
    };
    let [first, second] = [submit("0123456789abcdefgh"), submit("0123456789abcdefgh")];
    assert_eq!((first.cookie(), second.header("location")), (second.cookie(), "/pane/4"));
    assert_eq!([submit("another-form-0123456").status, submit("").status], [401, 401]);
    world.cli(&["devices", "revoke", &id(&server, &first.cookie())]);
    assert_eq!(submit("0123456789abcdefgh").status, 401);

    let slip = post(&server, "", "/pair", &format!("code={}", &TOKEN[1..]));
    assert!(slip.text.contains("that token is wrong") && !slip.text.contains(&TOKEN[1..]));
}

#[test]
fn a_locked_browser_that_is_paired_again_is_a_new_device_and_the_old_stays_locked() {
    let world = World::new();
    let server = world.serve(&[]);
    let locked = locked_device(&world, &server);
    let choices = json!({"version": 1, "subscriptions": {}, "mutes": [],
        "preferences": {"0a1b2c3d": {"off": [], "namesOnly": true}}});
    world.write(".local/state/agent-monitor/notifications.json", choices.to_string());
    let lowering = scan(&server, &locked, &code_in(&world.cli(&["pair", "--read-only"])));
    assert!(lowering.text.contains("Become read-only?"), "{}", lowering.text);
    let fresh = scan(&server, &locked, &code_in(&world.cli(&["pair"]))).cookie();
    assert!(wants_names_only(&server, &fresh));
    snapshot(&server, &locked).refused(423, "locked");
}

#[test]
fn revoking_ends_unused_codes_and_on_request_every_device_that_came_through() {
    let world = World::new();
    let server = world.serve(&[]);
    let paired_by = |cookie: &str| scan(&server, "", &invite(&server, cookie)).cookie();
    let (lost, other) = (pair(&world, &server, &[]), pair(&world, &server, &[]));
    let (child, others_child) = (paired_by(&lost), paired_by(&other));
    let (grandchild, unused) = (paired_by(&child), invite(&server, &lost));
    post(&server, &child, "/fn/revoke_device", &format!("device={}", id(&server, &child)));

    world.cli(&["devices", "revoke", &id(&server, &lost), "--paired-too"]);
    snapshot(&server, &grandchild).refused(401, "unauthorized");
    assert_eq!(scan(&server, "", &unused).status, 401);

    let (stays, unused) = (id(&server, &others_child), invite(&server, &other));
    let said = world.cli(&["devices", "revoke", &id(&server, &other)]);
    assert!(said.contains(&format!("devices revoke {stays}")), "{said}");
    assert_eq!(scan(&server, "", &unused).status, 401);
}

#[test]
fn a_name_is_one_short_line_that_no_other_device_has() {
    let today = || String::from(Timestamp::now())[..10].to_owned();
    let first = today();
    let world = World::new();
    let server = world.serve(&[]);
    let (owner, viewer) = (pair(&world, &server, &[]), pair(&world, &server, &["--read-only"]));
    let own = id(&server, &viewer);
    let rename = |name: &str| {
        post(&server, &viewer, "/fn/rename_device", &format!("device={own}&name={name}")).status
    };
    world.cli(&["devices", "rename", &id(&server, &owner), " Work phone "]);
    for bad in ["+", "a%0Ab", "%1B[2J", "Token", "Work+phone", &"é".repeat(41)] {
        assert_eq!(rename(bad), 400, "{bad}");
    }
    assert_eq!(rename(&"é".repeat(40)), 200);
    // Scripts read these five columns.
    let (listed, last) = (world.cli(&["devices"]), today());
    let has =
        |(paired, seen)| listed.contains(&format!("  full       {paired}  {seen}  Work phone\n"));
    assert!([(&first, &first), (&first, &last), (&last, &last)].into_iter().any(has), "{listed}");
    assert!(world.cli(&["devices", "--long"]).contains("  Work phone, paired by the command line"));
}

#[test]
fn a_device_is_seen_to_the_minute() {
    let world = World::new();
    let server = world.serve(&[]);
    let cookie = pair(&world, &server, &[]);
    let stored = fs::read_to_string(world.home().join(ACCESS)).unwrap();
    let mut stored: Value = serde_json::from_str(&stored).unwrap();
    stored["devices"][0]["seenAt"] = json!(Timestamp(Timestamp::now().0 - 2 * 60_000));
    world.write(ACCESS, stored.to_string());
    assert!(world.cli(&["devices", "--long"]).contains("2m ago"));
    snapshot(&server, &cookie).ok();
    assert!(world.cli(&["devices", "--long"]).contains("just now"));
}

#[test]
fn the_settings_that_the_page_names_switch_their_channels_on() {
    let (world, inbox) = (World::new(), Inbox::new());
    let page = world.serve(&[]).get("/settings").text;
    let keys = page.split(">Off. Set ").skip(1).map(|rest| rest.split(' ').next().unwrap());
    let lines: Vec<_> = keys.map(|key| format!("{key} = {:?}", inbox.url("/topic"))).collect();
    world.write(".config/agent-monitor/config.toml", lines.join("\n"));
    let channels = world.serve(&[]).get("/api/notifications").ok()["channels"].clone();
    assert_eq!((&channels[0]["id"], &channels[1]["id"]), (&json!("ntfy"), &json!("webhook")));
}

#[test]
fn the_mute_of_a_session_that_is_hidden_now_is_not_listed() {
    let world = World::new();
    let pane = world.session("vault", "sleep 600");
    let server = world.serve(&[]);
    let mute = json!({"paneId": pane, "extent": "session", "muted": true});
    server.post("/api/notifications/mute", mute).ok();
    assert!(server.get("/settings").text.contains("vault"));
    drop(server);
    assert!(!world.serve(&[("HIDE_SESSIONS", "vault")]).get("/settings").text.contains("vault"));
}

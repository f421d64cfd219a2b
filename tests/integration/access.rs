//! No one gets in without a credential, and a credential gives no more than it should.

use std::os::unix::fs::PermissionsExt;

use model::{ClientMessage, ServerMessage};
use serde_json::json;

use crate::harness::{Recorder, Response, Server, TOKEN, World, until};

/// The code in the last link that was printed.
pub fn code_in(printed: &str) -> String {
    printed.rsplit_once("?code=").unwrap().1.split_whitespace().next().unwrap().to_owned()
}

fn redeem(server: &Server, code: &str) -> Response {
    server.request("GET", &format!("/pair?code={code}"), &[], "")
}

/// Pairs a device as a person would, and returns its cookie.
pub fn pair(world: &World, server: &Server, flags: &[&str]) -> String {
    redeem(server, &code_in(&world.cli(&[&["pair"], flags].concat()))).cookie()
}

pub fn snapshot(server: &Server, cookie: &str) -> Response {
    server.request("GET", "/api/snapshot", &[("cookie", cookie)], "")
}

#[test]
fn loopback_and_forwarding_headers_are_no_credential() {
    let world = World::new();
    world.session("work", "echo private; sleep 600");
    let server = world.serve(&[]);
    let local = [
        ("host", "localhost"),
        ("x-forwarded-for", "127.0.0.1"),
        ("x-real-ip", "::1"),
        ("tailscale-user-login", "me"),
    ];
    for headers in [
        &[][..],
        &local,
        &[("authorization", "Bearer ")],
        &[("authorization", &format!("Bearer {TOKEN}0"))],
    ] {
        server.request("GET", "/api/snapshot", headers, "").refused(401, "unauthorized");
        for page in ["/", "/pane/0", "/configured-token"] {
            let page = server.request("GET", page, headers, "");
            assert!(
                page.status == 401
                    && page.text.contains("action=\"/pair\"")
                    && !page.text.contains("private"),
                "{page:?}"
            );
        }
    }
    assert_eq!(server.try_live(&[]).unwrap_err(), 401);
    assert_eq!(server.get("/configured-token").status, 404);
    assert_eq!(server.request("GET", "/healthz", &[], "").text, r#"{"ok":true}"#);
}

#[test]
fn a_token_in_a_pages_address_becomes_a_cookie_and_leaves_the_address() {
    let world = World::new();
    world.session("work", "sleep 600");
    let server = world.serve(&[]);
    let redirect = server.request("GET", &format!("/pane/0?a=1&token={TOKEN}"), &[], "");
    assert_eq!((redirect.status, redirect.header("location")), (303, "/pane/0?a=1"));
    let set = redirect.header("set-cookie");
    assert!(
        set.contains("HttpOnly") && set.contains("SameSite=Lax") && !set.contains("Secure"),
        "{set}"
    );

    let cookie = redirect.cookie();
    let page = server.request("GET", "/pane/0", &[("cookie", &format!("other=1; {cookie}"))], "");
    assert_eq!(page.status, 200);
    let state =
        std::fs::read_to_string(world.home().join(".local/state/agent-monitor/access.json"))
            .unwrap();
    for text in [set, &page.text, &server.log(), &state] {
        assert!(!text.contains(TOKEN));
    }
    assert!(!state.contains(cookie.split_once('=').unwrap().1));

    let again = server.request(
        "GET",
        &format!("//elsewhere.example/?token={TOKEN}"),
        &[("cookie", &cookie)],
        "",
    );
    assert_eq!(again.header("location"), "/elsewhere.example/");
    assert!(!again.headers.contains_key("set-cookie"));
    let proxied =
        server.request("GET", &format!("/?token={TOKEN}"), &[("x-forwarded-proto", "https")], "");
    assert!(proxied.header("set-cookie").contains("Secure"));
}

#[test]
fn pages_have_a_strict_policy_and_are_never_cached() {
    let world = World::new();
    let server = world.serve(&[]);
    for page in [server.get("/"), server.request("GET", "/", &[], "")] {
        let policy = page.header("content-security-policy");
        assert!(
            policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"),
            "{policy}"
        );
        let loose =
            |rule: &&str| rule.contains("'unsafe-") && !rule.trim().starts_with("style-src-attr");
        assert_eq!(policy.split(';').find(loose), None);
        assert_eq!(page.header("cache-control"), "no-store, no-transform");
    }
}

#[test]
fn the_printed_link_works_once_and_its_device_outlives_a_restart() {
    let world = World::new();
    let server = world.serve(&[("TOKEN", "")]);
    let (code, token) = (code_in(&server.log()), world.cli(&["token"]));
    assert!(token.len() >= 32 && !server.log().contains(&token));
    assert_eq!(server.request("HEAD", &format!("/pair?code={code}"), &[], "").status, 401);
    let cookie = redeem(&server, &code).cookie();
    assert_eq!(redeem(&server, &code).status, 401);
    server
        .request("GET", &format!("/api/snapshot?token={code}"), &[], "")
        .refused(401, "unauthorized");

    drop(server);
    let server = world.serve(&[("TOKEN", "")]);
    snapshot(&server, &cookie).ok();
    server.request("GET", &format!("/api/snapshot?token={token}"), &[], "").ok();
    let mode = |name| {
        world
            .home()
            .join(".local/state/agent-monitor")
            .join(name)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    assert_eq!((mode("access.json"), mode("run")), (0o600, 0o700));
}

#[test]
fn the_form_takes_a_code_as_typed_or_the_token() {
    let world = World::new();
    let server = world.serve(&[]);
    let form = ("content-type", "application/x-www-form-urlencoded");
    let typed = format!("code=+{}+", code_in(&server.log()).to_lowercase().replace('-', "+"));
    assert_eq!(
        server.request("POST", "/pair", &[form, ("origin", "http://evil.example")], &typed).status,
        403
    );
    for body in [typed, format!("code={TOKEN}")] {
        snapshot(&server, &server.request("POST", "/pair", &[form], &body).cookie()).ok();
    }
}

#[test]
fn another_site_or_port_can_not_use_our_cookie() {
    let world = World::new();
    let recorder = world.recorder("work", Recorder::CANONICAL);
    let server = world.serve(&[("PUBLIC_URL", "https://box.example")]);
    let cookie = pair(&world, &server, &[]);
    let body = json!({"paneId": recorder.pane, "text": "ours"}).to_string();
    let send = |header| server.request("POST", "/api/send", &[("cookie", &cookie), header], &body);
    for origin in ["http://evil.example", "http://127.0.0.1:1", "http://box.example", "null"] {
        send(("origin", origin)).refused(403, "bad_origin");
        assert_eq!(server.try_live(&[("cookie", &cookie), ("origin", origin)]).unwrap_err(), 403);
    }
    send(("sec-fetch-site", "same-site")).refused(403, "bad_origin");
    for origin in [&server.origin, "https://box.example"] {
        send(("origin", origin)).ok();
        server.try_live(&[("cookie", &cookie), ("origin", origin)]).unwrap();
    }
    recorder.expect_only(&world, "ours\nours\n");
}

#[test]
fn guessing_is_limited_and_locks_out_no_right_credential() {
    let world = World::new();
    let server = world.serve(&[]);
    for _ in 0..40 {
        server.request("GET", "/api/snapshot", &[], "").refused(401, "unauthorized");
    }
    let cookie = pair(&world, &server, &[]);
    let last_of_40 = |path| (0..40).map(|_| server.request("GET", path, &[], "").status).max();
    assert_eq!(last_of_40("/api/snapshot?token=wrong"), Some(429));
    assert_eq!(last_of_40("/pair?code=AAAAA-AAAAA"), Some(429));
    server.get("/api/snapshot").ok();
    snapshot(&server, &cookie).ok();
    snapshot(&server, &redeem(&server, TOKEN).cookie()).ok();
}

#[test]
fn a_revoked_device_loses_its_socket_and_no_other_does() {
    let world = World::new();
    let server = world.serve(&[]);
    let (lost, kept) = (pair(&world, &server, &[]), pair(&world, &server, &["--read-only"]));
    let mut live = server.try_live(&[("cookie", &lost)]).unwrap();
    live.next().unwrap();
    let list = world.cli(&["devices"]);
    let id = list.lines().find(|line| line.contains("full")).unwrap().split(' ').next().unwrap();
    world.cli(&["devices", "revoke", id]);

    assert_eq!(live.next(), None);
    snapshot(&server, &lost).refused(401, "unauthorized");
    snapshot(&server, &kept).ok();
    assert!(!world.run(&["devices", "revoke", id]).status.success());
}

#[test]
fn a_new_token_signs_out_what_came_in_by_the_old() {
    let world = World::new();
    let server = world.serve(&[("TOKEN", "")]);
    let old = world.cli(&["token"]);
    let (by_token, by_code) = (redeem(&server, &old).cookie(), pair(&world, &server, &[]));
    let mut live = server.try_live(&[("authorization", &format!("Bearer {old}"))]).unwrap();
    live.next().unwrap();
    let new = world.cli(&["token", "rotate"]);

    assert_eq!(live.next(), None);
    server
        .request("GET", &format!("/api/snapshot?token={old}"), &[], "")
        .refused(401, "unauthorized");
    snapshot(&server, &by_token).refused(401, "unauthorized");
    snapshot(&server, &by_code).ok();

    let by_token = redeem(&server, &new).cookie();
    drop(server);
    let server = world.serve(&[]);
    snapshot(&server, &by_token).refused(401, "unauthorized");
    assert_eq!(world.cli(&["token"]), TOKEN);
    let refused = world.run(&["token", "rotate"]);
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("comes from a setting")
    );
}

#[test]
fn credentials_printed_in_a_watched_pane_never_reach_a_viewer() {
    let world = World::new();
    let server = world.serve(&[]);
    let cookie = pair(&world, &server, &["--read-only"]);
    for width in ["100", "30"] {
        let command = "agent-monitor pair; agent-monitor token; echo finished; sleep 600";
        let id =
            world.tmux(&["new-session", "-dP", "-F#{pane_id}", "-x", width, "-y", "24", command]);
        server.see(&id, "finished");
        let code = code_in(&world.tmux(&["capture-pane", "-p", "-J", "-S-", "-t", &id]));

        let mut live = server.try_live(&[("cookie", &cookie)]).unwrap();
        live.say(&ClientMessage::View(id.parse().ok()));
        let streamed = live.find(|message| {
            matches!(message, ServerMessage::Output { .. }).then(|| format!("{message:?}"))
        });
        let paths = [
            "/api/snapshot".to_owned(),
            format!("/pane/{}", &id[1..]),
            format!("/api/pane/history?paneId=%25{}", &id[1..]),
            "/".to_owned(),
        ];
        for shown in paths
            .iter()
            .map(|path| server.request("GET", path, &[("cookie", &cookie)], "").text)
            .chain([streamed])
        {
            assert!(shown.contains("finished"), "{shown}");
            for secret in [&code[..5], &code[6..], &TOKEN[..16], "▀", "▄"] {
                assert!(!shown.contains(secret), "{secret} at width {width} in {shown}");
            }
        }
    }
}

#[test]
fn a_hidden_session_does_not_exist_even_through_a_link() {
    let world = World::new();
    let shown = world.session("work-api", "sleep 600");
    let hidden = world.recorder("work-vault", &format!("echo classified; {}", Recorder::RAW));
    let unlisted = world.session("personal", "echo classified; sleep 600");
    world.tmux(&["link-window", "-d", "-s", "work-vault:0", "-t", "work-api:5"]);
    let server = world.serve(&[("SESSIONS", "{work,job}-*, other"), ("HIDE_SESSIONS", "*vault")]);

    assert_eq!(server.panes().iter().map(|pane| &pane["id"]).collect::<Vec<_>>(), [&shown]);
    for id in [&hidden.pane, &unlisted] {
        server.send(id, "x").refused(404, "not_found");
        server.key(id, "C-c").refused(404, "not_found");
        server.post("/api/pane/kill", json!({"paneId": id})).refused(404, "not_found");
        server.get(&format!("/api/pane/history?paneId=%25{}", &id[1..])).refused(404, "not_found");
        let page = server.get(&format!("/pane/{}", &id[1..]));
        assert!(page.status == 404 && !page.text.contains("classified"));
    }
    for session in ["work-vault", "personal"] {
        server.post("/api/session/kill", json!({"session": session})).refused(404, "not_found");
    }
    let mut live = server.live();
    live.say(&ClientMessage::View(hidden.pane.parse().ok()));
    world.tmux(&["rename-session", "-t", "work-api", "work-2-vault"]);
    // The pane is refused even in the moment before the next sweep.
    server.send(&shown, "x").refused(404, "not_found");
    live.find(|message| {
        assert!(!format!("{message:?}").contains("classified"));
        matches!(message, ServerMessage::Gone(_)).then_some(())
    });
    until(|| server.panes(), Vec::is_empty);
    hidden.expect_only(&world, "");
}

#[test]
fn a_damaged_state_file_stops_the_server_and_is_kept() {
    let world = World::new();
    let path =
        world.write(".local/state/agent-monitor/access.json", r#"{"version": 1, "devices": [{"#);
    let before = std::fs::read(&path).unwrap();
    let run = world.run(&["--port", "0"]);
    assert!(
        !run.status.success()
            && String::from_utf8_lossy(&run.stderr).contains("access.json is damaged")
    );
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn devices_survive_a_kill_during_a_write() {
    let world = World::new();
    let mut cookies = Vec::new();
    for round in 0..5 {
        let mut server = world.serve(&[]);
        cookies.push(pair(&world, &server, &[]));
        let address = server.origin.replace("http://", "");
        let sign_ins: Vec<_> = (0..10)
            .map(|_| {
                let mut stream = std::net::TcpStream::connect(&address).unwrap();
                std::io::Write::write_all(
                    &mut stream,
                    format!("GET /?token={TOKEN} HTTP/1.1\r\nHost: x\r\n\r\n").as_bytes(),
                )
                .unwrap();
                stream
            })
            .collect();
        // Each sign-in rewrites the file. The later ones are still writing when this one is
        // answered.
        sign_ins[round].peek(&mut [0]).unwrap();
        server.child.kill().unwrap();
    }
    let server = world.serve(&[]);
    for cookie in cookies {
        snapshot(&server, &cookie).ok();
    }
}

#[test]
fn format_1_of_the_state_file_still_opens() {
    let world = World::new();
    world.write(".local/state/agent-monitor/access.json", include_str!("fixtures/access-1.json"));
    let server = world.serve(&[("TOKEN", "")]);
    let cookie = redeem(&server, "a-token-kept-in-format-one").cookie();
    let name = cookie.split_once('=').unwrap().0;
    snapshot(&server, &format!("{name}=device-secret")).ok();
    assert!(world.cli(&["devices"]).contains("0a1b2c3d  read-only  2026-05-03"));
}

//! No part of a credential reaches a read-only device, and no device sees a hidden session.

use std::fs;

use crate::{
    access::pair,
    harness::{Server, TOKEN, World, until},
};

/// A server with a generated token, that token, and a read-only device's cookie.
fn serve(world: &World) -> (Server, String, String) {
    let mut command = world.command("agent-monitor");
    command.arg("--port=0");
    let server = Server::start(world, command);
    let cookie = pair(world, &server, &["--read-only"]);
    (server, world.cli(&["token"]), cookie)
}

/// Waits until the device sees `marker`, and asserts that no route shows the device 8 characters of
/// `token`.
#[track_caller]
fn assert_hidden(server: &Server, cookie: &str, token: &str, marker: &str) {
    let get = |path: &str| server.request("GET", path, &[("cookie", cookie)], "").text;
    let explained = until(|| get("/api/pane/explain?paneId=%250"), |text| text.contains(marker));
    let others = ["/api/snapshot", "/api/pane/history?paneId=%250&lines=100", "/pane/0"];
    for text in others.map(get).into_iter().chain([explained]) {
        assert!((0..=token.len() - 8).all(|at| !text.contains(&token[at..at + 8])), "{text}");
    }
}

#[test]
fn a_window_that_is_named_after_a_command_line_is_masked() {
    let world = World::new();
    let (pane, server) = (world.shell("desk"), world.serve(&[]));
    world.tmux(&["rename-window", "-t", &pane, &format!("curl {TOKEN}")]);
    let pane = server.pane_when(&pane, |pane| pane["windowName"].to_string().contains("curl"));
    assert!(!pane.to_string().contains(TOKEN), "{pane}");
}

#[test]
fn a_token_whose_first_row_has_scrolled_off_is_masked() {
    for (indent, rest) in [(76, 36), (49, 9)] {
        let world = World::new();
        let (server, token, cookie) = serve(&world);
        let print =
            format!("printf '%{indent}s'; agent-monitor token; seq 21; echo end; sleep 600");
        let pane = world.session("work", &print);
        world.see(&pane, "end");
        assert!(world.tmux(&["capture-pane", "-p"]).starts_with(&token[40 - rest..]));
        assert_hidden(&server, &cookie, &token, "end");
    }
}

#[test]
fn a_token_that_is_printed_while_the_access_file_is_unreadable_is_masked() {
    let world = World::new();
    let (pane, (server, _, cookie)) = (world.shell("work"), serve(&world));
    // The server has had no reason to look at this token before the file is damaged.
    world.cli(&["token", "rotate"]);
    let path = world.home().join(".local/state/agent-monitor/access.json");
    let contents = fs::read(&path).unwrap();
    let token = world.cli(&["token"]);
    world.write("token", &token);
    fs::write(&path, "damaged").unwrap();

    world.tmux(&["set-hook", "-g", "after-capture-pane", "set-option -pF @seen '#{cursor_y}'"]);
    world.type_line(&pane, "cat token; echo; echo $((6 * 7))nd");
    until(|| world.format(&pane, "#{@seen}"), |row| row == "3");
    // Waits for one more round of captures, so that the round which captured the token is over.
    let other = world.session("other", "echo x; sleep 600");
    until(|| world.format(&other, "#{@seen}"), |row| row == "1");
    fs::write(&path, contents).unwrap();
    assert_hidden(&server, &cookie, &token, "42nd");
}

#[test]
fn a_session_that_has_just_taken_a_hidden_name_answers_no_query_and_takes_no_input() {
    for route in ["explain", "diff", "conversation", "send"] {
        let world = World::new();
        let pane = world.session("open", "exec cat");
        let server = world.serve(&[("HIDE_SESSIONS", "vault")]);
        server.pane(&pane);
        world.tmux(&["rename-session", "-t", &pane, "vault"]);
        let response = match route {
            "send" => server.send(&pane, "text"),
            _ => server.get(&format!("/api/pane/{route}?paneId=%250")),
        };
        assert!(response.refused(404, "not_found").contains("no pane"), "{route}");
    }
}

//! A reply runs once, and never runs text that stands unsent at the desk.

use serde_json::json;

use crate::harness::{Server, World, until};

const SHELLS: [&str; 3] = ["bash --norc", "zsh -f", "fish"];

fn paste(world: &World, pane: &str, text: &str) {
    world.tmux(&["set-buffer", text, ";", "paste-buffer", "-p", "-d", "-t", pane]);
}

/// Starts `shell`, and waits until it has run a command.
fn ready(world: &World, server: &Server, name: &str, shell: &str) -> String {
    let pane = world.session(name, shell);
    server.pane_when(&pane, |pane| pane["status"] == "idle" && pane["tail"] != "");
    world.type_line(&pane, "expr 40 + 2");
    world.see(&pane, "42");
    server.pane_when(&pane, |pane| pane["status"] == "idle" && pane["draft"].is_null());
    pane
}

/// Asserts that a reply is refused, and that with `replace` the reply runs alone once `then` has
/// let the shell read it.
fn is_refused_and_then_replaces(world: &World, server: &Server, pane: &str, then: impl Fn()) {
    let refused = server.send(pane, "touch meant");
    assert_eq!(refused.json["code"], "draft_present", "{refused:?}\n{}", world.screen(pane));
    server
        .post("/api/send", json!({"paneId": pane, "text": "touch meant", "draft": "replace"}))
        .ok();
    then();
    until(|| std::fs::remove_file(world.home().join("meant")), Result::is_ok).unwrap();
    assert!(!world.home().join("unmeant").exists(), "{}", world.screen(pane));
}

#[test]
fn text_that_was_typed_ahead_is_found_even_if_output_has_carried_it_away() {
    let world = World::new();
    let server = world.serve(&[]);
    world.stand_in("build", "until rm ~/print; do sleep 0.05; done 2>/dev/null; seq 50; until rm ~/end; do sleep 0.05; done 2>/dev/null");
    for (index, shell) in SHELLS.iter().enumerate() {
        let pane = ready(&world, &server, &format!("s{index}"), shell);
        world.type_line(&pane, "build");
        server.pane_when(&pane, |pane| pane["reason"].as_str().unwrap().contains("build"));
        world.tmux(&["send-keys", "-t", &pane, "touch unmeant "]);
        world.see(&pane, "unmeant");
        world.write("print", "");
        server.see(&pane, "\n50");
        is_refused_and_then_replaces(&world, &server, &pane, || _ = world.write("end", ""));
    }
}

#[test]
fn a_reply_to_a_running_command_goes_through_if_nothing_was_typed_ahead() {
    let world = World::new();
    let server = world.serve(&[]);
    world.stand_in("build", "printf 'one\\nhalf done'; until [ -e ~/end ]; do sleep 0.05; done");
    let pane = ready(&world, &server, "work", SHELLS[0]);
    world.type_line(&pane, "build");
    server.see(&pane, "half done");
    server.send(&pane, "touch meant").ok();
    world.write("end", "");
    until(|| world.home().join("meant").exists(), |has_run| *has_run);
}

#[test]
fn a_command_of_several_lines_is_a_draft_even_if_its_last_is_empty() {
    let world = World::new();
    let server = world.serve(&[]);
    // The bash that comes with macOS runs pasted lines.
    for (index, shell) in SHELLS.iter().enumerate().skip(usize::from(cfg!(target_os = "macos"))) {
        let pane = ready(&world, &server, &format!("s{index}"), shell);
        for text in ["touch unmeant\necho more", "touch unmeant\n"] {
            world.type_line(&pane, "clear");
            until(
                || world.screen(&pane),
                |screen| screen.trim().lines().count() == 1 && !screen.contains("clear"),
            );
            paste(&world, &pane, text);
            world.see(&pane, "unmeant");
            is_refused_and_then_replaces(&world, &server, &pane, || ());
        }
    }
}

#[test]
fn any_prompt_tells_its_draft_and_a_failure_above_it() {
    let world = World::new();
    let server = world.serve(&[]);
    let prompts = [
        r"╭─ ~/shop main\n╰─ ",
        r"╭─me@box ~/shop\n╰─➤ ",
        r"~/shop main\n▶ ",
        r"┌─[me@parrot]─[~/shop]\n└──╼ $",
        "shop ⚡ ",
        "your wish is ",
    ];
    for (index, prompt) in prompts.iter().enumerate() {
        let pane =
            ready(&world, &server, &format!("s{index}"), &format!("PS1='{prompt}' bash --norc"));
        for draft in ["touch unmeant ", "echo a > unmeant > "] {
            paste(&world, &pane, draft);
            server.pane_when(&pane, |pane| pane["draft"] == draft.trim());
            is_refused_and_then_replaces(&world, &server, &pane, || ());
        }
        server.send(&pane, "python3 -c 1/0").ok();
        server.pane_when(&pane, |pane| pane["status"] == "failed");
    }
}

#[test]
fn a_prompt_that_was_never_seen_bare_is_asked_about_once() {
    let world = World::new();
    let pane = world.session("work", "PS1='your wish is ' bash --norc");
    world.see(&pane, "wish");
    let server = world.serve(&[]);
    is_refused_and_then_replaces(&world, &server, &pane, || ());
    server.send(&pane, "true").ok();
}

#[test]
fn a_request_is_not_done_again_after_a_restart() {
    let world = World::new();
    let pane = world.shell("work");
    for text in ["echo x >> ran", "echo x >> ran"] {
        world
            .serve(&[])
            .post("/api/send", json!({"paneId": pane, "text": text, "requestId": "1"}))
            .ok();
    }
    let server = world.serve(&[]);
    server
        .post("/api/send", json!({"paneId": pane, "text": "ls", "requestId": "1"}))
        .refused(400, "bad_request");
    server.send(&pane, "echo ran $(grep -c x ran) times").ok();
    world.see(&pane, "ran 1 times");
}

#[test]
fn pasting_at_the_desk_never_gets_a_reply() {
    let world = World::new();
    let (desk, phone) =
        (world.recorder("desk", "stty raw -echo"), world.recorder("phone", "stty echo"));
    world.tmux(&["set-buffer", ".", ";", "set-option", "-g", "assume-paste-time", "0"]);
    world.tmux(&["-L", "terminal", "new-session", "-d", "env -u TMUX tmux attach -t desk"]);
    until(|| world.format(&desk.pane, "#{session_attached}"), |attached| attached == "1");
    let server = world.serve(&[]);
    let text = "it's #{a} \"; $HOME \\ ~ %1\n  # and } more";
    std::thread::scope(|scope| {
        let replies = scope.spawn(|| (0..40).for_each(|_| _ = server.send(&phone.pane, text).ok()));
        while !replies.is_finished() {
            let keys = ["C-b ] ; run-shell -d 0.0005 ;"; 50].join(" send-keys ");
            world.tmux(&format!("-L terminal send-keys {keys}").split(' ').collect::<Vec<_>>());
        }
    });
    phone.expect(&format!("{text}\n").repeat(40));
    assert_eq!(desk.typed().replace('.', ""), "");
    assert!(desk.typed().len() > 40);
}

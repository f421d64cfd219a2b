//! Enter is pressed only after the text was seen to arrive, and the answer is `ok` only after an
//! effect was seen.

use std::fs;

use serde_json::json;

use crate::harness::{ENGINES, Recorder, World, until};

/// Screens of dialogs that no rule knows, for `printf`. Each ignores what it is sent.
const UNKNOWN_DIALOGS: [&str; 3] = [
    r"\033[?1049h\033[?25l\033[?2004h rm -rf build\r\n\r\n ~Go~   Leave",
    r"\033[?25l\033[?2004hregion\r\n ~ us-east\r\n   eu-west",
    r"region\r\n\033[7mus-east\033[m\r\neu-west\r\n",
];

#[test]
fn a_dialog_that_ignores_the_text_gets_no_enter_and_no_line_end() {
    std::thread::scope(|scope| {
        for (engine, dialog) in ENGINES.into_iter().cycle().zip(UNKNOWN_DIALOGS) {
            scope.spawn(move || {
                let world = World::new();
                let program = world.recorder("work", &format!("stty raw -echo; printf '{dialog}'"));
                let server = world.serve(&[("WATCH", engine)]);
                for text in ["eu-west", "No,\ndo not run that"] {
                    let response = server.send(&program.pane, text);
                    assert_ne!(response.status, 200, "{dialog}");
                }
                assert!(!program.typed().contains(['\r', '\n']), "{:?}", program.typed());

                let forced = json!({"paneId": program.pane, "text": "forced", "force": true});
                server.post("/api/send", forced).ok();
                until(|| program.typed(), |typed| typed.ends_with('\r'));
            });
        }
    });
}

#[test]
fn a_real_menu_is_not_answered_with_its_default() {
    let world = World::new();
    let ask = "import questionary\n\
        region = questionary.select('Region', ['us-east', 'eu-west']).ask()\n\
        name = questionary.text('Name').ask()\n\
        secret = questionary.password('Say it').ask()\n\
        print('got', region, name, secret[::-1]); input()";
    world.write("ask.py", ask);
    let pane = world.session("work", "python3 ask.py");
    let server = world.serve(&[]);
    server.see(&pane, "eu-west");
    assert_ne!(server.send(&pane, "eu-west").status, 200);
    assert!(!world.screen(&pane).contains("Name"));

    server.key(&pane, "Down").ok();
    server.key(&pane, "Enter").ok();
    for (question, text) in [("Name", "Ann"), ("Say it", "hunter2")] {
        server.see(&pane, question);
        server.send(&pane, text).ok();
    }
    server.see(&pane, "got eu-west Ann 2retnuh");
}

#[test]
fn a_raw_password_prompt_and_a_plain_reader_get_text_and_enter() {
    for setup in ["printf 'Password: '", "echo ready"] {
        let world = World::new();
        let program = world.recorder("work", &format!("{setup}; {}", Recorder::RAW));
        world.serve(&[]).send(&program.pane, "hunter2").ok();
        program.expect_only(&world, "hunter2\r");
    }
}

#[test]
fn text_that_would_overflow_a_line_already_begun_is_refused() {
    let part = "x".repeat(tmux::CANONICAL_LINE_BYTES * 3 / 4);
    for setup in ["stty echo", "stty -echo"] {
        let world = World::new();
        let (program, server) = (world.recorder("work", setup), world.serve(&[]));
        let begin = json!({"paneId": program.pane, "text": part, "enter": false});
        server.post("/api/send", begin.clone()).ok();
        let append = json!({"paneId": program.pane, "text": part, "draft": "append"});
        assert!(server.post("/api/send", append).refused(413, "too_large").contains("already"));

        // Once the line is ended, even at the desk, there is room again.
        world.tmux(&["send-keys", "-t", &program.pane, "Enter"]);
        program.expect(&format!("{part}\n"));
        server.send(&program.pane, &part).ok();
        program.expect_only(&world, &format!("{part}\n{part}\n"));
    }
}

#[test]
fn text_that_would_overflow_a_line_begun_at_the_desk_is_refused() {
    let (world, part) = (World::new(), "x".repeat(tmux::CANONICAL_LINE_BYTES * 3 / 4));
    let (program, server) = (world.recorder("work", "stty echo"), world.serve(&[]));
    world.tmux(&["set-buffer", &format!("{part}!"), ";", "paste-buffer", "-t", &program.pane]);
    server.see(&program.pane, "x!");
    server.send(&program.pane, &part).refused(413, "too_large");
    program.expect_only(&world, &format!("{part}!"));
}

#[test]
fn as_many_keys_as_a_request_may_have_all_arrive() {
    let world = World::new();
    let (program, server) = (world.recorder("work", Recorder::RAW), world.serve(&[]));
    let press = |names: &[&str], times| {
        let keys: Vec<_> = names.repeat(times).iter().map(|key| json!({"key": key})).collect();
        server.post("/api/keys", json!({"paneId": program.pane, "keys": keys}))
    };
    press(&["Escape"], 256).ok();
    press(&["Escape", "j"], 128).refused(413, "too_large");
    press(&["a", "Tab"], 32).ok();
    program.expect_only(&world, &("\x1b".repeat(256) + &"a\t".repeat(32)));
}

#[test]
fn a_question_asked_again_on_a_cleared_screen_is_a_new_prompt() {
    for (engine, read) in [("auto", "read"), ("poll", "read"), ("auto", "read -n1")] {
        let world = World::new();
        let script = format!("while clear; do {read} -p 'Delete? [y/N] ' a; echo $a >> got; done");
        world.write("ask.sh", script);
        world.write("got", "");
        let got = || fs::read_to_string(world.home().join("got")).unwrap();
        let pane = world.session("work", "exec bash ask.sh");
        let server = world.serve(&[("WATCH", engine)]);
        let prompt_after = |old: &serde_json::Value| {
            let is_new = |id: &serde_json::Value| id.is_string() && id != old;
            server.pane_when(&pane, |pane| is_new(&pane["prompt"]["id"]))["prompt"]["id"].clone()
        };
        let yes = |id| {
            server.post("/api/answer", json!({"paneId": pane, "promptId": id, "choices": [0]}))
        };

        let first = prompt_after(&json!(null));
        world.tmux(&["send-keys", "-t", &pane, "-l", if read == "read" { "n\r" } else { "n" }]);
        until(got, |got| got == "n\n");
        until(|| world.screen(&pane), |screen| screen.trim() == "Delete? [y/N]");
        yes(first.clone()).refused(409, "stale");

        let second = prompt_after(&first);
        let status = yes(second.clone()).status;
        // A hotkey that leaves no trace looks the same as one that was ignored.
        assert!(status == 200 || read != "read", "{status}");
        yes(second).refused(409, "stale");
        assert_eq!(got(), "n\ny\n");
    }
}

//! An answer reaches only the showing of the prompt that it was meant for, as the keys that the
//! prompt takes.

use serde_json::{Value, json};

use super::puppet::Puppet;
use crate::harness::{ENGINES, Response, Server, World};

pub fn answer(server: &Server, pane: &str, question: &str, mut body: Value) -> Response {
    let asks =
        |pane: &Value| pane["prompt"]["question"].as_str().is_some_and(|q| q.contains(question));
    body["promptId"] = server.pane_when(pane, asks)["prompt"]["id"].clone();
    body["paneId"] = pane.into();
    server.post("/api/answer", body)
}

#[test]
fn a_double_tap_answers_one_prompt_even_if_the_next_is_the_same() {
    for (engine, second) in [("auto", "make"), ("poll", "make"), ("auto", "rm -rf build")] {
        let agent = Puppet::start(engine);
        let prompt = agent.ask(&["make", second]);
        let mut statuses = std::thread::scope(|scope| {
            [(); 2]
                .map(|()| scope.spawn(|| agent.tap(&prompt, 0).status))
                .map(|t| t.join().unwrap())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 409]);
        agent.tap(&prompt, 0).refused(409, "stale");
        agent.tap(&agent.prompt_for(second), 2).ok();
        agent.expect(&["1 for make", &format!("3 for {second}")]);
    }
}

#[test]
fn a_prompt_denied_at_the_desk_clears_and_takes_no_late_tap() {
    let agent = Puppet::start("auto");
    let prompt = agent.ask(&["rm -rf build"]);
    assert_eq!(agent.server.pane(&agent.pane)["reason"], "asks to run: rm -rf build");
    let roles: Vec<_> = prompt["options"].as_array().unwrap().iter().map(|o| &o["role"]).collect();
    assert_eq!(roles, ["allow", "always", "deny"]);
    agent.tap(&prompt, 3).refused(400, "bad_request");
    agent.world.tmux(&["send-keys", "-t", &agent.pane, "3"]);
    agent.server.pane_when(&agent.pane, |pane| pane["status"] == "done");
    agent.tap(&prompt, 0).refused(409, "stale");
    agent.server.send(&agent.pane, "thanks").ok();
    agent.expect(&["3 for rm -rf build", "thanks"]);
}

#[test]
fn each_kind_of_line_prompt_gets_its_own_keys() {
    let script = r#"read -p 'First? [y/N] ' a; read -n1 -p 'Hotkey? [y/n] ' b; echo
        read -p 'Your name: ' c; read -s -p 'Password: ' d; echo
        select e in staging live; do break; done; echo "got $a $b $c ${#d} $e"; sleep 600"#;
    for engine in ENGINES {
        let world = World::new();
        world.write("ask.sh", script);
        let pane = world.session("script", "exec bash ask.sh");
        let server = world.serve(&[("WATCH", engine)]);
        answer(&server, &pane, "First?", json!({"choices": [1]})).ok();
        answer(&server, &pane, "Hotkey?", json!({"choices": [0]})).ok();
        answer(&server, &pane, "Your name", json!({"text": "a\nb"})).refused(400, "bad_request");
        answer(&server, &pane, "Your name", json!({"text": "Ann"})).ok();
        server.pane_when(&pane, |pane| pane["prompt"]["kind"] == "secret");
        answer(&server, &pane, "Password", json!({"text": "hunter22"})).ok();
        answer(&server, &pane, "#?", json!({"choices": [1]})).ok();
        let pane = server.see(&pane, "got n y Ann 8 live");
        let kept = format!("{pane}{}{}", server.log(), world.tmux(&["list-buffers"]));
        assert!(!kept.contains("hunter22"));
    }
}

#[test]
fn no_enter_follows_a_hotkey_into_the_next_question() {
    let script = r#"read -n1 -p 'Build? [y/N] ' a; python3 -c 'import time; time.sleep(2)'; echo
        read -p 'Deploy? [Y/n] ' b; echo "got $a $b."; sleep 600"#;
    for engine in ENGINES {
        let world = World::new();
        world.write("ask.sh", script);
        let pane = world.session("script", "exec bash ask.sh");
        let server = world.serve(&[("WATCH", engine)]);
        answer(&server, &pane, "Build?", json!({"choices": [0]})).ok();
        answer(&server, &pane, "Deploy?", json!({"choices": [1]})).ok();
        server.see(&pane, "got y n.");
    }
}

#[test]
fn a_program_that_reads_one_key_gets_no_more() {
    let script = r#"read -n1 -p 'Go? (yes/no) ' a; echo; read -n1 -p 'Sure? (Y/N) ' b; echo
        echo 'Continue? [y/N]'; read -n1 -s c; echo ready; read -n1 -s d
        read -p 'Delete all? [Y/n] ' e; echo "got $a $b $c $d $e."; sleep 600"#;
    for engine in ENGINES {
        let world = World::new();
        world.write("ask.sh", script);
        let pane = world.session("script", "exec bash ask.sh");
        let server = world.serve(&[("WATCH", engine)]);
        answer(&server, &pane, "Go?", json!({"choices": [1]})).ok();
        answer(&server, &pane, "Sure?", json!({"choices": [0]})).ok();
        answer(&server, &pane, "Continue?", json!({"choices": [0]})).ok();
        world.see(&pane, "ready");
        server.send(&pane, "x").refused(502, "unconfirmed");
        answer(&server, &pane, "Delete all?", json!({"choices": [1]})).ok();
        server.see(&pane, "got n Y y x n.");
    }
}

#[test]
fn a_question_that_another_thread_reads_is_answered_with_its_capital_key() {
    let world = World::new();
    let script = "import threading, time
def ask():
    name = input('Name: ')
    print('got', name, input('replace a? [y]es, [n]o, [A]ll, [N]one, [r]ename: '))
    time.sleep(600)
threading.Thread(target=ask).start()";
    world.write("ask.py", script);
    let (pane, server) = (world.session("script", "exec python3 ask.py"), world.serve(&[]));
    answer(&server, &pane, "Name", json!({"text": "Ann"})).ok();
    answer(&server, &pane, "replace", json!({"choices": [3]})).ok();
    server.see(&pane, "got Ann N");
}

#[test]
fn zshs_select_is_answered_under_a_prompt_of_its_own() {
    for engine in ENGINES {
        let world = World::new();
        let pane = world.session("desk", "PS1='desk%% ' exec zsh -f");
        let server = world.serve(&[("WATCH", engine)]);
        world.see(&pane, "desk%");
        world.type_line(
            &pane,
            "PS3='Pick one: '; select x in red green; do echo got $x; break; done",
        );
        answer(&server, &pane, "Pick one", json!({"choices": [1]})).ok();
        server.see(&pane, "got green");
    }
}

#[test]
fn an_answer_that_has_no_effect_is_sent_once_and_reported() {
    let world = World::new();
    let dialog = "  Would you like to run the following command?\r\n\r\n  $ make\r\n\r\n\
        › 1. Yes, proceed (y)\r\n  2. No (esc)\r\n\r\n  Press enter to confirm or esc to cancel\x1b[?25l";
    world.write("dialog", dialog);
    let deaf = world.recorder("agent", "stty raw -echo; cat dialog");
    let server = world.serve(&[]);
    answer(&server, &deaf.pane, "run", json!({"choices": [1]})).refused(502, "unconfirmed");
    deaf.expect_only(&world, "2");
}

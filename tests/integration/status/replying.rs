//! Free text reaches an agent once and whole, or is refused.

use serde_json::json;

use super::puppet::Puppet;
use crate::harness::{Agent, ENGINES, World};

/// docs/development.md shows this test as its example.
#[test]
fn a_reply_reaches_the_agent() {
    let world = World::new();
    let (agent, server) = (Agent::start(&world, "shop"), world.serve(&[]));
    server.pane_when(&agent.pane, |pane| pane["acceptsText"] == true);
    server.send(&agent.pane, "go on").ok();
    agent.hears("go on\n");
}

#[test]
fn a_hundred_replies_are_a_hundred_submissions() {
    std::thread::scope(|scope| {
        for engine in ENGINES {
            scope.spawn(move || {
                let agent = Puppet::start(engine);
                let mut texts = vec!["one\ntwo\nthree".to_owned(), "Enter".to_owned()];
                texts.extend((2..100).map(|number| format!("reply {number}")));
                texts.iter().for_each(|text| _ = agent.server.send(&agent.pane, text).ok());
                agent.expect(&texts);
            });
        }
    });
}

#[test]
fn a_draft_at_the_desk_is_shown_and_joined_only_when_asked() {
    let agent = Puppet::start("auto");
    for (policy, draft) in [("replace", "two\nlines"), ("append", "begun")] {
        agent.world.tmux(&["set-buffer", draft, ";", "paste-buffer", "-p", "-t", &agent.pane]);
        agent.server.pane_when(&agent.pane, |pane| pane["draft"] == draft);
        agent.server.send(&agent.pane, "mine").refused(409, "draft_present");
        let body = json!({"paneId": agent.pane, "text": "mine", "draft": policy});
        agent.server.post("/api/send", body).ok();
    }
    agent.expect(&["mine", "begun mine"]);
}

#[test]
fn a_half_typed_command_is_replaced_and_never_run() {
    let world = World::new();
    let (pane, server) = (world.shell("desk"), world.serve(&[]));
    world.tmux(&["send-keys", "-t", &pane, "-l", "touch half"]);
    server.pane_when(&pane, |pane| pane["draft"] == "touch half");
    server.send(&pane, "ls").refused(409, "draft_present");
    server
        .post("/api/send", json!({"paneId": pane, "text": "echo $((6*7))", "draft": "replace"}))
        .ok();
    assert!(!world.see(&pane, "\n42").contains("touch"));
}

#[test]
fn appended_text_goes_after_a_draft_wherever_its_cursor_is() {
    let world = World::new();
    let (pane, server) = (world.shell("desk"), world.serve(&[]));
    world.tmux(&[
        "send-keys",
        "-t",
        &pane,
        "set -o vi",
        "Enter",
        "echo build/cache",
        "Left",
        "Left",
    ]);
    server.pane_when(&pane, |pane| pane["draft"] == "echo build/cache");
    server.post("/api/send", json!({"paneId": pane, "text": " old", "draft": "append"})).ok();
    world.see(&pane, "\nbuild/cache old");
}

#[test]
fn a_reply_runs_nothing_that_a_history_search_finds() {
    let world = World::new();
    let server = world.serve(&[]);
    for (name, shell) in [("bash", "bash --norc"), ("zsh", "zsh -f"), ("fish", "fish --private")] {
        let pane = world.session(name, &format!("EDITOR= exec {shell}"));
        server.pane_when(&pane, |pane| pane["reason"] == "at the shell prompt");
        world.type_line(&pane, "expr 6 + 36");
        world.see(&pane, "\n42");
        world.tmux(&["send-keys", "-t", &pane, "C-r"]);
        world.see(&pane, "search");
        server.send(&pane, "expr").refused(409, "dialog_open");
    }
}

#[test]
fn a_draft_is_seen_in_a_repl_and_on_a_continued_line() {
    let world = World::new();
    let (python, shell) = (world.session("repl", "exec python3 -q"), world.shell("desk"));
    let server = world.serve(&[]);
    world.see(&python, ">>>");
    world.type_line(&shell, "expr 6 + \\");
    world.see(&shell, "\n>");
    for (pane, text) in [(python, "6 + 36"), (shell, "36")] {
        world.tmux(&["send-keys", "-t", &pane, "-l", "12"]);
        server.pane_when(&pane, |pane| pane["draft"] == "12");
        server.send(&pane, text).refused(409, "draft_present");
        server.post("/api/send", json!({"paneId": pane, "text": text, "draft": "replace"})).ok();
        world.see(&pane, "\n42");
    }
}

#[test]
fn a_question_that_edits_its_line_gets_the_words_that_it_offers() {
    let world = World::new();
    let script = r#"read -ep 'Go on? [y/N] ' a; read -ep 'Stage [y,n,q,/,?]? ' b; echo "got $a $b"; sleep 600"#;
    world.write("ask.sh", script);
    let (pane, server) = (world.session("script", "exec bash ask.sh"), world.serve(&[]));
    server.pane_when(&pane, |pane| pane["status"] == "waiting");
    server.send(&pane, "do not").refused(409, "dialog_open");
    server.send(&pane, "yes").ok();
    server.see(&pane, "Stage");
    server.send(&pane, "/cart").ok();
    world.see(&pane, "got yes /cart");
}

#[test]
fn text_and_a_blind_enter_never_reach_a_dialog() {
    let agent = Puppet::start("auto");
    let prompt = agent.ask(&["rm -rf build"]);
    agent.server.send(&agent.pane, "no, stop").refused(409, "dialog_open");
    let blind = json!({"paneId": agent.pane, "key": "Enter", "promptId": null});
    agent.server.post("/api/key", blind).refused(409, "stale");
    agent.tap(&prompt, 2).ok();
    agent.expect(&["3 for rm -rf build"]);
}

#[test]
fn an_agent_that_is_still_starting_refuses_text() {
    let world = World::new();
    world.write("claude", "stty raw -echo; cat > typed");
    let pane = world.session("agent", "exec sh claude");
    for engine in ENGINES {
        let server = world.serve(&[("WATCH", engine)]);
        server.pane_when(&pane, |pane| pane["agent"] == "claude");
        let why = server.send(&pane, &"long ".repeat(999)).refused(409, "dialog_open");
        assert!(why.contains("starting"), "{why}");
    }
}

#[test]
fn a_reply_to_an_agent_that_has_left_does_not_run_in_its_shell() {
    for engine in ENGINES {
        let agent = Puppet::start(engine);
        let job = agent.server.pane(&agent.pane)["job"].clone();
        agent.world.order(&agent.pane, "exit");
        agent.world.see(&agent.pane, "desk$");
        let body = json!({"paneId": agent.pane, "text": "touch ran", "job": job});
        agent.server.post("/api/send", body).refused(409, "stale");
        assert!(!agent.world.screen(&agent.pane).contains("touch"));
    }
}

//! Free text reaches an agent once and whole, or is refused.

use serde_json::json;

use super::puppet::Puppet;
use crate::harness::{ENGINES, World};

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
    for engine in ENGINES {
        let agent = Puppet::start(engine);
        for (policy, draft) in [("replace", "two\nlines"), ("append", "begun")] {
            agent.world.tmux(&["set-buffer", draft, ";", "paste-buffer", "-p", "-t", &agent.pane]);
            agent.server.pane_when(&agent.pane, |pane| pane["draft"] == draft);
            agent.server.send(&agent.pane, "mine").refused(409, "draft_present");
            let body = json!({"paneId": agent.pane, "text": "mine", "draft": policy});
            agent.server.post("/api/send", body).ok();
        }
        agent.expect(&["mine", "begun mine"]);
    }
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
fn text_and_a_blind_enter_never_reach_a_dialog() {
    for engine in ENGINES {
        let agent = Puppet::start(engine);
        let prompt = agent.ask(&["rm -rf build"]);
        agent.server.send(&agent.pane, "no, stop").refused(409, "dialog_open");
        let blind = json!({"paneId": agent.pane, "key": "Enter", "promptId": null});
        agent.server.post("/api/key", blind).refused(409, "stale");
        agent.tap(&prompt, 2).ok();
        agent.expect(&["3 for rm -rf build"]);
    }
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
        // A directory where it expects a file ends it.
        std::fs::create_dir(agent.world.home().join("ask")).unwrap();
        agent.world.see(&agent.pane, "desk$");
        let body = json!({"paneId": agent.pane, "text": "touch ran", "job": job});
        agent.server.post("/api/send", body).refused(409, "stale");
        assert!(!agent.world.screen(&agent.pane).contains("touch"));
    }
}

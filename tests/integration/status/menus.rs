//! The menus of real shells and of git have buttons in words.

use serde_json::{Value, json};

use super::answering::answer;
use crate::harness::{ENGINES, Server, World};

/// The labels of the prompt whose question has `words`, once the pane shows `shown`.
fn labels(server: &Server, pane: &str, words: &str, shown: &str) -> Vec<String> {
    let has = |text: &Value, part| text.as_str().is_some_and(|text| text.contains(part));
    let pane = server.pane_when(pane, |pane| {
        has(&pane["prompt"]["question"], words) && has(&pane["prompt"]["detail"], shown)
    });
    let options = pane["prompt"]["options"].as_array().unwrap().iter();
    options.map(|option| option["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_scripts_select_has_buttons_in_every_round() {
    let script = r#"PS3='Deploy to: '
        select place in staging live quit; do
            [ "$place" = quit ] && break; echo "sent to $place"
        done
        printf 'Any remark: '; read -r remark; echo "noted $remark"; sleep 600"#;
    for (shell, engine) in ["bash", "zsh"].into_iter().flat_map(|s| ENGINES.map(|e| (s, e))) {
        let world = World::new();
        world.write("deploy", script);
        let pane = world.session("script", &format!("exec {shell} deploy"));
        let server = world.serve(&[("WATCH", engine)]);
        answer(&server, &pane, "Deploy to", json!({"choices": [0]})).ok();
        for (shown, choice) in [("sent to staging", 1), ("sent to live", 2)] {
            assert_eq!(labels(&server, &pane, "Deploy to", shown), ["staging", "live", "quit"]);
            answer(&server, &pane, "Deploy to", json!({"choices": [choice]})).ok();
        }
        assert!(labels(&server, &pane, "Any remark", "").is_empty(), "{shell}");
    }
}

#[test]
fn gits_questions_about_hunks_have_labels_in_words() {
    let changes = "git init -q && seq 40 > list && git add list \
        && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start \
        && seq 40 | sed 's/^2$/two/; s/^30$/thirty/' > list";
    for (command, verb, staged, unstaged) in [
        ("add -p", "Stage", "+thirty", "+two"),
        ("add list && git reset -p", "Unstage", "+two", "+thirty"),
        ("checkout -p", "Discard", "", "+two"),
        ("-c user.name=Dev -c user.email=dev@example.com stash -p", "Stash", "", "+two"),
    ] {
        let world = World::new();
        let added = "grep '^+[a-z]'";
        world.write("shop/run", format!(
            "{changes} && git {command}
            echo \"staged:$(git diff --cached | {added}) unstaged:$(git diff | {added}).\"; sleep 600"
        ));
        let pane = world.session("script", "cd shop && exec sh run");
        let server = world.serve(&[]);
        let rest = format!("{verb} the rest of this file");
        for (question, label) in [("(1/2)", "No"), ("(2/2)", &rest)] {
            let labels = labels(&server, &pane, question, "");
            assert_eq!(labels[..5], ["Yes", "No", "Quit", &rest, "Skip the rest of this file"]);
            assert!(labels.iter().all(|label| label.len() > 1), "{labels:?}");
            let choice = labels.iter().position(|own| own == label).unwrap();
            answer(&server, &pane, question, json!({"choices": [choice]})).ok();
        }
        server.see(&pane, &format!("staged:{staged} unstaged:{unstaged}."));
    }
}

#[test]
fn a_survey_gets_no_answer_from_a_reply() {
    let world = World::new();
    let rule = "─".repeat(80);
    world.write("screen", format!(
        "● How is Claude doing this session? (optional)\r\n  1: Bad    2: Fine   3: Good   0: Dismiss\r\n\r\n\
        {rule}\r\n❯\u{a0}\r\n{rule}\r\n  ? for shortcuts"
    ));
    let agent = world.recorder("agent", "stty raw -echo; cat screen");
    let server = world.serve(&[]);
    server.pane_when(&agent.pane, |pane| pane["agent"] == "claude" && pane["status"] == "idle");
    server.send(&agent.pane, "2").refused(409, "dialog_open");
    server.send(&agent.pane, "take option 2").refused(502, "unconfirmed");
    agent.expect_only(&world, "take option 2 ");
}

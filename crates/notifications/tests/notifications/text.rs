use model::{ChoiceRole, Notice, Pane, Prompt, PromptKind, Status};
use notifications::{
    Alert, Kind,
    text::{Message, TextOptions},
};

use crate::{asking, pane};

const VOICE: TextOptions = TextOptions { machine: "laptop", names_only: false };

fn message(panes: &[Pane], options: TextOptions) -> Message {
    let alert = |pane: &Pane| Alert { kind: Kind::of(pane).unwrap(), pane: pane.clone() };
    Message::of(&Vec::from_iter(panes.iter().map(alert)), options)
}

fn changed(change: impl FnOnce(&mut Prompt)) -> Pane {
    let mut pane = asking(4, "a", "ls");
    change(pane.prompt.as_mut().unwrap());
    pane
}

#[test]
fn it_says_who_and_what_and_offers_allow_once_and_deny() {
    let Message { title, body, path, offers, .. } =
        message(&[asking(4, "a", "rm -rf build")], VOICE);
    assert_eq!(format!("{title} {body}"), "shop · Claude asks to run: rm -rf build");
    assert_eq!((path.as_str(), offers), ("/pane/4", vec![("Allow", 0), ("Deny", 2)]));
}

#[test]
fn a_description_follows_its_command_and_never_costs_the_allow_button() {
    let said = |command: &str, description: &str| {
        let mut pane = asking(4, "a", command);
        pane.prompt.as_mut().unwrap().description = Some(description.into());
        let Message { body, offers, .. } = message(&[pane], VOICE);
        assert_eq!(offers, [("Allow", 0), ("Deny", 2)], "{body}");
        body
    };
    assert_eq!(said("ls", "List the files"), "asks to run: ls\n“List the files”");
    assert_eq!(said("ls", &"x".repeat(300)), format!("asks to run: ls\n“{}…", "x".repeat(142)));
    for command in ["a\nb\nc\nd", &"x".repeat(140)] {
        assert_eq!(said(command, "List the files"), format!("asks to run: {command}"));
    }
}

#[test]
fn a_tag_names_the_pane_and_another_machine_is_named() {
    let far = Pane { machine: "devbox".into(), tags: vec!["cart".into()], ..pane(4, Status::Done) };
    assert_eq!(message(&[far], VOICE).title, "cart on devbox · Claude");
}

#[test]
fn allow_is_offered_only_for_what_is_shown_whole() {
    for pane in [
        asking(4, "a", &format!("echo {}; rm -rf ~", "x".repeat(150))),
        asking(4, "a", "ls\n\n\n\nrm -rf ~"),
        asking(4, "a", "ls \u{202e}~ fr- mr"),
        changed(|prompt| prompt.truncated = true),
        changed(|prompt| prompt.detail = None),
        changed(|prompt| prompt.options[0].role = ChoiceRole::Always),
        changed(|prompt| prompt.options[1].role = ChoiceRole::Allow),
    ] {
        let Message { body, offers, .. } = message(&[pane], VOICE);
        assert_eq!(offers, [("Deny", 2)], "{body}");
        assert!(body.chars().count() <= 160 && !body.contains('\u{202e}'), "{body}");
    }
    assert_eq!(message(&[changed(|prompt| prompt.kind = PromptKind::Multi)], VOICE).offers, []);
}

#[test]
fn names_only_has_nothing_that_the_pane_printed() {
    let options = TextOptions { names_only: true, ..VOICE };
    let Message { body, offers, .. } = message(&[asking(4, "a", "deploy")], options);
    assert_eq!((body.as_str(), offers), ("is waiting for you", vec![("Deny", 2)]));
    let burst = message(&[asking(4, "a", "deploy"), asking(5, "a", "deploy")], options);
    assert!(!burst.body.contains("deploy"), "{}", burst.body);
}

#[test]
fn a_burst_counts_its_panes_opens_the_dashboard_and_has_no_buttons() {
    let mut panes = Vec::from_iter((1..=499).map(|number| asking(number, "a", "ls")));
    panes.push(pane(500, Status::Failed));
    let Message { title, body, path, offers, .. } = message(&panes, VOICE);
    assert_eq!((title.as_str(), path.as_str(), offers), ("499 waiting, 1 failed", "/", vec![]));
    assert_eq!(body, format!("{}and 497 more", "shop · Claude asks to run: ls\n".repeat(3)));
}

#[test]
fn a_notice_is_given_in_its_own_words() {
    let say = |title: &str, body: &str, options| {
        let notice = Some(Notice { title: title.into(), body: body.into(), ..Notice::default() });
        let alert = Alert { kind: Kind::Notice, pane: Pane { notice, ..asking(4, "a", "ls") } };
        let Message { title, body, offers, .. } = Message::of(&[alert], options);
        assert_eq!(offers, []);
        format!("{title} | {body}")
    };
    assert_eq!(say("Deployed", "v2 is live", VOICE), "shop · Deployed | v2 is live");
    assert_eq!(say("Deployed", "", VOICE), "shop · Claude | Deployed");
    let discreet = TextOptions { names_only: true, ..VOICE };
    assert_eq!(say("Deployed", "v2 is live", discreet), "shop · Claude | has a message");
}

#[test]
fn a_teammate_who_asks_on_the_leads_pane_is_named() {
    let team =
        serde_json::json!({"name": "t", "member": "team-lead", "lead": "%4", "asker": "tester"});
    let (team, reason) = (serde_json::from_value(team).unwrap(), "tester asks to run: ls".into());
    let Message { title, body, .. } =
        message(&[Pane { team, reason, ..asking(4, "a", "ls") }], VOICE);
    assert_eq!(format!("{title} {body}"), "shop · tester asks to run: ls");
}

#[test]
fn an_agent_is_named_by_its_task_and_done_carries_its_receipt_unless_only_names_are_wanted() {
    let turn = serde_json::json!({"answer": "Fixed.", "files": [{"path": "/a", "added": 4, "removed": 1}]});
    let done = [Pane {
        task: Some("Fix the cart".into()),
        session: "cc_shop_d3d3151e_2".into(),
        path: "/code/shop".into(),
        last_turn: serde_json::from_value(turn).unwrap(),
        ..pane(4, Status::Done)
    }];
    let words = |names_only| {
        let Message { title, body, .. } = message(&done, TextOptions { names_only, ..VOICE });
        format!("{title}: {body}")
    };
    assert_eq!(words(false), "Fix the cart · shop · Claude: 1 file, +4 −1\nFixed.");
    assert_eq!(words(true), "shop · Claude: is done");
}

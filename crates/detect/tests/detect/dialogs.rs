//! An MCP server's forms, lists that scroll, surveys, and what a request says about itself.

use detect::{
    Dialog,
    plan::{Move, Plan},
};
use model::{Answer, ChoiceRole, Code, Keystroke, NamedKey, Prompt};

use crate::{answers::first_move, fixtures::*};

fn prompt(name: &str) -> Prompt {
    first_sight(&recorded(name)).prompt.expect(name)
}

fn dialog(name: &str) -> Dialog {
    first_sight(&recorded(name)).dialog.expect(name)
}

#[test]
fn a_servers_message_is_the_question() {
    for (name, question, detail) in [
        ("claude-mcp-plain-80x24", "Ship order 77 to the customer?", "MCP server “depot”"),
        ("claude-mcp-form-36x24", "How should order 77 be shipped?", "requests your input"),
        ("claude-mcp-link-80x24", "Pay the postage for order 77.", "https://depot.example/pay/77"),
        ("codex-mcp-form-80x24", "How should order 77 be shipped?", "depot · Field 1/3\n\nCarrier"),
        ("codex-mcp-text-80x24", "What should the label of order 77 say?", "Printed on the label"),
        ("codex-mcp-link-80x24", "Pay the postage for order 77.", "https://depot.example/pay/77"),
    ] {
        let prompt = prompt(name);
        assert_eq!(prompt.question, question, "{name}");
        assert!(prompt.detail.as_ref().unwrap().contains(detail), "{name}: {:?}", prompt.detail);
    }
}

#[test]
fn each_field_gets_the_key_that_it_takes() {
    let commit = |key: NamedKey| Ok(Move::Commit(key.into()));
    for (name, choice, text, expected) in [
        ("claude-mcp-form-80x24", 0, None, commit(NamedKey::Right)),
        ("claude-mcp-boolean-80x24", 0, None, commit(NamedKey::Space)),
        ("claude-mcp-text-80x24", 0, Some("no"), Ok(Move::Fill("no".into()))),
        ("claude-mcp-form-typed-80x24", 2, Some("no"), Ok(Move::Prepare(Keystroke::ctrl('u')))),
        ("claude-mcp-link-80x24", 1, None, Ok(Move::Prepare(NamedKey::Right.into()))),
        ("codex-mcp-boolean-80x24", 2, None, commit(NamedKey::F6)),
        // A required field has no value.
        ("claude-mcp-form-80x24", 3, None, Err(Code::BadRequest)),
        ("claude-mcp-form-80x24", 0, Some("Post"), Err(Code::BadRequest)),
        ("codex-mcp-form-typed-80x24", 0, Some("more"), Err(Code::DraftPresent)),
    ] {
        assert!(first_move(name, &[choice], text) == expected, "{name} {choice}");
    }
}

#[test]
fn a_form_has_no_option_that_a_notification_would_offer_as_allow() {
    let options = prompt("claude-mcp-form-filled-80x24").options;
    assert!(options.iter().all(|option| option.role != ChoiceRole::Allow));
}

#[test]
fn an_answer_follows_its_option_as_the_list_scrolls_and_into_no_other_dialog() {
    let before = dialog("claude-menu-rewind-last-80x24");
    let plan = |choice| Plan::new(&before, &Answer { choices: vec![choice], text: None }).unwrap();
    let scrolled = dialog("claude-menu-rewind-moved-80x24");
    let mut to_readme = plan(1);
    assert!(to_readme.follow(&before, &scrolled));
    assert!(to_readme.next(&scrolled) == Ok(Move::Commit(NamedKey::Enter.into())));
    assert!(!plan(2).follow(&before, &scrolled));
    assert!(!plan(1).follow(&before, &dialog("claude-menu-rewind-confirm-80x24")));
}

#[test]
fn a_request_says_what_it_is_for_and_why_it_asks() {
    let detail = |name| prompt(name).detail.unwrap();
    assert_eq!(detail("claude-perm-mcp-80x24"), "depot — Ship Tool: (MCP)\nkind: \"plain\"");
    assert_eq!(detail("claude-perm-skill-80x24"), "Use skill \"deploy\"\nDeploys the shop");
    assert!(detail("claude-menu-rewind-confirm-80x24").ends_with("files are not undone."));
    assert!(prompt("claude-perm-hook-80x24").question.contains("This touches production"));
    assert!(prompt("codex-menu-review-branch-80x24").question.starts_with("Select a base branch"));
    assert_eq!(prompt("claude-start-imports-80x24").options[1].role, ChoiceRole::Always);
}

#[test]
fn a_survey_is_no_part_of_the_answer() {
    let evidence = recorded("claude-2.1.100-survey-80x24");
    let verdict = first_sight(&evidence);
    assert!(!verdict.question);
    assert_eq!(verdict.preview, ["Hello! The shop project looks fine."]);
    assert_eq!(detect::hints::survey_keys(&evidence.screen), Some(vec!['1', '2', '3', '0']));
}

#[test]
fn only_the_last_list_of_a_script_gives_buttons_to_a_repeated_question() {
    for (text, labels) in [
        ("1) red\n2) green\nPick: 1\nred\nPick: ", &["red", "green"][..]),
        ("1) red\n2) green\nPick: 1\nred\nHow many: ", &[]),
        ("1) red\n2) green\nPick: 1\n1) dark\n2) light\nWhich shade?\nPick: ", &[]),
        ("1. Be kind\n2. Be brief\nName: Ann\nName: ", &[]),
    ] {
        let verdict = first_sight(&printed("bash menu.sh", COOKED, Some(true), text));
        let options = verdict.prompt.unwrap().options;
        assert_eq!(
            options.iter().map(|option| &option.label).collect::<Vec<_>>(),
            labels,
            "{text}"
        );
    }
}

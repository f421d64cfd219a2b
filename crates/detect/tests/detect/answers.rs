//! What a prompt shows, and the first key of each answer.

use detect::plan::{Move, Plan};
use model::{Answer, Code, NamedKey};

use crate::fixtures::*;

pub fn first_move(name: &str, choices: &[usize], text: Option<&str>) -> Result<Move, Code> {
    let dialog = first_sight(&recorded(name)).dialog.unwrap();
    let answer = Answer { choices: choices.to_vec(), text: text.map(str::to_owned) };
    Plan::new(&dialog, &answer).and_then(|mut plan| plan.next(&dialog)).map_err(|why| why.code)
}

#[test]
fn each_dialog_gets_the_keys_that_it_takes() {
    let (prepare, enter) = (|key: NamedKey| Move::Prepare(key.into()), NamedKey::Enter.into());
    for (name, choice, expected) in [
        ("claude-perm-bash-80x24", 3, Move::Commit('4'.into())),
        ("claude-perm-bash-deny-feedback-80x24", 0, prepare(NamedKey::Up)),
        ("claude-perm-bash-over-draft-80x24", 0, Move::Prepare(model::Keystroke::ctrl('s'))),
        ("claude-perm-bash-locked-moment-80x24", 0, Move::Wait),
        ("claude-start-trust-80x24", 1, prepare(NamedKey::Down)),
        ("claude-ask-multi-ticked-80x24", 0, Move::Prepare('3'.into())),
        ("codex-approve-command-80x24", 2, Move::Commit('3'.into())),
        ("codex-trust-80x24", 0, Move::Commit(enter)),
        ("gemini-approve-edit-80x24", 0, Move::Commit('1'.into())),
        ("opencode-approve-command-80x24", 0, Move::Commit(enter)),
        ("kilo-approval-80x24", 2, prepare(NamedKey::Right)),
        ("opencode-approve-edit-45x30", 2, prepare(NamedKey::Right)),
    ] {
        assert!(first_move(name, &[choice], None) == Ok(expected), "{name}");
    }
}

#[test]
fn an_answer_that_the_dialog_can_not_take_is_refused_before_any_key() {
    for (name, choices, text, code) in [
        ("claude-perm-bash-80x24", &[][..], Some("no"), Code::BadRequest),
        ("claude-perm-bash-80x24", &[0], Some("no"), Code::BadRequest),
        ("claude-perm-bash-80x24", &[0, 3], None, Code::BadRequest),
        ("claude-ask-single-80x24", &[3], None, Code::BadRequest),
        ("codex-question-notes-80x24", &[0], None, Code::DraftPresent),
    ] {
        assert!(first_move(name, choices, text) == Err(code), "{name} {choices:?}");
    }
}

#[test]
fn a_prompt_says_when_the_screen_cut_it_short() {
    let mut wrong = Vec::new();
    for (name, recording) in ALL.iter() {
        let Some(prompt) = first_sight(&evidence(recording)).prompt else { continue };
        let scrolls = ["menu-config", "menu-rewind", "codex-menu-model"];
        let cut = ["long", "big", "-40x12", "perm-bash-24x20", "-cut-", "qwen-approval-45x30"];
        if prompt.truncated != cut.iter().chain(&scrolls).any(|part| name.contains(part)) {
            wrong.push(name);
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_draft_is_told_from_a_placeholder() {
    for (name, draft) in [
        ("claude-done-ghost-suggestion-80x24", None),
        ("claude-draft-two-lines-80x24", Some("line one\nline two")),
        ("claude-shell-mode-empty-80x24", Some("!")),
        ("codex-shaded-working-typed-80x24", Some("also check taxes")),
        ("gemini-fresh-80x24", None),
        ("opencode-fresh-80x24", None),
        ("opencode-draft-two-lines-80x24", Some("line one\nline two")),
    ] {
        assert_eq!(first_sight(&recorded(name)).draft.as_deref(), draft, "{name}");
    }
}

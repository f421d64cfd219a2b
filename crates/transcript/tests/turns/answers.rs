//! Questions with the answers that were given.

use std::path::{Path, PathBuf};

use transcript::Transcript;

use crate::recorded::*;

/// The answers of each call that has some, with a dash for a question that has no answer.
fn answers(format: fn(PathBuf) -> Transcript, text: &str) -> Vec<String> {
    let calls = Replay::new(format, text).all().into_iter().filter_map(|message| message.tool);
    let of_call = |call: model::ToolCall| {
        let pairs = call
            .answers
            .iter()
            .map(|pair| format!("{} {}", pair.question, pair.answer.as_deref().unwrap_or("-")));
        pairs.collect::<Vec<_>>().join(" | ")
    };
    calls.map(of_call).filter(|line| !line.is_empty()).collect()
}

#[test]
fn choices_typed_text_and_refusals_are_read_from_each_agent() {
    let both = |first: &str, second: &str| {
        format!("Which database should the cart use? {first} | Should I add tests too? {second}")
    };
    let declined = || both("-", "-");
    assert_eq!(answers(Transcript::Codex, CODEX), [both("Postgres, version 17", "No"), declined()]);
    assert_eq!(answers(Transcript::Gemini, GEMINI), [both("Postgres", "only a few"), declined()]);
    assert_eq!(
        answers(Transcript::Qwen, QWEN),
        [both("Postgres", "only a few, please"), declined()]
    );
    // A form's fields are in the order of their keys.
    let form = |db, name, tests| both(&format!("{db} | What is the shop called? {name}"), tests);
    assert_eq!(
        answers(Transcript::Copilot, COPILOT),
        [form("Postgres", "Pears, etc", "Yes"), form("-", "-", "-"), form("-", "-", "-")]
    );
    let claude = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lines/claude.jsonl");
    assert_eq!(
        answers(Transcript::Claude, &std::fs::read_to_string(claude).unwrap()),
        ["Which database should the shop use? PostgreSQL"]
    );
}

#[test]
fn an_open_question_has_no_answers() {
    assert_eq!(answers(Transcript::Qwen, up_to(QWEN, "functionCall")), [""; 0]);
}

#[test]
fn codexs_question_in_passing_shows_once_and_its_answer_in_words() {
    let messages = Replay::new(Transcript::Codex, CODEX).all();
    let texts = messages.iter().map(|message| message.text.as_str());
    assert_eq!(
        texts
            .filter(|text| text.contains("Which db?") || text.contains("async"))
            .collect::<Vec<_>>(),
        ["Which db?\n- SQLite\n- Postgres\n\nName?", "Which db?\n→ Postgres"]
    );
}

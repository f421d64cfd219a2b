//! The receipts of earlier turns, on a page of messages.

use std::{fs, io::Write};

use model::{Conversation, Message, PageCursor};
use serde_json::json;
use transcript::Transcript;

use crate::lines::*;

/// A line such as `test it < tests passed` for each message that has a receipt.
fn receipts(page: &Conversation) -> Vec<String> {
    let receipt = |message: &Message| {
        Some(format!("{} < {}", message.text, message.previous_turn.as_ref()?.summary()))
    };
    page.messages.iter().filter_map(receipt).collect()
}

fn since(page: &Conversation) -> PageCursor {
    PageCursor { since: Some(page.resume), ..PageCursor::default() }
}

#[test]
fn a_request_has_the_whole_receipt_of_the_turn_before_wherever_a_page_starts() {
    let (_home, path) = new_file();
    let transcript = Transcript::Claude(path.clone());
    append(&path, &[user("write")]);
    for number in 0..100 {
        let input = json!({"file_path": format!("/shop/{number}.js"), "content": "a"});
        append(&path, &call(&number.to_string(), "Write", input, false));
    }
    let written = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&written), [""; 0]);

    append(&path, &[user("talk"), answer("Hello."), user("test")]);
    append(&path, &test_run("t", true));
    append(&path, &[user("again")]);
    let expected = ["talk < 100 files, +100 −0 (partial)", "test < ", "again < tests failed"];
    assert_eq!(receipts(&transcript.read(&since(&written)).unwrap()), expected);
    assert_eq!(receipts(&transcript.read(&PageCursor::default()).unwrap()), expected);

    append(&path, &vec![answer("More."); 60]);
    let last = transcript.read(&PageCursor::default()).unwrap();
    let before = PageCursor { before: Some(last.start), ..PageCursor::default() };
    assert_eq!(receipts(&last), [""; 0]);
    assert_eq!(receipts(&transcript.read(&before).unwrap()), expected);
}

#[test]
fn a_slash_command_gets_the_receipt_only_once_it_has_started_a_turn() {
    let (_home, path) = new_file();
    let transcript = Transcript::Claude(path.clone());
    append(&path, &[user("test it")]);
    append(&path, &test_run("1", false));
    append(
        &path,
        &[
            json!({"type": "system", "subtype": "turn_duration"}),
            user("<command-name>/context</command-name>"),
            user("<local-command-stdout>12% used</local-command-stdout>"),
            user("<command-name>/review</command-name>"),
        ],
    );
    let shown = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&shown), [""; 0]);
    append(&path, &[answer("Fine.")]);
    assert_eq!(receipts(&transcript.read(&since(&shown)).unwrap()), ["/review < tests passed"]);
}

#[test]
fn a_rewound_turn_s_receipt_goes_with_it() {
    let (_home, path) = new_file();
    let [run, failed] = test_run("1", true);
    let [rerun, passed] = test_run("2", false);
    append(
        &path,
        &[
            linked("a", None, user("test it")),
            linked("b", Some("a"), run),
            linked("c", Some("b"), failed),
            linked("d", Some("c"), user("dropped")),
            linked("e", Some("d"), rerun),
            linked("f", Some("e"), passed),
            linked("g", Some("c"), user("instead")),
        ],
    );
    let page = Transcript::Claude(path).read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&page), ["instead < tests failed"]);
}

#[test]
fn a_message_that_steers_codex_does_not_split_its_receipt() {
    let (_home, path) = new_file();
    let transcript = Transcript::Codex(path.clone());
    let mark = |name: &str| codex(json!({"type": name}));
    let said = |text: &str| codex(json!({"type": "user_message", "message": text}));
    append(&path, &[mark("task_started")]);
    for file in ["a", "b", "c"] {
        let changes = json!({file: {"type": "add", "content": "new"}});
        let item =
            json!({"type": "FileChange", "id": file, "status": "completed", "changes": changes});
        append(&path, &[said(file), codex(json!({"type": "item_completed", "item": item}))]);
    }
    append(&path, &[mark("task_complete"), mark("task_started")]);
    let shown = transcript.read(&PageCursor::default()).unwrap();
    assert_eq!(receipts(&shown), [""; 0]);
    append(&path, &[said("next")]);
    assert_eq!(receipts(&transcript.read(&since(&shown)).unwrap()), ["next < 3 files, +3 −0"]);
}

#[test]
fn a_turn_whose_start_is_out_of_reach_gets_no_receipt() {
    let (_home, path) = new_file();
    append(&path, &[user("lint and test")]);
    append(&path, &call("1", "Bash", json!({"command": "npm run lint"}), true));
    let mut file = fs::File::options().append(true).open(&path).unwrap();
    file.write_all(("x".repeat(1024 * 1024) + "\n").repeat(17).as_bytes()).unwrap();
    append(&path, &test_run("2", false));
    append(&path, &[user("next")]);
    let page = Transcript::Claude(path).read(&PageCursor::default()).unwrap();
    assert_eq!((page.messages.len(), receipts(&page)), (2, vec![]));
}

//! Copilot CLI, Gemini CLI and Qwen Code, older Codex, and lines that are hard to parse.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use model::{Message, PageCursor, Role, Timestamp, Tone};
use serde_json::json;
use transcript::{
    Transcript,
    find::{self, Found},
};

const ID: &str = "b924f4a9-e882-42e6-90ae-f29b4b2c3551";

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("{text}\n")).unwrap();
    path
}

fn read(format: fn(PathBuf) -> Transcript, text: &str) -> Vec<Message> {
    let folder = tempfile::tempdir().unwrap();
    format(write(folder.path(), "a.jsonl", text)).read(&PageCursor::default()).unwrap().messages
}

#[test]
fn the_same_three_turns_are_read_from_each_agent() {
    for (format, text) in [
        (Transcript::Copilot as fn(_) -> _, include_str!("lines/copilot.jsonl")),
        (Transcript::Gemini, include_str!("lines/gemini.jsonl")),
        (Transcript::Qwen, include_str!("lines/qwen.jsonl")),
    ] {
        let messages = read(format, text.trim_end());
        let said: Vec<_> =
            messages.iter().map(|message| (message.role, message.text.as_str())).take(6).collect();
        let expected = [
            (Role::User, "hello there"),
            (
                Role::Assistant,
                "The cart total is computed in `cart.py`. Nothing else needs to change.",
            ),
            (Role::User, "run shell"),
            (Role::Tool, "Shell touch deploy.lock && echo locked"),
            (Role::Assistant, "Done. The change is in place and the tests pass."),
            (Role::User, "http 400"),
        ];
        assert_eq!(said, expected);
        assert!(messages[3].tool.as_ref().unwrap().output.as_ref().unwrap().contains("locked"));
        assert!(messages[6].tone == Tone::Error && messages[6].text.contains("Invalid request"));
    }
}

#[test]
fn gemini_shows_what_was_typed_and_not_what_was_rewound() {
    let typed = json!({"text": "explain @cart.py"});
    let lines = [
        json!({"id": "a", "type": "user", "content": [typed, {"text": "def total"}], "displayContent": [typed]}),
        json!({"id": "b", "type": "gemini", "content": "It adds."}),
        json!({"id": "c", "type": "user", "content": [{"text": "remove it"}]}),
        json!({"id": "d", "type": "gemini", "content": "It is gone."}),
        json!({"$rewindTo": "c"}),
        json!({"id": "e", "type": "user", "content": [{"text": "test it"}]}),
    ];
    let messages = read(Transcript::Gemini, &lines.map(|line| line.to_string()).join("\n"));
    let said: Vec<_> = messages.iter().map(|message| message.text.as_str()).collect();
    assert_eq!(said, ["explain @cart.py", "It adds.", "test it"]);
}

#[test]
fn an_old_codex_thread_has_its_messages() {
    let line =
        |kind, text| json!({"type": "event_msg", "payload": {"type": kind, "message": text}});
    let text = format!("{}\n{}", line("user_message", "hi"), line("agent_message", "Hello."));
    let said: Vec<_> = read(Transcript::Codex, &text)
        .into_iter()
        .map(|message| (message.role, message.text))
        .collect();
    assert_eq!(said, [(Role::User, "hi".into()), (Role::Assistant, "Hello.".into())]);
}

#[test]
fn half_an_emoji_does_not_drop_its_message() {
    let line = r#"{"type":"user","message":{"content":"a\ud83d b\ude00 \ud83d\ude00 \\ud83d"}}"#;
    assert_eq!(read(Transcript::Claude, line)[0].text, "a\u{fffd} b\u{fffd} 😀 \\ud83d");
}

#[test]
fn copilot_is_found_by_its_one_lock_if_that_is_newer_than_its_process() {
    let (home, minute) = (tempfile::tempdir().unwrap(), Duration::from_secs(60));
    let found = |pid| find::copilot(home.path(), pid, SystemTime::now() - minute);
    write(home.path(), "session-state/one/inuse.7.lock", "7");
    assert_eq!(found(7), Found::NotYet);
    let own = write(home.path(), "session-state/one/events.jsonl", "");
    assert_eq!(found(7), Found::Certain(Transcript::Copilot(own)));
    assert_eq!(found(8), Found::Unknown);
    assert_eq!(find::copilot(home.path(), 7, SystemTime::now() + minute), Found::Unknown);
    write(home.path(), "session-state/two/inuse.7.lock", "7");
    assert_eq!(found(7), Found::Unknown);
}

#[test]
fn qwen_is_found_by_a_session_file_that_is_newer_than_its_process() {
    let (home, minute) = (tempfile::tempdir().unwrap(), Duration::from_secs(60));
    write(home.path(), "sessions/7.json", &json!({"sessionId": ID}).to_string());
    let own = write(home.path(), &format!("projects/-shop/chats/{ID}.jsonl"), "");
    let found = |started| find::qwen(home.path(), home.path(), 7, started);
    assert_eq!(found(SystemTime::now() - minute), Found::Certain(Transcript::Qwen(own)));
    assert_eq!(found(SystemTime::now() + minute), Found::Unknown);
}

#[test]
fn gemini_is_found_only_while_it_is_alone_in_its_project() {
    let (home, started) =
        (tempfile::tempdir().unwrap(), SystemTime::now() - Duration::from_secs(60));
    let found = || find::gemini(home.path(), Path::new("/shop"), started);
    let chat = |name, began| {
        write(
            home.path(),
            &format!("tmp/shop/chats/{name}.jsonl"),
            &json!({"startTime": began}).to_string(),
        )
    };
    write(home.path(), "projects.json", r#"{"projects": {"/shop": "shop"}}"#);
    chat("one", Timestamp(0));
    assert_eq!(found(), Found::Unknown, "it is older than the process");
    let own = chat("one", Timestamp::now());
    assert_eq!(found(), Found::Certain(Transcript::Gemini(own.clone())));
    let earlier = |used| {
        let lines = [json!({"$set": {"lastUpdated": used}}), json!({"$set": {"summary": "A fix"}})];
        write(home.path(), "tmp/shop/chats/earlier.jsonl", &format!("{}\n{}\n", lines[0], lines[1]))
    };
    earlier(Timestamp::now());
    assert_eq!(found(), Found::Unknown, "an earlier conversation was resumed");
    earlier(Timestamp(0));
    assert_eq!(found(), Found::Certain(Transcript::Gemini(own)), "it only got its summary");
    chat("two", Timestamp::now());
    assert_eq!(found(), Found::Unknown);
}

//! Rewinds, queues, and how messages and calls are marked.

use model::{CallStatus, PageCursor};
use serde_json::json;
use transcript::Transcript;

use crate::lines::*;

fn texts(transcript: &Transcript, cursor: &PageCursor) -> Vec<String> {
    let messages = transcript.read(cursor).expect("it is readable").messages;
    messages
        .into_iter()
        .map(
            |message| {
                if message.queued { format!("queued {}", message.text) } else { message.text }
            },
        )
        .collect()
}

#[test]
fn a_rewound_command_goes_with_its_turn() {
    let (_home, path) = new_file();
    append(
        &path,
        &[
            linked("a", None, user("first")),
            linked("b", Some("a"), user("<command-name>/review</command-name>")),
            linked("c", Some("b"), answer("dropped")),
            linked("d", Some("a"), user("instead")),
        ],
    );
    assert_eq!(texts(&Transcript::Claude(path), &PageCursor::default()), ["first", "instead"]);
}

#[test]
fn a_rewound_turn_goes_and_what_came_before_a_compaction_stays() {
    let (_home, path) = new_file();
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    append(
        &path,
        &[
            linked("a", None, user("first")),
            linked("b", None, boundary),
            linked("c", Some("lost"), user("kept")),
            linked("d", Some("c"), answer("yes")),
            linked("e", Some("d"), user("dropped")),
            linked("f", Some("e"), answer("dropped too")),
        ],
    );
    let transcript = Transcript::Claude(path.clone());
    let before = transcript.read(&PageCursor::default()).unwrap();
    append(
        &path,
        &[linked("g", Some("d"), user("stopped")), linked("h", Some("d"), user("instead"))],
    );
    assert_eq!(
        texts(&transcript, &PageCursor::default()),
        ["first", "Compacted", "kept", "yes", "instead"]
    );

    let newer = transcript
        .read(&PageCursor { since: Some(before.resume), ..PageCursor::default() })
        .unwrap();
    assert_eq!(newer.start, before.messages[4].at, "a reader is told to replace all from there on");
}

#[test]
fn a_message_is_queued_until_the_agent_takes_it_up() {
    let (_home, path) = new_file();
    let queue = |operation: &str, content: &str| json!({"type": "queue-operation", "operation": operation, "content": content});
    append(&path, &[user("work"), queue("enqueue", "one"), queue("enqueue", "two")]);
    let transcript = Transcript::Claude(path.clone());
    assert_eq!(texts(&transcript, &PageCursor::default()), ["work", "queued one", "queued two"]);

    let since = Some(transcript.read(&PageCursor::default()).unwrap().resume);
    append(&path, &[queue("dequeue", ""), user("one")]);
    assert_eq!(
        texts(&transcript, &PageCursor { since, ..PageCursor::default() }),
        ["one", "queued two"]
    );
}

#[test]
fn pastes_and_teammates_reports_lose_their_tags() {
    let (_home, path) = new_file();
    let report = |body: &str| {
        format!("<teammate-message teammate_id=\"builder\">\n{body}\n</teammate-message>")
    };
    append(
        &path,
        &[
            user("\n\n<pasted_content id=\"3fbd\">\none\ntwo\n</pasted_content id=\"3fbd\">\n"),
            user(&format!(
                "A message:\n{}\n{}",
                report("It builds."),
                report(r#"{"type":"idle_notification"}"#)
            )),
        ],
    );
    let expected = ["one\ntwo", "From builder: It builds.", "builder has finished"];
    assert_eq!(texts(&Transcript::Claude(path), &PageCursor::default()), expected);
}

#[test]
fn codex_carries_on_from_the_kept_part_of_an_earlier_rollout() {
    const THREAD: &str = "01969603-ca00-7f83-a05f-d9a28f8e2f73";
    const REWIND: &str = "01969603-ca00-7603-a5a4-11ba005e3cc5";
    let home = tempfile::tempdir().unwrap();
    let said = |text: &str| codex(json!({"type": "user_message", "message": text}));
    let first = home.path().join(format!("sessions/2025/05/03/rollout-1-{THREAD}.jsonl"));
    append(&first, &[said("kept")]);
    let base = json!({"thread_id": THREAD, "end_byte_offset": first.metadata().unwrap().len()});
    append(&first, &[said("dropped")]);
    let second = home.path().join(format!("sessions/2025/05/09/rollout-2-{THREAD}_{REWIND}.jsonl"));
    append(&second, &[codex(json!({"history_base": base})), said("new")]);
    append(
        &home.path().join("session_index.jsonl"),
        &[json!({"id": THREAD, "thread_name": "Cart"})],
    );

    let transcript = Transcript::Codex(second);
    let found = transcript::find::codex_by_title(home.path(), THREAD);
    assert_eq!(found, transcript::find::Found::Certain(transcript.clone()));
    assert_eq!(texts(&transcript, &PageCursor::default()), ["kept", "new"]);
    assert_eq!(
        (transcript.conversation_id(), transcript.title().unwrap()),
        (THREAD.into(), "Cart".into())
    );
}

#[test]
fn a_codex_command_is_marked_as_it_ended() {
    let (_home, path) = new_file();
    let outputs = [
        ("Process exited with code 0\nOutput:\n1 failed", Some(CallStatus::Done)),
        ("Wall time: 0 seconds\nProcess exited with code 2\nOutput:\n", Some(CallStatus::Failed)),
        ("Wall time: 5.7 seconds\naborted by user", Some(CallStatus::Stopped)),
        ("exec command rejected by user", Some(CallStatus::Denied)),
        ("Process running with session ID 4\nOutput:\n", Some(CallStatus::Background)),
    ];
    for (id, (output, _)) in outputs.iter().enumerate() {
        append(
            &path,
            &[
                codex(
                    json!({"type": "function_call", "call_id": id.to_string(), "arguments": r#"{"cmd":"ls"}"#}),
                ),
                codex(
                    json!({"type": "function_call_output", "call_id": id.to_string(), "output": output}),
                ),
            ],
        );
    }
    let messages = Transcript::Codex(path).read(&PageCursor::default()).unwrap().messages;
    let statuses: Vec<_> =
        messages.into_iter().map(|message| message.tool.unwrap().status).collect();
    assert_eq!(statuses, outputs.map(|(_, status)| status));
}

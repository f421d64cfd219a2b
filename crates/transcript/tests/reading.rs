//! `lines/` has real transcripts of scripted turns, without the lines and fields that are skipped.

use std::{fs, io::Write, path::Path};

use model::{Conversation, Message, PageCursor, Tone};
use serde_json::json;
use tempfile::NamedTempFile;
use transcript::Transcript;

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lines").join(name)
}

fn outline(messages: &[Message]) -> Vec<String> {
    let line = |message: &Message| {
        let tone = if message.tone == Tone::Normal {
            String::new()
        } else {
            format!(" {:?}", message.tone)
        };
        format!("{:?}{tone}: {}", message.role, message.text)
    };
    messages.iter().map(line).collect()
}

fn said(text: &str) -> String {
    format!("{}\n", json!({"type": "user", "message": {"content": text}}))
}

fn read(file: &NamedTempFile, cursor: PageCursor) -> Conversation {
    Transcript::Claude(file.path().into()).read(&cursor).expect("it is readable")
}

#[test]
fn claudes_turns_are_read_as_a_person_saw_them() {
    let page = Transcript::Claude(fixture("claude.jsonl")).read(&PageCursor::default()).unwrap();
    let all_set = "Assistant: All set. The change is in place.";
    let expected = [
        "User: edit the cart",
        "Tool: Read cart.js",
        "Tool: Edit cart.js",
        all_set,
        "User: make a folder",
        "Assistant: I'll create the folder.",
        "Tool Error: Bash mkdir -p build && touch build/out.txt",
        "Assistant Note: Interrupted",
        "User: [Image #1] say hello",
        "Assistant: Hello! The shop project looks fine.",
        "User: run a bad command",
        "Tool Error: Bash ls /home/me/shop/missing",
        "Assistant: That folder does not exist.",
        "User: queued while busy",
        "Assistant: Noted.",
        "User: http 400",
        "Assistant Error: API Error: 400 messages: something is wrong",
        "User: !echo hi",
        "Tool: Output",
        "Assistant: Noted.",
        "User: write a readme",
        "Tool: Write NOTES.md",
        all_set,
        "User: ask one",
        "Tool: AskUserQuestion Which database should the shop use?",
        all_set,
        "Assistant Note: Compacted",
        "User: /compact",
        "Assistant Note: Compacted (ctrl+o to see full summary)",
    ];
    assert_eq!(outline(&page.messages), expected);
    let tool = |index: usize| page.messages[index].tool.clone().unwrap();
    assert!(tool(2).input.contains("@@ -1 +1 @@\n function total(items) {\n-  return 0;\n+"));
    assert_eq!(tool(6).output.unwrap(), "Denied");
    assert!(tool(11).output.unwrap().contains("No such file"));
}

#[test]
fn codexs_turns_are_read_once_each() {
    let page = Transcript::Codex(fixture("codex.jsonl")).read(&PageCursor::default()).unwrap();
    let done = "Assistant: Done. The change is in place and the tests pass.";
    let expected = [
        "User: shell",
        "Tool: Shell touch deploy.lock && echo locked",
        done,
        "User: patch",
        "Tool: Edit discount_1.py",
        done,
        "User: bad command",
        "Tool Error: Shell ls /no/such/dir",
        done,
        "User: http 400",
        r#"Assistant Error: {"error": {"code": 400, "message": "Invalid request"}}"#,
        "User: think",
        "Assistant Note: Interrupted",
        "User: make a plan",
        "Assistant: # Add a cart\n\n1. Add the model\n2. Add tests",
    ];
    assert_eq!(outline(&page.messages), expected);
    assert_eq!(page.messages[1].tool.clone().unwrap().output.unwrap(), "locked");
}

#[test]
fn following_a_file_as_it_is_written_gives_what_one_read_does() {
    let kinds: [(_, fn(_) -> _); 2] =
        [("claude.jsonl", Transcript::Claude), ("codex.jsonl", Transcript::Codex)];
    for (name, kind) in kinds {
        let mut file = NamedTempFile::new().unwrap();
        let transcript = kind(file.path().into());
        let (mut seen, mut since, mut pending) = (Vec::<Message>::new(), 0, 0);
        // Pieces of this size end in the middle of lines, and of characters.
        for piece in fs::read(fixture(name)).unwrap().chunks(97) {
            file.write_all(piece).unwrap();
            let news = transcript
                .read(&PageCursor { since: Some(since), ..PageCursor::default() })
                .unwrap();
            seen.retain(|message| message.at < news.start);
            seen.extend(news.messages);
            since = news.resume;
            assert_eq!(seen, transcript.read(&PageCursor::default()).unwrap().messages);
            pending += seen
                .iter()
                .flat_map(|message| &message.tool)
                .filter(|tool| tool.output.is_none())
                .count();
        }
        assert!(pending > 0, "a call is shown before its outcome");
    }
}

#[test]
fn pages_join_up_across_lines_that_are_unknown_broken_or_huge() {
    let mut file = NamedTempFile::new().unwrap();
    for number in 0..200 {
        let noise = match number {
            70 => vec![b'x'; 40 << 20],
            _ if number % 7 == 0 => {
                b"{\"type\":\"user\",\"message\":{\"content\":\"\xff cut".into()
            }
            _ => json!({"type": "new", "blob": "y".repeat(number * 100)}).to_string().into(),
        };
        file.write_all(&[said(&number.to_string()).as_bytes(), &noise, b"\r\n"].concat()).unwrap();
    }
    let mut page = read(&file, PageCursor::default());
    assert_eq!(page.messages.len(), 40);
    let mut texts = outline(&page.messages);
    while page.start > 0 {
        page = read(&file, PageCursor { before: Some(page.start), ..PageCursor::default() });
        texts.splice(..0, outline(&page.messages));
    }
    assert_eq!(texts, (0..200).map(|number| format!("User: {number}")).collect::<Vec<_>>());
}

#[test]
fn the_last_page_of_a_terabyte_is_read_without_the_rest() {
    let file = NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let mut end = fs::File::options().append(true).open(&file).unwrap();
    write!(end, "\n{}", said("hello")).unwrap();
    assert_eq!(outline(&read(&file, PageCursor::default()).messages), ["User: hello"]);
}

#[test]
fn a_place_in_another_conversation_is_ignored() {
    let mut file = NamedTempFile::new().unwrap();
    write!(file, "{}{}", said("one"), said("two")).unwrap();
    let since = Some(said("one").len() as u64);
    let page = read(&file, PageCursor { id: Some("cleared".into()), since, before: None });
    assert_eq!(outline(&page.messages), ["User: one", "User: two"]);
}

#[test]
fn a_huge_message_keeps_its_ends_and_says_what_is_missing() {
    let mut file = NamedTempFile::new().unwrap();
    write!(file, "{}", said(&format!("first{}last", "继".repeat(100_000)))).unwrap();
    let text = &read(&file, PageCursor::default()).messages[0].text;
    assert!(text.starts_with("first") && text.ends_with("last") && text.len() < 140_000);
    assert!(text.contains("bytes left out"));
}

//! How turns end and are rewound in Copilot CLI, Gemini CLI and Qwen Code.

use std::{fs, path::PathBuf};

use model::TurnOutcome::{Done, Failed, Interrupted};
use serde_json::json;
use transcript::{Follower, Transcript};

use crate::recorded::*;

/// Each request, with a letter for the outcome after each line of its turn. A dot is no outcome.
fn outcomes(format: fn(PathBuf) -> Transcript, text: &str) -> Vec<String> {
    let (mut replay, mut turns, mut started) = (Replay::new(format, ""), Vec::new(), None);
    for line in text.split_inclusive('\n') {
        let summary = replay.add(line);
        let Some(turn) = summary.turn() else { continue };
        if std::mem::replace(&mut started, turn.started_at) != turn.started_at {
            turns.push(format!("{} ", turn.request));
        }
        turns.last_mut().expect("a turn has started").push(match summary.outcome() {
            None => '.',
            Some(Done) => 'D',
            Some(Failed) => 'F',
            Some(Interrupted) => 'I',
        });
    }
    turns
}

#[test]
fn copilots_turn_is_done_after_a_response_without_calls() {
    let expected = [
        "hello ...D",
        "two questions .........D",
        "two questions ........D",
        "two questions ........D",
        "shell ..........D",
        "bad command and shell ........I",
        "sleep .........",
        "slow ..I",
        // A command in the background ends, and sends the agent back to work.
        "think ...DD.....D",
        "http 400 hello one hello two ...F",
    ];
    assert_eq!(outcomes(Transcript::Copilot, COPILOT), expected);
    let steps = steps(&Replay::new(Transcript::Copilot, COPILOT).all());
    assert!(steps.contains(&"Shell ls /no/such/dir: Denied".to_owned()), "{steps:?}");
}

#[test]
fn geminis_turn_is_done_after_words_without_calls() {
    let expected = [
        "two questions .....D",
        "two questions ....I",
        "shell .....D",
        "bad command and shell ....I",
        "sleep ....IIII",
        "slow .I",
        "think .II",
        "http 400 ..FF",
        "hello one .D",
        "hello two .D",
        // The rewind leads back to this turn.
        "hello one D",
    ];
    assert_eq!(outcomes(Transcript::Gemini, GEMINI), expected);
    let expected = [
        "> bad command and shell",
        "Shell ls /no/such/dir: Denied",
        "> sleep",
        "Shell sleep 25: Stopped",
        "> slow",
        "> think",
        "> http 400",
        "> hello one",
    ];
    assert_eq!(steps(&Replay::new(Transcript::Gemini, GEMINI).all())[6..], expected);
}

#[test]
fn geminis_words_before_a_call_end_no_turn() {
    let message = json!({"id": "b", "type": "gemini", "model": "m", "content": "I'll look."});
    for status in ["scheduled", "success"] {
        let mut with_call = message.clone();
        with_call["toolCalls"] = json!([{"id": "c", "name": "glob", "status": status}]);
        let text = format!("{}{message}\n{with_call}\n", up_to(GEMINI, "two questions"));
        assert_eq!(Replay::new(Transcript::Gemini, &text).summary().outcome(), None);
    }
}

#[test]
fn a_gemini_that_does_not_announce_its_calls_is_never_done() {
    let (_context, rest) = up_to(GEMINI, "Done. The change").split_once('\n').unwrap();
    let old = format!("{}\n{rest}", json!({"$set": {"messages": []}}));
    assert_eq!(Replay::new(Transcript::Gemini, &old).summary().outcome(), None);
}

#[test]
fn qwens_turn_is_done_only_after_a_whole_response_without_calls() {
    let expected = [
        "two questions ......D",
        "two questions ....I",
        "shell ......D",
        "1slow .I",
        // A stop before any answer leaves no line.
        "1slowthink .",
        "http 400 .F",
    ];
    assert_eq!(outcomes(Transcript::Qwen, QWEN), expected);
    assert_eq!(outcomes(Transcript::Qwen, QWEN_REWIND).last().unwrap(), "http 429 ...");
}

#[test]
fn qwens_rewound_turns_leave_the_page_and_the_card() {
    let rewound = up_to(QWEN_REWIND, r#""subtype":"rewind""#);
    let before = &rewound[..=rewound.trim_end().rfind('\n').unwrap()];
    let mut replay = Replay::new(Transcript::Qwen, before);
    assert_eq!(replay.summary().turn().unwrap().request, "hello three");

    let summary = replay.add(&rewound[before.len()..]);
    assert_eq!((&*summary.turn().unwrap().request, summary.outcome()), ("hello one", Some(Done)));
    assert_eq!(steps(&replay.shown), ["> hello one"]);
    let mut newcomer = Follower::new(replay.transcript.clone());
    newcomer.catch_up().unwrap();
    assert_eq!(newcomer.summary().turn(), replay.summary().turn());

    replay.add(up_to(&QWEN_REWIND[rewound.len()..], "hello four"));
    assert_eq!(steps(&replay.shown), ["> hello one", "> hello four"]);
}

#[test]
fn a_rewind_to_the_start_leaves_no_turn_and_no_title() {
    let mut replay = Replay::new(Transcript::Qwen, up_to(QWEN_REWIND, "Nothing else"));
    let rewind = json!({"uuid": "r", "parentUuid": null, "type": "system", "subtype": "rewind"});
    let summary = replay.add(&format!("{rewind}\n"));
    assert_eq!((summary.turn(), summary.title()), (None, None));
    assert_eq!(replay.shown, []);
}

#[test]
fn copilots_rewind_is_noticed_even_if_the_new_file_has_outgrown_the_old() {
    let old = up_to(COPILOT, "two questions");
    let kept = up_to(COPILOT, "assistant.turn_end");
    let mut replay = Replay::new(Transcript::Copilot, old);
    let note =
        json!({"type": "session.info", "data": {"infoType": "rewind", "message": "Rewound."}});
    let next = json!({"type": "user.message", "data": {"content": "a longer request ".repeat(9)}});
    let new = replay.transcript.path().with_extension("new");
    fs::write(&new, format!("{kept}{note}\n{next}\n")).unwrap();
    fs::rename(&new, replay.transcript.path()).unwrap();

    assert!(replay.add("").turn().unwrap().request.starts_with("a longer request"));
    let texts: Vec<_> = replay.shown.iter().map(|message| &message.text[..5]).collect();
    assert_eq!(texts, ["hello", "The c", "Rewou", "a lon"]);
}

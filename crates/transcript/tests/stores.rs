//! OpenCode and Kilo, on stores with the rows that the real programs wrote.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use model::{CallStatus, Conversation, Message, PageCursor, Role, Tone, TurnOutcome};
use rusqlite::{Connection, params};
use serde_json::json;
use tempfile::TempDir;
use transcript::{
    Follower, Transcript,
    find::Found,
    opencode::{self, Terminal},
};

const OPENCODE: &str = include_str!("stores/opencode.sql");
const KILO: &str = include_str!("stores/kilo.sql");
const SHOP: &str = "/home/dev/shop";
const TITLE: &str = "OC | Fix cart total";
const ANSWER: &str = "     The cart total is computed in cart.py. Nothing else needs to change.";

/// A store that its agent has open.
struct Store {
    agent: Connection,
    path: PathBuf,
    /// The long conversation, its subagent's, and the one that was stopped before any answer.
    sessions: [String; 3],
    folder: TempDir,
}

impl Store {
    fn new(rows: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("a ?#%41 ü").tempdir().unwrap();
        let path = folder.path().join("opencode.db");
        let agent = Connection::open(&path).unwrap();
        agent.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
        agent.execute_batch(rows).unwrap();
        let sessions = column(&agent, "SELECT id FROM session ORDER BY time_created");
        Self { agent, path, sessions: sessions.try_into().unwrap(), folder }
    }

    fn transcript(&self) -> Transcript {
        Transcript::OpenCode(self.path.clone(), self.sessions[0].clone())
    }

    fn run(&self, statements: &str) {
        self.agent.execute_batch(statements).unwrap();
    }

    /// The id and the time of the message with this text.
    fn message(&self, text: &str) -> (String, i64) {
        let query = "SELECT message.id, message.time_created FROM message JOIN part
            ON message_id = message.id WHERE part.data ->> 'text' = ?1";
        self.agent.query_row(query, [text], |row| row.try_into()).unwrap()
    }

    /// Deletes the request with this text and all after it, as the agent does after `/undo`.
    fn drop_from(&self, text: &str) {
        let time = self.message(text).1;
        self.run(&format!("DELETE FROM message WHERE time_created >= {time}"));
        self.run("UPDATE session SET revert = NULL");
    }

    fn undo_from(&self, text: &str) {
        let revert = json!({"messageID": self.message(text).0});
        self.run(&format!("UPDATE session SET revert = '{revert}'"));
    }

    /// Adds a request with no answer, after all that the store has.
    fn ask(&self, session: &str, text: &str) {
        let query = "SELECT max(time_created) + 60000 FROM message WHERE session_id = ?1";
        let time: i64 = self.agent.query_row(query, [session], |row| row.get(0)).unwrap();
        let (id, info) = (format!("{session}{time}"), json!({"role": "user"}).to_string());
        let part = json!({"type": "text", "text": text}).to_string();
        let insert = |query, data| self.agent.execute(query, params![id, session, time, data]);
        insert("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", info).unwrap();
        insert("INSERT INTO part VALUES (?1, ?1, ?2, ?3, ?3, ?4)", part).unwrap();
    }

    /// Makes the last step of the long conversation one that has not ended.
    fn reopen_last_step(&self) {
        self.run(&format!(
            "UPDATE message SET data = json_remove(data, '$.time.completed', '$.finish', '$.error')
             WHERE id = (SELECT max(id) FROM message
                 WHERE session_id = '{}' AND data ->> 'role' = 'assistant')",
            self.sessions[0]
        ));
    }

    /// The index of the session that a pane shows, with these rows above its input box.
    fn shown(&self, title: &str, rows: &[&str], arguments: &[&str]) -> Option<usize> {
        match self.find(title, rows, arguments) {
            Found::Certain(found) => {
                Some(self.sessions.iter().position(|id| *id == found.conversation_id()).unwrap())
            }
            Found::Unknown => None,
            Found::NotYet => panic!("the agent has left its start page"),
        }
    }

    fn find(&self, title: &str, rows: &[&str], arguments: &[&str]) -> Found {
        // The draft is a request of one session, which must not count.
        let screen = format!("{}\n\n  ┃\n  ┃  think\n  ┃\n  ╹▀▀▀▀\n  ~/shop", rows.join("\n"));
        let arguments: Vec<String> = arguments.iter().map(|word| word.to_string()).collect();
        let terminal = Terminal {
            title_prefix: "OC | ",
            plain_title: "OpenCode",
            title,
            screen: &screen,
            directory: Path::new(SHOP),
            arguments: &arguments,
            has_store_open: arguments.first().is_none_or(|program| program != "wrapper"),
        };
        opencode::find(&self.path, &terminal)
    }

    fn rename(&self, session: usize, title: &str) {
        let query = "UPDATE session SET title = ?1, time_updated = 0 WHERE id = ?2";
        self.agent.execute(query, [title, &self.sessions[session]]).unwrap();
    }
}

fn column(store: &Connection, query: &str) -> Vec<String> {
    let mut query = store.prepare(query).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn last_page(transcript: &Transcript) -> Conversation {
    transcript.read(&PageCursor::default()).unwrap()
}

fn whole(transcript: &Transcript) -> Vec<Message> {
    let mut page = last_page(transcript);
    while page.start > 0 {
        let cursor = PageCursor { before: Some(page.start), ..PageCursor::default() };
        let older = transcript.read(&cursor).unwrap();
        (page.messages, page.start) = ([older.messages, page.messages].concat(), older.start);
    }
    page.messages
}

/// Brings `shown` up to date as the app does, and checks it against a fresh read.
fn refresh(transcript: &Transcript, shown: &mut Conversation) {
    let cursor = PageCursor { since: Some(shown.resume), ..PageCursor::default() };
    let newer = transcript.read(&cursor).unwrap();
    assert!(newer.start <= shown.resume);
    shown.messages.retain(|message| message.at < newer.start);
    shown.messages.extend(newer.messages);
    shown.resume = newer.resume;
    assert_eq!(shown.messages, whole(transcript));
}

fn caught_up(transcript: &Transcript) -> Follower {
    let mut follower = Follower::new(transcript.clone());
    follower.catch_up().unwrap();
    follower
}

#[test]
fn both_agents_stores_give_the_conversation() {
    for rows in [OPENCODE, KILO] {
        let store = Store::new(rows);
        let messages = whole(&store.transcript());
        let texts = |wanted: fn(&Message) -> bool| -> Vec<&str> {
            messages.iter().filter(|message| wanted(message)).map(|one| &*one.text).collect()
        };
        assert_eq!(
            texts(|message| message.role == Role::User).join(", "),
            "hello there, run shell, patch it, round the total, hand over, bad command, \
             run shell again, ask me, stream slowly, queued one, sleep, http 400, instead, /compact"
        );
        assert_eq!(
            texts(|message| message.role == Role::Assistant && message.tone != Tone::Normal),
            ["Interrupted", "Interrupted", "Invalid request", "Compacted"]
        );
        let calls = messages.iter().filter_map(|one| Some((&*one.text, one.tool.as_ref()?.status)));
        assert_eq!(
            calls.collect::<Vec<_>>(),
            [
                ("Shell touch deploy.lock && echo locked", Some(CallStatus::Done)),
                ("Write discount_1.py", Some(CallStatus::Done)),
                ("Edit cart.py", Some(CallStatus::Done)),
                ("task Find the total", Some(CallStatus::Done)),
                ("Shell ls /no/such/dir", Some(CallStatus::Failed)),
                ("Shell touch deploy.lock && echo locked", Some(CallStatus::Denied)),
                ("question Which database should the cart use?", Some(CallStatus::Done)),
                ("Shell sleep 25", Some(CallStatus::Stopped)),
                ("Shell echo mine", None),
            ]
        );
        let receipt = |before: &str| {
            let request = messages.iter().find(|message| message.text == before).unwrap();
            request.previous_turn.clone().unwrap()
        };
        let edited = &receipt("hand over").files[0];
        assert_eq!((&*edited.path, edited.added, edited.removed), ("/home/dev/shop/cart.py", 1, 1));
        assert_eq!(receipt("run shell again").failed_calls, 1);
        assert!(messages.is_sorted_by(|one, next| one.at < next.at));
        assert_eq!(store.transcript().title().unwrap(), "Fix cart total");
    }
}

#[test]
fn the_store_says_how_each_turn_ended() {
    use TurnOutcome::{Done, Failed, Interrupted};

    for rows in [OPENCODE, KILO] {
        let store = Store::new(rows);
        let mut follower = caught_up(&store.transcript());
        assert_eq!(follower.summary().outcome(), Some(Done));
        for (next, request, outcome) in [
            ("The following tool was executed by the user", "http 400", Failed),
            ("http 400", "sleep", Interrupted),
            // The message that was queued in this turn is never answered.
            ("sleep", "stream slowly", Interrupted),
            ("stream slowly", "ask me", Done),
            ("ask me", "run shell again", Interrupted),
            ("run shell again", "bad command", Done),
        ] {
            store.drop_from(next);
            follower.catch_up().unwrap();
            let summary = follower.summary();
            let seen = (&*summary.turn().unwrap().request, summary.outcome());
            assert_eq!(seen, (request, Some(outcome)));
        }
    }
}

#[test]
fn a_store_that_grows_row_by_row_is_followed() {
    let store = Store::new(OPENCODE);
    store.run(
        "CREATE TABLE messages AS SELECT * FROM message; CREATE TABLE parts AS SELECT * FROM part;
         DELETE FROM message",
    );
    let transcript = store.transcript();
    let (mut follower, mut shown) = (caught_up(&transcript), last_page(&transcript));
    let mut activities = Vec::new();
    let own = format!("FROM messages WHERE session_id = '{}'", store.sessions[0]);
    for id in column(&store.agent, &format!("SELECT id {own} ORDER BY id")) {
        let (message, parts) = (format!("id = '{id}'"), format!("message_id = '{id}'"));
        for change in [
            format!(
                "INSERT INTO message SELECT id, session_id, time_created, time_updated,
                 json_remove(data, '$.time.completed', '$.finish', '$.error') {own} AND {message}"
            ),
            format!(
                "INSERT INTO part SELECT id, message_id, session_id, time_created, time_updated,
                 json_replace(data, '$.state.status', 'running') FROM parts WHERE {parts}"
            ),
            format!("REPLACE INTO part SELECT * FROM parts WHERE {parts}"),
            format!("UPDATE message SET data = (SELECT data {own} AND {message}) WHERE {message}"),
        ] {
            store.run(&change);
            refresh(&transcript, &mut shown);
            follower.catch_up().unwrap();
            let (summary, fresh) = (follower.summary(), caught_up(&transcript));
            assert_eq!(summary.turn(), fresh.summary().turn(), "{change}");
            assert_eq!(summary.outcome(), fresh.summary().outcome(), "{change}");
            if let Some(activity) = summary.activity() {
                assert_eq!(summary.outcome(), None);
                activities.push(activity);
            }
        }
    }
    assert_eq!(activities[1..3], ["Editing discount_1.py", "Editing cart.py"]);
    assert_eq!(follower.summary().recent_edits.len(), 2);
}

#[test]
fn a_message_is_queued_while_a_step_is_open() {
    let store = Store::new(OPENCODE);
    store.drop_from("sleep");
    store.reopen_last_step();
    let last = last_page(&store.transcript()).messages.pop().unwrap();
    assert_eq!((&*last.text, last.queued), ("queued one", true));
    let follower = caught_up(&store.transcript());
    let summary = follower.summary();
    assert_eq!((&*summary.turn().unwrap().request, summary.outcome()), ("stream slowly", None));
}

#[test]
fn an_undone_turn_is_dropped_until_it_is_redone() {
    let store = Store::new(OPENCODE);
    let transcript = store.transcript();
    let all = whole(&transcript);
    let mut shown = Conversation { messages: all.clone(), ..last_page(&transcript) };
    let mut follower = caught_up(&transcript);
    let mut last_request = |shown: &mut Conversation| {
        refresh(&transcript, shown);
        follower.catch_up().unwrap();
        follower.summary().turn().unwrap().request.clone()
    };
    for (undone, kept) in [("http 400", "sleep"), ("patch it", "run shell"), ("http 400", "sleep")]
    {
        store.undo_from(undone);
        assert_eq!(last_request(&mut shown), kept);
        assert!(shown.messages.iter().all(|message| message.text != undone));
        assert!(shown.messages.last().unwrap().text.starts_with("Rewound"));
    }
    store.run("UPDATE session SET revert = NULL");
    assert_eq!((&*last_request(&mut shown), &shown.messages), ("instead", &all));

    // No one reads between the undo and the next request, at which the agent deletes the rows.
    store.drop_from("patch it");
    store.ask(&store.sessions[0], "another way");
    assert_eq!(last_request(&mut shown), "another way");
}

#[test]
fn a_title_that_one_session_has_names_that_session() {
    let store = Store::new(OPENCODE);
    store.rename(2, "Rounding: #1 of 🛒 prices in the cart and the checkout");
    assert_eq!(store.shown(TITLE, &[], &[]), Some(0));
    assert_eq!(store.shown("OC | Rounding: #1 of 🛒 prices in the cart…", &[], &[]), Some(2));
    assert_eq!(store.shown("OC | Find the total (@general subagent)", &[], &[]), Some(0));
    assert_eq!(store.shown("OC | Rounding", &["  ┃  think"], &[]), None);
    assert_eq!(store.shown(TITLE, &["  ┃  on another machine"], &["attach"]), None);
    assert_eq!(store.shown(TITLE, &["  ┃  in another store"], &["wrapper"]), None);
    assert_eq!(store.shown(TITLE, &["  ┃  instead"], &["wrapper"]), Some(0));
    let logo = ["   █▀▀█ █▀▀█ █▀▀█ █▀▀▄ █▀▀▀"];
    assert_eq!(store.find("OpenCode", &logo, &[]), Found::NotYet);
}

#[test]
fn only_words_that_the_others_lack_tell_sessions_of_one_title_apart() {
    let store = Store::new(OPENCODE);
    store.drop_from("patch it");
    let other = &store.sessions[2];
    store.run(&format!("INSERT INTO message VALUES ('first', '{other}', 1, 1, '{{}}')"));
    store.ask(other, "think");
    store.ask(other, "run shell");
    let shown = |title, rows: &[&str]| store.shown(title, rows, &["--session", other]);
    // A terminal's title that is not the agent's leaves every session of the project.
    for title in [TITLE, "vim"] {
        assert_eq!(shown(title, &["  ┃  hello there", ANSWER, "  ┃  run shell"]), Some(0));
        assert_eq!(shown(title, &["  ┃  think          Context", "  ┃  run shell"]), Some(2));
        assert_eq!(shown(title, &["  ┃  run shell"]), None);
        assert_eq!(shown(title, &["  ┃  hello there", "  ┃  think"]), None);
        assert_eq!(shown(title, &[]), None);
    }
    // An answer proves nothing against a session that may be streaming the same words.
    assert_eq!(shown(TITLE, &[ANSWER]), Some(0));
    let step = json!({"role": "assistant"});
    store.run(&format!("INSERT INTO message VALUES ('open', '{other}', 999999, 1, '{step}')"));
    assert_eq!(shown(TITLE, &[ANSWER]), None);
}

#[test]
fn a_session_without_a_title_needs_the_screens_word() {
    let store = Store::new(KILO);
    store.rename(0, "Fix cart total");
    assert_eq!(store.shown("OpenCode", &["  ┃  think"], &[]), Some(2));
    assert_eq!(store.shown("OpenCode", &["  ┃  instead"], &[]), None);
}

#[test]
fn a_folders_history_leaves_out_subagents() {
    let store = Store::new(KILO);
    let past = opencode::history(&store.path, Path::new(SHOP));
    let listed = past.iter().map(|past| {
        [past.id.clone(), past.transcript.title().unwrap(), past.first_request().unwrap()]
    });
    let [long, _, short] = &store.sessions;
    assert_eq!(
        listed.collect::<Vec<_>>(),
        [[long, "Fix cart total", "hello there"], [short, "think", "think"]]
    );
    assert!(opencode::history(&store.path, Path::new("/home/dev")).is_empty());
}

/// The name and content of each file. Another process reads them, since closing a file would
/// release this process's locks.
fn files(folder: &Path) -> Vec<u8> {
    Command::new("sh").args(["-c", "cksum *"]).current_dir(folder).output().unwrap().stdout
}

#[test]
fn reading_changes_and_creates_no_file() {
    let store = Store::new(OPENCODE);
    let expected = whole(&store.transcript());
    // The files of an agent that was killed have rows in the log, and no one has them open.
    let killed = tempfile::tempdir().unwrap();
    let copy =
        Command::new("cp").arg("-R").arg(store.folder.path().join(".")).arg(killed.path()).status();
    assert!(copy.unwrap().success());
    let Store { agent, sessions: [id, ..], folder, .. } = store;
    agent.close().unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    for folder in [killed.path(), folder.path()] {
        let before = files(folder);
        assert_eq!(whole(&Transcript::OpenCode(folder.join("opencode.db"), id.clone())), expected);
        assert!(Transcript::OpenCode(folder.join("no.db"), id.clone()).title().is_none());
        assert_eq!(files(folder), before);
    }
}

#[test]
fn a_store_that_is_being_written_migrated_or_damaged_gives_the_last_state_or_an_error() {
    let store = Store::new(OPENCODE);
    let (transcript, page) = (store.transcript(), last_page(&store.transcript()));
    store.run("BEGIN EXCLUSIVE; DROP TABLE part");
    assert_eq!(last_page(&transcript), page);
    store.run("ROLLBACK");
    store.run("UPDATE part SET data = '{\"type\":' WHERE data ->> 'text' = 'instead'");
    assert_eq!(whole(&transcript).iter().filter(|one| one.role == Role::User).count(), 13);
    store.run("DROP TABLE part");
    assert!(transcript.read(&PageCursor::default()).is_err());
    assert_eq!(store.shown(TITLE, &["  ┃  think"], &[]), None);
}

#[test]
fn a_read_costs_no_more_in_a_long_session() {
    let store = Store::new(OPENCODE);
    let transcript = store.transcript();
    let quickest = || {
        let once = |_| {
            let started = Instant::now();
            drop((last_page(&transcript), caught_up(&transcript)));
            started.elapsed()
        };
        (0..5).map(once).min().unwrap()
    };
    let short = quickest();
    store.run(&format!(
        "WITH RECURSIVE numbers(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers LIMIT 100000)
         INSERT INTO message SELECT n, '{}', n, n, '{{\"role\":\"user\"}}' FROM numbers;
         INSERT INTO part SELECT id, id, session_id, 1, 1, json_object('type', 'text', 'text', id)
             FROM message WHERE time_created <= 100000;
         PRAGMA wal_checkpoint(TRUNCATE)",
        store.sessions[0]
    ));
    let long = quickest();
    assert!(last_page(&transcript).start > 0);
    assert!(long < short * 3 + Duration::from_millis(20), "{short:?}, then {long:?}");
}

//! What a turn changed, by its snapshots, and undoing it.

use std::{fs, os::unix::fs::PermissionsExt, thread::sleep};

use model::Timestamp;
use serde_json::{Value, json};

use super::{
    path, sh,
    watched::{MOMENT, Watched, rows, shop},
};
use crate::harness::{Agent, TOKEN, World, until};

fn line(kind: &str, content: Value) -> Value {
    json!({"type": kind, "message": {"content": content}, "timestamp": Timestamp::now()})
}

/// A tool call and its result, as of now.
fn call(id: &str, name: &str, input: Value) -> [Value; 2] {
    [
        line("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}])),
        line("user", json!([{"type": "tool_result", "tool_use_id": id}])),
    ]
}

fn write(agent: &Agent, name: &str) -> [Value; 2] {
    let file = agent.world.write(name, "written\n");
    call(name, "Write", json!({"file_path": file, "content": "written\n"}))
}

fn answer() -> [Value; 2] {
    let end = json!({"type": "system", "subtype": "turn_duration", "timestamp": Timestamp::now()});
    [line("assistant", json!([{"type": "text", "text": "Done."}])), end]
}

#[test]
fn a_turn_is_known_exactly_and_can_be_undone_and_redone() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let pane = Watched::new(&agent, &server);
    pane.turn("echo first >> cart.js");
    pane.sh("echo 'between turns' >> cart.js; echo own > mine");
    let before = pane.files();
    let list = pane.turn(
        "echo second >> cart.js; git mv old new; git rm -q gone; git commit -qam work
        rm notes; echo run > tool; chmod 750 tool",
    );
    let expected = [
        "modified cart.js +1 -0",
        "deleted gone +0 -1",
        "renamed new +0 -0",
        "deleted notes +0 -1",
        "added tool +1 -0",
    ];
    assert_eq!(rows(&list), expected);
    assert_eq!(
        json!([list["turn"]["accuracy"], list["commits"][0]["subject"]]),
        json!(["exact", "work"])
    );
    let receipt = &server.pane(&pane.id)["lastTurn"];
    assert_eq!(rows(receipt), expected);
    assert_eq!(json!([receipt["accuracy"], receipt["committed"]]), json!(["exact", true]));
    let pairs = [("paneId", &*pane.id), ("scope", "turn"), ("path", "cart.js")];
    let diff = server.get(&path("/api/pane/diff/file", &pairs)).ok();
    assert!(
        diff["text"].as_str().unwrap().ends_with("\n first\n between turns\n+second\n"),
        "{diff}"
    );

    let (after, head) = (pane.files(), pane.sh("git rev-parse HEAD"));
    for _twice in 0..2 {
        let undone = pane.post("undo", &list, json!({})).ok();
        assert_eq!(undone["done"], json!(["cart.js", "gone", "new", "notes", "old", "tool"]));
        assert!(
            undone["message"].as_str().unwrap().starts_with("I undid changes from your last turn.")
        );
        assert_eq!((pane.files(), pane.sh("git rev-parse HEAD")), (before.clone(), head.clone()));
    }
    let turn = &pane.list(None)["turn"];
    assert_eq!(json!([turn["canUndo"], turn["canRedo"]]), json!([false, true]));
    pane.post("redo", &list, json!({})).ok();
    assert_eq!(pane.files(), after);
    assert_eq!(agent.heard(), "go\ngo\n");

    // The versions in a turn's list serve for a commit too.
    let list = pane.list(None);
    pane.post("commit", &list, json!({"message": "Add", "files": [list["files"][4]]})).ok();
}

#[test]
fn one_file_or_several_turns_can_be_undone_and_what_has_changed_since_is_left_alone() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let pane = Watched::new(&agent, &server);
    let first = pane.turn("echo 1 | tee -a cart.js > a");
    let second = pane.turn("echo 2 | tee -a cart.js a > b; mv old new");
    let stale = pane.post("undo", &first, json!({"later": true})).refused(409, "stale");
    assert!(stale.contains("changed since you looked"), "{stale}");
    let unknown =
        pane.post("undo", &second, json!({"paths": ["../x"]})).refused(400, "bad_request");
    assert_eq!(unknown, "the turn did not change ../x");
    assert_eq!(
        pane.post("undo", &second, json!({"paths": ["new"]})).ok()["done"],
        json!(["new", "old"])
    );

    pane.sh("echo mine >> a");
    let alone = pane.post("undo", &second, json!({"paths": ["a"]})).refused(409, "stale");
    assert!(alone.contains("a is left alone: changed since"), "{alone}");
    let pairs =
        [("paneId", &*pane.id), ("turn", first["turn"]["id"].as_str().unwrap()), ("later", "true")];
    let preview = || server.get(&path("/api/pane/undo/preview", &pairs)).ok();
    let seen = preview();
    let effects =
        json!([{"path": "b", "change": "deleted"}, {"path": "cart.js", "change": "modified"}]);
    assert_eq!(json!([seen["files"], seen["turns"]]), json!([effects, 2]));
    pane.sh("printf '1\n2\n' > a");
    pane.post("undo", &seen, json!({"later": true})).refused(409, "stale");

    pane.sh("echo mine >> a");
    let undone = pane.post("undo", &preview(), json!({"later": true})).ok();
    assert_eq!(undone["left"], json!([{"path": "a", "reason": "changed since"}]));
    assert_eq!(pane.sh("git status -s; cat a"), "?? a\n?? notes\n1\n2\nmine");
}

#[test]
fn a_turn_from_the_desk_is_exact_unless_it_edits_before_it_is_seen() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let pane = Watched::new(&agent, &server);
    pane.sh("echo mine >> cart.js");
    pane.type_at_desk();
    world.tmux(&["send-keys", "-t", &agent.pane, "Enter"]);
    pane.works();
    pane.sh("echo agent >> cart.js");
    let list = pane.end();
    assert_eq!(
        (rows(&list), &list["turn"]["accuracy"]),
        (vec!["modified cart.js +1 -0".into()], &json!("exact"))
    );

    pane.type_at_desk();
    let before = pane.files();
    pane.sh("rm notes");
    pane.works();
    let list = pane.end();
    assert_eq!(
        (rows(&list), &list["turn"]["accuracy"]),
        (vec!["deleted notes +0 -1".into()], &json!("inexact"))
    );
    assert!(
        list["turn"]["notes"][0].as_str().unwrap().ends_with("may be included: notes."),
        "{list}"
    );
    pane.post("undo", &list, json!({})).ok();
    assert_eq!(pane.files(), before);
}

#[test]
fn turns_outlive_the_server_and_one_that_it_did_not_watch_throughout_is_not_exact() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let pane = Watched::new(&agent, &server);
    let first = pane.turn("echo 1 > a");
    pane.start();
    drop(server);
    sh(&world, "echo 2 > shop/b");
    agent.show("idle");
    world.see(&agent.pane, "for shortcuts");

    let server = world.serve(&[]);
    let pane = Watched::new(&agent, &server);
    let receipt =
        server.pane_when(&pane.id, |pane| pane["lastTurn"].is_object())["lastTurn"].take();
    assert_eq!(
        (rows(&receipt), &receipt["accuracy"]),
        (vec!["added b +1 -0".into()], &json!("inexact"))
    );
    assert_eq!(
        receipt["notes"],
        json!(["Agent Monitor was not watching during part of this turn."])
    );
    pane.post("undo", &pane.list(Some(&first["turn"]["id"])), json!({"later": true})).ok();
    assert_eq!(pane.sh("git status -s"), "?? notes");
}

#[test]
fn two_agents_in_one_checkout_are_told_apart_and_no_undo_happens_while_one_works() {
    let world = World::new();
    let (one, server) = (shop(&world), world.serve(&[]));
    let two = Agent::start(&world, "other");
    let (pane, other) = (Watched::new(&one, &server), Watched::new(&two, &server));
    pane.start();
    other.start();
    let request = || vec![line("user", json!("go"))];
    let (mut own, mut theirs) = (request(), request());
    own.extend([write(&one, "shop/own"), write(&one, ".claude/plans/plan.md"), answer()].concat());
    theirs.extend(write(&two, "shop/theirs"));
    one.converse(1, &own);
    two.converse(2, &theirs);
    // A transcript is looked for once its pane has changed.
    for agent in [&one, &two] {
        fs::write(world.format(&agent.pane, "#{pane_tty}"), "\x1b7\x1b[12;1Hnew\x1b8").unwrap();
        server.pane_when(&agent.pane, |pane| pane["lastTurn"]["files"][0].is_object());
    }
    one.show("idle");
    let list = until(|| pane.list(None), |list| list["turn"]["id"].is_string());
    assert_eq!(rows(&list), ["added own +1 -0"]);
    let note =
        "Claude in other worked in this checkout at the same time. Left out as theirs: theirs.";
    assert_eq!(json!([list["turn"]["accuracy"], list["turn"]["notes"]]), json!(["exact", [note]]));
    let busy = pane.post("undo", &list, json!({})).refused(409, "stale");
    assert!(busy.starts_with("Claude in other is working in this checkout"), "{busy}");

    pane.sh("echo 1 > by-shell");
    theirs.extend(answer());
    two.converse(2, &theirs);
    two.show("idle");
    let list = until(|| other.list(None), |list| list["turn"]["id"].is_string());
    assert_eq!(rows(&list), ["added by-shell +1 -0", "added theirs +1 -0"]);
    assert_eq!(list["turn"]["accuracy"], "inexact");
    assert!(
        list["turn"]["notes"][0].as_str().unwrap().ends_with("Not known whose: by-shell."),
        "{list}"
    );
}

#[test]
fn a_turn_is_not_exact_if_another_agents_pane_closed_during_it() {
    let world = World::new();
    let (one, server) = (shop(&world), world.serve(&[]));
    let two = Agent::start(&world, "other");
    let (pane, other) = (Watched::new(&one, &server), Watched::new(&two, &server));
    other.start();
    pane.start();
    pane.sh("echo 1 > theirs");
    world.tmux(&["kill-pane", "-t", &two.pane]);
    until(|| server.get("/api/panes").text, |panes| !panes.contains(r#""other""#));
    let turn = &pane.end()["turn"];
    let note = "Claude in other worked in this checkout at the same time. Not known whose: theirs.";
    assert_eq!(json!([turn["accuracy"], turn["notes"]]), json!(["inexact", [note]]));
    assert_eq!(pane.turn("echo 1 > own")["turn"]["accuracy"], "exact");
}

#[test]
fn a_turn_ends_although_it_has_removed_or_replaced_the_repository() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let pane = Watched::new(&agent, &server);
    pane.start();
    pane.sh("mv .git ../away");
    agent.show("idle");
    pane.becomes("idle");
    server.get(&path("/api/pane/diff", &[("paneId", &pane.id), ("scope", "turn")]));
    pane.sh("mv ../away .git; echo mine >> cart.js");

    let list = pane.turn("rm -rf .git gone; git init -q; git add .; git commit -qm again");
    assert_eq!(rows(&list), ["deleted gone +0 -1"]);
    pane.post("undo", &list, json!({})).ok();
    assert_eq!(pane.sh("cat gone cart.js"), "1\ntotal\nmine");
}

#[test]
fn a_turn_whose_agent_exits_while_no_server_runs_can_be_undone() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    Watched::new(&agent, &server).start();
    drop(server);
    sh(&world, "rm shop/notes");
    agent.show("exit");
    until(|| world.format(&agent.pane, "#{pane_current_command}"), |command| command == "bash");

    let server = world.serve(&[]);
    let pane = Watched { agent: &agent, server: &server, id: agent.pane.clone() };
    let list = until(|| pane.list(None), |list| list["turn"]["id"].is_string());
    assert_eq!(list["turn"]["accuracy"], "inexact");
    pane.post("undo", &list, json!({})).ok();
    assert_eq!(pane.sh("cat notes"), "mine");
}

#[test]
fn passed_tests_count_until_a_file_changes_and_an_earlier_receipt_keeps_its_files() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    let (pane, mut lines) = (Watched::new(&agent, &server), Vec::new());
    let mut turn = |request: &str, script: &str, runs_tests: bool| {
        pane.start();
        lines.push(line("user", json!(request)));
        pane.sh(script);
        lines.extend(call(
            request,
            "Bash",
            json!({"command": if runs_tests { "npm test" } else { "true" }}),
        ));
        lines.extend(answer());
        agent.converse(1, &lines);
        agent.show("idle");
        let is_known = |turn: &Value| turn["request"] == request && turn["id"].is_string();
        server.pane_when(&pane.id, |pane| is_known(&pane["lastTurn"]))["lastTurn"].take()
    };
    let first = turn("by shell", "rm gone", false);
    let second = turn("test", "echo 1 > made-by-tests", true);
    assert_eq!(second["tests"], json!([{"command": "npm test", "passed": true}]));
    sleep(MOMENT);
    pane.sh("echo mine >> cart.js");
    server.pane_when(&pane.id, |pane| pane["lastTurn"]["tests"][0]["outdated"] == true);

    let page = server.get(&path("/api/pane/conversation", &[("paneId", &pane.id)])).ok();
    let earlier =
        page["messages"].as_array().unwrap().iter().find_map(|message| message.get("previousTurn"));
    assert_eq!(earlier, Some(&first));
    assert_eq!(rows(&pane.list(Some(&first["id"]))), ["deleted gone +0 -1"]);
}

#[test]
fn read_only_access_sees_no_untracked_contents_and_our_token_is_masked() {
    let world = World::new();
    let (agent, server) = (shop(&world), world.serve(&[]));
    sh(&world, "cd shop; git rm -q --cached gone; echo key > gone");
    let list = Watched::new(&agent, &server).turn(&format!(
        "echo {TOKEN} >> cart.js; echo 2 | tee -a notes > gone; git add notes gone; echo key > new"
    ));
    drop(server);
    let server = world.serve(&[("READ_ONLY", "1")]);
    let pane = Watched::new(&agent, &server);
    let read = |route: &str, file: &str, side: &str| {
        server.get(&path(
            route,
            &[("paneId", &pane.id), ("scope", "turn"), ("path", file), ("side", side)],
        ))
    };
    let masked = read("/api/pane/diff/file", "cart.js", "").ok()["text"].take();
    assert!(
        masked.as_str().unwrap().ends_with(&format!("+{}\n", "•".repeat(TOKEN.len()))),
        "{masked}"
    );
    assert!(!read("/api/pane/file", "cart.js", "after").text.contains(TOKEN));
    for (file, side) in [("notes", "before"), ("gone", "before"), ("new", "after")] {
        assert_eq!(read("/api/pane/diff/file", file, "").ok()["text"], "");
        read("/api/pane/file", file, side).refused(404, "not_found");
    }
    pane.post("undo", &list, json!({})).refused(403, "read_only");
    server.get(&path("/api/pane/undo/preview", &[("paneId", &pane.id)])).refused(403, "read_only");
}

#[test]
fn snapshots_are_private_and_obey_their_settings() {
    let world = World::new();
    let (agent, folder) = (shop(&world), world.home().join(".local/state/agent-monitor/snapshots"));
    let checkouts = || Vec::from_iter(fs::read_dir(&folder).into_iter().flatten().flatten());
    let server = world.serve(&[("HIDE_SESSIONS", "shop")]);
    server.pane(&world.shell("plain"));
    assert!(checkouts().is_empty());
    drop(server);

    let server = world.serve(&[("SNAPSHOT_SIZE", "2")]);
    let pane = Watched::new(&agent, &server);
    let noise = "head -c 800000 /dev/urandom > noise";
    let turns = [pane.turn("echo 1 > a"), pane.turn(noise), pane.turn(noise), pane.turn(noise)];
    let kept = until(|| pane.list(None)["turns"].take(), |kept| kept[1].is_null());
    assert_eq!(kept[0]["id"], turns[3]["turn"]["id"]);
    pane.post("undo", &turns[0], json!({})).refused(404, "not_found");
    pane.post("undo", &turns[3], json!({})).ok();
    assert_eq!(checkouts()[0].metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(server);

    let records = checkouts()[0].path().join("turns.json");
    let mut stored: Value = serde_json::from_slice(&fs::read(&records).unwrap()).unwrap();
    // The turn and every snapshot but the newest are now just over three days old.
    let long_ago = json!(Timestamp(Timestamp::now().0 - 73 * 3_600_000));
    stored["ended"][0]["usedAt"] = long_ago.clone();
    for older in stored["recent"].as_array_mut().unwrap().iter_mut().rev().skip(1) {
        older["at"] = long_ago.clone();
    }
    fs::write(&records, stored.to_string()).unwrap();
    let server = world.serve(&[("SNAPSHOT_DAYS", "4")]);
    assert_eq!(Watched::new(&agent, &server).list(None)["turns"][0]["id"], kept[0]["id"]);
    drop(server);
    let server = world.serve(&[]);
    let pane = Watched::new(&agent, &server);
    until(|| pane.list(None), |list| list["turns"].is_null());
    until(
        || sh(&world, &format!("find {} -size +500k", folder.display())).lines().count(),
        |large| *large == 1,
    );
    drop(server);

    let server = world.serve(&[("NO_SNAPSHOTS", "1")]);
    until(checkouts, Vec::is_empty);
    let off = Watched::new(&agent, &server)
        .post("undo", &turns[3], json!({}))
        .refused(400, "bad_request");
    assert!(off.contains("no_snapshots"), "{off}");
}

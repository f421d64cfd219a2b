//! Finding an agent's transcript, which must never give another agent's conversation.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use serde_json::{Value, json};
use transcript::{
    Transcript,
    find::{self, Found},
    history,
};

/// These ids were made at noon on 3 May 2025, in the same millisecond.
const ONE: &str = "01969603-ca00-7f83-a05f-d9a28f8e2f73";
const TWO: &str = "01969603-ca00-7603-a5a4-11ba005e3cc5";

fn write(folder: &Path, name: &str, line: Value, time: u64) -> PathBuf {
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, format!("{line}\n"))?;
        File::open(&path)?.set_modified(UNIX_EPOCH + Duration::from_secs(time))
    };
    write().expect("the folder is writable");
    path
}

#[test]
fn claude_is_found_by_its_sessions_id_alone() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path();
    write(folder, &format!("projects/-shop/{TWO}.jsonl"), json!({}), 2);
    assert_eq!(find::claude(folder, ONE, None), Found::NotYet);
    let own = write(folder, &format!("projects/-shop/{ONE}.jsonl"), json!({}), 1);
    assert_eq!(find::claude(folder, ONE, None), Found::Certain(Transcript::Claude(own)));
    assert_eq!(find::claude(folder, &format!("../-shop/{TWO}"), None), Found::Unknown);
}

#[test]
fn a_background_session_has_the_conversation_that_it_took_over_until_it_writes_or_clears() {
    let home = tempfile::tempdir().unwrap();
    let (folder, job) = (home.path(), &ONE[..8]);
    let found = |file| Found::Certain(Transcript::Claude(file));
    write(folder, &format!("jobs/{job}/state.json"), json!({"movedFromSessionId": TWO}), 1);
    let earlier = write(folder, &format!("projects/-shop/{TWO}.jsonl"), json!({}), 2);
    assert_eq!(find::claude(folder, ONE, Some(job)), found(earlier.clone()));
    write(folder, &format!("projects/-shop/{ONE}.jsonl"), json!({"type": "ai-title"}), 1);
    assert_eq!(find::claude(folder, ONE, Some(job)), found(earlier));
    let own = write(folder, &format!("projects/-shop/{ONE}.jsonl"), json!({"type": "user"}), 1);
    assert_eq!(find::claude(folder, ONE, Some(job)), found(own));
    let cleared = ONE.replace(job, "ffffffff");
    assert_eq!(find::claude(folder, &cleared, Some(job)), Found::NotYet);
}

#[test]
fn a_project_is_found_whatever_its_path_holds() {
    let long = format!("/{}", "🚀".repeat(120));
    for (directory, written, project) in [
        ("/🚀 launch", "/🚀 launch", "----launch"),
        ("/cafe\u{301}", "/caf\u{e9}", "-caf-"),
        ("/cafe\u{301}", "/cafe\u{301}", "-cafe-"),
        (&long, &long, &format!("{}-1x9k2p", "-".repeat(200))),
    ] {
        let home = tempfile::tempdir().unwrap();
        let line = json!({"type": "user", "cwd": written, "teamName": "red", "agentName": "one"});
        let own = write(home.path(), &format!("projects/{project}/{ONE}.jsonl"), line, 1);
        assert_eq!(history::claude(home.path(), directory.as_ref()).len(), 1, "{directory}");
        let found = find::teammate(home.path(), "red", "one", directory);
        assert_eq!(found, Found::Certain(Transcript::Claude(own)));
    }
}

#[test]
fn a_teammate_is_found_by_its_name_and_its_teams() {
    let home = tempfile::tempdir().unwrap();
    let member = |file: &str, team: &str, name: &str, time| {
        let line = json!({"type": "user", "teamName": team, "agentName": name});
        write(home.path(), &format!("projects/-my-shop/{file}.jsonl"), line, time)
    };
    let own = member("a", "red", "builder", 1);
    member("b", "blue", "builder", 2);
    member("c", "red", "reviewer", 3);
    let find = |name| find::teammate(home.path(), "red", name, "/my.shop");
    assert_eq!(find("builder"), Found::Certain(Transcript::Claude(own)));
    assert_eq!(find("tester"), Found::Unknown);
}

#[test]
fn codex_is_found_by_the_id_in_its_title() {
    let home = tempfile::tempdir().unwrap();
    let find = |title: &str| find::codex_by_title(home.path(), title);
    let title = format!("[ ! ] Action Required | {}... | shop", &ONE[..29]);
    write(home.path(), &format!("sessions/2025/05/03/rollout-t-{TWO}.jsonl"), json!({}), 2);
    assert_eq!(find(&title), Found::NotYet);
    let own =
        write(home.path(), &format!("sessions/2025/05/04/rollout-t-{ONE}.jsonl"), json!({}), 1);
    assert_eq!(find(&title), Found::Certain(Transcript::Codex(own)));
    for title in ["Fix cart total | shop", "ffffffff-ffff-7f83-a05f-d9a28", &"继".repeat(20)] {
        assert_eq!(find(title), Found::Unknown);
    }
}

#[test]
fn of_codexs_open_threads_the_latest_counts_unless_it_is_a_subagents() {
    let home = tempfile::tempdir().unwrap();
    let rollout = |id: &str, source: Value, time| {
        let line = json!({"payload": {"source": source}});
        write(home.path(), &format!("rollout-t-{id}.jsonl"), line, time)
    };
    let mut open = vec![write(home.path(), "history.jsonl", json!({}), 9)];
    assert_eq!(find::codex_by_files(&open), Found::Unknown);
    open.push(rollout(ONE, json!("cli"), 1));
    let first = Found::Certain(Transcript::Codex(open[1].clone()));
    assert_eq!(find::codex_by_files(&open), first);
    open.push(write(home.path(), &format!("thread-writer-locks/{TWO}.lock"), json!({}), 2));
    assert_eq!(find::codex_by_files(&open), Found::NotYet, "after /new");
    open.push(rollout(TWO, json!({"subagent": "review"}), 3));
    assert_eq!(find::codex_by_files(&open), first);
}

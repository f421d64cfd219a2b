//! To-do lists, subagents and work in the background.

use std::path::Path;

use model::{PageCursor, SubagentStatus, Timestamp, Todo, TodoStatus::*};
use serde_json::{Value, json};
use transcript::{Follower, Subagents, Transcript};

use crate::lines::{answer, append, call, codex, new_file, user};

fn followed(transcript: Transcript) -> Follower {
    let mut follower = Follower::thorough(transcript, 0);
    follower.catch_up().expect("the transcript is readable");
    follower
}

fn listed(transcript: Transcript) -> Vec<(String, model::TodoStatus)> {
    let todos = followed(transcript).summary().todos();
    todos.into_iter().map(|todo| (todo.text, todo.status)).collect()
}

fn with_details(name: &str, input: Value, details: Value) -> [Value; 2] {
    let [asked, mut result] = call(&format!("{name}{input}"), name, input, false);
    (result["toolUseResult"], result["timestamp"]) = (details, json!("2026-05-03T10:00:01Z"));
    [asked, result]
}

fn create(path: &Path, id: &str, subject: &str) {
    let details = json!({"task": {"id": id, "subject": subject}});
    append(path, &with_details("TaskCreate", json!({"subject": subject}), details));
}

fn update(path: &Path, id: &str, status: &str, success: bool) {
    let (input, details) =
        (json!({"taskId": id, "status": status}), json!({"success": success, "taskId": id}));
    append(path, &with_details("TaskUpdate", input, details));
}

#[test]
fn claudes_tasks_are_the_list_of_the_turn_that_changes_them() {
    let (_home, path) = new_file();
    let list = || listed(Transcript::Claude(path.clone()));
    append(&path, &[user("plan")]);
    [("1", "Read"), ("2", "Write"), ("3", "Drop")]
        .iter()
        .for_each(|(id, name)| create(&path, id, name));
    update(&path, "1", "in_progress", true);
    update(&path, "3", "deleted", true);
    update(&path, "9", "completed", false);
    assert_eq!(list(), [("Read".into(), Running), ("Write".into(), Pending)]);
    let page = Transcript::Claude(path.clone()).read(&PageCursor::default()).unwrap();
    assert_eq!(page.messages.len(), 1);

    // The list was made long before the last two turns.
    append(&path, &[answer(&"long ".repeat(200_000)), user("a"), user("b"), user("go on")]);
    assert_eq!(list(), []);
    update(&path, "1", "completed", true);
    update(&path, "2", "completed", true);
    assert_eq!(list(), [("Read".into(), Done), ("Write".into(), Done)]);

    append(&path, &[user("something else")]);
    create(&path, "4", "Other");
    assert_eq!(list(), [("Other".into(), Pending)]);
    // An item that was never seen to be added would make the count wrong.
    update(&path, "7", "completed", true);
    assert_eq!(list(), []);
}

#[test]
fn a_whole_list_is_read_in_each_agents_words() {
    let items =
        |key: &str| json!([{key: "A", "status": "completed"}, {key: "B", "status": "in_progress"}]);
    let arguments = json!({"plan": items("step")}).to_string();
    let of_codex = vec![
        codex(
            json!({"type": "function_call", "name": "update_plan", "call_id": "c", "arguments": arguments}),
        ),
        codex(json!({"type": "function_call_output", "call_id": "c", "output": "Plan updated"})),
    ];
    let of_gemini = |status: &str, todos: Value| {
        let call = json!({"id": status, "name": "write_todos", "args": {"todos": todos}, "status": status});
        json!({"type": "gemini", "toolCalls": [call]})
    };
    let of_qwen = |kind: &str, part: Value| json!({"type": kind, "message": {"parts": [part]}});
    let asked = json!({"id": "q", "name": "todo_write", "args": {"todos": items("content")}});
    let cases: [(fn(_) -> _, _); 3] = [
        (Transcript::Codex, of_codex),
        (
            Transcript::Gemini,
            vec![of_gemini("success", items("description")), of_gemini("cancelled", json!([]))],
        ),
        (
            Transcript::Qwen,
            vec![
                of_qwen("assistant", json!({"functionCall": asked})),
                of_qwen(
                    "tool_result",
                    json!({"functionResponse": {"id": "q", "response": {"output": "ok"}}}),
                ),
            ],
        ),
    ];
    for (format, lines) in cases {
        let (_home, path) = new_file();
        append(&path, &lines);
        assert_eq!(listed(format(path)), [("A".into(), Done), ("B".into(), Running)], "{lines:?}");
    }
}

#[test]
fn the_step_counts_what_is_done_and_leaves_out_what_is_cancelled() {
    let step = |statuses: &[_]| {
        let list =
            Vec::from_iter(statuses.iter().map(|&status| Todo { text: String::new(), status }));
        Todo::step(&list).map(|(step, _)| step)
    };
    assert_eq!(step(&[Pending, Done, Cancelled, Running]).as_deref(), Some("step 2 of 3"));
    assert_eq!(step(&[Done, Cancelled]), None);
}

#[test]
fn a_shell_or_monitor_runs_until_its_own_end() {
    let (_home, path) = new_file();
    let running = || {
        let follower = followed(Transcript::Claude(path.clone()));
        Vec::from_iter(follower.summary().running_commands(Timestamp(0)))
    };
    let notify = |rest: &str| {
        let content = format!("<task-notification>\n<task-id>m</task-id>\n{rest}");
        append(
            &path,
            &[json!({"type": "queue-operation", "operation": "enqueue", "content": content})],
        );
    };
    append(&path, &[user("serve")]);
    append(
        &path,
        &with_details("Bash", json!({"command": "npm start"}), json!({"backgroundTaskId": "b"})),
    );
    append(
        &path,
        &with_details(
            "Monitor",
            json!({"description": "Watch"}),
            json!({"taskId": "m", "timeoutMs": 1}),
        ),
    );
    notify("<summary>Monitor event</summary>\n<event><status>failed</status></event>");
    assert_eq!(running(), ["npm start", "Watch"]);
    notify("<status>completed</status>\n<summary>ended</summary>");
    assert_eq!(running(), ["npm start"]);
    let stopped = json!({"message": "Successfully stopped task: b", "task_id": "b"});
    append(&path, &with_details("TaskStop", json!({"task_id": "b"}), stopped));
    assert_eq!(running(), [""; 0]);
}

#[test]
fn a_subagents_edits_count_only_in_the_turn_in_which_they_were_made() {
    let (home, path) = new_file();
    let own = home.path().join("a/subagents/agent-x.jsonl");
    let at = |minute: u8, mut line: Value| {
        line["timestamp"] = json!(format!("2026-05-03T10:{minute:02}:00Z"));
        line
    };
    let write = |minute, file: &str| {
        let lines = call(file, "Write", json!({"file_path": file, "content": "a\n"}), false);
        append(&own, &lines.map(|line| at(minute, line)));
    };
    append(&path, &[at(0, user("first")), at(5, user("second"))]);
    append(&own, &[at(1, user("work"))]);
    std::fs::write(own.with_extension("meta.json"), r#"{"description": "Work"}"#).unwrap();
    write(2, "/early");
    write(6, "/late");
    append(&own, &[at(7, user("more work"))]);
    write(8, "/resumed");

    let (parent, mut subagents) = (followed(Transcript::Claude(path)), Subagents::default());
    subagents.catch_up(&parent, None);
    let mut turn = parent.summary().turn().cloned().unwrap();
    subagents.add_edits(&mut turn);
    assert_eq!(Vec::from_iter(turn.files.iter().map(|file| &file.path)), ["/late", "/resumed"]);
    assert_eq!(subagents.list(turn.started_at)[0].status, SubagentStatus::Running);
    // The agent has been started again since.
    subagents.catch_up(&parent, Some(Timestamp::now()));
    assert_eq!(subagents.list(turn.started_at)[0].status, SubagentStatus::Stopped);
}

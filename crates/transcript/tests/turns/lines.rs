//! Writes transcripts. The lines have the fields that the real agents write.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub fn append(path: &Path, lines: &[Value]) {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = fs::File::options().append(true).create(true).open(path)?;
        lines.iter().try_for_each(|line| writeln!(file, "{line}"))
    };
    write().expect("the folder is writable");
}

pub fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}, "timestamp": "2026-05-03T10:00:00Z"})
}

pub fn answer(text: &str) -> Value {
    let usage = json!({"input_tokens": 200, "cache_read_input_tokens": 1000});
    json!({"type": "assistant", "message": {"model": "opus", "usage": usage, "content": [{"type": "text", "text": text}]}})
}

/// A call and its result.
pub fn call(id: &str, name: &str, input: Value, failed: bool) -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let result =
        json!({"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed});
    [
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}}),
    ]
}

pub fn linked(uuid: &str, parent: Option<&str>, mut line: Value) -> Value {
    (line["uuid"], line["parentUuid"]) = (json!(uuid), json!(parent));
    line
}

pub fn codex(payload: Value) -> Value {
    json!({"payload": payload})
}

/// A run of the tests, and its result.
pub fn test_run(id: &str, failed: bool) -> [Value; 2] {
    call(id, "Bash", json!({"command": "npm test"}), failed)
}

/// The path of a transcript that has no lines yet, in a folder that lasts as long as its handle.
pub fn new_file() -> (TempDir, PathBuf) {
    let home = tempfile::tempdir().expect("the temporary folder is writable");
    let path = home.path().join("a.jsonl");
    (home, path)
}

//! Which transcript is an agent's. Nothing here guesses by folder or by time between two agents:
//! each way rests on something that the agent's own process says or holds.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use model::Timestamp;
use serde_json::Value;

use crate::{Transcript, event::text};

/// Whose a transcript is stands in its first few lines.
const HEAD_BYTES: u64 = 512 * 1024;

/// A living teammate's file is among the last that were written in its folder.
const TEAMMATE_CANDIDATES: usize = 64;

/// How much of a thread's id Codex puts in a title, and how long a whole one is.
const ID_IN_TITLE: usize = 29;
const ID_CHARS: usize = 36;

const DAY_MS: u64 = 24 * 60 * 60 * 1000;

/// What is known of an agent's transcript.
#[derive(Debug, PartialEq)]
pub enum Found {
    Certain(Transcript),
    /// Its conversation has not begun.
    NotYet,
    Unknown,
}

/// For the Claude Code with this `pid` in the pane `%pane`. `folder` is as a rule `~/.claude`.
pub fn claude(folder: &Path, pid: u32, pane: u32) -> Found {
    let session = fs::read(folder.join(format!("sessions/{pid}.json"))).unwrap_or_default();
    let session: Value = serde_json::from_slice(&session).unwrap_or_default();
    let id = text(&session["sessionId"]);
    // A killed agent leaves its file behind, and pids are used again.
    let elsewhere = session["tmux"].as_str().is_some_and(|at| !at.ends_with(&format!(".%{pane}")));
    if !is_id(id) || elsewhere {
        return Found::Unknown;
    }
    let files = entries(&folder.join("projects")).map(|it| it.join(format!("{id}.jsonl")));
    let file = files.filter_map(|file| Some((modified(&file)?, file))).max();
    file.map_or(Found::NotYet, |(_, file)| Found::Certain(Transcript::Claude(file)))
}

/// For the member `name` of a Claude Code team, which has no file in `sessions`.
pub fn teammate(folder: &Path, team: &str, name: &str, directory: &str) -> Found {
    let project = directory.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let mut files: Vec<_> = entries(&folder.join("projects").join(project)).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "jsonl"));
    files.sort_by_cached_key(|file| Reverse(modified(file)));
    let own = files.into_iter().take(TEAMMATE_CANDIDATES).find(|file| {
        let first = head(file).find(|line| line["type"] == "user").unwrap_or_default();
        first["agentName"] == name && first["teamName"] == team
    });
    own.map_or(Found::Unknown, |file| Found::Certain(Transcript::Claude(file)))
}

/// For a Codex whose title has its thread's id. `folder` is as a rule `~/.codex`.
pub fn codex_by_title(folder: &Path, title: &str) -> Found {
    let mut ids = title.split_whitespace().filter_map(|word| word.get(..ID_IN_TITLE));
    let Some(id) = ids.find(|word| is_id(word)) else { return Found::Unknown };
    // The id begins with its time, and the file is in the folder of that day in some time zone.
    let Ok(made) = u64::from_str_radix(&id[..13].replace('-', ""), 16) else {
        return Found::Unknown;
    };
    if made > Timestamp::now().0 + DAY_MS {
        return Found::Unknown;
    }
    let days = [made.saturating_sub(DAY_MS), made, made + DAY_MS].map(|time| {
        let day: String = String::from(Timestamp(time)).chars().take(10).collect();
        folder.join("sessions").join(day.replace('-', "/"))
    });
    let mut files = days.iter().flat_map(|day| entries(day));
    let file = files.find(|file| thread(file).is_some_and(|thread| thread.starts_with(id)));
    file.map_or(Found::NotYet, |file| Found::Certain(Transcript::Codex(file)))
}

/// For a Codex that runs its own turns, from the files that it has open.
///
/// It holds a lock for each thread that it has shown, and a rollout for each that has begun. The
/// thread on screen is the last that was opened or written, but for those of subagents.
pub fn codex_by_files(open: &[PathBuf]) -> Found {
    let is_rollout = |file: &&PathBuf| file.extension().is_some_and(|it| it == "jsonl");
    let rollout = |id: &str| open.iter().filter(is_rollout).find(|file| thread(file) == Some(id));
    let of_subagent =
        |file: &PathBuf| head(file).next().is_some_and(|it| it["payload"]["source"].is_object());
    let mut threads: Vec<_> =
        open.iter().filter_map(|file| Some((thread(file)?, modified(file)?))).collect();
    threads.sort_by_key(|&(id, time)| Reverse((time, id)));
    match threads.iter().map(|(id, _)| rollout(id)).find(|file| !file.is_some_and(of_subagent)) {
        Some(Some(file)) => Found::Certain(Transcript::Codex(file.clone())),
        Some(None) => Found::NotYet,
        None => Found::Unknown,
    }
}

/// The id in `rollout-<time>-<id>.jsonl`, or in `thread-writer-locks/<id>.lock`.
fn thread(file: &Path) -> Option<&str> {
    let stem = file.file_stem()?.to_str()?;
    let known = stem.starts_with("rollout-") || file.parent()?.ends_with("thread-writer-locks");
    stem.get(stem.len().checked_sub(ID_CHARS)?..).filter(|id| known && is_id(id))
}

/// Whether it is a UUID, or the start of one.
fn is_id(text: &str) -> bool {
    let fits = |(at, c): (usize, char)| match at {
        8 | 13 | 18 | 23 => c == '-',
        _ => c.is_ascii_hexdigit(),
    };
    text.len() >= ID_IN_TITLE && text.char_indices().all(fits)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).ok()?.modified().ok()
}

fn head(file: &Path) -> impl Iterator<Item = Value> + use<> {
    let reader = File::open(file).into_iter().map(|file| BufReader::new(file.take(HEAD_BYTES)));
    let lines = reader.flat_map(|reader| reader.lines().map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_str(&line).ok())
}

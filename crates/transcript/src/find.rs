//! Finds the transcript that belongs to a running agent. Nothing here guesses between two agents:
//! each method rests on something that the agent's own process says or holds, or on there being
//! only one candidate.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use model::Timestamp;
use serde_json::Value;

use crate::{Transcript, backward::Backward, event::text, json, project, source::Source};

/// How much of a transcript's start is read. The first few lines say which agent the transcript
/// belongs to.
const HEAD_BYTES: u64 = 512 * 1024;

/// How many files are checked. A living teammate's file is among the last that were written in its
/// folder.
const TEAMMATE_CANDIDATES: usize = 64;

/// How many characters of a thread's id Codex puts in a title, and how many a whole id has.
const ID_IN_TITLE: usize = 29;
const ID_CHARS: usize = 36;

/// For how many days after a thread's start the files of its rewinds are looked for.
const REWIND_DAYS: usize = 90;
const DAY_MS: u64 = 24 * 60 * 60 * 1000;

/// What is known of an agent's transcript.
#[derive(Debug, PartialEq)]
pub enum Found {
    Certain(Transcript),
    /// The agent's conversation has not begun.
    NotYet,
    Unknown,
}

/// Finds the transcript of the Claude Code session `id`. `job` is the session's id in the
/// background, if it runs there. `folder` is usually `~/.claude`.
pub fn claude(folder: &Path, id: &str, job: Option<&str>) -> Found {
    if !is_id(id) {
        return Found::Unknown;
    }
    let newest = |id: &str| {
        let projects = entries(&folder.join("projects"));
        let files = projects.map(|project| project.join(format!("{id}.jsonl")));
        files.filter_map(|file| Some((modified(&file)?, file))).max()
    };
    let own = newest(id);
    let has_begun =
        || own.iter().flat_map(|(_, file)| head(file)).any(|line| line["type"] == "user");
    let earlier = moved_from(folder, id, job).filter(|_| !has_begun());
    let file = earlier.and_then(|id| newest(&id)).or(own);
    file.map_or(Found::NotYet, |(_, file)| Found::Certain(Transcript::Claude(file)))
}

/// The conversation that a background session has taken over. The session copies that conversation
/// to its own file only at its first turn.
fn moved_from(folder: &Path, id: &str, job: Option<&str>) -> Option<String> {
    // A job's id is the start of its first conversation's id, which `/clear` leaves behind.
    let job = job.filter(|job| id.starts_with(job))?;
    let state: Value =
        json::parse(&fs::read(folder.join("jobs").join(job).join("state.json")).ok()?);
    state["movedFromSessionId"].as_str().filter(|id| is_id(id)).map(str::to_owned)
}

/// Finds the transcript of the member `name` of a Claude Code team. A teammate has no file in
/// `sessions`.
pub fn teammate(folder: &Path, team: &str, name: &str, directory: &str) -> Found {
    let projects = project::named_for(folder, directory.as_ref());
    let mut files: Vec<_> = projects.flat_map(|project| entries(&project)).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort_by_cached_key(|file| Reverse(modified(file)));
    let own = files.into_iter().take(TEAMMATE_CANDIDATES).find(|file| {
        let first = head(file).find(|line| line["type"] == "user").unwrap_or_default();
        first["agentName"] == name && first["teamName"] == team
    });
    own.map_or(Found::Unknown, |file| Found::Certain(Transcript::Claude(file)))
}

/// Finds the transcript of a Codex whose title has its thread's id. `folder` is usually `~/.codex`.
pub fn codex_by_title(folder: &Path, title: &str) -> Found {
    let mut ids = title.split_whitespace().filter_map(|word| word.get(..ID_IN_TITLE));
    let Some(id) = ids.find(|word| is_id(word)) else { return Found::Unknown };
    let Some(files) = rollouts_since(&folder.join("sessions"), id) else { return Found::Unknown };
    // Each rewind starts a file, whose name begins with its time.
    let file = files.filter(|file| thread(file).is_some_and(|thread| thread.starts_with(id))).max();
    file.map_or(Found::NotYet, |file| Found::Certain(Transcript::Codex(file)))
}

/// The rollouts from about the time of `id` on. An id begins with the time at which it was made,
/// and a file is in the folder of its day in some time zone.
pub(crate) fn rollouts_since(
    sessions: &Path,
    id: &str,
) -> Option<impl Iterator<Item = PathBuf> + use<>> {
    let made = u64::from_str_radix(&id.get(..13)?.replace('-', ""), 16).ok()?;
    let tomorrow = Some(Timestamp::now().0 + DAY_MS).filter(|tomorrow| made <= *tomorrow)?;
    let days = (made.saturating_sub(DAY_MS)..=tomorrow).step_by(DAY_MS as usize).take(REWIND_DAYS);
    let folders: Vec<_> = days
        .map(|time| sessions.join(String::from(Timestamp(time))[..10].replace('-', "/")))
        .collect();
    Some(folders.into_iter().flat_map(|day| entries(&day)))
}

/// The earlier rollout that `rollout` continues, if any, and how many bytes of the earlier rollout
/// still count.
pub(crate) fn codex_base(rollout: &Path) -> Option<(PathBuf, u64)> {
    let base = &head(rollout).next()?["payload"]["history_base"];
    let id = base["thread_id"].as_str().filter(|id| is_id(id))?;
    let is_base = |file: &PathBuf| file.to_string_lossy().ends_with(&format!("{id}.jsonl"));
    let file = rollouts_since(rollout.ancestors().nth(4)?, id)?.find(is_base)?;
    Some((file, base["end_byte_offset"].as_u64()?))
}

/// The name that Codex has last given this rollout's thread.
pub(crate) fn codex_title(rollout: &Path) -> Option<String> {
    let mut index = File::open(rollout.ancestors().nth(5)?.join("session_index.jsonl")).ok()?;
    index.seek(SeekFrom::Start(index.metadata().ok()?.len().saturating_sub(HEAD_BYTES))).ok()?;
    let (id, mut end) = (thread(rollout)?, Vec::new());
    index.read_to_end(&mut end).ok()?;
    let line: Value = json::parse(
        String::from_utf8_lossy(&end).lines().rfind(|line| line.contains(id))?.as_bytes(),
    );
    Some(line["thread_name"].as_str()?.to_owned())
}

/// Finds the transcript of a Codex that runs its own turns, from the files that Codex has open.
///
/// Codex holds a lock for each thread that it has shown, and a rollout for each thread that has
/// begun. The thread on screen is the last that was opened or written, not counting the threads of
/// subagents.
pub fn codex_by_files(open: &[PathBuf]) -> Found {
    let is_rollout =
        |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "jsonl");
    let rollout =
        |id: &str| open.iter().filter(is_rollout).filter(|file| thread(file) == Some(id)).max();
    let of_subagent = |file: &PathBuf| {
        head(file).next().is_some_and(|line| line["payload"]["source"].is_object())
    };
    let mut threads: Vec<_> =
        open.iter().filter_map(|file| Some((thread(file)?, modified(file)?))).collect();
    threads.sort_by_key(|&(id, time)| Reverse((time, id)));
    match threads.iter().map(|(id, _)| rollout(id)).find(|file| !file.is_some_and(of_subagent)) {
        Some(Some(file)) => Found::Certain(Transcript::Codex(file.clone())),
        Some(None) => Found::NotYet,
        None => Found::Unknown,
    }
}

/// Finds the transcript of the Copilot CLI with this `pid` and start time. Copilot holds a lock in
/// the folder of each session that it has open. With several sessions open, nothing says which
/// session is on screen.
pub fn copilot(folder: &Path, pid: u32, started: SystemTime) -> Found {
    let lock = format!("inuse.{pid}.lock");
    let mut own = entries(&folder.join("session-state"))
        .filter(|session| is_own(&session.join(&lock), started));
    match (own.next().map(|session| session.join("events.jsonl")), own.next()) {
        (Some(file), None) if file.exists() => Found::Certain(Transcript::Copilot(file)),
        (Some(_), None) => Found::NotYet,
        _ => Found::Unknown,
    }
}

/// Finds the transcript of the Qwen Code with this `pid` and start time. `transcripts` is
/// usually the same as `folder`.
pub fn qwen(folder: &Path, transcripts: &Path, pid: u32, started: SystemTime) -> Found {
    let path = folder.join(format!("sessions/{pid}.json"));
    let session: Value = json::parse(&fs::read(&path).unwrap_or_default());
    let id = text(&session["sessionId"]);
    if !is_id(id) || !is_own(&path, started) {
        return Found::Unknown;
    }
    let files = entries(&transcripts.join("projects"))
        .map(|project| project.join(format!("chats/{id}.jsonl")));
    let file = files.filter_map(|file| Some((modified(&file)?, file))).max();
    file.map_or(Found::NotYet, |(_, file)| Found::Certain(Transcript::Qwen(file)))
}

/// Whether a file that is named for a pid belongs to the process that began at `started`. A killed
/// agent leaves its file behind, and pids are used again.
fn is_own(file: &Path, started: SystemTime) -> bool {
    modified(file) >= Some(started)
}

/// Finds the transcript of a Gemini CLI that began at `started` in `directory`.
///
/// Gemini CLI writes its transcript as it starts, but does not say which file that is. So the
/// result is certain only while no other transcript of that project has been written since.
pub fn gemini(folder: &Path, directory: &Path, started: SystemTime) -> Found {
    let files = project::gemini_chats(folder, directory);
    let is_recent = |file: &PathBuf| {
        let is_old = |at: Timestamp| at < Timestamp::from(started);
        file.is_file()
            && modified(file) >= Some(started)
            && !gemini_used_at(file).is_some_and(is_old)
    };
    let began_since = |file: &Path| {
        let began = head(file)
            .next()
            .and_then(|line| serde_json::from_value(line["startTime"].clone()).ok());
        began.is_some_and(|Timestamp(ms)| {
            SystemTime::UNIX_EPOCH + Duration::from_millis(ms) >= started
        })
    };
    match &files.filter(is_recent).collect::<Vec<_>>()[..] {
        [file] if began_since(file) => Found::Certain(Transcript::Gemini(file.clone())),
        _ => Found::Unknown,
    }
}

/// When the conversation in `file` was last used. The file may have been written later, because
/// Gemini CLI adds a summary to the previous conversation as it starts.
fn gemini_used_at(file: &Path) -> Option<Timestamp> {
    let source = Source::open(&Transcript::Gemini(file.to_owned())).ok()?;
    let mut lines = Backward::new(&source, 0, source.len());
    loop {
        let line: Value = json::parse(&lines.next().ok()??.1);
        if let Some(time) = line["$set"]["lastUpdated"].as_str().or(line["timestamp"].as_str()) {
            return time.to_owned().try_into().ok();
        }
    }
}

/// The id in `rollout-<time>-<id>.jsonl`, `rollout-<time>-<id>_<rewind>.jsonl` or
/// `thread-writer-locks/<id>.lock`.
pub(crate) fn thread(file: &Path) -> Option<&str> {
    let stem = file.file_stem()?.to_str()?.split('_').next()?;
    let known = stem.starts_with("rollout-") || file.parent()?.ends_with("thread-writer-locks");
    stem.get(stem.len().checked_sub(ID_CHARS)?..).filter(|id| known && is_id(id))
}

/// Whether `text` is a UUID, or the start of a UUID.
pub(crate) fn is_id(text: &str) -> bool {
    let fits = |(at, c): (usize, char)| match at {
        8 | 13 | 18 | 23 => c == '-',
        _ => c.is_ascii_hexdigit(),
    };
    text.len() >= ID_IN_TITLE && text.char_indices().all(fits)
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).ok()?.modified().ok()
}

pub(crate) fn head(file: &Path) -> impl Iterator<Item = Value> + use<> {
    let reader = File::open(file).into_iter().map(|file| BufReader::new(file.take(HEAD_BYTES)));
    let lines = reader.flat_map(|reader| reader.lines().map_while(Result::ok));
    lines.map(|line| json::parse(line.as_bytes()))
}

//! Lists the conversations that an agent has had in one folder, from the agent's own files.

use std::{
    cmp::Reverse,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use model::{PageCursor, Role, Timestamp};

use crate::{
    Follower, Transcript,
    find::{entries, is_id, modified, thread},
    project,
};

/// Codex and Copilot name the folder at the start of their first line.
const FIRST_LINE_BYTES: u64 = 4096;
/// The first request comes after the agent's instructions, and may have an image.
const HEAD_BYTES: u64 = 256 * 1024;
/// Codex and Copilot keep all folders' conversations together, so each file must be opened.
const MOST_FILES: usize = 5000;

/// One earlier conversation.
pub struct Past {
    /// The id by which the agent resumes the conversation.
    pub id: String,
    pub updated_at: Timestamp,
    pub transcript: Transcript,
}

/// Claude Code's conversations in `directory`. `folder` is usually `~/.claude`.
pub fn claude(folder: &Path, directory: &Path) -> Vec<Past> {
    of_project(folder, "", directory).filter_map(|file| named(file, Transcript::Claude)).collect()
}

/// Qwen Code's conversations in `directory`, which are stored much like Claude Code's.
pub fn qwen(folder: &Path, directory: &Path) -> Vec<Past> {
    of_project(folder, "chats", directory)
        .filter_map(|file| named(file, Transcript::Qwen))
        .collect()
}

/// Every rollout in Codex's data folder.
pub(crate) fn rollouts(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let days = entries(&folder.join("sessions"))
        .flat_map(|year| entries(&year))
        .flat_map(|month| entries(&month));
    days.flat_map(|day| entries(&day))
}

/// Codex's conversations in `directory`, without those of its subagents.
pub fn codex(folder: &Path, directory: &Path) -> Vec<Past> {
    let files = newest(rollouts(folder)).filter(|file| {
        let head = head(file, FIRST_LINE_BYTES);
        began_in(&head, directory) == Some(true) && !head.contains(r#""source":{"#)
    });
    files.filter_map(|file| past(thread(&file)?.to_owned(), file, Transcript::Codex)).collect()
}

/// Copilot CLI's conversations in `directory`.
pub fn copilot(folder: &Path, directory: &Path) -> Vec<Past> {
    let files = entries(&folder.join("session-state")).map(|session| session.join("events.jsonl"));
    let own = newest(files)
        .filter(|file| began_in(&head(file, FIRST_LINE_BYTES), directory) == Some(true));
    let read = |file: PathBuf| {
        past(file.parent()?.file_name()?.to_str()?.to_owned(), file, Transcript::Copilot)
    };
    own.filter_map(read).collect()
}

/// Gemini CLI's conversations in `directory`.
pub fn gemini(folder: &Path, directory: &Path) -> Vec<Past> {
    let files = project::gemini_chats(folder, directory);
    let read = |file: PathBuf| {
        past(Transcript::Gemini(file.clone()).conversation_id(), file, Transcript::Gemini)
    };
    newest(files).filter_map(read).collect()
}

impl Past {
    /// The first thing that the person asked for. A command such as `/clear` is no request.
    pub fn first_request(&self) -> Option<String> {
        if let Transcript::OpenCode(..) = self.transcript {
            let mut follower = Follower::new(self.transcript.clone());
            follower.catch_up().ok()?;
            return follower.summary().first_request.clone();
        }
        let (mut first, mut before) = (None, HEAD_BYTES);
        while before > 0 {
            let page = self
                .transcript
                .read(&PageCursor { before: Some(before), ..PageCursor::default() })
                .ok()?;
            let mut messages = page.messages.into_iter();
            let request = messages.find(|message| {
                message.role == Role::User && !message.text.starts_with(['/', '!'])
            });
            first = request.map(|message| message.text).or(first);
            before = page.start.min(before - 1);
        }
        first
    }
}

fn of_project(folder: &Path, inner: &str, directory: &Path) -> impl Iterator<Item = PathBuf> {
    let projects = project::named_for(folder, directory);
    let files = newest(projects.flat_map(move |project| entries(&project.join(inner))));
    // `~/a-b` and `~/a/b` share one project's name.
    files.filter(move |file| {
        let mut heads = [FIRST_LINE_BYTES, HEAD_BYTES].into_iter().map(|bytes| head(file, bytes));
        heads.find_map(|head| began_in(&head, directory)) != Some(false)
    })
}

fn newest(files: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut files: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
        .collect();
    files.sort_by_cached_key(|file| Reverse(modified(file)));
    files.into_iter().take(MOST_FILES)
}

fn named(file: PathBuf, format: fn(PathBuf) -> Transcript) -> Option<Past> {
    past(file.file_stem()?.to_str()?.to_owned(), file, format)
}

fn past(id: String, file: PathBuf, format: fn(PathBuf) -> Transcript) -> Option<Past> {
    let updated_at = Timestamp::from(modified(&file)?).min(Timestamp::now());
    is_id(&id).then(|| Past { id, updated_at, transcript: format(file) })
}

fn head(file: &Path, limit: u64) -> String {
    let mut bytes = Vec::new();
    _ = File::open(file).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Whether the first folder that `head` names is `directory`. The last line of `head` may be cut
/// short.
fn began_in(head: &str, directory: &Path) -> Option<bool> {
    let (_, rest) = head.split_once(r#""cwd":"#)?;
    let named = serde_json::Deserializer::from_str(rest).into_iter::<PathBuf>().next()?.ok()?;
    Some(project::is_same(&named, directory))
}

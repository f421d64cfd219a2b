//! Finds the transcripts of an agent's subagents.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use model::{Conversation, PageCursor, Timestamp};
use serde_json::Value;

use crate::{
    Transcript,
    event::{file_name, text},
    find, json, opencode,
    opening::opening,
    source::Source,
};

/// The folder in which Claude Code keeps a conversation's subagents, however deeply they are nested.
const CLAUDE_FOLDER: &str = "subagents";
/// More than the file that describes one of Claude Code's subagents ever has.
const DESCRIPTION_BYTES: u64 = 64 * 1024;

/// A subagent's own transcript.
pub struct SubagentFile {
    pub(crate) transcript: Transcript,
    pub(crate) task: String,
    /// Where the subagent's own lines start. Codex first copies the parent's lines.
    pub(crate) start: u64,
}

impl SubagentFile {
    /// What the subagent was started for, in a few words.
    pub fn task(&self) -> &str {
        &self.task
    }

    /// See [`Transcript::image`].
    pub fn image(&self, conversation: &str, id: &str) -> io::Result<Option<model::Image>> {
        self.transcript.image(conversation, id)
    }

    /// Reads one page of the subagent's own lines.
    pub fn read(&self, wanted: &PageCursor) -> io::Result<Conversation> {
        let same = wanted.id.as_ref().is_none_or(|id| *id == self.transcript.file_id());
        let length = Source::open(&self.transcript)?.len();
        let before = wanted.before.filter(|_| same).map(|at| at.max(self.start));
        let since = wanted.since.filter(|at| same && *at <= before.unwrap_or(length).min(length));
        let since = since.max(Some(self.start));
        let page = self.transcript.read(&PageCursor { id: None, before, since })?;
        let start = if page.start > self.start { page.start } else { 0 };
        Ok(Conversation { start, ..page })
    }
}

impl Transcript {
    /// The transcript of this conversation's subagent with this `id`. Anyone may have written the
    /// id, so it is only compared with the names of the files that are there, and never joined to a
    /// path.
    pub fn subagent(&self, id: &str) -> Option<SubagentFile> {
        match self {
            Self::Claude(path) => {
                of_claude(claude_files(path).find(|(other, _)| other == id).map(|(_, file)| file)?)
            }
            Self::Codex(path) => of_codex(path, id),
            Self::OpenCode(store, parent) => Some(SubagentFile {
                task: opening(&opencode::subagents_task(store, parent, id)?),
                transcript: Self::OpenCode(store.clone(), id.to_owned()),
                start: 0,
            }),
            _ => None,
        }
    }
}

/// Whether `file` is the transcript of one of Claude Code's subagents.
pub(crate) fn is_claudes(file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with(CLAUDE_FOLDER))
}

/// Each subagent's id and transcript. Links are left out.
pub(crate) fn claude_files(parent: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(parent.with_extension("").join(CLAUDE_FOLDER));
    entries.into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let id = name.strip_prefix("agent-")?.strip_suffix(".jsonl")?.to_owned();
        entry.file_type().ok()?.is_file().then(|| (id, entry.path()))
    })
}

/// Claude Code's own helpers, such as the one that compacts, have no description and are left out.
fn of_claude(file: PathBuf) -> Option<SubagentFile> {
    let about = Some(file.with_extension("meta.json")).filter(|about| is_plain_file(about))?;
    let mut bytes = Vec::new();
    File::open(about).ok()?.take(DESCRIPTION_BYTES).read_to_end(&mut bytes).ok()?;
    let about: Value = json::parse(&bytes);
    let task = opening(about["description"].as_str().or(about["agentType"].as_str())?);
    Some(SubagentFile { transcript: Transcript::Claude(file), task, start: 0 })
}

fn of_codex(parent: &Path, id: &str) -> Option<SubagentFile> {
    let files = find::rollouts_since(parent.ancestors().nth(4)?, id)?;
    let file = files.filter(|file| find::thread(file) == Some(id) && is_plain_file(file)).min()?;
    let about = find::head(&file).next()?["payload"].take();
    // A subagent's session is the thread at the top of its tree.
    let (spawn, thread) = (&about["source"]["subagent"]["thread_spawn"], find::thread(parent)?);
    if !spawn.is_object() || about["session_id"] != thread && spawn["parent_thread_id"] != thread {
        return None;
    }
    let name = spawn["agent_path"].as_str().unwrap_or(text(&spawn["agent_nickname"]));
    let copied = about["subagent_history_start_ordinal"].as_u64().unwrap_or(0);
    let start = start_of_line(&file, copied)?;
    Some(SubagentFile { task: codex_task(name), transcript: Transcript::Codex(file), start })
}

/// Where the line with this `number` starts, once all the lines before it have been written.
fn start_of_line(file: &Path, number: u64) -> Option<u64> {
    let mut reader = BufReader::new(File::open(file).ok()?);
    (0..number)
        .map(|_| reader.skip_until(b'\n').ok().filter(|bytes| *bytes > 0).map(|bytes| bytes as u64))
        .sum()
}

/// The words in a name such as `/root/survey_code`. Codex encrypts the request itself.
pub(crate) fn codex_task(name: &str) -> String {
    opening(&file_name(name).replace('_', " "))
}

pub(crate) fn written_at(file: &Path) -> Option<Timestamp> {
    find::modified(file).map(Timestamp::from)
}

fn is_plain_file(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|about| about.is_file())
}

//! Lists a folder's past conversations, and finds the conversation to resume.

use std::{
    cmp::Reverse,
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use agents::identify::transcript_of;
use detect::{Process, Profile, TranscriptFormat};
use launch::Launcher;
use model::{Code, PastConversation, PastConversations, Refusal};
use tokio::time::timeout_at;
use transcript::{
    find::Found,
    history::{self, Past},
};
use watch::{Config, PaneSnapshot, Watcher, redact};

/// The most conversations listed. No one scrolls through more, and a search finds older
/// conversations.
const LISTED: usize = 30;
const TITLE_CHARS: usize = 120;
/// A search stops after this long, and says that there is more.
const SEARCH_TIME: Duration = Duration::from_secs(4);
/// A list that only shows titles is of use without them, and so does not wait for long.
const TITLES_TIME: Duration = Duration::from_secs(2);

const TRANSCRIPTS: &str = "the agents' transcripts";

/// The conversations in `folder` whose title or first request has every word of `search`.
pub async fn list(
    watcher: &Watcher,
    folder: &str,
    search: &str,
) -> Result<PastConversations, Refusal> {
    let folder = watcher.config().folders().resolve(folder).await?;
    let (all, config, search) = (
        in_folder(watcher, folder.clone()).await?,
        watcher.config().clone(),
        search.to_lowercase(),
    );
    disk::read(TRANSCRIPTS, move || {
        let (started, secrets) = (Instant::now(), (config.secrets)());
        let (folder, mut conversations) = (folder.to_string_lossy().into_owned(), Vec::new());
        for (profile, past) in all {
            if conversations.len() == LISTED || started.elapsed() > SEARCH_TIME {
                return PastConversations { folder, conversations, more: true };
            }
            let mut texts: Vec<String> = past.transcript.title().into_iter().collect();
            if texts.is_empty() || !search.is_empty() {
                texts.extend(past.first_request());
            }
            // The texts are masked before the search, which could otherwise reveal a credential.
            texts.iter_mut().for_each(|text| redact::prose(text, &secrets));
            let whole = texts.join(" ").to_lowercase();
            if let Some(title) =
                texts.first().filter(|_| search.split_whitespace().all(|word| whole.contains(word)))
            {
                let (agent, agent_name) = (profile.id.clone(), profile.name.clone());
                let Past { id, updated_at, .. } = past;
                conversations.push(PastConversation {
                    id,
                    agent,
                    agent_name,
                    title: one_line(title),
                    updated_at,
                });
            }
        }
        PastConversations { folder, conversations, more: false }
    })
    .await
}

/// The title of each conversation, which is given by its folder and its id. Without an id, the
/// folder's latest conversation is meant. A title that is not found in time is `None`.
pub async fn titles(
    watcher: &Watcher,
    wanted: Vec<(PathBuf, Option<String>)>,
) -> Vec<Option<String>> {
    let (deadline, mut titles) = (Instant::now() + TITLES_TIME, Vec::new());
    for (folder, id) in wanted {
        let title = async {
            let mut all = in_folder(watcher, folder).await.ok()?.into_iter();
            let (_, past) = all.find(|(_, past)| id.as_ref().is_none_or(|id| *id == past.id))?;
            let read = move || past.transcript.title().or_else(|| past.first_request());
            let mut title = disk::read(TRANSCRIPTS, read).await.ok()??;
            redact::prose(&mut title, &(watcher.config().secrets)());
            Some(one_line(&title))
        };
        titles.push(match Instant::now() < deadline {
            true => timeout_at(deadline.into(), title).await.ok().flatten(),
            false => None,
        });
    }
    titles
}

/// The launcher that resumes `agent`'s conversation `id`. The conversation must belong to `folder`.
///
/// The launcher has the flags that make the agent ask for permission. Without those flags, the
/// agent would go back to the mode that it last had.
pub async fn launcher(
    watcher: &Watcher,
    folder: &Path,
    agent: &str,
    id: &str,
) -> Result<Launcher, Refusal> {
    let all = in_folder(watcher, folder.to_owned()).await?;
    let found = all.iter().find(|(profile, past)| profile.id == agent && past.id == id);
    let launcher = found.and_then(|(profile, _)| Launcher::asking(profile, Some(id)));
    launcher.ok_or_else(not_found)
}

pub fn not_found() -> Refusal {
    Code::NotFound.because("that agent has no such conversation in that folder")
}

/// Refuses a conversation that is open, in a pane or in any other terminal, since two agents would
/// write to one transcript.
pub async fn check_closed(watcher: &Watcher, id: &str) -> Result<(), Refusal> {
    let processes = disk::read("the list of processes", probe::all_processes);
    let panes: Vec<_> = watcher.state().panes.values().cloned().collect();
    for (process, _) in processes.await? {
        let pid = process.pid;
        let pane = panes.iter().find(|pane| {
            let mut jobs = pane.evidence.foreground.iter();
            jobs.any(|job| job.processes.iter().chain(&job.nested).any(|other| other.pid == pid))
        });
        let of_pane = pane.and_then(|pane| pane.verdict.agent.as_ref());
        let Some(profile) = watcher.config().rules.profile_of(&process).or(of_pane).cloned() else {
            continue;
        };
        let (config, id, own) = (watcher.config().clone(), id.to_owned(), pane.cloned());
        let has_conversation = move || has_open(&config, &profile, &process, own.as_deref(), &id);
        // An agent whose disk has stalled is taken not to have this conversation.
        if disk::look(format!("the files of process {pid}"), has_conversation).await == Ok(true) {
            let place = pane.map_or(format!("process {pid}"), |pane| pane.pane.place().to_owned());
            return Err(
                Code::Stale.because(format!("that conversation is open already, in {place}"))
            );
        }
    }
    Ok(())
}

/// Whether `process` has the conversation `id` open. Blocks the thread.
fn has_open(
    config: &Config,
    profile: &Profile,
    process: &Process,
    pane: Option<&PaneSnapshot>,
    id: &str,
) -> bool {
    match transcript_of(config, profile, process, pane) {
        Found::Certain(transcript) => transcript.conversation_id() == id,
        // An agent that is still starting has the id only on its command line. Codex's daemon keeps
        // a file open for each conversation that it serves.
        _ => {
            let is_named = |file: &PathBuf| file.to_string_lossy().contains(id);
            process.argv.iter().any(|word| word.contains(id))
                || probe::open_files::of(process.pid).iter().any(is_named)
        }
    }
}

/// Every agent's conversations in `folder`, the latest first.
async fn in_folder(
    watcher: &Watcher,
    folder: PathBuf,
) -> Result<Vec<(Arc<Profile>, Past)>, Refusal> {
    let config = watcher.config().clone();
    if !config.sessions.shows_all() {
        // If a hidden pane is in this folder, any of the conversations may be that pane's, so none
        // is listed.
        let is_hidden = |row: &tmux::Listed| {
            Path::new(&row.state.path) == folder && !config.sessions.shows(&row.place.session)
        };
        if watcher.list_all_panes().await?.iter().any(is_hidden) {
            return Ok(Vec::new());
        }
    }
    disk::read(TRANSCRIPTS, move || {
        let of_agent = |profile: &Arc<Profile>| {
            let found = of_agent(&config, profile, &folder).unwrap_or_default();
            found.into_iter().map(|past| (profile.clone(), past)).collect::<Vec<_>>()
        };
        let mut all: Vec<_> = config.rules.profiles().flat_map(of_agent).collect();
        all.sort_by_key(|(_, past)| Reverse(past.updated_at));
        // A conversation that was resumed may have a second file.
        let mut seen = HashSet::new();
        all.retain(|(_, past)| seen.insert(past.id.clone()));
        all
    })
    .await
}

fn of_agent(config: &Config, profile: &Profile, directory: &Path) -> Option<Vec<Past>> {
    profile.start.as_ref().filter(|start| !start.resume.is_empty())?;
    if let (Some(TranscriptFormat::Opencode), Some(store)) = (profile.transcript, &profile.store) {
        return Some(agents::store::history(config, store, directory));
    }
    let folder = probe::servers_transcripts_folder(config.system(), profile.folder.as_ref()?);
    Some(match profile.transcript? {
        TranscriptFormat::Opencode => return None,
        TranscriptFormat::Claude => history::claude(&folder, directory),
        TranscriptFormat::Codex => history::codex(&folder, directory),
        TranscriptFormat::Copilot => history::copilot(&folder, directory),
        TranscriptFormat::Qwen => history::qwen(&folder, directory),
        TranscriptFormat::Gemini => history::gemini(&folder, directory),
    })
}

fn one_line(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(TITLE_CHARS) {
        line.replace_range(end.., "…");
    }
    line
}

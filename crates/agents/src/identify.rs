//! Finds a pane's transcript. Nothing is cached, since `/clear` starts a new transcript.

use detect::{Process, Profile, TranscriptFormat};
use model::Timestamp;
use transcript::find::{self, Found};
use watch::{Config, PaneSnapshot};

use crate::store;

/// How many of a job's processes are tried. An agent is the first process of its job, or comes
/// under a few wrappers. In its macOS sandbox, Qwen Code can be the sixth.
const CANDIDATES: usize = 6;

/// The agent's id for the conversation that was `found`. Some agents have an id before the
/// conversation has begun.
pub fn conversation_id(found: &Found, snapshot: &PaneSnapshot) -> Option<String> {
    match found {
        Found::Certain(transcript) => Some(transcript.conversation_id()),
        Found::NotYet => snapshot.evidence.agent_session.as_ref()?.id.clone(),
        Found::Unknown => None,
    }
}

/// Finds the transcript of the pane's agent. Blocks the thread.
pub fn identify(config: &Config, snapshot: &PaneSnapshot) -> Found {
    let Some(profile) = &snapshot.verdict.agent else { return Found::Unknown };
    let job = snapshot.evidence.foreground.iter();
    let processes = job.flat_map(|job| job.processes.iter().take(CANDIDATES).chain(&job.nested));
    let mut found =
        processes.map(|process| transcript_of(config, profile, process, Some(snapshot)));
    found.find(|result| *result != Found::Unknown).unwrap_or(Found::Unknown)
}

/// When a pane's foreground job started, at most two seconds early. Blocks the thread.
pub fn started_at(config: &Config, snapshot: &PaneSnapshot) -> Option<Timestamp> {
    let leader = snapshot.evidence.foreground.as_ref()?.processes.first()?;
    probe::started_at(config.system(), leader.pid).map(Timestamp::from)
}

/// Finds the transcript of one process of an agent, in `pane` or in any other terminal. Blocks the
/// thread.
pub fn transcript_of(
    config: &Config,
    profile: &Profile,
    process: &Process,
    pane: Option<&PaneSnapshot>,
) -> Found {
    if let (Some(TranscriptFormat::Opencode), Some(store)) = (profile.transcript, &profile.store) {
        return pane.map_or(Found::Unknown, |pane| store::session(config, store, process, pane));
    }
    let (Some(format), Some(folder)) = (profile.transcript, &profile.folder) else {
        return Found::Unknown;
    };
    let (pid, state) = (process.pid, pane.map(|snapshot| &snapshot.state));
    let transcripts = probe::transcripts_folder(config.system(), folder, pid);
    let folder = probe::data_folder(config.system(), folder, pid);
    let title = state.map_or("", |state| &state.title);
    let directory = || {
        let of_pane = || state.map(|state| state.folder().into());
        probe::working_folder(config.system(), pid).or_else(of_pane).unwrap_or_default()
    };
    let by_start = |find: &dyn Fn(_) -> Found| {
        probe::started_at(config.system(), pid).map_or(Found::Unknown, find)
    };
    match format {
        TranscriptFormat::Claude => {
            match pane
                .filter(|snapshot| snapshot.pane.lead().is_some())
                .and_then(|snapshot| snapshot.pane.team.as_ref())
            {
                Some(team) => find::teammate(
                    &folder,
                    &team.name,
                    &team.member,
                    &directory().to_string_lossy(),
                ),
                None => probe::shown_session(&folder, process, title)
                    .filter(|file| !state.is_some_and(|own| file.is_from_another_pane(own.number)))
                    .and_then(|file| {
                        Some(find::claude(&folder, &file.session_id?, file.job_id.as_deref()))
                    })
                    .unwrap_or(Found::Unknown),
            }
        }
        TranscriptFormat::Copilot => by_start(&|started| find::copilot(&folder, pid, started)),
        TranscriptFormat::Opencode => Found::Unknown,
        TranscriptFormat::Qwen => by_start(&|started| {
            find::qwen(&folder, transcripts.as_ref().unwrap_or(&folder), pid, started)
        }),
        TranscriptFormat::Gemini => {
            by_start(&|started| find::gemini(&folder, &directory(), started))
        }
        TranscriptFormat::Codex => {
            match find::codex_by_title(&folder, title) {
                // The shared daemon has every pane's transcript open.
                Found::Unknown if !process.argv.iter().any(|word| word == "app-server") => {
                    find::codex_by_files(&probe::open_files::of(pid))
                }
                found => found,
            }
        }
    }
}

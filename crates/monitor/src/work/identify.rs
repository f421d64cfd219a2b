//! Finds a pane's transcript. It is asked anew, since `/clear` starts another.

use detect::{Process, TranscriptFormat};
use transcript::find::{self, Found};

use super::open_files;
use crate::{Config, PaneSnapshot, probe};

/// An agent leads its job, or comes right under a few wrappers.
const CANDIDATES: usize = 4;

/// The agent's id for the conversation that was `found`. Some have one before it has begun.
pub fn conversation_id(found: &Found, snapshot: &PaneSnapshot) -> Option<String> {
    match found {
        Found::Certain(transcript) => Some(transcript.conversation_id()),
        Found::NotYet => snapshot.evidence.agent_session.as_ref()?.id.clone(),
        Found::Unknown => None,
    }
}

/// It blocks.
pub fn identify(config: &Config, snapshot: &PaneSnapshot) -> Found {
    let Some(profile) = &snapshot.verdict.agent else { return Found::Unknown };
    let (Some(format), Some(folder)) = (profile.transcript, &profile.folder) else {
        return Found::Unknown;
    };
    let job = snapshot.evidence.foreground.iter();
    let mut processes =
        job.flat_map(|job| job.processes.iter().take(CANDIDATES).chain(&job.nested));
    let of_process = |process: &Process| {
        let (pid, state) = (process.pid, &snapshot.state);
        let folder = probe::data_folder(config, folder, pid);
        let directory = || probe::working_folder(config, pid).unwrap_or(state.path.clone().into());
        let by_start =
            |find: &dyn Fn(_) -> Found| probe::started_at(config, pid).map_or(Found::Unknown, find);
        match format {
            TranscriptFormat::Claude => {
                match snapshot.pane.team.as_ref().filter(|_| snapshot.pane.lead().is_some()) {
                    Some(team) => {
                        let directory = directory();
                        find::teammate(
                            &folder,
                            &team.name,
                            &team.member,
                            &directory.to_string_lossy(),
                        )
                    }
                    None => find::claude(&folder, pid, state.number),
                }
            }
            TranscriptFormat::Copilot => by_start(&|started| find::copilot(&folder, pid, started)),
            TranscriptFormat::Qwen => by_start(&|started| find::qwen(&folder, pid, started)),
            TranscriptFormat::Gemini => {
                by_start(&|started| find::gemini(&folder, &directory(), started))
            }
            TranscriptFormat::Codex => match find::codex_by_title(&folder, &state.title) {
                // The shared daemon has every pane's transcript open.
                Found::Unknown if !process.argv.iter().any(|word| word == "app-server") => {
                    find::codex_by_files(&open_files::of(pid))
                }
                found => found,
            },
        }
    };
    let found = processes.find_map(|it| Some(of_process(it)).filter(|it| *it != Found::Unknown));
    found.unwrap_or(Found::Unknown)
}

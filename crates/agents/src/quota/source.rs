//! Reads what one run of an agent knows about its account's quota.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use detect::TranscriptFormat;
use model::{QuotaReading, Status, Timestamp};
use transcript::Summary;
use watch::{AccountQuota, Config, PaneSnapshot};

use super::status_line;

/// A search lists all of an account's rollouts, so a working Codex's are searched only this often.
const SEARCH_GAP: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Source {
    /// Codex's data folder, which stays the same for one run.
    codex_folder: Option<PathBuf>,
    /// The time of the newest reading that was found in Codex's rollouts.
    searched_up_to: Timestamp,
    searched_at: Option<Instant>,
    /// `None` before the first look.
    last: Option<QuotaReading>,
}

impl Source {
    /// The agent's account, and the agent's last reading, which may be empty. Returns `None` for an
    /// agent that reports no quota. Blocks the thread.
    pub fn read(
        &mut self,
        config: &Config,
        snapshot: &PaneSnapshot,
        summary: Option<&Summary>,
    ) -> Option<AccountQuota> {
        let profile = snapshot.verdict.agent.as_ref()?;
        let (folder, found) = match profile.transcript? {
            TranscriptFormat::Claude => {
                let folder = snapshot.evidence.agent_folder.clone()?;
                let mut found = status_line::read(&folder, snapshot.state.number);
                // A status line is also redrawn long after the last answer, with the same numbers.
                // So a file that we have not seen change is no newer than the transcript.
                if let (None, Some(found)) = (&self.last, &mut found) {
                    let active_at = summary.and_then(|summary| summary.active_at);
                    found.at = found.at.min(active_at.unwrap_or(found.at));
                }
                (folder, found)
            }
            TranscriptFormat::Codex => {
                let folder = self.codex_folder.take().or_else(|| folder_of(config, snapshot))?;
                let found = self.search_rollouts(&folder, snapshot.pane.status);
                (self.codex_folder.insert(folder).clone(), found)
            }
            _ => return None,
        };
        let last = self.last.get_or_insert_default();
        let is_news = |found: &QuotaReading| {
            found.windows.iter().any(|window| !last.windows.contains(window))
        };
        if let Some(found) = found.filter(is_news) {
            *last = found;
        }
        let physical = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (folder, usual) =
            (physical(&folder), config.home.join(&profile.folder.as_ref()?.default));
        let account = match folder == physical(&usual) {
            true => profile.name.clone(),
            false => format!("{} ({})", profile.name, config.folders().shorten(&folder)),
        };
        Some(AccountQuota { account, reading: last.clone() })
    }

    fn search_rollouts(&mut self, folder: &Path, status: Status) -> Option<QuotaReading> {
        if status.is_at_work() && self.searched_at.is_some_and(|at| at.elapsed() < SEARCH_GAP) {
            return None;
        }
        self.searched_at = Some(Instant::now());
        let found = transcript::quota::codex(folder, self.searched_up_to)?;
        self.searched_up_to = found.at;
        Some(found)
    }
}

/// The data folder of the pane's agent, by the environment of the agent's own process.
fn folder_of(config: &Config, snapshot: &PaneSnapshot) -> Option<PathBuf> {
    let job = snapshot.evidence.foreground.as_ref()?;
    let mut processes = job.processes.iter().chain(&job.nested);
    let agent = processes.find(|process| config.rules.profile_of(process).is_some())?;
    let folder = snapshot.verdict.agent.as_ref()?.folder.as_ref()?;
    Some(probe::data_folder(config.system(), folder, agent.pid))
}

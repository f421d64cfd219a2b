//! Reads each agent's transcript from where the last read ended, and annotates the agent's pane.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use model::{JobId, PaneId, Refusal, Status};
use transcript::{Follower, Summary, find::Found};

use super::{Work, conversation_id, identify};
use crate::{Config, Monitor, PaneSnapshot};

/// How far each agent's transcript has been read. The tracker and the queries share this progress.
#[derive(Default)]
pub struct Transcripts(Mutex<HashMap<PaneId, Arc<Mutex<Progress>>>>);

impl Transcripts {
    /// Forgets every pane that `has_agent` is false of.
    pub(super) fn retain(&self, has_agent: impl Fn(&PaneId) -> bool) {
        lock(&self.0).retain(|id, _| has_agent(id));
    }
}

/// Brings the annotations of an agent's pane up to date with its transcript. The transcript is
/// looked for again if the pane's status has changed, or the last search is `search_after` old.
pub async fn catch_up(
    monitor: &Monitor,
    id: &PaneId,
    search_after: Duration,
) -> Result<(), Refusal> {
    let Some(snapshot) = agent(monitor, id) else { return Ok(()) };
    let shared = lock(&monitor.0.transcripts.0).entry(id.clone()).or_default().clone();
    let (monitor, id) = (monitor.clone(), id.clone());
    disk::read(snapshot.agent_files(), move || {
        let mut shared = lock(&shared);
        // Taken under the lock, so that a read never annotates from an older snapshot than the last.
        let Some(snapshot) = agent(&monitor, &id) else { return };
        // Taken out, so that after a panic this agent's transcript is read from the start.
        let mut progress = std::mem::take(&mut *shared);
        let work = progress.read(&monitor.0.config, &snapshot, search_after);
        monitor.annotate(&snapshot.pane, |annotations| annotations.work = Some(work));
        *shared = progress;
    })
    .await
}

fn agent(monitor: &Monitor, id: &PaneId) -> Option<Arc<PaneSnapshot>> {
    monitor.snapshot(id).filter(|snapshot| snapshot.pane.agent.is_some())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What has been read about one run of an agent.
#[derive(Default)]
struct Progress {
    job: JobId,
    follower: Option<Follower>,
    conversation: Option<String>,
    /// Where the last turn that was seen at work ran.
    directory: Option<String>,
    /// When the transcript was last looked for, and the pane's status then.
    identified: Option<(Instant, Status)>,
}

impl Progress {
    /// It blocks.
    fn read(&mut self, config: &Config, snapshot: &PaneSnapshot, search_after: Duration) -> Work {
        let (pane, now) = (&snapshot.pane, Instant::now());
        if self.job != pane.job {
            *self = Self { job: pane.job.clone(), ..Self::default() };
        }
        let is_current =
            |(at, status)| status == pane.status && now.duration_since(at) < search_after;
        let is_awaited = self.follower.is_none() && self.conversation.is_some();
        if !self.identified.is_some_and(is_current) || is_awaited {
            let found = identify(config, snapshot);
            self.conversation = conversation_id(&found, snapshot);
            self.identified = (found != Found::NotYet).then_some((now, pane.status));
            self.follower = match (found, self.follower.take()) {
                (Found::Certain(new), Some(old)) if *old.transcript() == new => Some(old),
                (Found::Certain(new), _) => Some(Follower::new(new)),
                _ => None,
            };
        }
        self.follower.take_if(|follower| follower.catch_up().is_err());
        let mut work = Work::of(snapshot, self.follower.as_ref());
        work.conversation.clone_from(&self.conversation);
        // An earlier turn may be of an earlier run, in another folder.
        if matches!(pane.status, Status::Running | Status::Waiting) {
            let summary = self.follower.as_ref().map(Follower::summary);
            let is_under_way =
                |summary: &&Summary| summary.turn().is_some_and(|turn| turn.ended_at.is_none());
            let named = summary.filter(is_under_way).and_then(|summary| summary.directory.as_ref());
            let physical = named.and_then(|folder| std::fs::canonicalize(folder).ok());
            self.directory =
                physical.map(|folder| folder.display().to_string()).or(self.directory.take());
        }
        work.directory.clone_from(&self.directory);
        work.mask(&(config.secrets)());
        work
    }
}

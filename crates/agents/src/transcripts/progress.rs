//! Reads each agent's transcript from where the last read ended, and annotates the agent's pane.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use detect::AgentState;
use model::{JobId, PaneId, Refusal, Status, Timestamp, TurnState};
use parking_lot::Mutex;
use transcript::{Follower, Subagents, Summary, find::Found};
use watch::{Config, PaneSnapshot, Watcher, Work};

use crate::{
    identify::{conversation_id, identify, started_at},
    inside,
    own_turn::{self, OwnTurn},
    rewound::Rewound,
    work,
};

/// How far each agent's transcript has been read. The task and the queries share this progress.
#[derive(Clone)]
pub struct Transcripts {
    pub(super) watcher: Watcher,
    progress: Arc<Mutex<HashMap<PaneId, Arc<Mutex<Progress>>>>>,
}

impl Transcripts {
    pub fn new(watcher: Watcher) -> Self {
        Self { watcher, progress: Arc::default() }
    }

    /// Brings the annotations of an agent's pane up to date with its transcript. The transcript is
    /// looked for again if the pane's status has changed, or the last search is `search_after` old.
    pub async fn catch_up(&self, id: &PaneId, search_after: Duration) -> Result<(), Refusal> {
        let Some(snapshot) = agent(&self.watcher, id) else { return Ok(()) };
        let shared = self.progress.lock().entry(id.clone()).or_default().clone();
        let (watcher, id) = (self.watcher.clone(), id.clone());
        disk::read(snapshot.agent_files(), move || {
            let mut shared = shared.lock();
            // The snapshot is taken under the lock, so that a read never annotates from an older
            // snapshot than the previous read did.
            let Some(snapshot) = agent(&watcher, &id) else { return };
            // The progress is moved out, so that after a panic the transcript is read from the
            // start.
            let mut progress = std::mem::take(&mut *shared);
            let mut work = progress.read(watcher.config(), &snapshot, search_after);
            inside::add_askers_commands(&mut work, &snapshot.pane, &watcher.state());
            let (job, mut state) = (work.job.clone(), progress.state(&snapshot, &work));
            let session = snapshot.evidence.agent_session.as_ref();
            progress.own_turn.apply(session, &mut work.turn, &mut state);
            state.take_if(|_| own_turn::is_shared(&snapshot, &watcher.state()));
            watcher.annotate(&snapshot.pane, |annotations| annotations.work = Some(work));
            watcher.report_transcript(&id, job, state);
            *shared = progress;
        })
        .await
    }

    pub(super) fn forget(&self, id: &PaneId) {
        self.progress.lock().remove(id);
    }
}

fn agent(watcher: &Watcher, id: &PaneId) -> Option<Arc<PaneSnapshot>> {
    watcher.snapshot(id).filter(|snapshot| snapshot.pane.agent.is_some())
}

/// What has been read about one run of an agent.
#[derive(Default)]
struct Progress {
    job: JobId,
    /// When this run of the agent started, if that is known.
    started_at: Option<Timestamp>,
    follower: Option<Follower>,
    rewound: Rewound,
    own_turn: OwnTurn,
    subagents: Subagents,
    conversation: Option<String>,
    /// The working folder of the last turn that was seen while it was under way.
    directory: Option<String>,
    /// When the request was sent that the agent has put back in its input box. This is remembered,
    /// because the person may clear the box.
    returned_request: Option<Timestamp>,
    /// When the transcript was last looked for, and the pane's status then.
    identified: Option<(Instant, Status)>,
    quota: crate::quota::Source,
}

impl Progress {
    /// Reads what is new in the transcript, and describes the agent's work. Blocks the thread.
    fn read(&mut self, config: &Config, snapshot: &PaneSnapshot, search_after: Duration) -> Work {
        let (pane, now) = (&snapshot.pane, Instant::now());
        if self.job != pane.job {
            *self = Self {
                job: pane.job.clone(),
                started_at: started_at(config, snapshot),
                ..Self::default()
            };
        }
        let is_current =
            |(at, status)| status == pane.status && now.duration_since(at) < search_after;
        let is_awaited = self.follower.is_none() && self.conversation.is_some();
        if !self.identified.is_some_and(is_current) || is_awaited {
            let found = identify(config, snapshot);
            let conversation = conversation_id(&found, snapshot);
            if conversation != self.conversation {
                tracing::debug!(pane = %pane.id, conversation, "the agent's conversation");
            }
            self.conversation = conversation;
            self.identified = (found != Found::NotYet).then_some((now, pane.status));
            self.follower = match (found, self.follower.take()) {
                (Found::Certain(new), Some(old)) if *old.transcript() == new => Some(old),
                (Found::Certain(new), _) => {
                    self.subagents = Subagents::default();
                    Some(Follower::thorough(new, 0))
                }
                _ => None,
            };
        }
        self.follower.take_if(|follower| follower.catch_up().is_err());
        let mut work = work::describe(snapshot, self.follower.as_ref());
        self.rewound.apply(snapshot, self.follower.as_ref(), &mut work);
        work.conversation.clone_from(&self.conversation);
        if let Some(follower) = &self.follower {
            self.subagents.catch_up(follower, self.started_at);
            inside::add(&mut work, pane, follower.summary(), &self.subagents, self.started_at);
        }
        // Only a turn under way gives the folder, since an earlier turn may belong to an earlier
        // run in another folder.
        if pane.status.is_at_work() {
            let summary = self.follower.as_ref().map(Follower::summary);
            let is_under_way =
                |summary: &&Summary| summary.turn().is_some_and(|turn| turn.ended_at.is_none());
            let named = summary.filter(is_under_way).and_then(|summary| summary.directory.as_ref());
            let physical = named.and_then(|folder| std::fs::canonicalize(folder).ok());
            self.directory =
                physical.map(|folder| folder.display().to_string()).or(self.directory.take());
        }
        work.directory.clone_from(&self.directory);
        work.quota =
            self.quota.read(config, snapshot, self.follower.as_ref().map(Follower::summary));
        work.mask(&(config.secrets)());
        work
    }

    /// What has become of the transcript's last turn. A turn from an earlier run of the agent is
    /// ignored.
    fn state(&mut self, snapshot: &PaneSnapshot, work: &Work) -> Option<TurnState> {
        let summary =
            self.follower.as_ref().filter(|_| !self.rewound.has_dropped_last_turn())?.summary();
        let sent_at = summary
            .turn()?
            .started_at
            .filter(|at| self.started_at.is_some_and(|run| *at >= run))?;
        if snapshot.evidence.reports.status_file == Some(AgentState::Working)
            && snapshot.pane.team.is_none()
        {
            self.returned_request = None;
        } else if work.is_request_returned {
            self.returned_request = Some(sent_at);
        }
        match summary.state()? {
            TurnState::Unfinished
                if summary.is_unanswered() && self.returned_request == Some(sent_at) =>
            {
                Some(TurnState::Interrupted)
            }
            state => Some(state),
        }
    }
}

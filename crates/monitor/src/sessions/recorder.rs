//! Keeps a record of each agent's pane, for as long as that agent runs.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use launch::agent::{self, RunningState};
use model::{JobId, PaneUid, Refusal, Timestamp};
use tokio::time::{Instant, sleep, timeout};

use super::{
    lost,
    records::{self, Record},
};
use crate::{
    Config, Monitor, PaneSnapshot, Supervised, annotations::Annotations, probe, query::blocking,
};

/// Panes change many times a second, and their records hardly ever.
const PASS_GAP: Duration = Duration::from_millis(250);
/// At a shutdown, an agent may end a moment before its tmux server does.
const GRACE: Duration = Duration::from_secs(1);
/// While tmux can't say what became of an agent, it is asked less and less often, down to this.
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// After this long, no one is waiting to restore an agent. Its conversation can still be resumed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Recorder {
    monitor: Monitor,
    /// Reading these may cost a run of `ps`, so it is done once for each job.
    jobs: HashMap<PaneUid, Job>,
    /// For each record whose agent is gone: when to ask tmux about it, and how long that wait is.
    missing: HashMap<PaneUid, (Instant, Duration)>,
    /// The records of the running agents, as they were last stored.
    stored: Option<Vec<Record>>,
    last_error: Option<Refusal>,
}

/// What is known of one run of an agent.
struct Job {
    id: JobId,
    variables: Vec<String>,
    /// The last that was known. An agent removes the files that name it as it is shut down.
    conversation: Option<String>,
    running_state: RunningState,
}

impl Supervised for Recorder {
    const NAME: &str = "the record of agents";

    async fn run(&mut self) {
        let mut state = self.monitor.subscribe();
        loop {
            state.mark_unchanged();
            let error = self.pass().await.err();
            if let Some(error) = error.as_ref().filter(|_| error != self.last_error) {
                tracing::warn!("agents can't be remembered for a restore: {error}");
            }
            self.last_error = error;
            sleep(PASS_GAP).await;
            let wait = match self.missing.values().map(|(due, _)| *due).min() {
                Some(due) if self.last_error.is_none() => {
                    due.saturating_duration_since(Instant::now())
                }
                _ => Duration::MAX,
            };
            _ = timeout(wait, state.changed()).await;
        }
    }

    fn reset(&mut self) {
        self.stored = None;
    }
}

impl Recorder {
    pub fn new(monitor: Monitor) -> Self {
        Self {
            monitor,
            jobs: HashMap::new(),
            missing: HashMap::new(),
            stored: None,
            last_error: None,
        }
    }

    async fn pass(&mut self) -> Result<(), Refusal> {
        let running = self.running().await?;
        if self.stored.as_ref() != Some(&running) {
            self.store(&running)?;
            self.stored = Some(running);
        }
        self.settle_missing().await
    }

    async fn running(&mut self) -> Result<Vec<Record>, Refusal> {
        let is_agent = |it: &&Arc<PaneSnapshot>| it.verdict.agent.is_some() && !it.pane.dead;
        let agents: Vec<_> =
            self.monitor.0.state.borrow().panes.values().filter(is_agent).cloned().collect();
        self.jobs.retain(|uid, job| {
            agents.iter().any(|it| it.pane.uid == *uid && it.pane.job == job.id)
        });
        let mut running = Vec::new();
        // A teammate is started by its lead.
        for snapshot in agents.iter().filter(|it| it.pane.lead().is_none()) {
            running.extend(self.describe(snapshot).await?);
        }
        Ok(running)
    }

    /// Nothing for an agent that can't be started again, such as one behind ssh.
    async fn describe(&mut self, snapshot: &PaneSnapshot) -> Result<Option<Record>, Refusal> {
        let (monitor, PaneSnapshot { pane, state, evidence, verdict, .. }) =
            (&self.monitor, snapshot);
        let config = &monitor.0.config;
        let (Some(profile), Some(foreground)) = (&verdict.agent, &evidence.foreground) else {
            return Ok(None);
        };
        let (Some(start), Some(invocation)) =
            (&profile.start, config.rules.invocation(&profile.id, &foreground.processes))
        else {
            return Ok(None);
        };
        if !self.jobs.contains_key(&pane.uid) {
            let folder = profile.folder.iter().filter_map(|folder| folder.variable.clone());
            let names = folder.chain(start.variables.iter().cloned()).collect();
            let variables = variables(config.clone(), invocation.pid, names).await?;
            let job = Job {
                id: pane.job.clone(),
                variables,
                // Not every agent says which conversation it has resumed.
                conversation: agent::resumed(start, invocation.arguments),
                running_state: RunningState {
                    is_wrapped: invocation.is_wrapped,
                    ..Default::default()
                },
            };
            self.jobs.insert(pane.uid.clone(), job);
        }
        let Some(job) = self.jobs.get_mut(&pane.uid) else { return Ok(None) };
        let Annotations { work, switched_mode, .. } = monitor.annotations(pane);
        if let Some(work) = work.filter(|it| it.job == pane.job && it.conversation.is_some()) {
            // A conversation has an id before it has a file, and can't be resumed until then.
            job.conversation = work.conversation.filter(|_| work.path.is_some());
            // A new conversation says nothing of the mode at first, and the agent keeps it.
            if let Some(asks) = work.asks_permission {
                job.running_state.asks_now = asks;
                job.running_state.is_planning = work.is_planning;
            }
        }
        job.running_state.asks_now |= switched_mode.is_some_and(|job| job == pane.job);

        let Some(remembered) = agent::remember(start, invocation.arguments, job.running_state)
        else {
            return Ok(None);
        };
        let folder = evidence.agent_session.as_ref().and_then(|session| session.cwd.as_ref());
        let program = Path::new(invocation.program);
        Ok(Some(Record {
            id: pane.uid.clone(),
            socket: records::socket_name(monitor.engine(&pane.id)?.tmux.socket()),
            server_pid: state.server.pid,
            server_started: state.server.started,
            session: pane.session.clone(),
            other_sessions: pane.other_sessions.clone(),
            folder: PathBuf::from(folder.unwrap_or(&state.path)),
            tags: pane.own_tags(),
            session_tags: pane.session_tags.clone(),
            agent: profile.id.clone(),
            program: (program.is_absolute() && program.ends_with(profile.program()))
                .then(|| program.into()),
            arguments: remembered.arguments,
            variables: job.variables.clone(),
            reduced: remembered.is_reduced,
            conversation: job.conversation.clone(),
            lost_at: None,
        }))
    }

    fn store(&mut self, running: &[Record]) -> Result<(), Refusal> {
        let monitor = &self.monitor;
        let is_obsolete = |old: &Record| {
            let is_resumed = old.conversation.is_some()
                && running.iter().any(|it| it.conversation == old.conversation);
            old.lost_at.is_some_and(|then| is_resumed || Timestamp::now().since(then) > LIFETIME)
        };
        let merge = |records: &mut Vec<Record>| {
            records.retain(|old| !is_obsolete(old));
            // A pane that was killed a moment ago has been forgotten, and must stay so.
            let is_open =
                |new: &&Record| monitor.0.state.borrow().all().any(|pane| pane.uid == new.id);
            running.iter().filter(is_open).for_each(|new| put(records, new.clone()));
            records.clone()
        };
        // A machine that has never run an agent gets no file.
        if running.is_empty() && records::read(monitor)?.is_empty() {
            self.missing.clear();
            return Ok(());
        }
        let mut records = records::update(monitor, merge)?;
        records.retain(|it| it.lost_at.is_none() && running.iter().all(|own| own.id != it.id));
        let first_wait = (Instant::now() + GRACE, GRACE);
        let wait = |id: &PaneUid| self.missing.get(id).copied().unwrap_or(first_wait);
        self.missing = records.iter().map(|it| (it.id.clone(), wait(&it.id))).collect();
        Ok(())
    }

    /// Forgets the agents that ended while their tmux server went on, and marks the others as lost.
    async fn settle_missing(&mut self) -> Result<(), Refusal> {
        let now = Instant::now();
        let due: HashSet<PaneUid> = self
            .missing
            .iter()
            .filter(|(_, (due, _))| *due <= now)
            .map(|(id, _)| id.clone())
            .collect();
        if due.is_empty() {
            return Ok(());
        }
        let undecided = lost::settle(&self.monitor, &due).await?;
        self.missing.retain(|id, _| !due.contains(id) || undecided.contains(id));
        for (_, (next, wait)) in self.missing.iter_mut().filter(|(id, _)| due.contains(*id)) {
            (*next, *wait) = (now + *wait, (*wait * 2).min(LONGEST_RETRY));
        }
        Ok(())
    }
}

fn put(records: &mut Vec<Record>, mut new: Record) {
    let Some(old) = records.iter_mut().find(|old| old.id == new.id) else {
        return records.push(new);
    };
    // tmux can't name the folder of a program that is ending, or one that has been deleted.
    if !new.folder.is_dir() {
        new.folder = old.folder.clone();
    }
    *old = new;
}

/// Those of `names` that the process has, each as `NAME=value`.
async fn variables(
    config: Arc<Config>,
    pid: u32,
    names: Vec<String>,
) -> Result<Vec<String>, Refusal> {
    let read = move || {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let values = probe::variables(&config, pid, &names).unwrap_or_default();
        Ok(names
            .iter()
            .zip(values)
            .filter_map(|(name, value)| Some(format!("{name}={}", value?)))
            .collect())
    };
    blocking(read).await
}

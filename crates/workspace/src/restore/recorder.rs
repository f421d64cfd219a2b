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
use watch::{Annotations, Event, EventKind, PaneSnapshot, Supervised, Watcher, supervise};

use super::{lost, sameness::Surroundings};
use crate::records::{self, Record};

/// The least time between two passes. Panes change many times a second, and their records hardly
/// ever.
const PASS_GAP: Duration = Duration::from_millis(250);
/// The pause before the file is tried again after a failure.
const ERROR_RETRY: Duration = Duration::from_secs(5);
/// How long to wait before asking tmux about a missing agent. At a shutdown, an agent may end a
/// moment before its tmux server does.
const GRACE: Duration = Duration::from_secs(1);
/// While tmux can't say what became of an agent, the wait between questions doubles, up to this
/// limit.
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// How long a lost agent is offered for restoring. After that, its conversation can still be
/// resumed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Starts the task that keeps the records.
pub fn start_recording(watcher: Watcher) {
    let (jobs, missing, stored, has_new_start, last_error) = Default::default();
    supervise(Recorder { watcher, jobs, missing, stored, has_new_start, last_error });
}

struct Recorder {
    watcher: Watcher,
    /// What is known of each pane's agent. An agent's environment is read once for each job.
    jobs: HashMap<PaneUid, Job>,
    /// For each record whose agent is gone: when to ask tmux about it, and how long that wait is.
    missing: HashMap<PaneUid, (Instant, Duration)>,
    /// The records of the running agents, as they were last stored.
    stored: Option<Vec<Record>>,
    /// Whether an agent has shown its input box for the first time since the records were stored.
    has_new_start: bool,
    last_error: Option<Refusal>,
}

/// What is known of one run of an agent.
struct Job {
    id: JobId,
    /// The agent's own process, which a wrapper starts after the job has begun.
    pid: u32,
    surroundings: Option<Surroundings>,
    /// Whether the agent has shown its input box, and so has not failed to start.
    has_started: bool,
    /// The mode that the transcript named last. The screen may show a newer mode.
    written_mode: Option<String>,
    /// The last known conversation. It is remembered because an agent that shuts down removes the
    /// files that name its conversation.
    conversation: Option<String>,
    /// The background session that the agent has last shown.
    background_job: Option<String>,
    running_state: RunningState,
}

impl Supervised for Recorder {
    const NAME: &str = "the record of agents";

    async fn run(&mut self) {
        let mut events = self.watcher.events();
        loop {
            events.take();
            let error = self.pass().await.err();
            if let Some(error) = error.as_ref().filter(|_| error != self.last_error) {
                tracing::warn!("agents can't be remembered for a restore: {error}");
            }
            self.last_error = error;
            sleep(PASS_GAP).await;
            let next_check = self.missing.values().map(|(due, _)| *due).min();
            let wait = match next_check {
                _ if self.last_error.is_some() => ERROR_RETRY,
                Some(due) => due.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            _ = timeout(wait, events.wait_for(|event| self.may_change_a_record(event))).await;
        }
    }

    fn reset(&mut self) {
        self.stored = None;
    }
}

impl Recorder {
    fn may_change_a_record(&self, Event { pane, kind, .. }: &Event) -> bool {
        let job = self.jobs.get(&pane.uid);
        match kind {
            // The environment of an agent that is still starting may not have been readable yet.
            EventKind::ScreenChanged => job.is_some_and(|job| !job.has_started),
            _ => job.is_some() || pane.agent.is_some() && self.watcher.engine(&pane.id).is_ok(),
        }
    }

    async fn pass(&mut self) -> Result<(), Refusal> {
        let running = self.running().await?;
        if self.has_new_start || self.stored.as_ref() != Some(&running) {
            self.store(running.clone()).await?;
            (self.stored, self.has_new_start) = (Some(running), false);
        }
        self.settle_missing().await
    }

    async fn running(&mut self) -> Result<Vec<Record>, Refusal> {
        let is_agent =
            |snapshot: &&Arc<PaneSnapshot>| snapshot.verdict.agent.is_some() && !snapshot.pane.dead;
        let agents: Vec<_> =
            self.watcher.state().panes.values().filter(is_agent).cloned().collect();
        self.jobs.retain(|uid, job| {
            agents.iter().any(|snapshot| snapshot.pane.uid == *uid && snapshot.pane.job == job.id)
        });
        let mut running = Vec::new();
        // A teammate is started by its lead.
        for snapshot in agents.iter().filter(|snapshot| snapshot.pane.lead().is_none()) {
            running.extend(self.describe(snapshot).await?);
        }
        Ok(running)
    }

    /// Makes the record of a running agent. Returns `None` for an agent that can't be started
    /// again, such as an agent behind ssh.
    async fn describe(&mut self, snapshot: &PaneSnapshot) -> Result<Option<Record>, Refusal> {
        let (watcher, PaneSnapshot { pane, state, evidence, verdict, .. }) =
            (&self.watcher, snapshot);
        let config = watcher.config();
        let (Some(profile), Some(foreground)) = (&verdict.agent, &evidence.foreground) else {
            return Ok(None);
        };
        let (Some(start), Some(invocation)) =
            (&profile.start, config.rules.invocation(&profile.id, &foreground.processes))
        else {
            return Ok(None);
        };
        let known = self.jobs.remove(&pane.uid).filter(|job| job.pid == invocation.pid);
        let mut job = known.unwrap_or_else(|| Job {
            id: pane.job.clone(),
            pid: invocation.pid,
            surroundings: None,
            has_started: false,
            written_mode: None,
            // Not every agent says which conversation it has resumed.
            conversation: agent::resumed(start, invocation.arguments),
            background_job: None,
            running_state: RunningState {
                is_wrapped: invocation.wrapper.is_some(),
                ..Default::default()
            },
        });
        // An environment can't be read just as a program starts, so the read is retried until the
        // agent has started.
        if job.surroundings.is_none() && !job.has_started {
            let command = [&[invocation.program.to_owned()], invocation.arguments].concat();
            job.surroundings =
                Surroundings::read(config.clone(), profile.clone(), (job.pid, command), &pane.uid)
                    .await;
        }
        let has_input_box = pane.accepts_text && pane.prompt.is_none();
        self.has_new_start |= has_input_box && !job.has_started;
        job.has_started |= has_input_box;
        job.note(watcher.annotations(pane));
        let on_screen = start.modes.get(pane.mode.as_deref().unwrap_or_default());
        if let Some(mode) = on_screen.filter(|_| has_input_box) {
            job.running_state.mode = Some(mode.clone());
        }
        if evidence.agent_session.is_some() {
            job.background_job.clone_from(&evidence.background_job);
        }
        let job = self.jobs.entry(pane.uid.clone()).or_insert(job);

        // A background session outlives tmux, and the agent itself remembers how it was started.
        let attaching = job.background_job.as_ref().and_then(|id| agent::attaching(start, id));
        let conversation = job.conversation.clone().filter(|_| attaching.is_none());
        let Some(remembered) =
            attaching.or_else(|| agent::remember(start, invocation.arguments, &job.running_state))
        else {
            return Ok(None);
        };
        let Surroundings { variables, doubt } =
            job.surroundings.clone().unwrap_or_else(Surroundings::unknown);
        let under =
            invocation.wrapper.map(|name| format!("it ran under {name}, which may be a sandbox"));
        let flag =
            remembered.left_out.map(|flag| format!("it was given {flag}, which is not stored"));
        let folder = evidence.agent_session.as_ref().and_then(|session| session.cwd.as_ref());
        let program = Path::new(invocation.program);
        Ok(Some(Record {
            id: pane.uid.clone(),
            socket: records::socket_name(watcher.engine(&pane.id)?.tmux.socket()),
            server_pid: state.server.pid,
            server_started: state.server.started,
            session: pane.session.clone(),
            other_sessions: pane.other_sessions.clone(),
            folder: PathBuf::from(folder.unwrap_or(&pane.path)),
            tags: pane.own_tags(),
            session_tags: pane.session_tags.clone(),
            agent: profile.id.clone(),
            program: (program.is_absolute() && program.ends_with(profile.program()))
                .then(|| program.into()),
            arguments: remembered.arguments,
            variables,
            doubt: under.or(doubt).or(flag),
            difference: None,
            size: snapshot.places.first().map(|place| place.window_size),
            reduced: remembered.is_reduced,
            conversation,
            lost_at: None,
            claim: None,
            restored_in: None,
        }))
    }

    async fn store(&mut self, mut running: Vec<Record>) -> Result<(), Refusal> {
        let (watcher, before) = (&self.watcher, records::read(&self.watcher)?);
        // A machine that has never run an agent gets no file.
        if running.is_empty() && before.is_empty() {
            self.missing.clear();
            return Ok(());
        }
        for new in &mut running {
            // tmux can't name the folder of a program that is ending, or a folder that has been
            // deleted.
            if let Some(old) =
                before.iter().find(|old| old.id == new.id && old.folder != new.folder)
                && disk::look_at(&new.folder, Path::is_dir).await == Ok(false)
            {
                new.folder = old.folder.clone();
            }
        }
        let has_started =
            |record: &&Record| self.jobs.get(&record.id).is_some_and(|job| job.has_started);
        let is_obsolete = |old: &Record| {
            let is_resumed = running.iter().filter(has_started).any(|new| {
                let is_in_its_pane =
                    old.restored_in.as_ref() == Some(&new.id) && new.agent == old.agent;
                is_in_its_pane || old.conversation.is_some() && new.conversation == old.conversation
            });
            // A claimed record stays, since the restore may yet find that the new agent differs.
            let is_resumed = is_resumed && !old.is_claimed();
            old.lost_at.is_some_and(|then| is_resumed || Timestamp::now().since(then) > LIFETIME)
        };
        let merge = |records: &mut Vec<Record>| {
            records.retain(|old| !is_obsolete(old));
            // A pane that was killed a moment ago has been forgotten, and must stay so.
            let is_open = |new: &&Record| watcher.has_pane(&new.id);
            running.iter().filter(is_open).for_each(|new| put(records, new.clone()));
            records.clone()
        };
        let mut records = records::update(watcher, merge)?;
        records.retain(|record| {
            record.lost_at.is_none() && running.iter().all(|own| own.id != record.id)
        });
        let first_wait = (Instant::now() + GRACE, GRACE);
        let wait = |id: &PaneUid| self.missing.get(id).copied().unwrap_or(first_wait);
        self.missing = records.iter().map(|record| (record.id.clone(), wait(&record.id))).collect();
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
        let undecided = lost::settle(&self.watcher, &due).await?;
        self.missing.retain(|id, _| !due.contains(id) || undecided.contains(id));
        for (_, (next, wait)) in self.missing.iter_mut().filter(|(id, _)| due.contains(*id)) {
            (*next, *wait) = (now + *wait, (*wait * 2).min(LONGEST_RETRY));
        }
        Ok(())
    }
}

impl Job {
    /// Updates the conversation and the mode from the pane's annotations.
    fn note(&mut self, Annotations { work, switched_mode, .. }: Annotations) {
        if let Some(work) = work.filter(|work| work.job == self.id && work.conversation.is_some()) {
            // A conversation has an id before it has a file, and can't be resumed until then.
            self.conversation = work.conversation.filter(|_| work.path.is_some());
            // A new conversation's transcript names no mode at first, and the agent keeps its
            // previous mode.
            self.running_state.asks_now =
                work.asks_permission.unwrap_or(self.running_state.asks_now);
            if work.mode.is_some() && work.mode != self.written_mode {
                (self.running_state.mode, self.written_mode) = (work.mode.clone(), work.mode);
            }
        }
        self.running_state.asks_now |= switched_mode.is_some_and(|job| job == self.id);
    }
}

fn put(records: &mut Vec<Record>, new: Record) {
    match records.iter_mut().find(|old| old.id == new.id) {
        Some(old) => *old = new,
        None => records.push(new),
    }
}

//! Background jobs for what is too slow to read in a round: ports, repositories and teams' files.
//!
//! At most one job of each kind runs at a time, and only after some pane has changed. Ports are
//! looked for only while someone follows the panes, or is about to read them.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

use model::{Git, Status};
use notify::RecommendedWatcher;
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{Instant, timeout},
};

use super::{Engine, handle::Done, schedule::Cause};
use crate::team::{
    self,
    roster::{self, Roster},
};

/// The least time between two jobs of a kind. This is shorter than the sweep's interval, so that a
/// job can start each time that the engine wakes for a sweep.
const JOB_INTERVAL: Duration = Duration::from_millis(800);

/// A repository is read when an agent's turn starts, stops at a prompt or ends. In between it is
/// read only this often, unless the pane is viewed.
const MID_TURN_GAP: Duration = Duration::from_secs(60);

/// How many known repositories one job reads again, and how many new repositories the job reads.
const KNOWN_REPOSITORIES: usize = 2;
const NEW_REPOSITORIES: usize = 16;

/// After reading a repository, we wait this many times as long as git took before reading it again.
const GIT_BACKOFF: u32 = 20;
const GIT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct BackgroundJobs {
    pub running: JoinSet<Finished>,
    ports: LastJob,
    roots: LastJob,
    git: LastJob,
    teams: LastJob,
    /// Those who wait for the next search for ports.
    pub port_readers: Vec<Done>,
    repositories: HashMap<PathBuf, Repository>,
    pub rosters: Vec<Roster>,
    /// Whether a pane that may lead a team has changed since the rosters were read.
    pub rosters_stale: bool,
}

/// What a job has found.
pub enum Finished {
    /// Each pane's ports with their pids, and those who wait for them.
    Ports(Vec<(u32, Vec<(u16, u32)>)>, Vec<Done>),
    /// Each pane with its folder, and the top of that folder's repository.
    Roots(Vec<(u32, String, Option<PathBuf>)>),
    Repositories(Vec<(PathBuf, Repository)>),
    Rosters(Vec<Roster>),
    StatusFiles(PathBuf, Option<RecommendedWatcher>),
}

#[derive(Default)]
pub struct Repository {
    git: Option<Git>,
    stale: bool,
    /// When the repository may be read again. `None` until the first reading.
    next_allowed: Option<Instant>,
}

/// The last job of one kind, and when it started.
#[derive(Default)]
struct LastJob(Option<(AbortHandle, Instant)>);

impl LastJob {
    fn new(task: AbortHandle) -> Self {
        Self(Some((task, Instant::now())))
    }

    fn has_ended(&self) -> bool {
        self.0.as_ref().is_none_or(|(task, _)| task.is_finished())
    }

    fn is_free(&self, now: Instant) -> bool {
        self.has_ended()
            && self.0.as_ref().is_none_or(|(_, started)| now >= *started + JOB_INTERVAL)
    }
}

impl Engine {
    /// Applies the results of finished jobs, and starts the jobs that are due.
    pub(super) fn run_background_jobs(&mut self) {
        while let Some(job) = self.jobs.running.try_join_next() {
            job.into_iter().for_each(|job| self.apply_job(job));
        }
        let (now, ports) = (Instant::now(), &self.jobs.ports);
        let is_awaited = !self.jobs.port_readers.is_empty() && ports.has_ended();
        if is_awaited || self.is_followed() && ports.is_free(now) {
            self.find_ports(now);
        }
        if self.jobs.roots.is_free(now) {
            self.find_roots(now);
        }
        if self.jobs.git.is_free(now) {
            self.read_repositories(now);
        }
        if self.jobs.teams.is_free(now) && std::mem::take(&mut self.jobs.rosters_stale) {
            let snapshots = self.panes.values().filter_map(|pane| pane.snapshot.as_deref());
            let leads: Vec<_> = snapshots.flat_map(team::possible_leads).collect();
            let job = async { Finished::Rosters(roster::read(leads).await) };
            self.jobs.teams = LastJob::new(self.jobs.running.spawn(job));
        }
    }

    /// A pane whose metadata has changed is captured again, and that capture publishes the change.
    pub(super) fn apply_job(&mut self, job: Finished) {
        match job {
            Finished::Ports(found, readers) => self.store_ports(found, readers),
            Finished::Roots(found) => {
                for (number, folder, root) in found {
                    let pane = self.panes.get_mut(&number).filter(|pane| pane.folder() == folder);
                    let Some(pane) = pane else { continue };
                    if let Some(root) = &root {
                        self.jobs.repositories.entry(root.clone()).or_default().stale = true;
                    }
                    pane.metadata.root = root;
                }
                self.share_repositories();
            }
            Finished::Repositories(read) => {
                for (root, read) in read {
                    let known = self.jobs.repositories.entry(root);
                    known.and_modify(|old| *old = Repository { stale: old.stale, ..read });
                }
                self.share_repositories();
            }
            Finished::Rosters(rosters) if rosters == self.jobs.rosters => {}
            Finished::Rosters(rosters) => {
                self.jobs.rosters = rosters;
                let changed = self.update_teams(&(self.config.secrets)());
                self.publish(&[], &changed, false);
            }
            Finished::StatusFiles(folder, watcher) => self.status_files.add(folder, watcher),
        }
    }

    fn store_ports(&mut self, found: Vec<(u32, Vec<(u16, u32)>)>, readers: Vec<Done>) {
        let mut changed = Vec::new();
        for (number, ports) in found {
            let pane = self.panes.get_mut(&number).filter(|pane| pane.metadata.ports != ports);
            if let Some(pane) = pane {
                pane.metadata.ports = ports;
                changed.push(number);
            }
        }
        readers.into_iter().for_each(|done| self.answer_after(changed.clone(), done));
        self.plan(changed, Cause::Urgent);
    }

    /// Gives each pane what is known of its repository, and forgets the repositories of no pane.
    fn share_repositories(&mut self) {
        let (repositories, mut changed) = (&mut self.jobs.repositories, Vec::new());
        for (&number, pane) in &mut self.panes {
            let git =
                pane.metadata.root.as_ref().and_then(|root| repositories.get(root)?.git.clone());
            changed.extend((pane.metadata.git != git).then_some(number));
            pane.metadata.git = git;
        }
        let used: HashSet<_> = self.panes.values().flat_map(|pane| &pane.metadata.root).collect();
        repositories.retain(|root, _| used.contains(root));
        self.plan(changed, Cause::Recheck);
    }

    fn find_ports(&mut self, now: Instant) {
        let (mut numbers, mut pids) = (Vec::new(), Vec::new());
        for (&number, pane) in &mut self.panes {
            if pane.metadata.ports_refresh.take(now, Duration::ZERO) {
                numbers.push(number);
                // A dead pane's pid may belong to another process by now.
                pids.push(
                    Some(pane.state.pid).filter(|&pid| pid != 0 && pane.state.death.is_none()),
                );
            }
        }
        let readers = std::mem::take(&mut self.jobs.port_readers);
        if numbers.is_empty() {
            return self.store_ports(Vec::new(), readers);
        }
        self.jobs.ports = LastJob::new(self.jobs.running.spawn(async move {
            let ports = disk::read("the panes' ports", move || probe::ports::of(&pids)).await;
            Finished::Ports(numbers.into_iter().zip(ports.unwrap_or_default()).collect(), readers)
        }));
    }

    fn find_roots(&mut self, now: Instant) {
        let mut due = Vec::new();
        for (&number, pane) in &mut self.panes {
            let shown = pane.snapshot.as_ref().map(|snapshot| &snapshot.pane);
            let is_mid_turn = !self.viewers.contains_key(&number)
                && shown.is_some_and(|pane| pane.agent.is_some() && pane.status == Status::Running);
            let least_gap = if is_mid_turn { MID_TURN_GAP } else { Duration::ZERO };
            if pane.metadata.git_refresh.take(now, least_gap) {
                due.push((number, pane.folder().to_owned(), None));
            }
        }
        if due.is_empty() {
            return;
        }
        self.jobs.roots = LastJob::new(self.jobs.running.spawn(async move {
            for (_, folder, root) in &mut due {
                *root = git::root(Path::new(folder)).await.unwrap_or_default();
            }
            Finished::Roots(due)
        }));
    }

    fn read_repositories(&mut self, now: Instant) {
        let is_due = |repository: &Repository| {
            repository.stale
                && repository.next_allowed.is_none_or(|next_allowed| now >= next_allowed)
        };
        let mut due: Vec<_> = self
            .jobs
            .repositories
            .iter_mut()
            .filter(|(_, repository)| is_due(repository))
            .collect();
        due.sort_by_key(|(_, repository)| repository.next_allowed);
        let new = due.iter().filter(|(_, repository)| repository.next_allowed.is_none()).count();
        due.truncate(new.min(NEW_REPOSITORIES) + KNOWN_REPOSITORIES);
        due.iter_mut().for_each(|(_, repository)| repository.stale = false);
        let roots: Vec<PathBuf> = due.into_iter().map(|(root, _)| root.clone()).collect();
        if !roots.is_empty() {
            let job = async { Finished::Repositories(read_each(roots).await) };
            self.jobs.git = LastJob::new(self.jobs.running.spawn(job));
        }
    }
}

async fn read_each(roots: Vec<PathBuf>) -> Vec<(PathBuf, Repository)> {
    let mut read = Vec::new();
    for root in roots {
        let started = Instant::now();
        let read_one = async {
            let repository = git::main_work_tree(&root).await.ok()?.display().to_string();
            let (branch, dirty) = git::summary(&root).await?;
            Some(Git { branch, dirty, repository })
        };
        let git = timeout(GIT_TIMEOUT, read_one).await.ok().flatten();
        let next_allowed = Some(Instant::now() + started.elapsed() * GIT_BACKOFF);
        read.push((root, Repository { git, stale: false, next_allowed }));
    }
    read
}

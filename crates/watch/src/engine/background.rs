//! Background jobs for what is too slow to read in a round: ports, repositories and teams' files.
//!
//! At most one job of each kind runs at a time, and only after some pane has changed.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::FutureExt;
use model::Git;
use tokio::{
    task::JoinHandle,
    time::{Instant, timeout},
};

use super::{Engine, schedule::Cause};
use crate::{
    metadata::Refresh,
    team::{
        self,
        roster::{self, Roster},
    },
};

/// The least time between two jobs of a kind. This is shorter than the sweep's interval, so that a
/// job can start each time that the engine wakes for a sweep.
const JOB_INTERVAL: Duration = Duration::from_millis(800);

/// How often the engine checks whether a running job has finished.
const RESULT_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How many known repositories one job reads again, and how many new repositories the job reads.
const KNOWN_REPOSITORIES: usize = 2;
const NEW_REPOSITORIES: usize = 16;

/// After reading a repository, we wait this many times as long as git took before reading it again.
const GIT_BACKOFF: u32 = 20;
const GIT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct BackgroundJobs {
    panes: BackgroundJob<Vec<PaneEnvironment>>,
    git: BackgroundJob<Vec<(PathBuf, Repository)>>,
    teams: BackgroundJob<Vec<Roster>>,
    repositories: HashMap<PathBuf, Repository>,
    pub rosters: Vec<Roster>,
    /// Whether a pane that may lead a team has changed since the rosters were read.
    pub rosters_stale: bool,
}

struct PaneEnvironment {
    number: u32,
    look: Refresh,
    path: String,
    root: Option<PathBuf>,
    ports: Vec<(u16, u32)>,
}

#[derive(Default)]
struct Repository {
    git: Option<Git>,
    stale: bool,
    /// When the repository may be read again. `None` until the first reading.
    next_allowed: Option<Instant>,
}

struct BackgroundJob<T> {
    task: Option<JoinHandle<T>>,
    started: Option<Instant>,
}

impl<T> Default for BackgroundJob<T> {
    fn default() -> Self {
        Self { task: None, started: None }
    }
}

impl<T> BackgroundJob<T> {
    fn collect(&mut self) -> Option<T> {
        let result = self.task.as_mut()?.now_or_never()?;
        self.task = None;
        result.ok()
    }

    fn is_free(&self, now: Instant) -> bool {
        self.task.is_none() && self.started.is_none_or(|started| now >= started + JOB_INTERVAL)
    }

    fn send(&mut self, task: JoinHandle<T>) {
        (self.task, self.started) = (Some(task), Some(Instant::now()));
    }
}

impl BackgroundJobs {
    /// When to check for results, if any job is running.
    pub fn due(&self) -> Option<Instant> {
        let out = self.panes.task.is_some() || self.git.task.is_some() || self.teams.task.is_some();
        out.then(|| Instant::now() + RESULT_POLL_INTERVAL)
    }
}

impl Engine {
    /// Applies the results of finished jobs, and starts the jobs that are due.
    pub(super) fn run_background_jobs(&mut self) {
        let now = Instant::now();
        let (found, read) = (self.jobs.panes.collect(), self.jobs.git.collect());
        if found.is_some() || read.is_some() {
            self.apply_job_results(found.unwrap_or_default(), read.unwrap_or_default());
        }
        if let Some(rosters) =
            self.jobs.teams.collect().filter(|rosters| *rosters != self.jobs.rosters)
        {
            self.jobs.rosters = rosters;
            let changed = self.update_teams(&(self.config.secrets)());
            self.publish(&[], &changed, false);
        }
        if self.jobs.panes.is_free(now) {
            self.start_environment_job(now);
        }
        if self.jobs.git.is_free(now) {
            self.read_repositories(now);
        }
        if self.jobs.teams.is_free(now) && std::mem::take(&mut self.jobs.rosters_stale) {
            let snapshots = self.panes.values().filter_map(|pane| pane.snapshot.as_deref());
            let leads: Vec<_> = snapshots.flat_map(team::possible_leads).collect();
            self.jobs.teams.send(tokio::spawn(roster::read(leads)));
        }
    }

    /// Stores the ports and repositories that jobs have found. A pane whose metadata has changed is
    /// captured again, and that capture publishes the change.
    fn apply_job_results(&mut self, found: Vec<PaneEnvironment>, read: Vec<(PathBuf, Repository)>) {
        let (repositories, mut changed) = (&mut self.jobs.repositories, Vec::new());
        for (root, read) in read {
            repositories
                .entry(root)
                .and_modify(|old| *old = Repository { stale: old.stale, ..read });
        }
        for PaneEnvironment { number, look, path, root, ports } in found {
            let Some(pane) = self.panes.get_mut(&number).filter(|pane| pane.folder() == path)
            else {
                continue;
            };
            if let Some(root) = &root {
                repositories.entry(root.clone()).or_default().stale |= look == Refresh::All;
            }
            changed.extend((pane.metadata.ports != ports).then_some(number));
            (pane.metadata.root, pane.metadata.ports) = (root, ports);
        }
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

    fn start_environment_job(&mut self, now: Instant) {
        let (mut due, mut pids) = (Vec::new(), Vec::new());
        for (&number, pane) in &mut self.panes {
            if let Some(look) = pane.metadata.refresh.take(now) {
                let path = pane.folder().to_owned();
                due.push(PaneEnvironment { number, look, path, root: None, ports: Vec::new() });
                // A dead pane's pid may belong to another process by now.
                pids.push(
                    Some(pane.state.pid).filter(|&pid| pid != 0 && pane.state.death.is_none()),
                );
            }
        }
        if due.is_empty() {
            return;
        }
        self.jobs.panes.send(tokio::spawn(async move {
            let ports = disk::read("the panes' ports", move || probe::ports::of(&pids)).await;
            let mut ports = ports.unwrap_or_default().into_iter();
            for pane in &mut due {
                pane.root = git::root(Path::new(&pane.path)).await.unwrap_or_default();
                pane.ports = ports.next().unwrap_or_default();
            }
            due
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
            self.jobs.git.send(tokio::spawn(read_each(roots)));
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

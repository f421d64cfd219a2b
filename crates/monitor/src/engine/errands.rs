//! The slow looks that no round waits for: ports, repositories and the files of teams.
//!
//! Each kind runs as one task at a time, and only after a change in some pane has asked for it.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::FutureExt;
use model::Git;
use tokio::{
    task::{JoinHandle, spawn_blocking},
    time::{Instant, timeout},
};

use super::{Engine, pace::Cause};
use crate::{
    metadata::{Look, ports},
    team::{
        self,
        roster::{self, Roster},
    },
};

/// Between two errands of a kind. It is under the sweep's interval, at which the engine wakes.
const REST: Duration = Duration::from_millis(800);

/// How soon the engine looks for the result of an errand that is out.
const COLLECT: Duration = Duration::from_millis(100);

/// How many repositories one errand reads again, and how many for the first time.
const KNOWN_REPOSITORIES: usize = 2;
const NEW_REPOSITORIES: usize = 16;

/// A repository is left alone for this many times as long as git took over it.
const GIT_REST: u32 = 20;
const GIT_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Errands {
    panes: Errand<Vec<Surroundings>>,
    git: Errand<Vec<(PathBuf, Repository)>>,
    teams: Errand<Vec<Roster>>,
    repositories: HashMap<PathBuf, Repository>,
    pub rosters: Vec<Roster>,
    /// Whether a Claude Code pane has changed since they were read.
    pub rosters_stale: bool,
}

struct Surroundings {
    number: u32,
    look: Look,
    path: String,
    root: Option<PathBuf>,
    ports: Vec<u16>,
}

#[derive(Default)]
struct Repository {
    git: Option<Git>,
    stale: bool,
    /// When it may be read again. Absent until it has been read.
    rested: Option<Instant>,
}

struct Errand<T> {
    task: Option<JoinHandle<T>>,
    started: Option<Instant>,
}

impl<T> Default for Errand<T> {
    fn default() -> Self {
        Self { task: None, started: None }
    }
}

impl<T> Errand<T> {
    fn collect(&mut self) -> Option<T> {
        let result = self.task.as_mut()?.now_or_never()?;
        self.task = None;
        result.ok()
    }

    fn is_free(&self, now: Instant) -> bool {
        self.task.is_none() && self.started.is_none_or(|started| now >= started + REST)
    }

    fn send(&mut self, task: JoinHandle<T>) {
        (self.task, self.started) = (Some(task), Some(Instant::now()));
    }
}

impl Errands {
    /// When to come back, if an errand is out.
    pub fn due(&self) -> Option<Instant> {
        let out = self.panes.task.is_some() || self.git.task.is_some() || self.teams.task.is_some();
        out.then(|| Instant::now() + COLLECT)
    }
}

impl Engine {
    /// Takes in what has come back, and sends out what is due.
    pub(super) fn run_errands(&mut self) {
        let now = Instant::now();
        let (found, read) = (self.errands.panes.collect(), self.errands.git.collect());
        if found.is_some() || read.is_some() {
            self.take_in(found.unwrap_or_default(), read.unwrap_or_default());
        }
        if let Some(rosters) = self.errands.teams.collect().filter(|it| *it != self.errands.rosters)
        {
            self.errands.rosters = rosters;
            let changed = self.gather_teams(&(self.config.secrets)());
            self.publish(&[], &changed, false);
        }
        if self.errands.panes.is_free(now) {
            self.look_around_panes(now);
        }
        if self.errands.git.is_free(now) {
            self.read_repositories(now);
        }
        if self.errands.teams.is_free(now) && std::mem::take(&mut self.errands.rosters_stale) {
            let sights = self.panes.values().filter_map(|pane| pane.sight.as_deref());
            let leads: Vec<u32> = sights.flat_map(team::pids).collect();
            let folder = self.config.claude_folder.clone();
            self.errands.teams.send(spawn_blocking(move || roster::read(&folder, &leads)));
        }
    }

    /// A pane whose metadata has changed is captured again, which publishes it.
    fn take_in(&mut self, found: Vec<Surroundings>, read: Vec<(PathBuf, Repository)>) {
        let (repositories, mut changed) = (&mut self.errands.repositories, Vec::new());
        for (root, read) in read {
            repositories
                .entry(root)
                .and_modify(|old| *old = Repository { stale: old.stale, ..read });
        }
        for Surroundings { number, look, path, root, ports } in found {
            let Some(pane) = self.panes.get_mut(&number).filter(|it| it.state.path == path) else {
                continue;
            };
            if let Some(root) = &root {
                repositories.entry(root.clone()).or_default().stale |= look == Look::Whole;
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

    fn look_around_panes(&mut self, now: Instant) {
        let (mut due, mut pids) = (Vec::new(), Vec::new());
        for (&number, pane) in &mut self.panes {
            if let Some(look) = pane.metadata.freshness.take(now) {
                let path = pane.state.path.clone();
                due.push(Surroundings { number, look, path, root: None, ports: Vec::new() });
                // A dead pane's pid may be someone else's by now.
                pids.push(pane.state.death.is_none().then_some(pane.state.pid));
            }
        }
        if due.is_empty() {
            return;
        }
        self.errands.panes.send(spawn_blocking(move || {
            for (pane, ports) in due.iter_mut().zip(ports::of(&pids)) {
                (pane.root, pane.ports) = (git::root(Path::new(&pane.path)), ports);
            }
            due
        }));
    }

    fn read_repositories(&mut self, now: Instant) {
        let is_due = |it: &Repository| it.stale && it.rested.is_none_or(|rested| now >= rested);
        let mut due: Vec<_> =
            self.errands.repositories.iter_mut().filter(|(_, it)| is_due(it)).collect();
        due.sort_by_key(|(_, repository)| repository.rested);
        let new = due.iter().filter(|(_, repository)| repository.rested.is_none()).count();
        due.truncate(new.min(NEW_REPOSITORIES) + KNOWN_REPOSITORIES);
        due.iter_mut().for_each(|(_, repository)| repository.stale = false);
        let roots: Vec<PathBuf> = due.into_iter().map(|(root, _)| root.clone()).collect();
        if !roots.is_empty() {
            self.errands.git.send(tokio::spawn(read_each(roots)));
        }
    }
}

async fn read_each(roots: Vec<PathBuf>) -> Vec<(PathBuf, Repository)> {
    let mut read = Vec::new();
    for root in roots {
        let started = Instant::now();
        let summary = timeout(GIT_TIME, git::summary(&root)).await.ok().flatten();
        let git = summary.map(|(branch, dirty)| Git { branch, dirty });
        let rested = Some(Instant::now() + started.elapsed() * GIT_REST);
        read.push((root, Repository { git, stale: false, rested }));
    }
    read
}

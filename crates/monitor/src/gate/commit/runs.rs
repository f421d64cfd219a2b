//! The last commit or push in each repository, of which only one runs at a time.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use git::Repository;
use model::{Code, GitCommand, GitRun, Pane, PaneId, Refusal, RunState};
use tokio::sync::watch;

use crate::Monitor;

#[derive(Clone)]
pub struct Run {
    pub command: GitCommand,
    /// `None` until git has been started.
    pub state: Option<RunState>,
    /// Its window's pane, as it was at the start.
    pub pane: Option<Pane>,
    pub link: Option<String>,
    /// The branch and the commit that were checked out at the start.
    checkout: (Option<String>, Option<String>),
}

/// A run is under way for as long as its sender lives.
#[derive(Default)]
pub struct Runs(Mutex<HashMap<PathBuf, watch::Receiver<Run>>>);

impl Runs {
    /// Begins a run, and gives the one before it too.
    pub(super) fn begin(
        &self,
        repository: &Repository,
        command: GitCommand,
    ) -> Result<(watch::Sender<Run>, Option<Run>), Refusal> {
        let (mut runs, root) = (self.all(), &repository.root);
        let earlier = runs.get(root).map(|run| (run.has_changed().is_ok(), run.borrow().clone()));
        if let Some((true, run)) = &earlier
            && matches!(run.state, None | Some(RunState::Running))
        {
            let name = run.command.name();
            return Err(
                Code::Stale.because(format!("{name} is still running, so nothing was done"))
            );
        }
        let (sender, receiver) = watch::channel(Run {
            command,
            state: None,
            pane: None,
            link: None,
            checkout: checkout(repository),
        });
        runs.insert(root.to_owned(), receiver);
        Ok((sender, earlier.map(|(_, run)| run)))
    }

    /// The last run in a repository, as the pane `asker` may know of it.
    pub fn last(
        &self,
        monitor: &Monitor,
        repository: &Repository,
        asker: &PaneId,
    ) -> Option<GitRun> {
        let run = self.all().get(&repository.root)?.borrow().clone();
        let Run { command, state, pane, link, checkout: then } = run;
        // A push says nothing of a later commit, and its link is for one branch.
        if (command, state) == (GitCommand::Push, Some(RunState::Done))
            && then != checkout(repository)
        {
            return None;
        }
        let is_open = |pane: &Pane| monitor.pane(&pane.id).is_some_and(|now| now.uid == pane.uid);
        let pane = pane.filter(|pane| pane.id.scope() == asker.scope() && is_open(pane));
        Some(GitRun { command, state: state?, pane_number: pane.map(|it| it.id.number()), link })
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PathBuf, watch::Receiver<Run>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn checkout(repository: &Repository) -> (Option<String>, Option<String>) {
    (repository.branch.clone(), repository.head.clone())
}

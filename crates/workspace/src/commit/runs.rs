//! Keeps the last commit or push in each repository, and lets only one run at a time there.

use std::{collections::HashMap, path::PathBuf};

use git::{Repository, plan::Plan};
use model::{Code, GitCommand, GitRun, Pane, PaneId, PaneUid, Refusal, RunState};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch::{Receiver, Sender, channel};
use watch::Watcher;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub root: PathBuf,
    /// What was checked out at the start. Once a commit is made, `head` is that commit.
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Set for a push.
    pub refspec: Option<String>,
    pub window: Option<Window>,
    /// `None` until git has been started.
    pub state: Option<RunState>,
    pub link: Option<String>,
    /// See [`GitRun::landed_on`].
    pub landed_on: Option<String>,
    /// See [`GitRun::output`]. It is read from the window, and not stored.
    #[serde(skip)]
    pub output: String,
}

/// The pane that git runs in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub id: PaneId,
    uid: PaneUid,
    pid: u32,
}

impl Window {
    pub fn of(pane: &Pane) -> Self {
        Self { id: pane.id.clone(), uid: pane.uid.clone(), pid: pane.pid }
    }

    /// The window's pane, unless the pane has closed or has been given another program.
    pub fn pane(&self, watcher: &Watcher) -> Option<Pane> {
        watcher.pane(&self.id).filter(|now| self.is(now))
    }

    /// Closes the window. A window whose script succeeds should close by itself, but a tmux that is
    /// built with utempter can miss the exit status and keep the window.
    pub async fn close(&self, watcher: &Watcher) {
        let snapshot = watcher.snapshot(&self.id).filter(|snapshot| self.is(&snapshot.pane));
        if let Some((snapshot, engine)) = snapshot.zip(watcher.engine(&self.id).ok()) {
            _ = engine.tmux.kill_pane(&snapshot.state).await;
        }
    }

    fn is(&self, pane: &Pane) -> bool {
        // tmux 3.8 forgets the pid of a program that has ended.
        pane.uid == self.uid && [self.pid, 0].contains(&pane.pid)
    }
}

impl Run {
    pub fn new(repository: &Repository, plan: &Plan) -> Self {
        let (branch, head) = (repository.branch.clone(), repository.head.clone());
        let (root, refspec) = (repository.root.clone(), plan.refspec());
        let (window, state, link, landed_on, output) = Default::default();
        Self { root, branch, head, refspec, window, state, link, landed_on, output }
    }

    pub fn command(&self) -> GitCommand {
        if self.refspec.is_some() { GitCommand::Push } else { GitCommand::Commit }
    }
}

/// The last run in each repository. A run is under way for as long as its channel's `Sender` lives.
#[derive(Default)]
pub struct Runs(Mutex<HashMap<PathBuf, Receiver<Run>>>);

impl Runs {
    /// Begins a run, and also returns the repository's previous run.
    pub(super) fn begin(&self, run: Run) -> Result<(Sender<Run>, Option<Run>), Refusal> {
        let (mut runs, root) = (self.0.lock(), run.root.clone());
        let earlier = runs.get(&root).map(|run| (run.has_changed().is_ok(), run.borrow().clone()));
        if let Some((true, run)) = &earlier
            && matches!(run.state, None | Some(RunState::Running))
        {
            let name = run.command().name();
            return Err(
                Code::Stale.because(format!("{name} is still running, so nothing was done"))
            );
        }
        let (sender, receiver) = channel(run);
        runs.insert(root, receiver);
        Ok((sender, earlier.map(|(_, run)| run)))
    }

    /// The last run in a repository. The run's pane is named only if it is on the same tmux server
    /// as the pane `asker`.
    pub fn last(
        &self,
        watcher: &Watcher,
        repository: &Repository,
        asker: &PaneId,
    ) -> Option<GitRun> {
        let run = self.0.lock().get(&repository.root)?.borrow().clone();
        let (command, Run { branch, head, window, state, link, landed_on, mut output, .. }) =
            (run.command(), run);
        // A finished push is left out once the branch or its commit has changed, since the push's
        // result and link no longer apply.
        if state == Some(RunState::Done)
            && (&branch, &head) != (&repository.branch, &repository.head)
        {
            match command {
                GitCommand::Push => return None,
                GitCommand::Commit => output.clear(),
            }
        }
        let pane = window
            .and_then(|window| window.pane(watcher))
            .filter(|pane| pane.id.scope() == asker.scope());
        let pane_number = pane.map(|pane| pane.id.number());
        Some(GitRun { command, state: state?, pane_number, link, landed_on, output })
    }
}

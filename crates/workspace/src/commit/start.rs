//! Opens the window that git runs in, starts git, and waits a few seconds for git to end.

use std::{path::Path, sync::Arc, time::Duration};

use git::{Repository, plan::Plan};
use input::PaneLock;
use model::{Code, GitCommand, NewCommit, Pane, PaneId, Refusal, RunState};
use tmux::GuardedResult;
use tokio::time::{Instant, sleep, timeout_at};
use watch::{EngineHandle, Need, PaneSnapshot, Watcher, unavailable};

use super::{
    outcome,
    runs::{Run, Runs, Window},
    script::{Orders, POLL_INTERVAL, Script},
};

/// How long an action waits for git. After that, git goes on by itself.
const WAIT: Duration = Duration::from_secs(7);

const MESSAGE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Commit(&'a NewCommit),
    /// Holds the version of the repository that the sender saw.
    Push(&'a str),
}

impl Request<'_> {
    async fn plan(self, folder: &Path) -> Result<(Repository, Plan), Refusal> {
        let repository = Repository::required(folder).await?;
        let plan = match self {
            Self::Commit(commit) => repository.plan_commit(commit).await?,
            Self::Push(version) => repository.plan_push(version).await?,
        };
        Ok((repository, plan))
    }
}

pub fn check(NewCommit { message, files, .. }: &NewCommit) -> Result<(), Refusal> {
    if message.len() > MESSAGE_BYTES {
        let limit = MESSAGE_BYTES / 1024;
        return Err(Code::TooLarge.because(format!("the message is over {limit} KiB")));
    }
    Err(Code::BadRequest.because(match () {
        _ if files.is_empty() => "choose at least one file to commit",
        _ if message.trim().is_empty() => "a commit needs a message",
        _ if message.contains('\0') => "the message has a NUL character; remove it",
        _ => return Ok(()),
    }))
}

pub async fn run(lock: PaneLock<'_>, runs: &Runs, request: Request<'_>) -> Result<(), Refusal> {
    let (watcher, engine, context) = (lock.watcher, lock.engine, lock.context);
    let (snapshot, deadline) = (lock.snapshot.clone(), Instant::now() + WAIT);
    // Nothing is typed in the pane, so a reply to it need not wait for git.
    drop(lock);
    let message = match request {
        Request::Commit(commit) => commit.message.replace("\r\n", "\n"),
        Request::Push(_) => String::new(),
    };
    let planned = git::with_timeout(request.plan(Path::new(&snapshot.pane.path)));
    let ((repository, plan), agents_path) = (planned.await?, agents_path(watcher, &snapshot).await);
    let (run, earlier) = runs.begin(Run::new(&repository, &plan))?;
    let command = run.borrow().command();
    let orders = Orders {
        repository: &repository.root,
        plan: &plan,
        message: &message,
        agents_path: &agents_path,
    };
    let mut script = Script::write(watcher.config(), orders).await?;

    let pane = open_window(watcher, engine, &snapshot, command, &script).await?;
    let window = Window::of(&pane);
    // A new attempt closes the window of a failed attempt, so that dead windows don't pile up.
    let is_dead = |window: &Window| window.pane(watcher).is_some_and(|now| now.dead);
    if let Some(failed) = earlier.and_then(|run| run.window).filter(is_dead) {
        failed.close(watcher).await;
    }
    let start = async {
        while !script.is_ready() {
            if Instant::now() >= deadline {
                return Err(Code::TmuxUnavailable
                    .because("your shell did not start in time, so git was not run"));
            }
            sleep(POLL_INTERVAL).await;
        }
        if request.plan(&repository.root).await?.1 != plan {
            return Err(Code::Stale.because("the repository changed at that very moment"));
        }
        let (window, state) = (Some(window.clone()), Some(RunState::Running));
        let running = Run { window, state, ..run.borrow().clone() };
        script.start(&running).map(|()| running)
    };
    match start.await {
        Ok(running) => _ = run.send_replace(running),
        Err(refusal) => {
            window.close(watcher).await;
            return Err(refusal);
        }
    }
    context.mark_acted();

    let (name, target, mut progress) = (command.name(), pane.target, run.subscribe());
    tokio::spawn(outcome::follow(watcher.clone(), run, script));
    _ = timeout_at(deadline, progress.wait_for(|run| run.state != Some(RunState::Running))).await;
    let Run { state, landed_on, .. } = progress.borrow().clone();
    Err(Code::Unconfirmed.because(match (state, landed_on) {
        (Some(RunState::Done), None) => return Ok(()),
        (_, Some(other)) => {
            format!("the commit was made, but on {other}: the branch was switched while git ran")
        }
        (Some(RunState::Failed), _) if window.pane(watcher).is_none() => {
            format!("{name} failed, and its pane has closed")
        }
        (Some(RunState::Failed), _) => format!("{name} failed; its pane, {target}, says why"),
        _ => format!(
            "{name} {}, {target}, which may be asking something",
            model::GitRun::STILL_RUNNING
        ),
    }))
}

/// The `PATH` of the pane's agent. Empty if the pane has no agent, or the `PATH` can't be read.
async fn agents_path(watcher: &Watcher, snapshot: &PaneSnapshot) -> String {
    let config = watcher.config().clone();
    let job = snapshot.evidence.foreground.as_ref().filter(|_| snapshot.pane.agent.is_some());
    let Some(pid) = job.and_then(|job| job.processes.first()).map(|process| process.pid) else {
        return String::new();
    };
    let read = move || probe::variables(config.system(), pid, &["PATH"])?.pop()?;
    disk::look(&snapshot.state.tty, read).await.ok().flatten().unwrap_or_default()
}

/// Opens git's window in the session of the pane `beside`. The script in the window waits for
/// [`Script::start`].
async fn open_window(
    watcher: &Watcher,
    engine: &EngineHandle,
    beside: &Arc<PaneSnapshot>,
    command: GitCommand,
    script: &Script,
) -> Result<Pane, Refusal> {
    let gone = || Code::Stale.because("the session changed at that very moment");
    let place = beside.places.iter().find(|place| place.session == beside.pane.session);
    let session = place.ok_or_else(gone)?.session_number;
    let program = script.program(&beside.pane.path);
    let program = program.each_ref().map(String::as_str);
    let opened = engine.tmux.run_in_window(beside.state.server, session, command.name(), &program);
    let number = opened.await.map_err(|result| match result {
        GuardedResult::Failed(error) | GuardedResult::Unknown(error) => unavailable(error),
        GuardedResult::Done | GuardedResult::Changed => gone(),
    })?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    watcher.pane(&PaneId::new(&engine.scope, number)).ok_or_else(gone)
}

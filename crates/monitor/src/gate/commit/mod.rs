//! Commits and pushes. git runs in a tmux window of its own, so that a hook, a passphrase and a
//! failure are in an ordinary pane.

mod runs;
mod script;

use std::{path::Path, sync::Arc, time::Duration};

use git::{Repository, plan::Plan};
use model::{Code, GitCommand, NewCommit, Pane, PaneId, Refusal, RunState};
use rustix::process::{Pid, test_kill_process};
use tmux::GuardedResult;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout_at},
};

pub use self::runs::Runs;
use self::{runs::Run, script::Script};
use super::lock::PaneLock;
use crate::{
    Monitor, PaneSnapshot,
    engine::{EngineHandle, Need},
    redact, unavailable,
};

/// How long an action waits for git, which goes on by itself after that.
const WAIT: Duration = Duration::from_secs(7);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

const MESSAGE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Commit(&'a NewCommit),
    /// With the version of the repository that the sender saw.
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

pub async fn run(lock: PaneLock<'_>, request: Request<'_>) -> Result<(), Refusal> {
    let (monitor, engine, context) = (lock.monitor, lock.engine, lock.context);
    let (snapshot, deadline) = (lock.snapshot.clone(), Instant::now() + WAIT);
    // Nothing is typed in the pane, so a reply to it need not wait for git.
    drop(lock);
    let (command, message) = match request {
        Request::Commit(commit) => (GitCommand::Commit, commit.message.replace("\r\n", "\n")),
        Request::Push(_) => (GitCommand::Push, String::new()),
    };
    let (repository, plan) = request.plan(Path::new(&snapshot.state.path)).await?;
    let (run, earlier) = monitor.0.gate.git_runs.begin(&repository, command)?;
    let unwritten =
        |error| Code::Storage.because(format!("can't write to the state folder: {error}"));
    let script = Script::write(&monitor.0.config.state_folder, &repository.root, &plan, &message);
    let script = script.map_err(unwritten)?;

    let pane = open_window(monitor, engine, &snapshot, command, &script).await?;
    // A new attempt takes the place of one that failed, so that dead windows don't pile up.
    let is_dead = |pane: &Pane| monitor.pane(&pane.id).is_some_and(|now| now.dead);
    if let Some(failed) = earlier.and_then(|run| run.pane).filter(is_dead) {
        close_window(monitor, &failed).await;
    }
    let ready = async {
        while !script.is_ready() {
            if Instant::now() >= deadline {
                return Err(Code::TmuxUnavailable
                    .because("your login shell did not start in time, so git was not run"));
            }
            sleep(POLL_INTERVAL).await;
        }
        match request.plan(&repository.root).await?.1 == plan {
            true => Ok(()),
            false => Err(Code::Stale.because("the repository changed at that very moment")),
        }
    };
    if let Err(refusal) = ready.await {
        close_window(monitor, &pane).await;
        return Err(refusal);
    }
    context.attempt(async { script.start().map(Some) }).await.map_err(unwritten)?;

    let (name, target, mut progress) = (command.name(), pane.target.clone(), run.subscribe());
    run.send_modify(|run| (run.state, run.pane) = (Some(RunState::Running), Some(pane.clone())));
    tokio::spawn(follow(monitor.clone(), run, script, pane, repository, plan));
    _ = timeout_at(deadline, progress.wait_for(|run| run.state != Some(RunState::Running))).await;
    let state = progress.borrow().state;
    Err(Code::Unconfirmed.because(match state {
        Some(RunState::Done) => return Ok(()),
        Some(RunState::Failed) => format!("{name} failed; its pane, {target}, says why"),
        _ => format!(
            "{name} is still running in its own pane, {target}, which may be asking something"
        ),
    }))
}

/// In the session of the pane that the request is about. Its script waits until it is started.
async fn open_window(
    monitor: &Monitor,
    engine: &EngineHandle,
    beside: &Arc<PaneSnapshot>,
    command: GitCommand,
    script: &Script,
) -> Result<Pane, Refusal> {
    let gone = || Code::Stale.because("the session changed at that very moment");
    let place = beside.places.iter().find(|place| place.session == beside.pane.session);
    let session = place.ok_or_else(gone)?.session_number;
    let program: Vec<&str> = script.program.iter().map(String::as_str).collect();
    let opened = engine.tmux.run_in_window(beside.state.server, session, command.name(), &program);
    let number = opened.await.map_err(|result| match result {
        GuardedResult::Failed(error) | GuardedResult::Unknown(error) => unavailable(error),
        GuardedResult::Done | GuardedResult::Changed => gone(),
    })?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    monitor.pane(&PaneId::new(&engine.scope, number)).ok_or_else(gone)
}

/// One whose script ends well should close by itself, but a tmux that is built with utempter can
/// miss the exit status and keep it.
async fn close_window(monitor: &Monitor, pane: &Pane) -> Option<()> {
    let is_ours = |now: &Pane| now.uid == pane.uid && now.pid == pane.pid;
    let snapshot = monitor.snapshot(&pane.id).filter(|snapshot| is_ours(&snapshot.pane))?;
    _ = monitor.engine(&pane.id).ok()?.tmux.kill_pane(&snapshot.state).await;
    Some(())
}

/// Waits for git however long it takes, and then looks at whether it had its effect.
async fn follow(
    monitor: Monitor,
    run: watch::Sender<Run>,
    script: Script,
    pane: Pane,
    before: Repository,
    plan: Plan,
) {
    let is_alive = || {
        let is_dead = monitor.pane(&pane.id).is_some_and(|now| now.dead);
        !is_dead && Pid::from_raw(pane.pid as i32).is_some_and(|pid| test_kill_process(pid).is_ok())
    };
    while script.succeeded().is_none() && is_alive() {
        sleep(POLL_INTERVAL).await;
    }
    let mut output = script.output();
    let had_effect = match &plan {
        Plan::Commit { .. } => {
            Repository::required(&before.root).await.is_ok_and(|now| now.head != before.head)
        }
        Plan::Push { refspec, .. } => script::was_pushed(&output, refspec),
    };
    let is_done = had_effect && script.succeeded() == Some(true);
    redact::text(&mut output, &(monitor.0.config.secrets)());
    drop(script);
    run.send_modify(|run| {
        run.state = Some(if is_done { RunState::Done } else { RunState::Failed });
        run.link = script::pull_request_link(&output).filter(|_| is_done);
    });
    if is_done {
        close_window(&monitor, &pane).await;
    }
}

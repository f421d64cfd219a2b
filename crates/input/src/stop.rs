//! Stops an agent's turn, and confirms that the turn has stopped.

use std::time::Duration;

use model::{Code, Keystroke, Refusal, Status};
use watch::PaneSnapshot;

use crate::{lock::PaneLock, mode::agent_keys};

/// How many times the stop keys may be pressed. The first press may only close a pop-up or a field,
/// or leave vim's insert mode.
const TRIES: usize = 3;

/// How long an agent gets to stop. Two presses that come sooner can mean "rewind" or "quit".
const STOP_TIMEOUT: Duration = Duration::from_millis(2500);

/// How long an agent gets to stop before a kill, which needs some of the action's time too.
const KILL_STOP_TIMEOUT: Duration = Duration::from_millis(1200);

pub async fn stop(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let keys = agent_keys(lock)?.stop;
    if keys.is_empty() {
        return Err(Code::BadRequest.because("the key that stops this program is not known"));
    }
    // If the agent is at rest, Escape would clear a draft or open a menu. In a dialog, Escape would
    // be an answer.
    let is_working = |now: &PaneSnapshot| now.pane.status == Status::Running;
    if !is_working(&lock.snapshot) {
        return Err(Code::Stale.because("the agent is not working now, so nothing was pressed"));
    }
    if !press_while(lock, &keys, STOP_TIMEOUT, is_working).await? {
        return Err(Code::Unconfirmed
            .because("the key to stop was pressed, but the agent is still working"));
    }
    Ok(())
}

/// Whether the pane's agent has a turn in a daemon, which would carry on after a kill, unseen.
pub fn outlives_pane(snapshot: &PaneSnapshot) -> bool {
    let at_work = match snapshot.pane.status {
        // With no sign of work, the agent is starting, or is `codex exec`, which has no daemon.
        Status::Running => !snapshot.verdict.is_unrecognized,
        Status::Waiting => true,
        _ => false,
    };
    snapshot.verdict.agent.as_ref().is_some_and(|agent| agent.daemon) && at_work
}

/// Stops a turn that would outlive its pane. An error means that the turn goes on. The caller
/// should kill the pane anyway, since the pane may be hung.
pub async fn before_kill(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let verdict = lock.snapshot.verdict.clone();
    let (Some(agent), Some(keys)) = (verdict.agent, verdict.keys) else { return Ok(()) };
    if outlives_pane(&lock.snapshot)
        && press_while(lock, &keys.stop, KILL_STOP_TIMEOUT, outlives_pane).await != Ok(true)
        && lock.snapshot.pane.status == Status::Running
    {
        let check = agent.resume.as_ref().map(|resume| format!("; `{resume}` shows if it goes on"));
        let (name, check) = (&agent.name, check.unwrap_or_default());
        return Err(Code::Unconfirmed
            .because(format!("it was killed, but {name} did not stop its turn first{check}")));
    }
    Ok(())
}

/// Presses `keys` up to [`TRIES`] times while `is_working` holds. Returns whether the work stopped.
async fn press_while(
    lock: &mut PaneLock<'_>,
    keys: &[Keystroke],
    timeout: Duration,
    is_working: impl Fn(&PaneSnapshot) -> bool,
) -> Result<bool, Refusal> {
    let job = lock.snapshot.pane.job.clone();
    for attempt in 0..TRIES {
        // An agent whose screen has come to rest may have stopped, although its status still lags.
        if attempt == 0 || lock.snapshot.evidence.quiet_for < timeout / 2 {
            lock.press(keys).await?;
        }
        if lock.wait_for_effect(timeout, |now| now.pane.job != job || !is_working(now)).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

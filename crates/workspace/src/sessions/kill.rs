//! Ends a pane or a session.

use futures_util::future::join_all;
use input::{ActionContext, PaneInput, PaneLock, stop};
use model::{Code, Preconditions, Refusal};
use watch::{Need, Watcher};

use super::find::{Session, locate, members};
use crate::records::forget_killed;

pub async fn pane(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let stopped = stop::before_kill(lock).await;
    let killed = lock.context.step(lock.engine.tmux.kill_pane(&lock.snapshot.state)).await;
    // A tmux server exits with its last pane, perhaps before it has answered.
    match lock.refresh().await {
        Err(gone) if gone.code == Code::NotFound => {
            forget_killed(lock.watcher, vec![lock.snapshot.pane.uid.clone()]);
            stopped
        }
        _ => killed.and(stopped),
    }
}

pub async fn session(
    watcher: &Watcher,
    input: &PaneInput,
    name: &str,
    preconditions: &Preconditions,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let session = locate(watcher, name, preconditions).await?;
    context.set_target(name);
    let engine = watcher.engine(&session.pane)?;
    let uids = members(watcher, name)
        .into_iter()
        .filter(|member| member.server == session.server)
        .map(|member| member.uid)
        .collect();
    let stopped = stop_turns(watcher, input, &session, context).await;
    let killed = context.step(engine.tmux.kill_session(session.server, session.number)).await;
    let relisted = engine.ask(Need::Everything).await.is_ok();
    forget_killed(watcher, uids);
    let same = |other: &Session| (other.server, other.number) == (session.server, session.number);
    if relisted && !members(watcher, name).iter().any(same) { stopped } else { killed.and(stopped) }
}

/// In the panes that will close with the session, stops each turn that would otherwise go on
/// without its pane.
async fn stop_turns(
    watcher: &Watcher,
    input: &PaneInput,
    session: &Session,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let state = watcher.state().clone();
    let doomed = state.panes.values().filter(|snapshot| {
        let here = snapshot.places.iter().all(|place| place.session_number == session.number);
        here && snapshot.state.server == session.server && stop::outlives_pane(snapshot)
    });
    let ids: Vec<_> = doomed.map(|snapshot| snapshot.pane.id.clone()).collect();
    let stops = ids.into_iter().map(|id| async move {
        match input.lock_unchecked(&id, context).await {
            Err(gone) if gone.code == Code::NotFound => Ok(()),
            lock => stop::before_kill(&mut lock?).await,
        }
    });
    join_all(stops).await.into_iter().collect()
}

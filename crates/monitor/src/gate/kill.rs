//! Ends a pane or a session.

use futures_util::future::join_all;
use model::{Code, Refusal, Seen};

use super::{
    course::Course,
    interrupt,
    session::{Session, locate, members},
    turn::Turn,
};
use crate::{Monitor, engine::Need};

pub async fn pane(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let stopped = interrupt::codex(turn).await;
    let killed = turn.course.step(turn.engine.tmux.kill_pane(&turn.sight.state)).await;
    // With its last pane the server leaves too, perhaps before it has answered.
    match turn.look().await {
        Err(gone) if gone.code == Code::NotFound => stopped,
        _ => killed.and(stopped),
    }
}

pub async fn session(
    monitor: &Monitor,
    name: &str,
    seen: &Seen,
    course: &Course,
) -> Result<(), Refusal> {
    let session = locate(monitor, name, seen).await?;
    course.aim(name);
    let engine = monitor.engine(&session.pane)?;
    let stopped = stop_turns(monitor, &session, course).await;
    let killed = course.step(engine.tmux.kill_session(session.server, session.number)).await;
    let relisted = engine.ask(Need::Everything).await.is_ok();
    let same = |other: &Session| (other.server, other.number) == (session.server, session.number);
    if relisted && !members(monitor, name).iter().any(same) { stopped } else { killed.and(stopped) }
}

/// Interrupts Codex in each pane that will go with the session.
async fn stop_turns(monitor: &Monitor, session: &Session, course: &Course) -> Result<(), Refusal> {
    let state = monitor.0.state.borrow().clone();
    let doomed = state.panes.values().filter(|sight| {
        let here = sight.places.iter().all(|place| place.session_number == session.number);
        here && sight.state.server == session.server && interrupt::has_a_turn(sight)
    });
    let ids: Vec<_> = doomed.map(|sight| sight.pane.id.clone()).collect();
    let stops = ids.into_iter().map(|id| async move {
        match Turn::take_unchecked(monitor, &id, course).await {
            Err(gone) if gone.code == Code::NotFound => Ok(()),
            turn => interrupt::codex(&mut turn?).await,
        }
    });
    join_all(stops).await.into_iter().collect()
}

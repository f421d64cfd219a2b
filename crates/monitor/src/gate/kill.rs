//! Ends a pane or a session.

use futures_util::future::join_all;
use model::{Code, Refusal, Seen};

use super::{
    interrupt,
    turn::{Progress, Turn},
};
use crate::{Monitor, engine::Need, unavailable};

pub async fn pane(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let stopped = interrupt::codex(turn).await;
    let killed = turn.progress.step(turn.engine.tmux.kill_pane(&turn.sight.state)).await;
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
    progress: &Progress,
) -> Result<(), Refusal> {
    let session = locate(monitor, name, seen).await?;
    progress.aim(name);
    let engine = monitor.engine(&session.pane)?;
    let stopped = stop_turns(monitor, &session, progress).await;
    let killed = progress.step(engine.tmux.kill_session(session.server, session.number)).await;
    let relisted = engine.ask(Need::Everything).await.is_ok();
    let same = |other: &Session| (other.server, other.number) == (session.server, session.number);
    if relisted && !members(monitor, name).iter().any(same) { stopped } else { killed.and(stopped) }
}

/// Interrupts Codex in each pane that will go with the session.
async fn stop_turns(
    monitor: &Monitor,
    session: &Session,
    progress: &Progress,
) -> Result<(), Refusal> {
    let state = monitor.0.state.borrow().clone();
    let doomed = state.panes.values().filter(|sight| {
        let here = sight.places.iter().all(|place| place.session_number == session.number);
        here && sight.state.server == session.server && interrupt::has_a_turn(sight)
    });
    let ids: Vec<_> = doomed.map(|sight| sight.pane.id.clone()).collect();
    let stops = ids.into_iter().map(|id| async move {
        match Turn::take_unchecked(monitor, &id, progress).await {
            Err(gone) if gone.code == Code::NotFound => Ok(()),
            turn => interrupt::codex(&mut turn?).await,
        }
    });
    join_all(stops).await.into_iter().collect()
}

/// One pane's membership of a session.
pub struct Session {
    pub server: tmux::ServerId,
    pub number: u32,
    pub pane: model::PaneId,
    uid: String,
}

/// Lists the panes again, and finds the session that an action names.
pub async fn locate(monitor: &Monitor, name: &str, seen: &Seen) -> Result<Session, Refusal> {
    let mut trouble = None;
    for engine in &monitor.0.engines {
        trouble = engine.ask(Need::Everything).await.err().or(trouble);
    }
    find(monitor, name, seen, trouble)
}

pub fn members(monitor: &Monitor, name: &str) -> Vec<Session> {
    let state = monitor.0.state.borrow();
    let member = |sight: &std::sync::Arc<crate::Sight>| {
        let place = sight.places.iter().find(|place| place.session == name)?;
        let (pane, uid) = (sight.pane.id.clone(), sight.pane.uid.clone());
        Some(Session { server: sight.state.server, number: place.session_number, pane, uid })
    };
    state.panes.values().filter_map(member).collect()
}

/// The one visible session with this exact name. `trouble` is that of any server that may have one.
fn find(
    monitor: &Monitor,
    name: &str,
    seen: &Seen,
    trouble: Option<tmux::Error>,
) -> Result<Session, Refusal> {
    let mut members = members(monitor, name);
    let exists = !members.is_empty();
    members.retain(|member| seen.uid.iter().all(|uid| *uid == member.uid));
    let reachable =
        |member: &Session| !monitor.0.state.borrow().trouble.contains_key(member.pane.scope());
    if let Some(error) = trouble.filter(|_| seen.uid.is_none() || !members.iter().any(reachable)) {
        return Err(unavailable(error));
    }
    members.dedup_by_key(|member| (member.server, member.number));
    match (members.pop(), members.is_empty()) {
        (Some(session), true) => Ok(session),
        (Some(_), false) => Err(Code::BadRequest.because(
            "several tmux servers have a session of that name; give the uid of one of its panes",
        )),
        (None, _) if exists => {
            Err(Code::Stale.because("that name is another session's now; look again"))
        }
        (None, _) => Err(Code::NotFound.because("no session has exactly that name")),
    }
}

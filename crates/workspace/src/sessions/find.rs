//! Finds the session that an action names.

use model::{Code, PaneUid, Preconditions, Refusal};
use watch::{Need, Watcher, unavailable};

/// One pane's membership of a session.
pub struct Session {
    pub server: tmux::ServerId,
    pub number: u32,
    pub pane: model::PaneId,
    pub uid: PaneUid,
}

/// Lists the panes again, and finds the session that an action names.
pub async fn locate(
    watcher: &Watcher,
    name: &str,
    preconditions: &Preconditions,
) -> Result<Session, Refusal> {
    let mut trouble = None;
    for engine in watcher.engines() {
        trouble = engine.ask(Need::Everything).await.err().or(trouble);
    }
    find(watcher, name, preconditions, trouble)
}

pub fn members(watcher: &Watcher, name: &str) -> Vec<Session> {
    let state = watcher.state();
    let member = |snapshot: &std::sync::Arc<watch::PaneSnapshot>| {
        let place = snapshot.places.iter().find(|place| place.session == name)?;
        let (pane, uid) = (snapshot.pane.id.clone(), snapshot.pane.uid.clone());
        Some(Session { server: snapshot.state.server, number: place.session_number, pane, uid })
    };
    state.panes.values().filter_map(member).collect()
}

/// Finds the one visible session with this exact name. `trouble` is the error from any tmux server
/// that did not answer, and so may have such a session.
fn find(
    watcher: &Watcher,
    name: &str,
    preconditions: &Preconditions,
    trouble: Option<tmux::Error>,
) -> Result<Session, Refusal> {
    let mut members = members(watcher, name);
    let exists = !members.is_empty();
    members.retain(|member| preconditions.uid.iter().all(|uid| *uid == member.uid));
    let reachable = |member: &Session| !watcher.state().trouble.contains_key(member.pane.scope());
    if let Some(error) =
        trouble.filter(|_| preconditions.uid.is_none() || !members.iter().any(reachable))
    {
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

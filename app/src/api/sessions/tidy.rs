//! What the Tidy up page reads and posts.

use leptos::prelude::*;
use model::{OwnWorktrees, Pane, Timestamp};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::backend::{act, action, authenticated, redirect_plain_form},
    futures_util::future::join_all,
    model::{
        ActionKind, Board, Code, PaneId, Preconditions, Refusal, Removal, Rights, distinct,
        session_label,
    },
    std::{
        collections::BTreeMap,
        hash::{DefaultHasher, Hash, Hasher},
    },
};

use crate::wire::ApiError;

/// The prefix of a session's key when the session's first pane is in another session too, and so
/// may outlive this session.
#[cfg(feature = "ssr")]
const SHARED: &str = "shared-";

/// One tmux session.
#[derive(Clone, Serialize, Deserialize)]
pub struct SessionSummary {
    /// Identifies the session as it is now. The key changes when a pane or a program changes, or
    /// when work starts or stops.
    pub key: String,
    /// The tasks of the session's agents, or else its `place`.
    pub title: String,
    /// The name that a person gave the session, or else its project. It includes the machine or
    /// tmux server, except for this machine's first server.
    pub place: String,
    /// The session's name in tmux.
    pub session: String,
    /// The session's panes, of which there is at least one.
    pub panes: Vec<Pane>,
}

impl SessionSummary {
    pub fn last_output(&self) -> Timestamp {
        self.panes.iter().map(|pane| pane.updated_at).max().unwrap_or_default()
    }

    /// The part of a key that names the session whatever runs in it.
    pub fn identity(key: &str) -> &str {
        key.split_once(':').map_or(key, |(_hash, rest)| rest)
    }

    pub fn is_busy(pane: &Pane) -> bool {
        matches!(pane.status, model::Status::Running | model::Status::Waiting)
    }
}

/// The sessions with these keys that have not ended yet, or every session if no key is given.
#[server(prefix = "/fn", endpoint = "list_sessions")]
pub async fn list_sessions(
    #[server(default)] keys: Vec<String>,
) -> Result<Vec<SessionSummary>, ApiError> {
    let board = board_for_killing()?;
    Ok(if keys.is_empty() { summarise(&board) } else { select(&board, &keys)? })
}

/// Kills the sessions with these keys, but none if any of them has changed.
#[server(prefix = "/fn", endpoint = "kill_sessions")]
pub async fn kill_sessions(
    request: String,
    #[server(default)] keys: Vec<String>,
) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    let to_the_list = |refusal| ApiError::from(refusal).returning_to("/tidy".to_owned(), None);
    let kill = |SessionSummary { key, title, session, panes, .. }| {
        let kind = ActionKind::KillSession(session);
        let same_session = Preconditions { uid: Some(panes[0].uid.clone()), ..Default::default() };
        let killed = services.monitor.act(&caller, action(kind, same_session, &(key + &request)));
        async move {
            killed.await.err().map(|refusal| refusal.code.because(format!("{title}: {refusal}")))
        }
    };
    let sessions = select(&board_for_killing()?, &keys).map_err(to_the_list)?;
    let kills: Vec<_> = sessions.into_iter().map(kill).collect();
    let refusals = join_all(kills).await.into_iter().flatten();
    if let Some(all) = refusals.reduce(|all, next| all.code.because(format!("{all}; {next}"))) {
        return Err(to_the_list(all));
    }
    redirect_plain_form("/");
    Ok(())
}

/// The worktrees that New task has made, on every machine.
#[server(prefix = "/fn", endpoint = "list_worktrees")]
pub async fn list_worktrees() -> Result<OwnWorktrees, ApiError> {
    let (services, caller) = authenticated()?;
    Ok(services.monitor.own_worktrees(&caller).await?)
}

#[server(prefix = "/fn", endpoint = "remove_worktree")]
pub async fn remove_worktree(
    request: String,
    machine: crate::api::OptionalText,
    path: String,
    ignored_version: crate::api::OptionalText,
) -> Result<(), ApiError> {
    let (machine, removal) = (machine.0, Removal { path, ignored_version: ignored_version.0 });
    let request = format!("{request}{machine:?}");
    act(
        ActionKind::RemoveWorktree(removal),
        Preconditions { machine, ..Default::default() },
        &request,
    )
    .await
}

#[cfg(feature = "ssr")]
fn board_for_killing() -> Result<Board, ApiError> {
    let (services, caller) = authenticated()?;
    match caller.rights {
        Rights::Full => Ok(services.monitor.board()),
        Rights::ReadOnly => {
            Err(Code::ReadOnly.because("read-only access can't kill a session").into())
        }
    }
}

/// Every session, the longest quiet first.
#[cfg(feature = "ssr")]
fn summarise(board: &Board) -> Vec<SessionSummary> {
    let mut grouped = BTreeMap::<_, Vec<Pane>>::new();
    for pane in &board.panes {
        for session in pane.sessions() {
            grouped.entry((pane.id.scope(), session)).or_default().push(pane.clone());
        }
    }
    let summary = |((scope, session), panes): ((&str, &String), Vec<Pane>)| {
        let mut hasher = DefaultHasher::new();
        for pane in &panes {
            (&pane.uid, &pane.job, SessionSummary::is_busy(pane)).hash(&mut hasher);
            // These decide whether the pane ends with the session.
            (&pane.session, &pane.other_sessions).hash(&mut hasher);
        }
        let shared = if panes[0].other_sessions.is_empty() { "" } else { SHARED };
        let key = format!("{shared}{:x}:{}:{session}", hasher.finish(), panes[0].id);
        let name =
            if *session == panes[0].session { panes[0].place() } else { session_label(session) };
        let place = if scope.is_empty() { name.to_owned() } else { format!("{name} on {scope}") };
        let agents = panes.iter().filter(|pane| pane.agent.is_some() && pane.lead().is_none());
        let tasks = distinct(agents.filter_map(|pane| pane.task.as_deref()));
        let title = if tasks.is_empty() { place.clone() } else { tasks.join("; ") };
        SessionSummary { key, title, place, session: session.clone(), panes }
    };
    let mut sessions: Vec<_> = grouped.into_iter().map(summary).collect();
    sessions.sort_by_key(SessionSummary::last_output);
    sessions
}

/// The sessions with these keys that have not ended. Fails if any of them has changed since it was
/// shown.
#[cfg(feature = "ssr")]
fn select(board: &Board, keys: &[String]) -> Result<Vec<SessionSummary>, Refusal> {
    let mut sessions = summarise(board);
    sessions.retain(|session| keys.contains(&session.key));
    let ended = keys.iter().filter(|key| has_ended(board, key)).count();
    let problem = match keys.len().saturating_sub(sessions.len() + ended) {
        0 => return Ok(sessions),
        _ if ended > 0 => "some of those sessions have ended, and one has changed; look again",
        _ => "one of those sessions has changed, so none was killed; look again",
    };
    Err(Code::Stale.because(problem))
}

/// Whether the session that `key` names is gone, as it is when the form is posted a second time.
#[cfg(feature = "ssr")]
fn has_ended(board: &Board, key: &str) -> bool {
    let [_hash, id, name] = key.splitn(3, ':').collect::<Vec<_>>()[..] else { return false };
    let Ok(id) = id.parse::<PaneId>() else { return false };
    let is_offline =
        id.split_machine().is_some_and(|(name, _)| model::is_offline(&board.machines, name));
    let remains =
        |pane: &Pane| pane.id.scope() == id.scope() && pane.sessions().any(|own| own == name);
    // A pane that had no other session is still there only if its session was renamed.
    let is_renamed = |pane: &Pane| pane.id == id && !key.starts_with(SHARED);
    let remains = |pane: &Pane| remains(pane) || is_renamed(pane);
    !is_offline && !board.panes.iter().any(remains)
}

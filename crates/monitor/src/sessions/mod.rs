//! What outlasts a tmux session: its agent's record, its conversation and its worktree.

pub mod lost;
pub mod past;
pub mod recorder;
pub mod records;
pub mod sameness;
pub mod worktrees;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    time::Duration,
};

use futures_util::future::join_all;
use model::{
    Action, ActionKind, Caller, Code, LostAgent, OwnWorktree, OwnWorktrees, PaneId, Preconditions,
    Query, Refusal, Restorable,
};
use tmux::Listed;
use tokio::time::timeout;

use crate::{Monitor, engine::EngineHandle, unavailable};

/// A page that lists every machine's worktrees does not wait longer for one member.
const MEMBER_TIMEOUT: Duration = Duration::from_secs(5);

const MOST_AT_ONCE: usize = 100;

impl Monitor {
    /// The agents that can be restored, on this machine and on its members.
    pub async fn restorable(&self, caller: &Caller) -> Result<Restorable, Refusal> {
        let ask = async |machine| {
            Restorable::try_from(self.query(caller, Query::Restorable { machine }).await?)
        };
        let remotes = self.0.state.borrow().remotes.clone();
        let members: Vec<_> =
            remotes.into_iter().filter(|(_, it)| !it.restorable.is_empty()).collect();
        let answers = join_all(members.iter().map(|(name, _)| ask(Some(name.clone())))).await;
        let mut all = ask(None).await?;
        for ((name, remote), answer) in members.iter().zip(answers) {
            // A member that has just gone offline must not keep the others from being restored.
            let shown = answer
                .unwrap_or_default()
                .sessions
                .into_iter()
                .filter(|it| remote.restorable.contains_key(&it.id));
            all.sessions.extend(shown.map(|it| LostAgent {
                id: format!("{name}/{}", it.id),
                machine: name.clone(),
                ..it
            }));
        }
        Ok(all)
    }

    /// Restores or dismisses several lost agents at once, and gives each one's result. It fails
    /// only if all of them do.
    pub async fn act_on_lost(
        &self,
        caller: &Caller,
        ids: &[String],
        kind: fn(String) -> ActionKind,
        request_id: Option<&str>,
    ) -> Result<Vec<Result<Option<PaneId>, Refusal>>, Refusal> {
        crate::gate::check_rights(self, caller)?;
        if !(1..=MOST_AT_ONCE).contains(&ids.len()) {
            return Err(Code::BadRequest.because(format!("choose from 1 to {MOST_AT_ONCE} agents")));
        }
        let act = |whole_id: &String| {
            let (machine, id) = whole_id
                .split_once('/')
                .map_or((None, &**whole_id), |(name, id)| (Some(name.to_owned()), id));
            let (kind, preconditions) =
                (kind(id.to_owned()), Preconditions { machine, ..Default::default() });
            let mut hasher = DefaultHasher::new();
            (request_id, whole_id, &kind).hash(&mut hasher);
            let request_id = request_id.map(|_| format!("{:x}", hasher.finish()));
            self.act(caller, Action { kind, preconditions, request_id })
        };
        let results = join_all(ids.iter().map(act).collect::<Vec<_>>()).await;
        let mut refusals: Vec<Refusal> = results.iter().filter_map(|it| it.clone().err()).collect();
        if refusals.len() < results.len() {
            return Ok(results);
        }
        refusals.dedup();
        // Any other code would promise that nothing has changed.
        let code =
            refusals.iter().find(|it| it.code == Code::Unconfirmed).unwrap_or(&refusals[0]).code;
        Err(code.because(refusals.into_iter().map(|it| it.error).collect::<Vec<_>>().join("; ")))
    }

    /// The worktrees that New session has made, on this machine and on the members that are online.
    pub async fn own_worktrees(&self, caller: &Caller) -> Result<OwnWorktrees, Refusal> {
        let ask = async |machine| {
            OwnWorktrees::try_from(self.query(caller, Query::OwnWorktrees { machine }).await?)
        };
        let online = self
            .0
            .state
            .borrow()
            .members()
            .filter(|it| it.online)
            .map(|it| it.name.clone())
            .collect::<Vec<_>>();
        let answers =
            join_all(online.iter().map(|name| timeout(MEMBER_TIMEOUT, ask(Some(name.clone())))));
        let (own, answers) = tokio::join!(ask(None), answers);
        let mut all = own?;
        for (name, answer) in online.iter().zip(answers) {
            let slow = |_| Err(Code::MachineOffline.because("it took too long to answer"));
            let named = |it| OwnWorktree { machine: Some(name.clone()), ..it };
            match answer.unwrap_or_else(slow) {
                Ok(found) => all.worktrees.extend(found.worktrees.into_iter().map(named)),
                Err(why) => all.problems.push(format!("Those on {name} are not listed: {why}")),
            }
        }
        Ok(all)
    }
}

/// The refusal for a lost agent that is gone, hidden or never existed.
pub fn not_restorable() -> Refusal {
    Code::NotFound.because("there is no such agent to restore; it may have been restored already")
}

pub fn hidden_name(name: &str) -> Refusal {
    Code::BadRequest.because(format!(
        "the session would be called {name}, which the `sessions` or `hide_sessions` setting hides"
    ))
}

/// Every pane of a tmux server now, hidden ones too. `None` if no server is running.
async fn listing(monitor: &Monitor, engine: &EngineHandle) -> Result<Option<Vec<Listed>>, Refusal> {
    // Clients that gave up on a hung tmux would fill its listen queue.
    if monitor.0.state.borrow().trouble.contains_key(&engine.scope) {
        return Err(unavailable(tmux::Error::Hung));
    }
    match engine.tmux.survey(true, &[]).await {
        Err(tmux::Error::NoServer) => Ok(None),
        survey => Ok(Some(survey.map_err(unavailable)?.listed)),
    }
}

/// The same for all of this machine's tmux servers.
async fn all_panes(monitor: &Monitor) -> Result<Vec<Listed>, Refusal> {
    let mut all = Vec::new();
    for engine in &monitor.0.engines {
        all.extend(listing(monitor, engine).await?.unwrap_or_default());
    }
    Ok(all)
}

/// The names of the agents in the visible panes whose folder passes `is_there`.
pub fn agents_where(monitor: &Monitor, is_there: impl Fn(&Path) -> bool) -> Vec<String> {
    let panes: Vec<_> = monitor.0.state.borrow().panes.values().cloned().collect();
    let agents =
        panes.iter().filter_map(|it| Some((it.pane.agent_name()?, Path::new(&it.pane.path))));
    agents.filter(|(_, folder)| is_there(folder)).map(|(name, _)| name.to_owned()).collect()
}

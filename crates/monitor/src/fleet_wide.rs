//! Lists and actions that cover this machine and all of its members at once.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use futures_util::future::join_all;
use model::{
    Action, ActionKind, Caller, Code, LostAgent, OwnWorktree, OwnWorktrees, PaneId, Preconditions,
    Query, Refusal, Restorable,
};
use tokio::time::timeout;

use crate::Monitor;

/// How long the list of every machine's worktrees waits for one member.
const MEMBER_TIMEOUT: Duration = Duration::from_secs(5);

const MOST_AT_ONCE: usize = 100;

impl Monitor {
    /// The agents that can be restored, on this machine and on its members.
    pub async fn restorable(&self, caller: &Caller) -> Result<Restorable, Refusal> {
        let ask = async |machine| {
            Restorable::try_from(self.query(caller, Query::Restorable { machine }).await?)
        };
        let remotes = self.0.watcher.state().remotes.clone();
        let members: Vec<_> =
            remotes.into_iter().filter(|(_, remote)| !remote.restorable.is_empty()).collect();
        let answers = join_all(members.iter().map(|(name, _)| ask(Some(name.clone())))).await;
        let mut all = ask(None).await?;
        for ((name, remote), answer) in members.iter().zip(answers) {
            // A member that has just gone offline must not keep the others from being restored.
            let shown = answer
                .unwrap_or_default()
                .sessions
                .into_iter()
                .filter(|agent| remote.restorable.contains_key(&agent.id));
            all.sessions.extend(shown.map(|agent| LostAgent {
                id: format!("{name}/{}", agent.id),
                machine: name.clone(),
                ..agent
            }));
        }
        Ok(all)
    }

    /// Restores or dismisses several lost agents at once, and returns the result for each agent.
    /// Fails only if every agent fails.
    pub async fn act_on_lost(
        &self,
        caller: &Caller,
        ids: &[String],
        kind: fn(String) -> ActionKind,
        request_id: Option<&str>,
    ) -> Result<Vec<Result<Option<PaneId>, Refusal>>, Refusal> {
        self.check_rights(caller)?;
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
        let mut refusals: Vec<Refusal> =
            results.iter().filter_map(|result| result.clone().err()).collect();
        if refusals.len() < results.len() {
            return Ok(results);
        }
        refusals.dedup();
        // `Unconfirmed` takes priority, because any other code would promise that nothing has
        // changed.
        let code = refusals
            .iter()
            .find(|refusal| refusal.code == Code::Unconfirmed)
            .unwrap_or(&refusals[0])
            .code;
        Err(code.because(
            refusals.into_iter().map(|refusal| refusal.error).collect::<Vec<_>>().join("; "),
        ))
    }

    /// The worktrees that New task has made, on this machine and on the members that are online.
    pub async fn own_worktrees(&self, caller: &Caller) -> Result<OwnWorktrees, Refusal> {
        let ask = async |machine| {
            OwnWorktrees::try_from(self.query(caller, Query::OwnWorktrees { machine }).await?)
        };
        let online = self
            .0
            .watcher
            .state()
            .members()
            .filter(|member| member.online)
            .map(|member| member.name.clone())
            .collect::<Vec<_>>();
        let answers =
            join_all(online.iter().map(|name| timeout(MEMBER_TIMEOUT, ask(Some(name.clone())))));
        let (own, answers) = tokio::join!(ask(None), answers);
        let mut all = own?;
        for (name, answer) in online.iter().zip(answers) {
            let slow = |_| Err(Code::MachineOffline.because("it took too long to answer"));
            let named = |worktree| OwnWorktree { machine: Some(name.clone()), ..worktree };
            match answer.unwrap_or_else(slow) {
                Ok(found) => all.worktrees.extend(found.worktrees.into_iter().map(named)),
                Err(why) => all.problems.push(format!("Those on {name} are not listed: {why}")),
            }
        }
        Ok(all)
    }
}

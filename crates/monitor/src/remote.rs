//! Routes actions and queries to other machines, when this machine is a fleet's hub.
//!
//! The monitor only decides which machine a request is for. The `fleet` crate implements [`Hub`] to
//! carry the request there, and keeps each [`Remote`] in the shared state up to date.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use futures_util::future::BoxFuture;
use model::{
    Action, ActionKind, Caller, Code, Output, Pane, PaneId, Query, QueryResult, Refusal,
    StartOptions,
};
use parking_lot::RwLock;
use tokio::sync::watch::{Receiver, Sender};
use watch::{Remote, View, Watcher, no_pane};
use workspace::{records, resume, sessions::start};

/// Carries requests to other machines. Pane ids in arguments and results are the hub's.
///
/// Each method answers within 10 s. An action is run at most once, and never after that time.
pub trait Hub: Send + Sync {
    fn act<'a>(
        &'a self,
        machine: &'a str,
        caller: Caller,
        action: Action,
    ) -> BoxFuture<'a, Result<Option<PaneId>, Refusal>>;

    fn history<'a>(
        &'a self,
        machine: &'a str,
        id: PaneId,
        lines: usize,
    ) -> BoxFuture<'a, Result<Output, Refusal>>;

    fn query<'a>(
        &'a self,
        machine: &'a str,
        caller: Caller,
        query: Query,
    ) -> BoxFuture<'a, Result<QueryResult, Refusal>>;
}

/// How many pages are viewing each pane of another machine.
pub type Viewers = BTreeMap<PaneId, usize>;

/// The other machines of the fleet, and the [`Hub`] that reaches them while this machine is the
/// hub.
pub(crate) struct Members {
    watcher: Watcher,
    hub: RwLock<Option<Arc<dyn Hub>>>,
    viewers: Sender<Viewers>,
}

impl Members {
    pub fn new(watcher: Watcher) -> Self {
        Self { watcher, hub: RwLock::default(), viewers: Sender::default() }
    }

    pub fn set_hub(&self, hub: Option<Arc<dyn Hub>>) {
        *self.hub.write() = hub;
    }

    pub fn viewers(&self) -> Receiver<Viewers> {
        self.viewers.subscribe()
    }

    pub fn view(&self, id: &PaneId) -> View {
        let (viewers, id) = (self.viewers.clone(), id.clone());
        viewers.send_modify(|viewers| *viewers.entry(id.clone()).or_default() += 1);
        View::until(move || {
            viewers.send_modify(|viewers| {
                viewers.entry(id).and_modify(|count| *count -= 1);
                viewers.retain(|_, count| *count > 0);
            });
        })
    }

    /// The member that has this pane. `None` means this machine.
    pub fn of_pane(&self, id: &PaneId) -> Option<Member<'_>> {
        self.named(id.split_machine()?.0)
    }

    /// The member that an action is for. `None` means this machine.
    pub fn of_action(&self, action: &mut Action) -> Result<Option<Member<'_>>, Refusal> {
        if let Some(id) = action.kind.pane_mut() {
            return Ok(self.of_pane(id));
        }
        let of_uid = action.preconditions.uid.as_ref().and_then(|uid| Some(uid.split_machine()?.0));
        self.of_machine(action.preconditions.machine.as_deref().or(of_uid))
    }

    /// The member that a query is for. `None` means this machine.
    pub fn of_query(&self, query: &mut Query) -> Result<Option<Member<'_>>, Refusal> {
        match query {
            Query::Places { machine, .. }
            | Query::PastConversations { machine, .. }
            | Query::Restorable { machine }
            | Query::OwnWorktrees { machine } => self.of_machine(machine.take().as_deref()),
            _ => Ok(query.pane_mut().and_then(|id| self.of_pane(id))),
        }
    }

    fn of_machine(&self, name: Option<&str>) -> Result<Option<Member<'_>>, Refusal> {
        let Some(name) = name.filter(|name| *name != self.watcher.config().machine) else {
            return Ok(None);
        };
        let unknown = || Code::NotFound.because(format!("there is no machine called {name:?}"));
        self.named(name).map(Some).ok_or_else(unknown)
    }

    fn named(&self, name: &str) -> Option<Member<'_>> {
        Some(Member { members: self, remote: self.watcher.state().remotes.get(name)?.clone() })
    }
}

/// The refusal for a machine that can't be reached.
pub fn offline(machine: &str) -> Refusal {
    Code::MachineOffline.because(format!("{machine} is offline, so nothing was done"))
}

/// The other machine that a request is for.
pub(crate) struct Member<'a> {
    members: &'a Members,
    remote: Arc<Remote>,
}

impl Member<'_> {
    /// Passes an action to the member's own gate. `set_target` is given the action's target, for
    /// our log.
    pub async fn act(
        &self,
        caller: &Caller,
        mut action: Action,
        set_target: impl FnOnce(&str),
    ) -> Result<Option<PaneId>, Refusal> {
        let target = match &mut action.kind {
            ActionKind::KillSession(session) | ActionKind::TagSession(session, _)
                if self.members.watcher.shows_session(session) =>
            {
                session.clone()
            }
            ActionKind::NewSession(_, StartOptions { resume: id @ Some(_), .. })
                if self.remote.hidden.values().any(|pane| pane.conversation == *id) =>
            {
                return Err(resume::not_found());
            }
            ActionKind::NewSession(_, options) => match &options.name {
                Some(name) if !self.members.watcher.shows_session(name) => {
                    return Err(start::hidden_name(name));
                }
                name => name.clone().unwrap_or_else(|| "a session".to_owned()),
            },
            ActionKind::Restore(_) | ActionKind::ForceRestore(_) | ActionKind::Dismiss(_)
                if !self.remote.machine.online =>
            {
                return Err(offline(self.name()));
            }
            ActionKind::Restore(id) | ActionKind::ForceRestore(id) | ActionKind::Dismiss(id) => {
                self.remote.restorable.get(id).ok_or_else(records::not_restorable)?.clone()
            }
            ActionKind::RemoveWorktree(_) => "a worktree".to_owned(),
            other => {
                let no_session = || Code::NotFound.because("no session has exactly that name");
                self.visible_pane(other.pane_mut().ok_or_else(no_session)?)?.target.clone()
            }
        };
        set_target(&format!("{target} on {}", self.name()));
        self.hub()?.act(self.name(), caller.clone(), action).await
    }

    pub async fn history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        self.visible_pane(id)?;
        self.hub()?.history(self.name(), id.clone(), lines).await
    }

    pub async fn query(&self, caller: &Caller, mut query: Query) -> Result<QueryResult, Refusal> {
        if let Some(id) = query.pane_mut() {
            self.visible_pane(id)?;
        }
        let mut result = self.hub()?.query(self.name(), caller.clone(), query).await?;
        let hidden = || self.remote.hidden.values().map(|pane| Path::new(&pane.folder));
        match &mut result {
            QueryResult::PastConversations(past)
                if hidden().any(|folder| folder == &past.folder) =>
            {
                (past.conversations, past.more) = (Vec::new(), false);
            }
            QueryResult::OwnWorktrees(own) => {
                own.worktrees.retain(|worktree| {
                    !hidden().any(|folder| folder.starts_with(&worktree.folder))
                });
            }
            _ => {}
        }
        Ok(result)
    }

    fn name(&self) -> &str {
        &self.remote.machine.name
    }

    /// Refuses a pane that the hub hides, even if the member itself would show it.
    fn visible_pane(&self, id: &PaneId) -> Result<&Pane, Refusal> {
        if !self.remote.machine.online {
            return Err(offline(self.name()));
        }
        self.remote.panes.get(id).map(Arc::as_ref).ok_or_else(|| no_pane(id))
    }

    fn hub(&self) -> Result<Arc<dyn Hub>, Refusal> {
        let hub = self.members.hub.read();
        hub.clone().ok_or_else(|| offline(self.name()))
    }
}

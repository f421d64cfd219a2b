//! Routes actions and queries to other machines, when this one is a fleet's hub.
//!
//! The monitor only decides which machine a request is for. The `fleet` crate implements [`Hub`] to
//! carry it there, and keeps each [`Remote`] in the shared state up to date.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, PoisonError, RwLock},
};

use futures_util::future::BoxFuture;
use model::{
    Action, ActionKind, Caller, Code, Machine, Output, Pane, PaneId, Query, QueryResult, Refusal,
    StartOptions,
};
use tokio::sync::watch;

use crate::{Monitor, State, View, no_pane};

/// The hub's copy of another machine. Its panes have their ids on the hub, such as `devbox/%4`.
#[derive(Clone, Debug)]
pub struct Remote {
    pub machine: Machine,
    pub panes: BTreeMap<PaneId, Arc<Pane>>,
    /// The output of the panes that someone is viewing.
    pub outputs: BTreeMap<PaneId, Arc<Output>>,
    /// How many times the machine has sent all of its panes, as it does after a restart.
    pub resyncs: u64,
    /// As [`State::restorable`], without the sessions that the hub hides.
    pub restorable: BTreeMap<String, String>,
    /// The panes that only the hub hides. The member does not know to leave out what is theirs.
    pub hidden: BTreeMap<PaneId, HiddenPane>,
}

#[derive(Clone, Debug)]
pub struct HiddenPane {
    pub folder: String,
    pub conversation: Option<String>,
}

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

/// Holds the [`Hub`] while this machine is one.
#[derive(Default)]
pub(crate) struct HubSlot {
    hub: RwLock<Option<Arc<dyn Hub>>>,
    viewers: watch::Sender<Viewers>,
}

impl HubSlot {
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
}

/// The refusal for a machine that can't be reached.
pub fn offline(machine: &str) -> Refusal {
    Code::MachineOffline.because(format!("{machine} is offline, so nothing was done"))
}

impl Monitor {
    /// Starts or stops passing requests on to other machines.
    pub fn set_hub(&self, hub: Option<Arc<dyn Hub>>) {
        *self.0.remote.hub.write().unwrap_or_else(PoisonError::into_inner) = hub;
    }

    /// Lets the hub change [`State::remotes`] and [`State::trouble`]. `change` returns whether it did.
    pub fn update_remotes(&self, change: impl FnOnce(&mut State) -> bool) {
        self.0.publish.send_if_modified(|state| {
            let changed = change(state);
            if changed {
                state.apply_annotations_to_remotes();
            }
            changed
        });
    }

    /// The other machines' panes that someone is viewing.
    pub fn remote_viewers(&self) -> watch::Receiver<Viewers> {
        self.0.remote.viewers.subscribe()
    }

    /// Whether the `sessions` and `hide_sessions` settings let this session be seen.
    pub fn shows_session(&self, name: &str) -> bool {
        self.0.config.sessions.shows(name)
    }

    /// Whether they let a pane be seen. No session that its window is linked into may be hidden.
    pub fn shows_pane(&self, pane: &Pane) -> bool {
        let filter = &self.0.config.sessions;
        filter.shows(&pane.session) && !pane.other_sessions.iter().any(|name| filter.hides(name))
    }

    /// Whether `name` is this machine's or one of its tmux servers', and so can't be a member's.
    pub fn has_name(&self, name: &str) -> bool {
        self.0.config.machine == name || self.0.engines.iter().any(|engine| engine.scope == name)
    }
}

/// The other machine that a request is for.
pub(crate) struct Member<'a> {
    monitor: &'a Monitor,
    remote: Arc<Remote>,
}

impl<'a> Member<'a> {
    /// The member that has this pane. `None` means this machine.
    pub fn of_pane(monitor: &'a Monitor, id: &PaneId) -> Option<Self> {
        Self::named(monitor, id.split_machine()?.0)
    }

    /// The member that an action is for. `None` means this machine.
    pub fn of_action(monitor: &'a Monitor, action: &mut Action) -> Result<Option<Self>, Refusal> {
        if let Some(id) = action.kind.pane_mut() {
            return Ok(Self::of_pane(monitor, id));
        }
        let of_uid = action.preconditions.uid.as_ref().and_then(|uid| Some(uid.split_machine()?.0));
        Self::of_machine(monitor, action.preconditions.machine.as_deref().or(of_uid))
    }

    /// The member that a query is for. `None` means this machine.
    pub fn of_query(monitor: &'a Monitor, query: &mut Query) -> Result<Option<Self>, Refusal> {
        match query {
            Query::Places { machine, .. }
            | Query::PastConversations { machine, .. }
            | Query::Restorable { machine }
            | Query::OwnWorktrees { machine } => {
                Self::of_machine(monitor, machine.take().as_deref())
            }
            _ => Ok(query.pane_mut().and_then(|id| Self::of_pane(monitor, id))),
        }
    }

    fn of_machine(monitor: &'a Monitor, name: Option<&str>) -> Result<Option<Self>, Refusal> {
        let Some(name) = name.filter(|name| *name != monitor.0.config.machine) else {
            return Ok(None);
        };
        let unknown = || Code::NotFound.because(format!("there is no machine called {name:?}"));
        Self::named(monitor, name).map(Some).ok_or_else(unknown)
    }

    fn named(monitor: &'a Monitor, name: &str) -> Option<Self> {
        Some(Self { monitor, remote: monitor.0.state.borrow().remotes.get(name)?.clone() })
    }

    /// Passes an action to the member's own gate. `set_target` is given its target, for our log.
    pub async fn act(
        &self,
        caller: &Caller,
        mut action: Action,
        set_target: impl FnOnce(&str),
    ) -> Result<Option<PaneId>, Refusal> {
        let target = match &mut action.kind {
            ActionKind::KillSession(session) | ActionKind::TagSession(session, _)
                if self.monitor.shows_session(session) =>
            {
                session.clone()
            }
            ActionKind::NewSession(_) => "a session".to_owned(),
            ActionKind::NewSessionWith(_, StartOptions { resume: id @ Some(_), .. })
                if self.remote.hidden.values().any(|pane| pane.conversation == *id) =>
            {
                return Err(crate::sessions::past::not_found());
            }
            ActionKind::NewSessionWith(_, options) => match &options.name {
                Some(name) if !self.monitor.shows_session(name) => {
                    return Err(crate::sessions::hidden_name(name));
                }
                name => name.clone().unwrap_or_else(|| "a session".to_owned()),
            },
            ActionKind::Restore(_) | ActionKind::ForceRestore(_) | ActionKind::Dismiss(_)
                if !self.remote.machine.online =>
            {
                return Err(offline(self.name()));
            }
            ActionKind::Restore(id) | ActionKind::ForceRestore(id) | ActionKind::Dismiss(id) => {
                self.remote.restorable.get(id).ok_or_else(crate::sessions::not_restorable)?.clone()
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
            QueryResult::PastConversations(past) if hidden().any(|it| it == &past.folder) => {
                (past.conversations, past.more) = (Vec::new(), false);
            }
            QueryResult::OwnWorktrees(own) => {
                own.worktrees.retain(|it| !hidden().any(|folder| folder.starts_with(&it.folder)));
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
        let hub = self.monitor.0.remote.hub.read().unwrap_or_else(PoisonError::into_inner);
        hub.clone().ok_or_else(|| offline(self.name()))
    }
}

//! What a hub asks of a member: addressed on the one, and run on the other.

use std::{sync::Arc, time::Duration};

use model::{Action, Caller, Code, Deed, Finding, Output, PaneId, Query, Refusal};
use serde::{Deserialize, Serialize};

use super::{Remote, offline};
use crate::{Monitor, gate, no_pane};

/// A request in the member's own terms: its panes have the ids that they have there.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Errand {
    Act(Caller, Box<Action>),
    History(PaneId, usize),
    Query(Caller, Query),
}

impl Errand {
    /// Whether it changes anything.
    pub fn acts(&self) -> bool {
        matches!(self, Self::Act(..))
    }
}

/// What an [`Errand`] of the same name gave.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Act(Option<PaneId>),
    History(Output),
    Query(Finding),
}

pub async fn run(monitor: &Monitor, errand: Errand, time: Duration) -> Result<Outcome, Refusal> {
    match errand {
        Errand::Act(caller, action) => {
            let caller = Caller { name: format!("{}, through the hub", caller.name), ..caller };
            gate::act(monitor, &caller, *action, time).await.map(Outcome::Act)
        }
        Errand::History(id, lines) => monitor.history(&id, lines).await.map(Outcome::History),
        Errand::Query(caller, query) => monitor.query(&caller, query).await.map(Outcome::Query),
    }
}

/// Another machine, which something is addressed to.
pub struct Addressee<'a> {
    monitor: &'a Monitor,
    remote: Arc<Remote>,
}

impl<'a> Addressee<'a> {
    /// The member that has this pane, if it is a member's.
    pub fn of_pane(monitor: &'a Monitor, id: &PaneId) -> Option<Self> {
        Self::named(monitor, id.split_machine()?.0)
    }

    /// The member that an action is for. `None` is this machine.
    pub fn of_action(monitor: &'a Monitor, action: &mut Action) -> Result<Option<Self>, Refusal> {
        if let Some(id) = action.deed.pane_mut() {
            return Ok(Self::of_pane(monitor, id));
        }
        let of_uid = action.seen.uid.as_deref().and_then(|uid| Some(uid.split_once('/')?.0));
        Self::of_machine(monitor, action.seen.machine.as_deref().or(of_uid))
    }

    /// The member that a query is for. `None` is this machine.
    pub fn of_query(monitor: &'a Monitor, query: &mut Query) -> Result<Option<Self>, Refusal> {
        match query {
            Query::Places { machine, .. } => Self::of_machine(monitor, machine.take().as_deref()),
            _ => Ok(query.pane_mut().and_then(|id| Self::of_pane(monitor, id))),
        }
    }

    /// The member of that name. `None` is this machine, which need not be named.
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

    /// Has the member's own gate do it. `aim` is told what it is done to, for our log.
    pub async fn act(
        &self,
        caller: &Caller,
        mut action: Action,
        aim: impl FnOnce(&str),
    ) -> Result<Option<PaneId>, Refusal> {
        let name = &self.remote.machine.name;
        let target = match &mut action.deed {
            Deed::KillSession(session) | Deed::TagSession(session, _)
                if self.monitor.0.config.sessions.shows(session) =>
            {
                session.clone()
            }
            Deed::NewSession(_) => "a session".to_owned(),
            deed => {
                let no_session = || Code::NotFound.because("no session has exactly that name");
                let id = deed.pane_mut().ok_or_else(no_session)?;
                let target = self.remote.panes.get(id).map(|pane| pane.target.clone());
                *id = self.own_id(id)?;
                target.unwrap_or_default()
            }
        };
        aim(&format!("{target} on {name}"));
        let own_uid = |uid: &str| uid.strip_prefix(&format!("{name}/")).unwrap_or(uid).to_owned();
        (action.seen.uid, action.seen.machine) = (action.seen.uid.as_deref().map(own_uid), None);
        match self.send(Errand::Act(caller.clone(), Box::new(action))).await? {
            Outcome::Act(made) => Ok(made.and_then(|pane| format!("{name}/{pane}").parse().ok())),
            _ => Err(self.misunderstood()),
        }
    }

    pub async fn history(&self, id: &PaneId, lines: usize) -> Result<Output, Refusal> {
        match self.send(Errand::History(self.own_id(id)?, lines)).await? {
            Outcome::History(output) => Ok(output),
            _ => Err(self.misunderstood()),
        }
    }

    pub async fn query(&self, caller: &Caller, mut query: Query) -> Result<Finding, Refusal> {
        if let Some(id) = query.pane_mut() {
            *id = self.own_id(id)?;
        }
        match self.send(Errand::Query(caller.clone(), query)).await? {
            Outcome::Query(finding) => Ok(finding),
            _ => Err(self.misunderstood()),
        }
    }

    /// What the member calls a pane, which must be visible here.
    fn own_id(&self, id: &PaneId) -> Result<PaneId, Refusal> {
        if !self.remote.machine.online {
            return Err(offline(&self.remote.machine.name));
        }
        let own = id.split_machine().filter(|_| self.remote.panes.contains_key(id));
        Ok(own.ok_or_else(|| no_pane(id))?.1)
    }

    async fn send(&self, errand: Errand) -> Result<Outcome, Refusal> {
        self.monitor.0.remote.send(&self.remote.machine.name, errand).await
    }

    fn misunderstood(&self) -> Refusal {
        Code::Unconfirmed.because(format!("{} answered another question", self.remote.machine.name))
    }
}

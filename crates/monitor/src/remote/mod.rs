//! Other machines' panes, on a fleet's hub. How they are reached is the business of a [`Link`].

mod copy;
mod errand;
mod names;

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use futures_util::future::BoxFuture;
use model::{Code, Machine, PaneId, Refusal, Timestamp};
use tokio::sync::watch;

pub(crate) use self::errand::Addressee;
pub use self::{
    copy::{News, Remote},
    errand::{Errand, Outcome},
};
use crate::{Monitor, State, View};

/// Carries errands to other machines.
pub trait Link: Send + Sync {
    /// Has `machine` run an errand at most once, and answers within 10 s. An action must not take
    /// effect after that.
    fn send<'a>(
        &'a self,
        machine: &'a str,
        errand: Errand,
    ) -> BoxFuture<'a, Result<Outcome, Refusal>>;
}

/// How many are viewing each pane of another machine.
pub type Viewers = BTreeMap<PaneId, usize>;

/// The monitor's end of a link.
#[derive(Default)]
pub(crate) struct Uplink {
    link: RwLock<Option<Arc<dyn Link>>>,
    viewers: watch::Sender<Viewers>,
}

impl Uplink {
    fn plug(&self, link: Option<Arc<dyn Link>>) {
        *self.link.write().unwrap_or_else(PoisonError::into_inner) = link;
    }

    async fn send(&self, machine: &str, errand: Errand) -> Result<Outcome, Refusal> {
        let link = self.link.read().unwrap_or_else(PoisonError::into_inner).clone();
        link.ok_or_else(|| offline(machine))?.send(machine, errand).await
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
}

/// The one answer for a machine that can't be reached.
pub fn offline(machine: &str) -> Refusal {
    Code::MachineOffline.because(format!("{machine} is offline, so nothing was done"))
}

/// Keeps other machines in a monitor's state. They all leave it when this is dropped.
pub struct Remotes(Monitor);

impl Monitor {
    /// Makes this the monitor of a hub.
    pub fn link(&self, link: Arc<dyn Link>) -> Remotes {
        self.0.remote.plug(Some(link));
        Remotes(self.clone())
    }

    /// Does what a hub asks of this machine, through this machine's own gate. An action that has
    /// not been done in `time` is dropped.
    pub async fn run(&self, errand: Errand, time: Duration) -> Result<Outcome, Refusal> {
        errand::run(self, errand, time).await
    }

    /// Whether `name` is taken in pane ids or on cards, and so can't be a member's.
    pub fn has_name(&self, name: &str) -> bool {
        self.0.config.machine == name || self.0.engines.iter().any(|engine| engine.scope == name)
    }
}

impl Remotes {
    /// The panes that someone is looking at, by their ids here.
    pub fn viewers(&self) -> watch::Receiver<Viewers> {
        self.0.0.remote.viewers.subscribe()
    }

    /// Shows `name` as offline, with no panes.
    pub fn set_offline(&self, name: &str, seen_at: Option<Timestamp>) {
        let machine = Machine { name: name.to_owned(), online: false, seen_at };
        self.0.0.publish.send_modify(|state| {
            forget(state, name);
            state.remotes.insert(name.to_owned(), Arc::new(Remote::new(machine)));
        });
    }

    /// Takes `name` and its panes away.
    pub fn remove(&self, name: &str) {
        self.0.0.publish.send_modify(|state| forget(state, name));
    }

    /// Takes in what `name` has said of its panes, which brings it online.
    pub fn hear(&self, name: &str, news: News) {
        let sessions = &self.0.0.config.sessions;
        self.0.0.publish.send_if_modified(|state| {
            let Some(remote) = state.remotes.get_mut(name).filter(|it| it.is_changed_by(&news))
            else {
                return false;
            };
            if let Some(trouble) = Arc::make_mut(remote).take_in(news, sessions) {
                state.trouble.remove(&trouble_key(name));
                if !trouble.is_empty() {
                    let text = format!("{name}: {}", trouble.join("; "));
                    state.trouble.insert(trouble_key(name), text);
                }
            }
            true
        });
    }

    /// Puts a problem with the machine `name`, or else with the fleet, on every page, or takes it off.
    pub fn set_trouble(&self, name: &str, trouble: Option<String>) {
        self.0.0.publish.send_if_modified(|state| match trouble {
            Some(text) => state.trouble.insert(trouble_key(name), text.clone()) != Some(text),
            None => state.trouble.remove(&trouble_key(name)).is_some(),
        });
    }
}

impl Drop for Remotes {
    fn drop(&mut self) {
        self.0.0.remote.plug(None);
        self.0.0.publish.send_modify(|state| {
            state.remotes.clear();
            state.trouble.retain(|key, _| !key.starts_with(&trouble_key("")));
        });
    }
}

fn forget(state: &mut State, name: &str) {
    state.remotes.remove(name);
    state.trouble.remove(&trouble_key(name));
}

/// No tmux server's scope has an `@`.
fn trouble_key(name: &str) -> String {
    format!("@{name}")
}

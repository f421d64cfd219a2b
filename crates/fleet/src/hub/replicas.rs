//! Keeps the members and their panes in the monitor's shared state.

use std::sync::Arc;

use model::{Machine, Timestamp};
use monitor::{Monitor, Remote, State, Viewers};
use tokio::sync::watch;

use super::replica::Update;

/// The hub's write access to the monitor. Dropping it removes every member from the state.
pub struct Replicas(Monitor);

impl Replicas {
    /// Makes `monitor` pass requests for other machines to `hub`.
    pub fn attach(monitor: &Monitor, hub: Arc<dyn monitor::Hub>) -> Self {
        monitor.set_hub(Some(hub));
        Self(monitor.clone())
    }

    /// The panes that someone is viewing, by their ids on the hub.
    pub fn viewers(&self) -> watch::Receiver<Viewers> {
        self.0.remote_viewers()
    }

    /// Shows the member as offline, with no panes.
    pub fn set_offline(&self, name: &str, seen_at: Option<Timestamp>) {
        let machine = Machine { name: name.to_owned(), online: false, seen_at };
        self.0.update_remotes(|state| {
            forget(state, name);
            state.remotes.insert(name.to_owned(), Arc::new(Remote::new(machine)));
            true
        });
    }

    /// Removes the member and its panes.
    pub fn remove(&self, name: &str) {
        self.0.update_remotes(|state| {
            forget(state, name);
            true
        });
    }

    /// Applies what the member has reported, which also marks the member as online.
    pub fn apply(&self, name: &str, mut update: Update) {
        update.restorable.retain(|_, session| self.0.shows_session(session));
        self.0.update_remotes(|state| {
            let Some(remote) = state.remotes.get_mut(name).filter(|remote| update.changes(remote))
            else {
                return false;
            };
            if let Some(trouble) = update.apply(Arc::make_mut(remote), &self.0) {
                state.trouble.remove(&trouble_key(name));
                if !trouble.is_empty() {
                    let text = format!("{name}: {}", trouble.join("; "));
                    state.trouble.insert(trouble_key(name), text);
                }
            }
            true
        });
    }

    /// Shows a problem on every page, or removes it. An empty `name` stands for the whole fleet.
    pub fn set_trouble(&self, name: &str, trouble: Option<String>) {
        self.0.update_remotes(|state| match trouble {
            Some(text) => state.trouble.insert(trouble_key(name), text.clone()) != Some(text),
            None => state.trouble.remove(&trouble_key(name)).is_some(),
        });
    }
}

impl Drop for Replicas {
    fn drop(&mut self) {
        self.0.set_hub(None);
        self.0.update_remotes(|state| {
            state.remotes.clear();
            state.trouble.retain(|key, _| !key.starts_with(&trouble_key("")));
            true
        });
    }
}

fn forget(state: &mut State, name: &str) {
    state.remotes.remove(name);
    state.trouble.remove(&trouble_key(name));
}

/// The member's key in the state's `trouble`. The `@` keeps these keys apart from the keys of tmux
/// servers, whose scopes never contain an `@`.
fn trouble_key(name: &str) -> String {
    format!("@{name}")
}

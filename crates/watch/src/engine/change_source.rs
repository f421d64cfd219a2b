//! How an engine learns that something has changed: from inotify, or else by polling tmux.

use tmux::Tmux;

use super::{poller::Poller, tty_watcher::TtyWatcher};
use crate::Watch;

pub enum ChangeSource {
    Inotify(Box<TtyWatcher>),
    Polling(Poller),
}

pub enum Change {
    /// Programs may have written to the terminals of these panes.
    Written(Vec<u32>),
    /// Polling has found a change in this pane.
    Polled(u32),
    /// The output of these panes has paused. See [`ChangeSource::await_pause`].
    Paused(Vec<u32>),
    /// Polling has listed all panes.
    Listing { has_changed: bool },
}

impl ChangeSource {
    pub fn start(watch: Watch, tmux: &Tmux) -> Self {
        match (watch == Watch::Auto).then(TtyWatcher::open).flatten() {
            Some(watcher) => Self::Inotify(Box::new(watcher)),
            None => Self::Polling(Poller::start(tmux)),
        }
    }

    pub fn is_polling(&self) -> bool {
        matches!(self, Self::Polling(_))
    }

    /// Asks to be told of the pane's next output.
    pub fn await_output(&mut self, pane: u32, tty: &str) {
        match self {
            Self::Inotify(watcher) => watcher.await_output(pane, tty),
            Self::Polling(poller) => poller.await_output(pane),
        }
    }

    /// Asks to be told when the pane's output pauses, within a quarter of a second.
    pub fn await_pause(&mut self, pane: u32, tty: &str) {
        match self {
            Self::Inotify(watcher) => watcher.await_pause(pane, tty),
            Self::Polling(poller) => poller.await_pause(pane),
        }
    }

    pub async fn next(&mut self) -> Change {
        match self {
            Self::Inotify(watcher) => watcher.next().await,
            Self::Polling(poller) => poller.next().await,
        }
    }
}

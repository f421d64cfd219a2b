//! The one queue for whatever is typed later: scheduled replies, and new sessions' first messages.
//!
//! `scheduled.json` is the only record of these messages. A message changes its state under that
//! file's lock, so the message is sent at most once, no matter when a server stops. Any server that
//! uses the same state folder takes over the messages that a stopped server has left.

pub mod actions;
mod decide;
mod file;
mod observe;
mod owner;
mod queue;
mod send;
mod task;

use std::sync::Arc;

pub use crate::{
    queue::{Hooks, Queue},
    send::Dispatcher,
};

impl Queue {
    /// Starts sending messages as they become due. No message can be added before this call.
    pub fn start(self: &Arc<Self>, hooks: Arc<dyn Hooks>, dispatcher: Arc<dyn Dispatcher>) {
        if self.hooks.set(hooks.clone()).is_ok() {
            self.show();
            let sender = send::Sender { queue: self.clone(), hooks, dispatcher };
            watch::supervise(task::Task::new(sender));
        }
    }
}

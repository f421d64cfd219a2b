//! The one gate for actions, and the one way to answer queries. No HTTP.
//!
//! This crate checks rights, and passes each request on to the crate that carries it out, or to the
//! machine of the fleet that has the pane. Every crate above this crate holds a [`Monitor`].

mod awake;
mod feed;
mod fleet_wide;
mod gate;
mod monitor;
mod query;
mod remote;

pub use agents::quota::status_line;
pub use queue::Hooks as QueueHooks;
pub use watch::{
    Config, Event, EventKind, EventSource, Events, Follower, HiddenPane, Remote, SecretSource,
    Secrets, SessionFilter, SnapshotLimits, State, Supervised, View, Watch, no_pane, supervise,
};

pub use crate::{
    awake::AWAKE_PROGRAM,
    feed::Feed,
    monitor::Monitor,
    remote::{Hub, Viewers, offline},
};

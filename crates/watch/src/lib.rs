//! Watches tmux's panes, and publishes their state. This crate never types in a pane.
//!
//! One engine task for each tmux server keeps a shared [`State`] up to date. There are two ways to
//! follow the state:
//!
//! - [`Watcher::subscribe`] gives the newest state, so a slow page never builds a queue.
//! - [`Watcher::events`] says what has happened, such as that a turn has ended.

mod annotations;
mod config;
mod desk;
mod engine;
mod events;
mod follow;
mod history;
mod inside;
mod metadata;
mod output;
mod quota;
mod recorded_turn;
pub mod redact;
mod refusals;
mod shared_state;
mod state;
mod supervisor;
mod team;
mod view;
mod watcher;
mod work;

pub use crate::{
    annotations::{Annotations, SentReply, Warnings},
    config::SnapshotLimits,
    config::{Config, SecretSource, SessionFilter, Watch},
    engine::{EngineHandle, Follower, Need},
    events::{Event, EventKind, EventSource},
    inside::Inside,
    metadata::{notes, notice},
    quota::AccountQuota,
    recorded_turn::RecordedTurn,
    redact::Secrets,
    refusals::{no_pane, unavailable, unwritable},
    shared_state::Events,
    state::{Differences, HiddenPane, PaneSnapshot, Remote, State},
    supervisor::{Supervised, supervise},
    view::View,
    watcher::Watcher,
    work::Work,
};

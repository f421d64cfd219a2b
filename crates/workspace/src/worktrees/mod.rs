//! The worktrees that New task has made.

mod file;
mod finished;
mod lock;
mod offer;
mod plan;
mod removal;

use std::time::Duration;

pub use self::{finished::list, removal::remove};
pub(crate) use self::{lock::hold, offer::offer, plan::Plan};

/// How much of a request's 10 s git may take.
const GIT_TIMEOUT: Duration = Duration::from_secs(5);

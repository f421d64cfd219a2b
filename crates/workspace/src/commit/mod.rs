//! Commits and pushes. git runs in a tmux window of its own, so that a hook's output, a request for
//! a passphrase and an error all appear in an ordinary pane.

mod outcome;
mod runs;
mod script;
mod start;

pub use self::{
    outcome::follow_earlier_runs,
    runs::Runs,
    start::{Request, check, run},
};

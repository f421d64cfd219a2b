//! Extracts escape sequences that tmux does not report, such as OSC 9 and 133, from a pane's raw
//! output.
//!
//! tmux pipes each pane into [`hand_over`], which passes the pipe on to [`relay`] and ends. The
//! relay is a process of its own and always drains the pipes, so a server that is stopped or slow
//! can neither hold up a pane nor make tmux hoard its output.

mod relay;
mod scanner;

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

pub use crate::relay::{hand_over, relay};

/// An escape sequence that a program sent to its terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sequence {
    Bell,
    /// OSC 133;C
    Start,
    /// OSC 133;D, with the exit status.
    Stop(Option<i32>),
    /// OSC 9 or 777, with the title and the body.
    Notice(String, String),
    /// OSC 9;4, with the percentage and a label. `None` removes the progress bar.
    Progress(Option<(Option<u8>, String)>),
    /// OSC 7501, with the state that the program reports.
    State(String),
}

/// An event from a pane's pipe.
#[derive(Serialize, Deserialize)]
pub enum PipeEvent {
    Opened,
    Sequence(Sequence),
    Closed,
}

impl PipeEvent {
    /// Whether this event makes `older` redundant.
    fn replaces(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Sequence(new), Self::Sequence(old)) => discriminant(new) == discriminant(old),
            _ => discriminant(self) == discriminant(older),
        }
    }
}

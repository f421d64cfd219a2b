//! Decides what a pane is doing. Pure: evidence goes in, and a verdict comes out.
//!
//! The code finds the structure of a screen: an input box, a menu, the last command. The files in
//! `rules/` say what the text in each of those places means. A [`Tracker`] adds what came before.

mod agent;
mod dialog;
mod evidence;
mod job;
mod menu;
mod page;
pub mod plan;
mod program;
pub mod recording;
mod rules;
mod tracker;
mod verdict;

pub use dialog::Dialog;
pub use evidence::{AgentSession, Evidence, Exit, Foreground, Process, Screen, TtyMode};
pub use program::report::reported_status;
pub use rules::{Rules, RulesError};
pub use tracker::Tracker;
pub use verdict::Verdict;

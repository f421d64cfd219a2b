//! Decides what a pane is doing. Pure: evidence goes in, and a verdict comes out.
//!
//! The code finds the structure of a screen: an input box, a menu, the last command. The files in
//! `rules/` say what the text in each of those places means, and each file in `profiles/` holds all
//! that is known about one agent. `reconcile` weighs the agent's own [`AgentReports`] against the
//! screen, and a [`Tracker`] adds what earlier screens have shown.

mod agent;
mod answer;
mod command_line;
mod dialog;
mod evidence;
mod general;
pub mod hints;
mod invocation;
mod job;
mod menu;
mod mode;
mod nested;
mod page;
pub mod plan;
mod profile;
mod program;
mod reconcile;
pub mod recording;
mod reports;
mod rules;
mod scrolled_off;
mod start;
mod tracker;
mod verdict;

pub use dialog::Dialog;
pub use evidence::{AgentSession, Evidence, Exit, Foreground, Process, Screen, TtyMode};
pub use invocation::Invocation;
pub use mode::Mode;
pub use profile::{CommandFolder, CommandLayout};
pub use profile::{
    DataFolder, Keys, Profile, ProfileLauncher, SessionStore, TranscriptFormat, parse_key,
};
pub use program::report::reported_status;
pub use reports::{AgentReports, AgentState};
pub use rules::{Rules, RulesError};
pub use start::Start;
pub use tracker::Tracker;
pub use verdict::{Source, Verdict};

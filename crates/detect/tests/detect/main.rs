//! The detector against recorded screens, and variations of them.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod answers;
mod dialogs;
mod edited_files;
mod fixtures;
mod general;
mod history;
mod modes;
mod other_agents;
mod programs;
mod properties;
mod reports;
mod rule_files;
mod score;
mod set_ups;

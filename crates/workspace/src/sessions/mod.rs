//! Starts, tags and kills tmux sessions and their panes.

pub mod choices;
mod find;
pub mod kill;
pub mod notes;
pub mod places;
pub mod start;

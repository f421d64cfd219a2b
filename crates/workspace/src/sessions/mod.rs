//! Starts, tags and kills tmux sessions and their panes.

mod find;
pub mod kill;
pub mod notes;
pub mod places;
pub mod start;

//! The only code that runs tmux or knows its quirks.

pub mod ansi;

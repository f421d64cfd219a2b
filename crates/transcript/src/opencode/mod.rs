//! The conversations of OpenCode and its forks, which keep all their sessions in one SQLite store.
//!
//! A session is read as if it were a file with a line for each message, so that pages, receipts and
//! summaries are made by the same code as for every other agent.

mod find;
mod message;
mod session;
mod store;

pub use find::{Terminal, find, history};
pub(crate) use message::events;
pub(crate) use session::{Session, subagents_task};

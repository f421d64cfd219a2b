//! Reports on agents' work, mostly from their own files: the conversation, the last turn, usage
//! limits, which turns are unread, and which agents are about to edit the same file.
//!
//! The tasks here follow the watcher's events, and write what they find as annotations.

pub mod collisions;
pub mod completions;
pub mod conversation;
pub mod identify;
mod inside;
mod limit;
mod own_turn;
pub mod quota;
mod rewound;
pub mod store;
mod transcripts;
pub mod unread;
mod work;

pub use crate::transcripts::Transcripts;

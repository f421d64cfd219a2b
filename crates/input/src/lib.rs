//! Types in a pane, and confirms the effect.
//!
//! All input starts with [`PaneInput::lock`]. The resulting [`PaneLock`] keeps every other action
//! out of the pane, and types only while the pane is as it was last read. The gate in the `monitor`
//! crate decides who may act; this crate does not.

pub mod answer;
pub mod attach;
mod context;
mod draft;
mod echo;
mod keys;
mod line;
mod line_limit;
mod lock;
mod message;
pub mod mode;
mod open_lines;
mod paste;
pub mod preconditions;
pub mod reply;
pub mod stop;
mod typed_ahead;

pub use crate::{
    context::ActionContext,
    lock::{PaneInput, PaneLock},
};

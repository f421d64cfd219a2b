//! Types in a pane, and sees the effect.
//!
//! [`PaneInput::lock`] is the only way in. The [`PaneLock`] that it gives keeps every other action
//! out of the pane, and types only while the pane is as it was last read. Who may act is not
//! decided here, but by the gate in `monitor`.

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

//! The only code that runs tmux or knows its quirks.
//!
//! Watching never attaches, so nothing at the desk is resized, selected or told of a new client.
//! Each call except [`Tmux::poll`] has a time limit. Whatever changes a pane goes through a guard
//! that tmux itself evaluates in the same step.

pub mod ansi;
mod client;
mod desk;
mod guard;
mod hooks;
mod input;
mod keys;
mod kill;
mod nested;
mod notes;
mod pane;
mod persistent;
mod poll;
mod scope;
mod session;
mod socket;
mod survey;
mod surveyor;
mod tty;
mod version;
mod window;

pub use client::{Error, TIMEOUT, Tmux};
pub use guard::GuardedResult;
pub use input::Input;
pub use keys::{UnknownChord, encode};
pub use nested::NestedClient;
pub use notes::{Note, Notes};
pub use pane::{Death, InnerTerminal, Listed, PaneState, Place, SHELL_OPTION, ServerId};
pub use poll::{PollQuery, Sample};
pub use session::NewSession;
pub use socket::Socket;
pub use survey::{Capture, Survey, Wanted};
pub use surveyor::Surveyor;
pub use tty::{CANONICAL_LINE_BYTES, TtyLock};
pub use version::installed_version;

//! Everything that crosses the wire between the server, its pages and scripts.
//!
//! This crate is compiled into the browser's wasm as well, so it holds plain data and little else.

mod action;
mod address;
mod caller;
mod changes;
mod conversation;
mod id;
mod image;
mod key;
pub mod limits;
mod live;
mod machine;
mod metadata;
mod pane;
mod prompt;
mod query;
mod refusal;
#[cfg(feature = "schema")]
mod schema;
mod splice;
mod start;
mod team;
mod text;
mod time;

pub use action::{Action, Answer, Deed, DraftPolicy, LoggedAction, Reply, Seen};
pub use address::{Address, Reach};
pub use caller::{Caller, Device, PairingCode, Rights};
pub use changes::{Area, Change, ChangedFile, Changes, Diff};
pub use conversation::{
    Conversation, FirstMessage, InputFormat, Message, Role, Stretch, Tone, ToolCall,
};
pub use id::PaneId;
pub use image::Image;
pub use key::{Key, Keystroke, NamedKey};
pub use live::{Board, ClientMessage, Cursor, Output, ServerMessage};
pub use machine::Machine;
pub use metadata::{Announcement, Event, EventKind, Git, Notice, Progress};
pub use pane::{Agent, Pane, Status};
pub use prompt::{Choice, ChoiceRole, Prompt, PromptKind};
pub use query::{DeskUse, Explanation, Finding, Query};
pub use refusal::{Code, Refusal};
pub use splice::Splice;
pub use start::{Launcher, NewSession, Places};
pub use team::{Team, Teammate};
pub use text::{Color, Line, Span, Style};
pub use time::Timestamp;

/// Lets serde leave a default value off the wire.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

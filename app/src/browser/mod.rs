//! Browser interfaces that know nothing of the app's state. None of this may run on the server:
//! call it from effects and event handlers only. The `use_…` and `listen_…` functions are safe
//! anywhere.

mod clipboard;
mod dom;
pub mod focus;
pub mod installation;
mod media;
pub mod popover;
pub mod script;
pub mod shortcuts;
pub mod speech;
pub mod storage;
pub mod tap_guard;
mod timers;
pub mod viewport;

pub use self::{
    clipboard::copy_on_click,
    dom::{closest, has_selection, listen, listen_while_mounted, new_request_id, now},
    media::use_media,
    timers::{after, before_paint, sleep},
};

//! The one gate for actions.
//!
//! It checks rights, locks the pane, reads it again, compares that with what the sender saw,
//! delivers, confirms the effect, and logs who did what. A new way in adds no checks of its own.

mod checks;
mod dispatch;
mod idempotency;
mod log;
mod request_log;
#[cfg(test)]
mod tests;

pub use self::{idempotency::Idempotency, log::Log};

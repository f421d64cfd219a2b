//! The one gate for actions.
//!
//! The gate checks rights, locks the pane, reads the pane again, compares the pane with what the
//! sender saw, delivers the action, confirms the effect, and logs who did what. The `input` crate
//! does the steps that concern the pane. A new route or command adds no checks of its own.

mod checks;
mod dispatch;
mod idempotency;
mod log;
mod request_log;
#[cfg(test)]
mod tests;

pub use self::{idempotency::Idempotency, log::Log};

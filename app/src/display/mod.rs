//! Views and wording that need no state, and so can be used by components, the search and the
//! server's own rendering alike.

mod icon;
mod turn;
mod usage;

#[cfg(feature = "ssr")]
pub use self::turn::earlier_receipt;
pub use self::{
    icon::Icon,
    turn::{duration, turn_details},
    usage::{describe_usage, low_context},
};

//! Views and wording that need no state, and so can be used by components, the search and the
//! server's own rendering alike.

mod icon;
mod usage;

pub use self::{
    icon::Icon,
    usage::{describe_usage, low_context},
};

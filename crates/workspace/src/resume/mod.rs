//! Goes back to a past conversation.

mod opening;
mod past;

pub use self::{
    opening::Openings,
    past::{launcher, list, not_found, titles},
};

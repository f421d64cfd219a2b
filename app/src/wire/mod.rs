//! The data that the server sends to a page, besides the types in `model`.

mod conversation;
mod error;
mod form;
mod invitation;
pub mod json;
mod review;

pub use self::{
    conversation::{RenderedConversation, RenderedMessage},
    error::ApiError,
    form::{Draft, Flash},
    invitation::{Invitation, QrImage},
    review::{
        ChangeList, FileContent, LINES_PER_PART, Part, Review, ReviewContent, ReviewPage,
        SubagentPage,
    },
};

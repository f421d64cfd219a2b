//! The work behind the server functions and the first view of a page. It is built only for the
//! server.

pub mod conversation;
pub mod flash;
mod rendering;
mod request;
pub mod review;

pub use self::request::{
    Services, act, action, authenticated, go_to_new_pane, is_plain_form, redirect_plain_form,
    request_extension, request_origin, unique_id,
};

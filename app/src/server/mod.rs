//! The server's half of the pages: the document around them, and the server functions.

mod form;
mod functions;
mod page;
mod plain;
mod refused;
mod sign_in;
mod work;

use axum::http::request::Parts;
use leptos::prelude::*;
use model::{Caller, Code, Refusal};

pub use self::{
    page::{App, shell},
    plain::{PLAIN_POLICY, offline_page, plain_page},
    sign_in::sign_in_page,
};

/// What the server provides, as context, to pages and server functions.
#[derive(Clone)]
pub struct Services {
    pub monitor: monitor::Monitor,
    pub access: access::Access,
    /// Names this binary's assets.
    pub build: String,
}

/// The services, and who is asking. A request that passed no check of its credential gets neither.
fn admitted() -> Result<(Services, Caller), Refusal> {
    let caller = with_context(|parts: &Parts| parts.extensions.get::<Caller>().cloned()).flatten();
    use_context().zip(caller).ok_or_else(|| Code::Unauthorized.because("sign in first"))
}

/// A name that no other page or request has.
fn unique_id() -> String {
    leptos::nonce::Nonce::new().to_string()
}

//! Keeps a locked device from everything but the way to unlock it.

use app::server::{UNLOCK_PATHS, is_plain_form, unlock_page};
use axum::{
    http::request::Parts,
    response::{IntoResponse, Redirect, Response},
};
use model::{Caller, Code, Refusal};

use super::request::wanted_page;
use crate::{reply::Refused, shared::Config};

pub fn check(
    config: &Config,
    request: &Parts,
    caller: &Caller,
    is_page: bool,
) -> Result<(), Refusal> {
    if UNLOCK_PATHS.contains(&request.uri.path()) {
        return Ok(());
    }
    config.access.require_unlocked(caller)?;
    // A page fetches things by itself, so other requests don't show that anyone is there. Once the
    // wasm has loaded, the page reports taps and keys.
    if is_page || is_plain_form(request) {
        config.access.note_activity(caller);
    }
    Ok(())
}

pub fn refuse(request: &Parts, refusal: Refusal, is_page: bool) -> Response {
    match refusal.code == Code::Locked && (is_page || is_plain_form(request)) {
        true => Redirect::to(&unlock_page(&wanted_page(request))).into_response(),
        false => Refused(refusal).into_response(),
    }
}

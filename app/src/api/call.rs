//! Calls a server function with a time limit.

use std::{pin::pin, time::Duration};

use futures_util::future::{Either, select};
use gloo_net::http::RequestBuilder;
use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;
use web_sys::AbortSignal;

use crate::{
    browser::sleep,
    wire::{
        ApiError,
        json::{self, JsonCodec},
    },
};

/// The server answers any action within 10 s. A request that takes longer is aborted, so that it
/// can't arrive late.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(12);

/// Gives up on a call that gets no answer. Dropping the call aborts its request.
pub async fn with_timeout<T>(
    call: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    if cfg!(feature = "ssr") {
        return call.await;
    }
    match select(pin!(call), pin!(sleep(CALL_TIMEOUT))).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => Err(ApiError::no_answer()),
    }
}

/// Sends a request whose answer is JSON, as a server function's is.
pub async fn send(
    request: RequestBuilder,
    body: JsValue,
    limit: Duration,
) -> Result<String, ApiError> {
    let limit = AbortSignal::timeout_with_u32(limit.as_millis() as u32);
    let request = request.header("accept", "application/json").abort_signal(Some(&limit));
    let answer = async {
        let response = request.body(body)?.send().await?;
        Ok::<_, gloo_net::Error>((response.ok(), response.text().await?))
    };
    match answer.await {
        Ok((true, json)) => Ok(json),
        Ok((false, json)) => Err(parse_answer(&json).unwrap_or_else(|error| error)),
        Err(_) => Err(ApiError::no_answer()),
    }
}

/// What can't be parsed is from a proxy that has answered in the server's place.
pub fn parse_answer<T: DeserializeOwned>(json: &str) -> Result<T, ApiError> {
    json::parse(json).ok_or_else(ApiError::no_answer)
}

/// The result of a server function, as a resource.
pub type ApiResource<T> = Resource<Result<T, ApiError>, JsonCodec>;

/// Calls a server function, with a time limit, and again whenever its arguments change.
pub fn resource<A, T, Call>(
    arguments: impl Fn() -> A + Send + Sync + 'static,
    call: impl Fn(A) -> Call + Send + Sync + 'static,
) -> ApiResource<T>
where
    A: Clone + PartialEq + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    Call: Future<Output = Result<T, ApiError>> + Send + 'static,
{
    Resource::new_with_options(arguments, move |given| with_timeout(call(given)), false)
}

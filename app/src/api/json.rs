//! JSON for what the server sends to a page.
//!
//! serde compiles a type's parser once for text and once more for bytes. Server functions read bytes,
//! so everything else does too, and the wasm has each parser once.

use leptos::{
    prelude::*,
    server::codee::{Decoder, Encoder},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{ApiError, with_timeout};

pub struct JsonCodec;

impl<T: Serialize> Encoder<T> for JsonCodec {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> Result<String, Self::Error> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for JsonCodec {
    type Error = serde_json::Error;
    type Encoded = str;

    fn decode(text: &str) -> Result<T, Self::Error> {
        parse(text)
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_slice(text.as_bytes())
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

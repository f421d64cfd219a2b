//! Extractors that refuse in the API's own shape.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use model::Code;
use serde::de::DeserializeOwned;

use crate::reply::Refused;

/// A JSON body, whatever its `Content-Type`, so that `curl -d` works.
pub struct Json<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = Refused;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refused> {
        let bytes = Bytes::from_request(request, state).await;
        Self::parse(&bytes.map_err(|error| Code::BadRequest.because(error.body_text()))?)
    }
}

impl<T: DeserializeOwned> Json<T> {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refused> {
        let parsed = axum::Json::from_bytes(bytes)
            .map_err(|error| Code::BadRequest.because(error.body_text()))?;
        Ok(Self(parsed.0))
    }
}

/// A query string.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refused> {
        let parsed = axum::extract::Query::try_from_uri(&request.uri);
        Ok(Self(parsed.map_err(|error| Code::BadRequest.because(error.body_text()))?.0))
    }
}

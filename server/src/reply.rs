//! The two shapes of a JSON answer.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use model::{Code, Refusal};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// `{"ok":true,…}`
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Done<T = Nothing> {
    pub ok: bool,
    #[serde(flatten)]
    #[schema(inline)]
    pub data: T,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Nothing {}

impl<T> Done<T> {
    pub fn with(data: T) -> Self {
        Self { ok: true, data }
    }
}

impl Done {
    pub fn empty() -> Self {
        Self::with(Nothing {})
    }
}

impl<T: Serialize> IntoResponse for Done<T> {
    fn into_response(self) -> Response {
        Json(self).into_response()
    }
}

/// `{"ok":false,"code":…,"error":…}`, with the code's HTTP status.
pub struct Refused(pub Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl Refused {
    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let challenge =
            (self.0.code == Code::Unauthorized).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status(), challenge, Done { ok: false, data: self.0 }).into_response()
    }
}

/// What a handler of the API returns.
pub type Reply<T = Nothing> = Result<Done<T>, Refused>;

/// How any route may refuse.
#[derive(utoipa::IntoResponses)]
#[expect(dead_code, reason = "it only describes responses")]
pub enum Refusals {
    /// Refused, and nothing has changed.
    #[response(status = "4XX")]
    Request(Refusal),
    /// tmux failed. Nothing has changed, unless the code is `unconfirmed`.
    #[response(status = "5XX")]
    Server(Refusal),
}

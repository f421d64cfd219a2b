//! The one error type of all server functions.

use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use model::{Code, Refusal};
use serde::{Deserialize, Serialize};

use super::{Draft, json::JsonCodec};

const NO_ANSWER: &str = "No answer from the server. See whether it worked before you try again.";

/// A [`Refusal`] with what a plain form needs besides. It has the same JSON, so a refusal from the
/// checks in front of `/fn` parses as this type too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiError {
    pub code: Code,
    #[serde(rename = "error")]
    pub message: String,
    /// Where a form that was posted without the wasm goes next, if not back to its own page.
    #[serde(default)]
    pub page: Option<String>,
    /// The text that such a form would otherwise lose. It is never a password.
    #[serde(default)]
    pub draft: Option<Draft>,
}

impl ApiError {
    /// The result of a request that may or may not have arrived.
    pub fn no_answer() -> Self {
        Code::Unconfirmed.because(NO_ANSWER).into()
    }

    pub fn is_no_answer(&self) -> bool {
        self.message == NO_ANSWER
    }

    /// Sends a plain form on to `page`, which puts `draft` back in its text box.
    pub fn returning_to(self, page: String, draft: Option<Draft>) -> Self {
        Self { page: Some(page), draft, ..self }
    }
}

impl From<Refusal> for ApiError {
    fn from(Refusal { code, error }: Refusal) -> Self {
        Self { code, message: error, page: None, draft: None }
    }
}

impl FromServerFnError for ApiError {
    type Encoder = JsonCodec;

    /// On the server, the request could not be read. In the browser, the response could not: the
    /// link is down, or a proxy has answered in the server's place.
    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        if cfg!(feature = "ssr") {
            Code::BadRequest.because(format!("the form can't be read: {error}")).into()
        } else {
            Self::no_answer()
        }
    }
}

//! What a page gets back after a form that the browser posted by itself.

use model::JobId;
use serde::{Deserialize, Serialize};

use super::Invitation;

/// The result of a form that was posted without the wasm, for the next page to show.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flash {
    pub error: Option<String>,
    /// The text that was refused.
    pub draft: Option<Draft>,
    /// The message of a commit that was refused, which the reply box must not take.
    pub commit_message: Option<String>,
    pub invitation: Option<Invitation>,
}

/// An unsent reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The program that the reply was written to.
    pub job: JobId,
}

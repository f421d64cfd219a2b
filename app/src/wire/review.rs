//! What the Changes and Files tabs show, as the server has rendered it.

use std::sync::Arc;

use model::GitRun;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Review {
    /// `None` if the caller has it already.
    pub page: Option<ReviewPage>,
    pub run: Option<GitRun>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReviewPage {
    pub hash: u32,
    /// What asks for this page again. It names the scope that was chosen for it.
    pub query: String,
    pub html: Arc<str>,
    /// Whether a newer one replaces it unasked. What a person reads closely, or commits, stays.
    pub follows: bool,
    /// Whether `html` is the choice of files in the commit form.
    pub is_commit_form: bool,
    /// The words on the button that pushes, if there is one.
    pub push: Option<String>,
    /// See [`model::Changes::version`].
    pub version: String,
}

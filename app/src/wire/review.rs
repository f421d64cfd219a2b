//! What the Changes and Files tabs show, as the server has rendered it.

use std::sync::Arc;

use model::GitRun;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Review {
    /// `None` if the caller has this page already.
    pub page: Option<ReviewPage>,
    pub run: Option<GitRun>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReviewPage {
    pub hash: u32,
    /// The query string that asks for this page again. It names the scope that the server chose.
    pub query: String,
    pub html: Arc<str>,
    /// Whether a newer version replaces this page unasked. A diff, a file or a commit form stays as
    /// the person saw it.
    pub follows: bool,
    /// Whether `html` is the choice of files in the commit form.
    pub is_commit_form: bool,
    /// The words on the button that pushes, if there is one.
    pub push: Option<String>,
    /// The words on the button that undoes or redoes a turn, if there is one.
    pub undo: Option<String>,
    /// See [`model::Changes::version`].
    pub version: String,
}

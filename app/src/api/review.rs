//! A pane's repository: its changes and files as finished HTML, and committing and pushing.

use std::sync::Arc;

use leptos::prelude::*;
use model::{GitRun, PaneId};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::{
        server::{act, authenticated, redirect_plain_form, review},
        state::Draft,
    },
    model::{ActionKind, ChosenFile, Code, NewCommit},
    render::{Address, View},
};

use super::{ApiError, Target, assert_pane_actions};

assert_pane_actions!(CommitFiles, PushBranch);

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

/// Where a person goes after a commit, since it can be pushed from there.
pub fn branch_page(pane: &PaneId) -> String {
    format!("{}?view=changes&scope=branch", pane.page())
}

/// What the pane's page shows when its address has this `query`.
#[server(prefix = "/fn", endpoint = "changes")]
pub async fn read_review(
    pane: PaneId,
    query: String,
    known_hash: Option<u32>,
) -> Result<Review, ApiError> {
    let (services, caller) = authenticated()?;
    let address = Address::parse(pane, &query);
    let address = address.ok_or_else(|| Code::BadRequest.because("there is no such view"))?;
    Ok(review::render(&services.monitor, &caller, address, known_hash).await?)
}

/// Each of `files` is a version, a colon and a path.
#[server(prefix = "/fn", endpoint = "commit")]
pub async fn commit_files(
    target: Target,
    request: String,
    version: String,
    message: String,
    #[server(default)] files: Vec<String>,
) -> Result<(), ApiError> {
    let chosen = |file: &String| {
        let (version, path) = file.split_once(':').unwrap_or(("", file));
        ChosenFile { path: path.to_owned(), version: version.to_owned() }
    };
    let commit =
        NewCommit { version, message: message.clone(), files: files.iter().map(chosen).collect() };
    let done =
        act(ActionKind::Commit(target.pane.clone(), commit), target.same_pane(), &request).await;
    let form = Address::new(target.pane.clone(), View::Commit).url();
    done.map_err(|error| error.returning_to(form, Some(Draft { text: message, job: target.job })))?;
    redirect_plain_form(&branch_page(&target.pane));
    Ok(())
}

#[server(prefix = "/fn", endpoint = "push")]
pub async fn push_branch(target: Target, request: String, version: String) -> Result<(), ApiError> {
    act(ActionKind::Push(target.pane.clone(), version), target.same_pane(), &request).await
}

//! A pane's repository: its changes and files, and committing and pushing.

use leptos::prelude::*;
use model::PaneId;
#[cfg(feature = "ssr")]
use {
    crate::{
        backend::{act, authenticated, redirect_plain_form, review::Reader},
        wire::Draft,
    },
    model::{
        ActionKind, ChosenFile, Code, NewCommit, Undo, UndoPreview,
        view::{Address, View},
    },
};

use super::{Target, assert_pane_actions};
use crate::wire::{ApiError, Part, Review, json::Json};

assert_pane_actions!(CommitFiles, PushBranch, UndoTurn);

/// The page that is opened after a commit, since the commit can be pushed from there.
pub fn branch_page(pane: &PaneId) -> String {
    format!("{}?view=changes&scope=branch", pane.page())
}

/// What the pane's page shows when its address has this `query`.
#[server(prefix = "/fn", endpoint = "changes", output = Json)]
pub async fn read_review(
    pane: PaneId,
    query: String,
    known_hash: Option<u32>,
) -> Result<Review, ApiError> {
    let (services, caller) = authenticated()?;
    let reader = Reader { monitor: &services.monitor, caller: &caller };
    Ok(reader.page(address(pane, &query)?, known_hash).await?)
}

/// The part of a diff or a file that an address with this `query` starts at.
#[server(prefix = "/fn", endpoint = "lines", output = Json)]
pub async fn read_part(pane: PaneId, query: String) -> Result<Part, ApiError> {
    let (services, caller) = authenticated()?;
    let reader = Reader { monitor: &services.monitor, caller: &caller };
    Ok(reader.part(address(pane, &query)?).await?)
}

#[cfg(feature = "ssr")]
fn address(pane: PaneId, query: &str) -> Result<Address, model::Refusal> {
    Address::parse(pane, query).ok_or_else(no_such_view)
}

#[cfg(feature = "ssr")]
fn no_such_view() -> model::Refusal {
    Code::BadRequest.because("there is no such view")
}

/// Commits the chosen files. Each of `files` is a version, a colon and a path.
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

/// Undoes or redoes what the page with this `query` has shown. Returns the page to go on to, and a
/// line that tells the agent.
#[server(prefix = "/fn", endpoint = "undo")]
pub async fn undo_turn(
    target: Target,
    request: String,
    version: String,
    query: String,
) -> Result<(String, String), ApiError> {
    let (services, caller) = authenticated()?;
    let address = address(target.pane.clone(), &query)?;
    let direction = address.direction.ok_or_else(no_such_view)?;
    let undo = Undo { version, choice: address.undo_choice() };
    let result = undo.result(&target.pane, direction);
    act(ActionKind::Undo(target.pane.clone(), direction, undo), target.same_pane(), &request)
        .await?;
    let found = services.monitor.query(&caller, result).await.and_then(UndoPreview::try_from);
    let list = address.list().url();
    redirect_plain_form(&list);
    Ok((list, found.unwrap_or_default().message))
}

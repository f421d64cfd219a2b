//! A pane's repository: its changes and files, and committing and pushing.

use axum::{
    Extension,
    body::Bytes,
    http::header,
    response::{IntoResponse, Response},
};
use model::{
    ActionKind, Area, Caller, Changes, Code, Comparison, Diff, DiffPage, NewCommit,
    files::{Content, File, FilePage, Folder, Side},
    limits::IMAGE_BYTES,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{OnPane, act},
    agents::{OfPane, ask},
    extract::{Json, Query},
};
use crate::{
    reply::{Done, Nothing, Refusals, Refused, Reply},
    shared::State,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Skip {
    /// How many entries or lines to skip.
    #[serde(default)]
    from: usize,
}

/// Lists the changed files of a pane's repository
#[utoipa::path(get, path = "/api/pane/diff", params(OfPane, Comparison, Skip), responses((status = OK, body = inline(Done<Changes>)), Refusals))]
pub async fn changes(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(comparison): Query<Comparison>,
    Query(skip): Query<Skip>,
) -> Reply<Changes> {
    ask(shared, caller, model::Query::Changes(of.pane_id, comparison, skip.from)).await
}

/// Shows one changed file's diff
#[utoipa::path(get, path = "/api/pane/diff/file", params(OfPane, Comparison, DiffPage), responses((status = OK, body = inline(Done<Diff>)), Refusals))]
pub async fn diff(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(comparison): Query<Comparison>,
    Query(page): Query<DiffPage>,
) -> Reply<Diff> {
    ask(shared, caller, model::Query::Diff(of.pane_id, comparison, page)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfFile {
    /// A path relative to the repository's folder. An image or a plan that the agent has named may
    /// have an absolute path.
    path: String,
    /// One side of a changed file in `scope`, in place of what the work tree has.
    #[param(inline)]
    side: Option<Side>,
    #[param(inline)]
    area: Option<Area>,
}

/// Gives a file
///
/// A PNG, JPEG, GIF or WebP image comes as it is, and any text as `text/plain`. If the text was
/// cut, its last line says so, and the header `Next-From` has the `from` of the rest.
#[utoipa::path(get, path = "/api/pane/file", params(OfPane, OfFile, Comparison, Skip), responses((status = OK, content((String = "text/plain"), (Vec<u8> = "image/*"))), Refusals))]
pub async fn file(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(OfFile { path, side, area }): Query<OfFile>,
    Query(comparison): Query<Comparison>,
    Query(Skip { from }): Query<Skip>,
) -> Result<Response, Refused> {
    let page = FilePage { path, from, side: side.map(|side| (side, comparison, area)) };
    let found = shared.config.monitor.query(&caller, model::Query::File(of.pane_id, page)).await?;
    file_response(found.try_into()?)
}

pub fn file_response(File { size, content, .. }: File) -> Result<Response, Refused> {
    let policy =
        [(header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; frame-ancestors 'none'")];
    match content {
        Content::Text { text, next: None } => Ok((policy, text).into_response()),
        Content::Text { text, next: Some(next) } => {
            let text = format!(
                "{text}\n[The file has {size} bytes, and is cut here. Add from={next} for more.]\n"
            );
            Ok((policy, [("next-from", next.to_string())], text).into_response())
        }
        // The media type may come from a member of the fleet, and must not be a type that a browser
        // would run.
        Content::Image { media_type, bytes } if IMAGE_TYPES.contains(&&*media_type) => {
            let body = Bytes::from_owner(bytes.0);
            Ok((policy, [(header::CONTENT_TYPE, media_type)], body).into_response())
        }
        Content::Link { .. } => {
            Err(Code::NotFound.because("that is a symbolic link, which is not followed").into())
        }
        Content::Deleted => Err(Code::NotFound.because("that file has been deleted").into()),
        _ => {
            let why =
                format!("the file is neither text nor an image of up to {} MiB", IMAGE_BYTES >> 20);
            Err(Code::BadRequest.because(why).into())
        }
    }
}

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfFolder {
    /// A path relative to the repository's folder. The default is that folder.
    #[serde(default)]
    path: String,
}

/// Lists a folder of a pane's repository
#[utoipa::path(get, path = "/api/pane/folder", params(OfPane, OfFolder, Skip), responses((status = OK, body = inline(Done<Folder>)), Refusals))]
pub async fn folder(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(folder): Query<OfFolder>,
    Query(skip): Query<Skip>,
) -> Reply<Folder> {
    ask(shared, caller, model::Query::Folder(of.pane_id, folder.path, skip.from)).await
}

/// Commits some files
///
/// The answer is `unconfirmed` if git fails or is still running. `run` in `/api/pane/diff` says how
/// the commit goes on.
#[utoipa::path(post, path = "/api/pane/commit", request_body = inline(OnPane<NewCommit>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn commit(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<NewCommit>>,
) -> Reply {
    act(shared, caller, ActionKind::Commit(body.pane_id, body.what), body.conditions).await
}

#[derive(Deserialize, ToSchema)]
pub struct Push {
    /// The `version` of the list of changes that the sender saw.
    version: String,
}

#[derive(Serialize, ToSchema)]
pub struct Pushed {
    /// The address for a pull request, if the remote printed one.
    link: Option<String>,
}

/// Pushes the branch, to where `git push` would
#[utoipa::path(post, path = "/api/pane/push", request_body = inline(OnPane<Push>), responses((status = OK, body = inline(Done<Pushed>)), Refusals))]
pub async fn push(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Push>>,
) -> Reply<Pushed> {
    let (monitor, pane) = (shared.config.monitor.clone(), body.pane_id);
    let kind = ActionKind::Push(pane.clone(), body.what.version);
    act(shared, caller.clone(), kind, body.conditions).await?;
    let changes = monitor
        .query(&caller, model::Query::Changes(pane, Default::default(), 0))
        .await
        .and_then(Changes::try_from);
    Ok(Done::with(Pushed { link: changes.ok().and_then(|changes| changes.run?.link) }))
}

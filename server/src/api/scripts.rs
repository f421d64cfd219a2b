//! What scripts use: one pane, its tags, its progress and its notifications.

use std::time::Duration;

use axum::Extension;
use model::{ActionKind, Announcement, Caller, Code, Pane, PaneId, Progress, Status};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{OnPane, OnSession, act},
    extract::{Json, Query},
};
use crate::{
    reply::{Done, Nothing, Refusals, Refused, Reply},
    shared::State,
};

/// How long a request waits for a status. The time is short enough for any proxy, and a script that
/// wants to wait longer asks again.
const WAIT_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    pane_id: PaneId,
    /// Statuses, separated by commas. The answer waits up to 8 s for one of them.
    #[serde(rename = "for")]
    statuses: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PaneResponse {
    pub pane: Pane,
}

/// Reads one pane afresh
#[utoipa::path(get, path = "/api/pane", params(Wanted), responses((status = OK, body = inline(Done<PaneResponse>)), Refusals))]
pub async fn pane(
    shared: State,
    Query(query): Query<Wanted>,
) -> Result<Done<PaneResponse>, Refused> {
    let statuses = query.statuses.iter().flat_map(|list| list.split_terminator(','));
    let statuses: Result<Vec<Status>, _> = statuses.map(str::parse).collect();
    let statuses = statuses.map_err(|error| Code::BadRequest.because(error))?;
    let pane = shared.config.monitor.follow(&query.pane_id, &statuses, WAIT_TIMEOUT).await?;
    Ok(Done::with(PaneResponse { pane }))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tags {
    /// The new tags, which replace all the old tags.
    pub tags: Vec<String>,
}

/// Sets a pane's own tags
#[utoipa::path(post, path = "/api/pane/tags", request_body = inline(OnPane<Tags>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn tag_pane(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Tags>>,
) -> Reply {
    act(shared, caller, ActionKind::TagPane(body.pane_id, body.what.tags), body.conditions).await
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SessionTags {
    #[serde(flatten)]
    pub on: OnSession,
    /// The new tags, which replace all the old tags.
    pub tags: Vec<String>,
}

/// Sets a session's tags, which all its panes have
#[utoipa::path(post, path = "/api/session/tags", request_body = SessionTags, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn tag_session(
    shared: State,
    caller: Extension<Caller>,
    Json(SessionTags { on, tags }): Json<SessionTags>,
) -> Reply {
    act(shared, caller, ActionKind::TagSession(on.session, tags), on.conditions).await
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewProgress {
    /// Null removes the progress bar.
    #[serde(deserialize_with = "Option::deserialize")]
    pub progress: Option<Progress>,
}

/// Sets a pane's progress
#[utoipa::path(post, path = "/api/pane/progress", request_body = inline(OnPane<NewProgress>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn progress(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<NewProgress>>,
) -> Reply {
    act(shared, caller, ActionKind::Progress(body.pane_id, body.what.progress), body.conditions)
        .await
}

/// Sends a notification from a pane
#[utoipa::path(post, path = "/api/pane/notify", request_body = inline(OnPane<Announcement>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn notify(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Announcement>>,
) -> Reply {
    act(shared, caller, ActionKind::Notify(body.pane_id, body.what), body.conditions).await
}

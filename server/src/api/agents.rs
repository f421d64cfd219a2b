//! Working with an agent: its conversation, images, and new sessions.

use axum::{Extension, body::Body, response::Response};
use model::{
    Action, ActionKind, Caller, Code, Conversation, ConversationImage, Image, NewSession,
    PageCursor, PaneId, Places, Preconditions, QueryResult, Refusal, limits,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{Conditions, OnPane, act},
    extract::{Json, Query},
    review::file_response,
};
use crate::{
    reply::{Done, Nothing, Refusals, Refused, Reply},
    shared::State,
};

pub async fn ask<T>(shared: State, caller: Extension<Caller>, query: model::Query) -> Reply<T>
where
    T: TryFrom<QueryResult, Error = Refusal>,
{
    Ok(Done::with(shared.config.monitor.query(&caller, query).await?.try_into()?))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct OfPane {
    pub pane_id: PaneId,
}

/// Reads a page of an agent's conversation
#[utoipa::path(get, path = "/api/pane/conversation", params(OfPane, PageCursor), responses((status = OK, body = inline(Done<Conversation>)), Refusals))]
pub async fn conversation(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(cursor): Query<PageCursor>,
) -> Reply<Conversation> {
    ask(shared, caller, model::Query::Conversation(of.pane_id, cursor)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfSubagent {
    /// The subagent's `id`, from the pane's conversation.
    subagent: String,
}

/// Reads a page of a subagent's conversation
#[utoipa::path(get, path = "/api/pane/subagent", params(OfPane, OfSubagent, PageCursor), responses((status = OK, body = inline(Done<Conversation>)), Refusals))]
pub async fn subagent(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(OfSubagent { subagent }): Query<OfSubagent>,
    Query(cursor): Query<PageCursor>,
) -> Reply<Conversation> {
    ask(shared, caller, model::Query::Subagent(of.pane_id, subagent, cursor)).await
}

/// Returns an image of a conversation
///
/// That is an image that the user attached to a message, or that a tool returned.
#[utoipa::path(get, path = "/api/pane/conversation/image", params(OfPane, ConversationImage), responses((status = OK, content((Vec<u8> = "image/*"))), Refusals))]
pub async fn conversation_image(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(wanted): Query<ConversationImage>,
) -> Result<Response, Refused> {
    let query = model::Query::ConversationImage(of.pane_id, wanted);
    file_response(shared.config.monitor.query(&caller, query).await?.try_into()?)
}

/// Attaches an image to the next reply
///
/// The body is a PNG, JPEG, GIF or WebP file. `uid`, `job` and `requestId` may be in the query.
#[utoipa::path(post, path = "/api/pane/image", params(OfPane), request_body(content = Vec<u8>, content_type = "image/*"), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn image(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(conditions): Query<Conditions>,
    body: Body,
) -> Reply {
    let bytes = axum::body::to_bytes(body, limits::IMAGE_BYTES).await;
    let bytes = bytes.map_err(|error| Code::BadRequest.because(error.to_string()))?;
    act(shared, caller, ActionKind::Image(of.pane_id, Image(bytes[..].into())), conditions).await
}

/// Interrupts a working agent
#[utoipa::path(post, path = "/api/pane/interrupt", request_body = inline(OnPane<Nothing>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn interrupt(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Nothing>>,
) -> Reply {
    act(shared, caller, ActionKind::Interrupt(body.pane_id), body.conditions).await
}

#[derive(Deserialize, ToSchema)]
pub struct WantedMode {
    /// One of the `modes` in the pane's `profile`. Without it, the agent goes to its next mode.
    mode: Option<String>,
}

/// Switches an agent to another mode, such as planning
#[utoipa::path(post, path = "/api/pane/mode", request_body = inline(OnPane<WantedMode>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn switch_mode(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<WantedMode>>,
) -> Reply {
    act(shared, caller, ActionKind::SwitchMode(body.pane_id, body.what.mode), body.conditions).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfFolder {
    machine: Option<String>,
    /// The folder to list. The default is the home folder.
    path: Option<String>,
}

/// Lists the launchers, and folders to start one in
#[utoipa::path(get, path = "/api/session/places", params(OfFolder), responses((status = OK, body = inline(Done<Places>)), Refusals))]
pub async fn places(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfFolder>,
) -> Reply<Places> {
    let [machine, folder] = [of.machine, of.path].map(|text| text.filter(|text| !text.is_empty()));
    ask(shared, caller, model::Query::Places { machine, folder }).await
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    #[serde(flatten)]
    pub session: NewSession,
    #[serde(flatten)]
    pub options: model::StartOptions,
    /// On a hub, the machine to start the session on. Null for this machine.
    pub machine: Option<String>,
    pub request_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    pub pane_id: Option<PaneId>,
}

/// Starts a session with a launcher
#[utoipa::path(post, path = "/api/session/new", request_body = Start, responses((status = OK, body = inline(Done<Started>)), Refusals))]
pub async fn new_session(
    shared: State,
    caller: Extension<Caller>,
    Json(Start { session, options, machine, request_id }): Json<Start>,
) -> Reply<Started> {
    let preconditions = Preconditions { machine, ..Preconditions::default() };
    let action =
        Action { kind: ActionKind::NewSession(session, options), preconditions, request_id };
    Ok(Done::with(Started { pane_id: shared.config.monitor.act(&caller, action).await? }))
}

//! Acting on panes. Each handler only builds an [`Action`] for the gate.

use axum::{Extension, body::Bytes};
use model::{Action, ActionKind, Answer, Caller, Code, Keystroke, NamedKey, PaneId, Preconditions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::{Json, Query};
use crate::{
    reply::{Done, Nothing, Refusals, Reply},
    shared::State,
};

/// The optional fields that every action takes.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    #[serde(flatten)]
    pub preconditions: Preconditions,
    /// An action repeated with the same id is done once, and gets the same answer.
    pub request_id: Option<String>,
}

/// The body of an action on one pane.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OnPane<T> {
    pub pane_id: PaneId,
    #[serde(flatten)]
    #[schema(inline)]
    pub what: T,
    #[serde(flatten)]
    pub conditions: Conditions,
}

pub async fn act(
    shared: State,
    caller: Extension<Caller>,
    kind: ActionKind,
    conditions: Conditions,
) -> Reply {
    let Conditions { preconditions, request_id } = conditions;
    shared.config.monitor.act(&caller, Action { kind, preconditions, request_id }).await?;
    Ok(Done::empty())
}

/// Sends text to a pane
#[utoipa::path(post, path = "/api/send", request_body = inline(OnPane<model::Reply>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn send(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<model::Reply>>,
) -> Reply {
    act(shared, caller, ActionKind::Send(body.pane_id, body.what), body.conditions).await
}

/// Every field may be in the query or in a JSON body.
#[derive(Default, Deserialize, IntoParams, ToSchema)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct KeyPress {
    pane_id: Option<PaneId>,
    key: Option<NamedKey>,
    #[serde(flatten)]
    #[param(ignore)]
    conditions: Conditions,
}

/// Presses one key
///
/// `uid`, `job`, `promptId` and `requestId` may be in the query too. There, a `promptId` that is
/// empty or `null` says that no prompt was seen.
#[utoipa::path(post, path = "/api/key", params(KeyPress), request_body = Option<KeyPress>, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn key(
    shared: State,
    caller: Extension<Caller>,
    Query(query): Query<KeyPress>,
    body: Bytes,
) -> Reply {
    let body: KeyPress = if body.is_empty() { KeyPress::default() } else { Json::parse(&body)?.0 };
    let (Some(pane), Some(key)) = (query.pane_id.or(body.pane_id), query.key.or(body.key)) else {
        return Err(Code::BadRequest
            .because("give paneId and key, as in ?paneId=%254&key=C-c")
            .into());
    };
    let (query, body) = (query.conditions, body.conditions);
    let prompt_id =
        query.preconditions.prompt_id.map(|id| id.filter(|id| !matches!(id.as_str(), "" | "null")));
    let preconditions = Preconditions {
        uid: query.preconditions.uid.or(body.preconditions.uid),
        job: query.preconditions.job.or(body.preconditions.job),
        prompt_id: prompt_id.or(body.preconditions.prompt_id),
        machine: None,
    };
    act(
        shared,
        caller,
        ActionKind::Key(pane, key),
        Conditions { preconditions, request_id: query.request_id.or(body.request_id) },
    )
    .await
}

#[derive(Deserialize, ToSchema)]
pub struct Keys {
    keys: Vec<Keystroke>,
}

/// Types keystrokes in order
#[utoipa::path(post, path = "/api/keys", request_body = inline(OnPane<Keys>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn keys(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Keys>>,
) -> Reply {
    act(shared, caller, ActionKind::Keys(body.pane_id, body.what.keys), body.conditions).await
}

/// Answers the prompt that `promptId` names
#[utoipa::path(post, path = "/api/answer", request_body = inline(OnPane<Answer>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn answer(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Answer>>,
) -> Reply {
    act(shared, caller, ActionKind::Answer(body.pane_id, body.what), body.conditions).await
}

/// Kills a pane
#[utoipa::path(post, path = "/api/pane/kill", request_body = inline(OnPane<Nothing>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn kill_pane(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Nothing>>,
) -> Reply {
    act(shared, caller, ActionKind::KillPane(body.pane_id), body.conditions).await
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OnSession {
    /// The session's exact name.
    pub session: String,
    #[serde(flatten)]
    pub conditions: Conditions,
}

/// Kills a session
///
/// `uid` may be that of any of its panes.
#[utoipa::path(post, path = "/api/session/kill", request_body = OnSession, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn kill_session(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnSession>,
) -> Reply {
    act(shared, caller, ActionKind::KillSession(body.session), body.conditions).await
}

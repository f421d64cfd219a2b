//! Writing a reply: completing its words, and sending it later.

use axum::Extension;
use model::{
    ActionKind, AddressedReply, Caller, Code, Completions, PaneId, Refusal, ReplyToSchedule,
    Timestamp,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{OnPane, act},
    extract::{Json, Query},
};
use crate::{
    reply::{Done, Nothing, Refusals, Reply},
    shared::State,
};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    text: String,
    /// When to send the reply, in RFC 3339 with any offset. Give this or `afterTurn`.
    at: Option<String>,
    /// Sends the reply when the agent's turn has ended.
    #[serde(default)]
    after_turn: bool,
    /// The pane's `conversation`, as the sender saw it.
    conversation: Option<String>,
}

impl TryFrom<Schedule> for ReplyToSchedule {
    type Error = Refusal;

    fn try_from(
        Schedule { text, at, after_turn, conversation }: Schedule,
    ) -> Result<Self, Refusal> {
        if at.is_some() == after_turn {
            return Err(Code::BadRequest.because("give either a time as at, or afterTurn: true"));
        }
        let parse = |at: String| -> Result<_, Refusal> {
            let example =
                "at must be in RFC 3339 with its offset, such as 2026-05-03T10:46:00+02:00";
            let at: jiff::Timestamp = at.parse().map_err(|_| Code::BadRequest.because(example))?;
            Ok(Timestamp(at.as_millisecond().try_into().unwrap_or_default()))
        };
        Ok(Self { text, at: at.map(parse).transpose()?, conversation })
    }
}

/// Sends a reply to an agent later
///
/// Until the reply is sent, it is listed with its `id` in the pane's `scheduled`.
#[utoipa::path(post, path = "/api/pane/schedule", request_body = inline(OnPane<Schedule>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn schedule(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Schedule>>,
) -> Reply {
    let kind = ActionKind::Schedule(body.pane_id, body.what.try_into()?);
    act(shared, caller, kind, body.conditions).await
}

#[derive(Deserialize, ToSchema)]
pub struct Cancel {
    id: String,
}

/// Cancels a scheduled reply, or dismisses one that failed
#[utoipa::path(post, path = "/api/pane/schedule/cancel", request_body = inline(OnPane<Cancel>), responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn cancel(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Cancel>>,
) -> Reply {
    act(shared, caller, ActionKind::Unschedule(body.pane_id, body.what.id), body.conditions).await
}

#[derive(Serialize, ToSchema)]
pub struct Scheduled {
    replies: Vec<AddressedReply>,
}

/// The scheduled replies that this server keeps, also those whose panes have closed
#[utoipa::path(get, path = "/api/scheduled", responses((status = OK, body = inline(Done<Scheduled>)), Refusals))]
pub async fn scheduled(shared: State) -> Reply<Scheduled> {
    Ok(Done::with(Scheduled { replies: shared.config.monitor.scheduled_replies()? }))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Word {
    pane_id: PaneId,
    /// The word, including its `/` or `@`, as in `/rev` or `@cart`.
    word: String,
}

/// The agent's commands, or the repository's files, that complete a word
#[utoipa::path(get, path = "/api/pane/completions", params(Word), responses((status = OK, body = inline(Done<Completions>)), Refusals))]
pub async fn completions(
    shared: State,
    caller: Extension<Caller>,
    Query(Word { pane_id, word }): Query<Word>,
) -> Reply<Completions> {
    let query = model::Query::Completions(pane_id, word);
    Ok(Done::with(shared.config.monitor.query(&caller, query).await?.try_into()?))
}

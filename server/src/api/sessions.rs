//! What outlasts a session: past conversations, agents to restore, and worktrees.

use axum::Extension;
use model::{ActionKind, Caller, OwnWorktrees, PaneId, PastConversations, Refusal, Restorable};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{Conditions, act},
    extract::{Json, Query},
};
use crate::{
    reply::{Done, Nothing, Refusals, Reply},
    shared::State,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    machine: Option<String>,
    /// The folder that the conversations took place in.
    path: String,
    /// Words that a title or a first request must all have.
    search: Option<String>,
}

/// Lists a folder's past conversations
#[utoipa::path(get, path = "/api/session/conversations", params(Search), responses((status = OK, body = inline(Done<PastConversations>)), Refusals))]
pub async fn past_conversations(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<Search>,
) -> Reply<PastConversations> {
    let (machine, search) =
        (of.machine.filter(|name| !name.is_empty()), of.search.unwrap_or_default());
    let query = model::Query::PastConversations { machine, folder: of.path, search };
    Ok(Done::with(shared.config.monitor.query(&caller, query).await?.try_into()?))
}

/// Lists the agents that were lost with their tmux server
#[utoipa::path(get, path = "/api/sessions/restorable", responses((status = OK, body = inline(Done<Restorable>)), Refusals))]
pub async fn restorable(shared: State, caller: Extension<Caller>) -> Reply<Restorable> {
    Ok(Done::with(shared.config.monitor.restorable(&caller).await?))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LostIds {
    pub ids: Vec<String>,
    /// For a restore: also starts the agents that have `canForce`, although they may not be the
    /// same agents.
    #[serde(default)]
    pub force: bool,
    pub request_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LostResults {
    /// In the order of the ids.
    pub results: Vec<LostResult>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LostResult {
    pub id: String,
    pub ok: bool,
    pub pane_id: Option<PaneId>,
    #[serde(flatten)]
    pub refusal: Option<Refusal>,
}

async fn act_on_lost(
    shared: State,
    caller: &Caller,
    body: LostIds,
    kind: fn(String) -> ActionKind,
) -> Reply<LostResults> {
    let results = shared
        .config
        .monitor
        .act_on_lost(caller, &body.ids, kind, body.request_id.as_deref())
        .await?;
    let describe = |(id, result): (String, Result<Option<PaneId>, Refusal>)| LostResult {
        id,
        ok: result.is_ok(),
        pane_id: result.clone().ok().flatten(),
        refusal: result.err(),
    };
    Ok(Done::with(LostResults {
        results: body.ids.into_iter().zip(results).map(describe).collect(),
    }))
}

/// Restores lost agents
///
/// Each agent has a result of its own. The request is refused only if no agent was restored.
#[utoipa::path(post, path = "/api/sessions/restore", request_body = LostIds, responses((status = OK, body = inline(Done<LostResults>)), Refusals))]
pub async fn restore(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<LostIds>,
) -> Reply<LostResults> {
    let kind = if body.force { ActionKind::ForceRestore } else { ActionKind::Restore };
    act_on_lost(shared, &caller, body, kind).await
}

/// Stops offering lost agents
#[utoipa::path(post, path = "/api/sessions/dismiss", request_body = LostIds, responses((status = OK, body = inline(Done<LostResults>)), Refusals))]
pub async fn dismiss(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<LostIds>,
) -> Reply<LostResults> {
    act_on_lost(shared, &caller, body, ActionKind::Dismiss).await
}

/// Lists the worktrees that were made for new sessions
#[utoipa::path(get, path = "/api/worktrees", responses((status = OK, body = inline(Done<OwnWorktrees>)), Refusals))]
pub async fn worktrees(shared: State, caller: Extension<Caller>) -> Reply<OwnWorktrees> {
    Ok(Done::with(shared.config.monitor.own_worktrees(&caller).await?))
}

#[derive(Deserialize, ToSchema)]
pub struct OnWorktree {
    #[serde(flatten)]
    removal: model::Removal,
    #[serde(flatten)]
    conditions: Conditions,
}

/// Removes a worktree that was made for a session, if it is clean, merged and not in use
#[utoipa::path(post, path = "/api/worktree/remove", request_body = OnWorktree, responses((status = OK, body = inline(Done<Nothing>)), Refusals))]
pub async fn remove_worktree(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnWorktree>,
) -> Reply {
    act(shared, caller, ActionKind::RemoveWorktree(body.removal), body.conditions).await
}

//! Undoing and redoing an agent's turn.

use axum::Extension;
use model::{ActionKind, Caller, Direction, LeftFile, Undo, UndoChoice, UndoPreview};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    actions::{OnPane, act},
    agents::{OfPane, ask},
    extract::{Json, Query},
};
use crate::{
    reply::{Done, Refusals, Reply},
    shared::State,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfTurn {
    #[serde(default)]
    #[param(inline)]
    direction: Direction,
    /// The `id` of the turn. The default is the last turn.
    turn: Option<String>,
    /// Only this file.
    path: Option<String>,
    /// Whether the pane's later turns are included.
    #[serde(default)]
    later: bool,
}

/// Shows what an undo or a redo would change
#[utoipa::path(get, path = "/api/pane/undo/preview", params(OfPane, OfTurn), responses((status = OK, body = inline(Done<UndoPreview>)), Refusals))]
pub async fn preview(
    shared: State,
    caller: Extension<Caller>,
    Query(of): Query<OfPane>,
    Query(OfTurn { direction, turn, path, later }): Query<OfTurn>,
) -> Reply<UndoPreview> {
    let choice = UndoChoice { paths: path.map(|path| vec![path]), later };
    ask(shared, caller, model::Query::UndoPreview(of.pane_id, direction, turn, choice)).await
}

#[derive(Serialize, ToSchema)]
pub struct Undone {
    /// The first 500 files that are now as they should be.
    done: Vec<String>,
    /// The first 500 files that were left alone.
    left: Vec<LeftFile>,
    /// A line to send to the agent.
    message: String,
}

/// Puts a turn's files back as they were before the turn
#[utoipa::path(post, path = "/api/pane/undo", request_body = inline(OnPane<Undo>), responses((status = OK, body = inline(Done<Undone>)), Refusals))]
pub async fn undo(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Undo>>,
) -> Reply<Undone> {
    change(shared, caller, Direction::Undo, body).await
}

/// Puts an undone turn's files back as the turn left them
#[utoipa::path(post, path = "/api/pane/redo", request_body = inline(OnPane<Undo>), responses((status = OK, body = inline(Done<Undone>)), Refusals))]
pub async fn redo(
    shared: State,
    caller: Extension<Caller>,
    Json(body): Json<OnPane<Undo>>,
) -> Reply<Undone> {
    change(shared, caller, Direction::Redo, body).await
}

async fn change(
    shared: State,
    caller: Extension<Caller>,
    direction: Direction,
    body: OnPane<Undo>,
) -> Reply<Undone> {
    let (monitor, result) =
        (shared.config.monitor.clone(), body.what.result(&body.pane_id, direction));
    let kind = ActionKind::Undo(body.pane_id, direction, body.what);
    act(shared, caller.clone(), kind, body.conditions).await?;
    let found = monitor.query(&caller, result).await.and_then(UndoPreview::try_from);
    let UndoPreview { done, left, message, .. } = found.unwrap_or_default();
    Ok(Done::with(Undone { done, left, message }))
}

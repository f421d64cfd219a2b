//! Why a pane has its status.

use axum::Extension;
use model::{Caller, Explanation, PaneId};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::Query;
use crate::{
    reply::{Done, Refusals, Reply},
    shared::State,
};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ExplainQuery {
    pane_id: PaneId,
}

/// Shows the evidence and the rule behind a pane's status
#[utoipa::path(get, path = "/api/pane/explain", params(ExplainQuery), responses((status = OK, description = "`facts`, as pairs of name and value, and `recording`, the text of a fixture of the screen", body = Object), Refusals))]
pub async fn explain(
    shared: State,
    Extension(caller): Extension<Caller>,
    Query(query): Query<ExplainQuery>,
) -> Reply<Explanation> {
    let query = model::Query::Explanation(query.pane_id);
    Ok(Done::with(shared.config.monitor.query(&caller, query).await?.try_into()?))
}

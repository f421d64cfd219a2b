//! Why a pane has its status.

use detect::recording::Explanation;
use model::PaneId;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Refusals, extract::Query};
use crate::{
    State,
    reply::{Done, Reply},
};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ExplainQuery {
    pane_id: PaneId,
}

/// Shows the evidence and the rule behind a pane's status
#[utoipa::path(get, path = "/api/pane/explain", params(ExplainQuery), responses((status = OK, description = "`facts`, as pairs of name and value, and a `recording` of the screen", body = Object), Refusals))]
pub async fn explain(shared: State, Query(query): Query<ExplainQuery>) -> Reply<Explanation> {
    let sight = shared.config.monitor.sight(&query.pane_id);
    let sight = sight.ok_or_else(|| monitor::no_pane(&query.pane_id))?;
    Ok(Done::with(Explanation::of(&sight.evidence, &sight.verdict)))
}

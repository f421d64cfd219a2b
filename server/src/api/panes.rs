//! Reading panes.

use model::{Line, Machine, Pane, PaneId, Timestamp, limits};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::Query;
use crate::{
    reply::{Done, Refusals, Reply},
    shared::State,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SnapshotQuery {
    /// Shortens each `tail` to this many lines.
    lines: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct Snapshot {
    now: Timestamp,
    panes: Vec<PaneWithTail>,
    /// Why some panes may be missing or out of date, such as a tmux that does not answer.
    trouble: Vec<String>,
    /// On a hub with members, the hub and then its members. Otherwise empty.
    machines: Vec<Machine>,
}

#[derive(Serialize, ToSchema)]
pub struct PaneWithTail {
    #[serde(flatten)]
    pane: Pane,
    /// Up to the last 300 lines as plain text, with wrapped lines joined. For a pane on another
    /// machine that no one has open, this is only the preview.
    tail: String,
}

/// Lists every pane, with its status and last lines
#[utoipa::path(get, path = "/api/snapshot", params(SnapshotQuery), responses((status = OK, body = inline(Done<Snapshot>)), Refusals))]
pub async fn snapshot(shared: State, Query(query): Query<SnapshotQuery>) -> Done<Snapshot> {
    let (monitor, lines) = (&shared.config.monitor, query.lines.unwrap_or(limits::TAIL_LINES));
    let state = if lines == 0 {
        monitor.subscribe().borrow().clone()
    } else {
        monitor.state_with_tails().await
    };
    let panes = state.all().map(|pane| PaneWithTail {
        pane: pane.clone(),
        tail: last_lines(&state.tail(&pane.id), lines).to_owned(),
    });
    Done::with(Snapshot {
        now: Timestamp::now(),
        panes: panes.collect(),
        machines: state.machines(),
        trouble: state.trouble.into_values().collect(),
    })
}

fn last_lines(text: &str, count: usize) -> &str {
    let Some(skipped) = count.checked_sub(1) else { return "" };
    text.rmatch_indices('\n').nth(skipped).map_or(text, |(end, _)| &text[end + 1..])
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct HistoryQuery {
    pane_id: PaneId,
    /// How many lines from the end: 10,000 at most, which is also the default.
    lines: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct History {
    /// Plain text, with wrapped lines joined.
    text: String,
    /// Whether tmux has older lines still.
    more: bool,
}

/// Fetches more of one pane's output than a snapshot has
#[utoipa::path(get, path = "/api/pane/history", params(HistoryQuery), responses((status = OK, body = inline(Done<History>)), Refusals))]
pub async fn history(shared: State, Query(query): Query<HistoryQuery>) -> Reply<History> {
    let output = shared
        .config
        .monitor
        .history(&query.pane_id, query.lines.unwrap_or(limits::HISTORY_LINES))
        .await?;
    Ok(Done::with(History { text: Line::join(&output.lines), more: output.more }))
}

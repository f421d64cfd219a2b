//! Tagging and killing a pane, or its session.

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {crate::backend::act, model::ActionKind};

use super::{Target, assert_pane_actions};
use crate::wire::ApiError;

assert_pane_actions!(TagPane, TagSession, KillPane, KillSession);

/// Replaces the pane's own tags with `tags`, which are separated by commas.
#[server(prefix = "/fn", endpoint = "tag_pane")]
pub async fn tag_pane(target: Target, request: String, tags: String) -> Result<(), ApiError> {
    act(ActionKind::TagPane(target.pane.clone(), split(&tags)), target.same_pane(), &request).await
}

/// Replaces the tags of the session that the pane is in.
#[server(prefix = "/fn", endpoint = "tag_session")]
pub async fn tag_session(
    target: Target,
    request: String,
    session: String,
    tags: String,
) -> Result<(), ApiError> {
    act(ActionKind::TagSession(session, split(&tags)), target.same_pane(), &request).await
}

#[server(prefix = "/fn", endpoint = "kill_pane")]
pub async fn kill_pane(target: Target, request: String) -> Result<(), ApiError> {
    act(ActionKind::KillPane(target.pane.clone()), target.same_pane(), &request).await
}

/// Kills the session of this name, if the pane is still in it.
#[server(prefix = "/fn", endpoint = "kill_session")]
pub async fn kill_session(
    target: Target,
    request: String,
    session: String,
) -> Result<(), ApiError> {
    act(ActionKind::KillSession(session), target.same_pane(), &request).await
}

#[cfg(feature = "ssr")]
fn split(tags: &str) -> Vec<String> {
    tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
}

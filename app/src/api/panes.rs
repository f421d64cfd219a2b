//! What a pane's menu does: tagging, opening a shell, and killing.

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    crate::backend::{act, action, authenticated, go_to_new_pane},
    model::{ActionKind, NewSession, Preconditions},
};

use super::{Target, assert_pane_actions};
use crate::wire::ApiError;

assert_pane_actions!(TagPane, TagSession, OpenShell, KillPane, KillSession);

/// Replaces the pane's own tags with any `name`, and then `tags`, which are separated by commas.
#[server(prefix = "/fn", endpoint = "tag_pane")]
pub async fn tag_pane(
    target: Target,
    request: String,
    name: Option<String>,
    tags: String,
) -> Result<(), ApiError> {
    let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let tags = name.into_iter().chain(split(&tags)).collect();
    act(ActionKind::TagPane(target.pane.clone(), tags), target.same_pane(), &request).await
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

/// Ends whatever mutes the pane: its own mute, and its session's.
#[server(prefix = "/fn", endpoint = "unmute")]
pub async fn unmute(uid: model::PaneUid) -> Result<(), ApiError> {
    use super::notifications::set_muted;
    set_muted(uid.clone(), true, false).await?;
    set_muted(uid, false, false).await
}

/// Starts a session with a shell in the pane's folder, and returns the address of its page.
#[server(prefix = "/fn", endpoint = "open_shell")]
pub async fn open_shell(target: Target, request: String) -> Result<String, ApiError> {
    let (services, caller) = authenticated()?;
    let pane = services.monitor.pane(&target.pane).filter(|pane| pane.uid == target.uid);
    let pane = pane.ok_or_else(|| monitor::no_pane(&target.pane))?;
    let machine = pane.id.split_machine().map(|(name, _)| name.to_owned());
    let shell = NewSession { launcher: "shell".into(), path: pane.path, text: None };
    let kind = ActionKind::NewSession(shell, Default::default());
    let start = action(kind, Preconditions { machine, ..Default::default() }, &request);
    let started = services.monitor.act(&caller, start).await?;
    Ok(go_to_new_pane(&services.monitor, started).await)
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

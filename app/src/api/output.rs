//! Reading what a pane has done: older output, and its conversation.
//!
//! A conversation comes as finished HTML, so that the wasm needs no parser. A caller sends the hash
//! of the page that it has, and gets `None` if that page is still current.

use leptos::prelude::*;
use model::{Output, PageCursor, PaneId};

#[cfg(feature = "ssr")]
use crate::backend::{authenticated, conversation};
use crate::wire::{ApiError, RenderedConversation};

/// The last `lines` lines of a pane.
#[server(prefix = "/fn", endpoint = "history", output = crate::wire::json::Json)]
pub async fn read_history(pane: PaneId, lines: usize) -> Result<Output, ApiError> {
    Ok(authenticated()?.0.monitor.history(&pane, lines).await?)
}

/// A page of an agent's conversation.
#[server(prefix = "/fn", endpoint = "conversation", output = crate::wire::json::Json)]
pub async fn read_conversation(
    pane: PaneId,
    #[server(default)] cursor: PageCursor,
    known_hash: Option<u32>,
) -> Result<Option<RenderedConversation>, ApiError> {
    let (services, caller) = authenticated()?;
    let page = conversation::read(&services.monitor, &caller, pane, cursor).await?;
    Ok((Some(page.hash) != known_hash).then_some(page))
}

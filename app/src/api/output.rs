//! Reading what a pane has done: older output, and its conversation.
//!
//! The latter comes as finished HTML, so that the wasm needs no parser. A caller names the hash of
//! what it has, and gets `None` if that is still current.

use leptos::prelude::*;
use model::{Output, PageCursor, PaneId};

#[cfg(feature = "ssr")]
use {
    crate::server::{authenticated, messages},
    model::{Caller, Conversation, Query, Refusal},
    monitor::Monitor,
    std::hash::{DefaultHasher, Hash, Hasher},
};

use super::ApiError;
use crate::state::RenderedConversation;

/// The last `lines` lines of a pane.
#[server(prefix = "/fn", endpoint = "history")]
pub async fn read_history(pane: PaneId, lines: usize) -> Result<Output, ApiError> {
    Ok(authenticated()?.0.monitor.history(&pane, lines).await?)
}

/// A page of an agent's conversation.
#[server(prefix = "/fn", endpoint = "conversation")]
pub async fn read_conversation(
    pane: PaneId,
    #[server(default)] cursor: PageCursor,
    known_hash: Option<u32>,
) -> Result<Option<RenderedConversation>, ApiError> {
    let (services, caller) = authenticated()?;
    let page = render_conversation(&services.monitor, &caller, pane, cursor).await?;
    Ok((Some(page.hash) != known_hash).then_some(page))
}

#[cfg(feature = "ssr")]
pub async fn render_conversation(
    monitor: &Monitor,
    caller: &Caller,
    pane: PaneId,
    cursor: PageCursor,
) -> Result<RenderedConversation, Refusal> {
    let query = Query::Conversation(pane.clone(), cursor);
    let found: Conversation = monitor.query(caller, query).await?.try_into()?;
    let unavailable = found.unavailable.as_deref().map(render::remark).unwrap_or_default();
    let first_message = found.first_message.as_ref().map(render::first_message).unwrap_or_default();
    let page = RenderedConversation {
        hash: 0,
        messages: messages::render(monitor, caller, pane, found.messages).await?,
        unavailable: unavailable.into_string(),
        first_message: first_message.into_string(),
        id: found.id,
        start: found.start,
        resume: found.resume,
    };
    Ok(RenderedConversation { hash: hash_of(&page), ..page })
}

#[cfg(feature = "ssr")]
pub fn hash_of(value: &impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

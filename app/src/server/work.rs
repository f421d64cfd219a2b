//! The server functions behind the Conversation and Changes tabs. They answer with finished HTML.

use std::hash::{DefaultHasher, Hash, Hasher};

use leptos::prelude::*;
use model::{Caller, Changes, Conversation, Message, PaneId, Query, Refusal, Status, Stretch};
use monitor::Monitor;

use super::admitted;
use crate::pane::chat::{Chat, Piece};

/// A stretch of a conversation, or nothing if it is the same as the one with this `stamp`.
#[server(prefix = "/fn", endpoint = "conversation")]
async fn read_conversation(
    pane: PaneId,
    id: Option<String>,
    before: Option<u64>,
    since: Option<u64>,
    stamp: Option<u32>,
) -> Result<Result<Option<Chat>, Refusal>, ServerFnError> {
    let (services, caller) = admitted()?;
    let chat = chat(&services.monitor, &caller, pane, Stretch { id, before, since }).await;
    Ok(chat.map(|chat| Some(chat).filter(|chat| Some(chat.stamp) != stamp)))
}

pub async fn chat(
    monitor: &Monitor,
    caller: &Caller,
    pane: PaneId,
    stretch: Stretch,
) -> Result<Chat, Refusal> {
    let waiting = monitor.pane(&pane).is_some_and(|pane| pane.status == Status::Waiting);
    let found: Conversation =
        monitor.query(caller, Query::Conversation(pane, stretch)).await?.try_into()?;
    let piece = |message: &Message| {
        let html = render::message(message, waiting);
        Piece(message.at, stamp_of(&html), html.into())
    };
    let mut chat = Chat {
        stamp: 0,
        pieces: found.messages.iter().map(piece).collect(),
        unavailable: found.unavailable.as_deref().map(render::remark).unwrap_or_default(),
        first_message: found.first_message.as_ref().map(render::first_message).unwrap_or_default(),
        id: found.id,
        start: found.start,
        resume: found.resume,
    };
    chat.stamp = stamp_of(&chat);
    Ok(chat)
}

/// The list of changes or the diff of the `open` file, with a stamp; or nothing if that is `stamp`.
#[server(prefix = "/fn", endpoint = "changes")]
async fn read_changes(
    pane: PaneId,
    open: Option<String>,
    stamp: Option<u32>,
) -> Result<Result<Option<Piece>, Refusal>, ServerFnError> {
    let (services, caller) = admitted()?;
    let html = changes_html(&services.monitor, &caller, pane, open).await;
    let piece = html.map(|html| Piece(0, stamp_of(&html), html.into()));
    Ok(piece.map(|piece| Some(piece).filter(|piece| Some(piece.1) != stamp)))
}

async fn changes_html(
    monitor: &Monitor,
    caller: &Caller,
    pane: PaneId,
    open: Option<String>,
) -> Result<String, Refusal> {
    let all: Changes = monitor.query(caller, Query::Changes(pane.clone())).await?.try_into()?;
    // A file that has been committed meanwhile gives way to the list.
    let Some(index) = all.files.iter().position(|file| Some(render::file_key(file)) == open) else {
        return Ok(render::changes(&all));
    };
    let query = Query::Diff(pane, all.files[index].path.clone(), Some(all.files[index].area));
    Ok(render::changed_file(&all, index, &monitor.query(caller, query).await?.try_into()?))
}

fn stamp_of(value: &impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

//! Renders a conversation's messages, with their receipts, and the images and plans that they name.

use futures_util::future::join_all;
use model::{
    Caller, Conversation, Message, PageCursor, Pane, PaneId, Query, Refusal, Rights, Turn,
    files::{File, FilePage, is_image},
    view::Address,
};
use monitor::Monitor;
use render::{Context, Receipts};

use super::rendering::{hash_of, off_thread};
use crate::wire::{RenderedConversation, RenderedMessage};

/// Reading a plan takes a request to the pane's machine, so a page shows only this many.
const PLANS_PER_PAGE: usize = 3;

pub async fn read(
    monitor: &Monitor,
    caller: &Caller,
    pane: PaneId,
    cursor: PageCursor,
) -> Result<RenderedConversation, Refusal> {
    let query = Query::Conversation(pane.clone(), cursor);
    let found: Conversation = monitor.query(caller, query).await?.try_into()?;
    let unavailable = found.unavailable.as_deref().map(render::remark).unwrap_or_default();
    let first_message = found.first_message.as_ref().map(render::first_message).unwrap_or_default();
    let pane = monitor.pane(&pane).ok_or_else(|| monitor::no_pane(&pane))?;
    let may_undo = caller.rights == Rights::Full && !pane.read_only;
    let last =
        pane.last_turn.as_ref().filter(|turn| Turn::has_receipt(turn) && !pane.status.is_at_work());
    let page = RenderedConversation {
        hash: 0,
        inside_heading: render::inside_heading(&found).into_string(),
        receipt: last.map(|turn| receipts(&pane, may_undo).last(turn).into()).unwrap_or_default(),
        inside: render::inside(&pane.id, &found).into_string(),
        unavailable: unavailable.into_string(),
        first_message: first_message.into_string(),
        id: found.id.clone(),
        start: found.start,
        resume: found.resume,
        messages: Box::pin(render_messages(monitor, caller, pane, found, may_undo)).await?,
    };
    Ok(RenderedConversation { hash: hash_of(&page), ..page })
}

fn receipts(pane: &Pane, may_undo: bool) -> Receipts<'_> {
    Receipts { pane: &pane.id, folder: &pane.path, may_undo }
}

/// A message between the HTML that stands `above` and `below` it.
pub fn rendered(
    message: &Message,
    context: &Context,
    above: String,
    below: String,
) -> RenderedMessage {
    let step = render::step(message, context).filter(|_| above.is_empty() && below.is_empty());
    let html = above + &render::message(message, context).into_string() + &below;
    RenderedMessage { at: message.at, hash: hash_of(&html), html: html.into(), step }
}

async fn render_messages(
    monitor: &Monitor,
    caller: &Caller,
    pane: Pane,
    found: Conversation,
    may_undo: bool,
) -> Result<Vec<RenderedMessage>, Refusal> {
    let id = pane.id.clone();
    let named = last_mentions(&found.messages, &Context::of_conversation(&pane, &found, None));
    let read = |path: &String| {
        let (id, path) = (id.clone(), path.clone());
        async move {
            let page = FilePage { path: path.clone(), ..FilePage::default() };
            let file = File::try_from(monitor.query(caller, Query::File(id, page)).await.ok()?);
            Some((path, file.ok()?))
        }
    };
    let plans = named.iter().map(|(_, path)| path).filter(|path| !is_image(path));
    let reads: Vec<_> = plans.rev().take(PLANS_PER_PAGE).map(read).collect();
    let plans: Vec<(String, File)> = join_all(reads).await.into_iter().flatten().collect();
    off_thread(move || {
        let context = Context::of_conversation(&pane, &found, None);
        let shown = |(_, path): &(u64, String)| {
            let address = Address::of_file(&id, path);
            match plans.iter().find(|(plan, _)| plan == path) {
                Some((_, file)) => Some(render::named_plan(&address, file)),
                None => is_image(path).then(|| render::named_image(&address)),
            }
        };
        let render = |message: &Message| {
            let receipt =
                message.previous_turn.iter().map(|turn| receipts(&pane, may_undo).earlier(turn));
            let files = named.iter().filter(|(at, _)| *at == message.at).filter_map(shown);
            rendered(
                message,
                &context,
                receipt.map(String::from).collect(),
                files.map(String::from).collect(),
            )
        };
        // The latest messages are on screen, so they get their colours before the time for
        // colouring runs out.
        let mut rendered: Vec<_> = found.messages.iter().rev().map(render).collect();
        rendered.reverse();
        rendered
    })
    .await
}

/// Each image and plan, with the place in the transcript of the last message that names it.
fn last_mentions(messages: &[Message], context: &Context) -> Vec<(u64, String)> {
    let mut named: Vec<(u64, String)> = Vec::new();
    for message in messages {
        for path in render::named_files(message, context) {
            named.retain(|(_, earlier)| *earlier != path);
            named.push((message.at, path));
        }
    }
    named
}

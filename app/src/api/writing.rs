//! Writing a reply: completing its words, and sending it later.

use leptos::prelude::*;
use model::{AddressedReply, Completion, PaneId, Timestamp};
#[cfg(feature = "ssr")]
use {
    crate::backend::{act, authenticated},
    model::{ActionKind, Code, Completions, Preconditions, Query, ReplyToSchedule},
};

use super::{Target, assert_pane_actions};
use crate::wire::ApiError;

assert_pane_actions!(ScheduleReply);

/// Schedules a reply, either for the time `at` or, with `after_turn`, for the end of the turn.
#[server(prefix = "/fn", endpoint = "schedule_reply")]
pub async fn schedule_reply(
    target: Target,
    request: String,
    text: String,
    at: Option<Timestamp>,
    after_turn: Option<bool>,
    conversation: super::OptionalText,
) -> Result<(), ApiError> {
    if at.is_some() == (after_turn == Some(true)) {
        return Err(Code::BadRequest.because("choose a time").into());
    }
    // The prompt is not compared, since a dialog that is open now may have been answered by then.
    let same_agent = Preconditions { job: Some(target.job.clone()), ..target.same_pane() };
    let reply = ReplyToSchedule { text, at, conversation: conversation.0 };
    act(ActionKind::Schedule(target.pane, reply), same_agent, &request).await
}

/// Cancels a scheduled reply, or dismisses one that failed.
#[server(prefix = "/fn", endpoint = "cancel_scheduled")]
pub async fn cancel_scheduled(pane: PaneId, id: String, request: String) -> Result<(), ApiError> {
    act(ActionKind::Unschedule(pane, id), Preconditions::default(), &request).await
}

/// The scheduled replies that no row shows, because their panes have closed or are offline.
#[server(prefix = "/fn", endpoint = "replies_without_pane")]
pub async fn replies_without_pane() -> Result<Vec<AddressedReply>, ApiError> {
    let monitor = authenticated()?.0.monitor;
    let (mut replies, state) = (monitor.scheduled_replies()?, monitor.subscribe());
    replies.retain(|reply| state.borrow().all().all(|pane| pane.uid != reply.uid));
    Ok(replies)
}

/// The commands or files that complete `word`.
#[server(prefix = "/fn", endpoint = "complete", output = crate::wire::json::Json)]
pub async fn complete(pane: PaneId, word: String) -> Result<Vec<Completion>, ApiError> {
    let (services, caller) = authenticated()?;
    let found = services.monitor.query(&caller, Query::Completions(pane, word)).await?;
    Ok(Completions::try_from(found)?.completions)
}

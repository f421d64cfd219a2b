//! The queue's actions, which the gate calls: scheduling a reply, cancelling a reply, and sending a
//! reply that is due.

use std::time::Duration;

use input::{ActionContext, PaneLock, preconditions, reply};
use model::{
    Action, Caller, Code, CurrentConversation, DueReply, PaneId, Query, Refusal, Reply,
    ReplyToSchedule, Timestamp, limits,
};

use crate::{
    decide::AGENT_ENDED,
    file::{LONGEST_WAIT, Record},
    queue::Queue,
    send::Dispatcher,
};

/// A time this far in the past is taken to mean now, since the sender's clock may differ from ours.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(60);

pub async fn add(
    queue: &Queue,
    dispatcher: &dyn Dispatcher,
    caller: &Caller,
    action: &Action,
    id: &PaneId,
    reply: &ReplyToSchedule,
    context: &ActionContext,
) -> Result<(), Refusal> {
    check_limits(reply, Timestamp::now())?;
    let query = Query::CurrentConversation(id.clone());
    let conversation: CurrentConversation =
        dispatcher.query(caller.clone(), query).await?.try_into()?;
    let pane = queue.watcher.follow(id, &[], Duration::ZERO).await?;
    context.set_target(&pane.target);
    preconditions::check(action, &pane)?;
    if pane.agent.is_none() || pane.dead {
        return Err(Code::BadRequest
            .because("no agent is running in this pane, and only an agent takes a reply later"));
    }
    if pane.shows_limit_menu() {
        return Err(Code::DialogOpen.because(
            "the menu of the usage limit is open, and would hold up the reply; answer it first",
        ));
    }
    if reply.conversation.is_some() && reply.conversation != conversation.0 {
        return Err(Code::Stale.because("the agent is in another conversation now; look again"));
    }
    queue.add(Record {
        at: reply.at,
        ..queue.new_record(caller, &pane, reply.text.clone(), conversation)?
    })
}

fn check_limits(reply: &ReplyToSchedule, now: Timestamp) -> Result<(), Refusal> {
    let (size, days) = (reply.text.len(), limits::SCHEDULE_DAYS);
    if reply.text.trim().is_empty() {
        return Err(Code::BadRequest.because("the reply is empty"));
    }
    if size > limits::SCHEDULED_BYTES {
        let limit = limits::SCHEDULED_BYTES / 1024;
        return Err(Code::TooLarge
            .because(format!("the text is {size} bytes; a scheduled reply may have {limit} KiB")));
    }
    match reply.at {
        Some(at) if now.since(at) > CLOCK_TOLERANCE => {
            Err(Code::BadRequest.because("that time has passed"))
        }
        Some(at) if at.since(now) > LONGEST_WAIT => {
            Err(Code::BadRequest.because(format!("a reply can wait for at most {days} days")))
        }
        _ => Ok(()),
    }
}

pub fn remove(
    queue: &Queue,
    pane: &PaneId,
    id: &str,
    context: &ActionContext,
) -> Result<(), Refusal> {
    queue.remove(pane, id)?;
    queue.watcher.pane(pane).inspect(|pane| context.set_target(&pane.target));
    Ok(())
}

/// Types a reply that is due. No one is watching, so the rules are stricter than for an ordinary
/// reply: the agent must be in the same conversation, and its input box must be empty. Each refusal
/// is worded to be shown as the reason for the failure.
pub async fn send(lock: &mut PaneLock<'_>, due: &DueReply) -> Result<(), Refusal> {
    let job = lock.snapshot.pane.job.clone();
    // An agent that had no conversation when the reply was written is known by its job alone.
    if due.conversation.0.is_some()
        && agents::conversation::current(lock.watcher, lock.snapshot.clone()).await?
            != due.conversation
    {
        return Err(Code::Stale.because("the agent was in another conversation"));
    }
    // Finding the transcript can take seconds, in which a dialog may have opened.
    let pane = &lock.refresh().await?.pane;
    if pane.agent.is_none() || pane.job != job {
        return Err(Code::Stale.because(AGENT_ENDED));
    }
    if pane.prompt.is_some() {
        return Err(Code::DialogOpen.because("a dialog was open"));
    }
    // Any message would cancel the agent's own plan to continue.
    if pane.paused {
        return Err(Code::DialogOpen.because("the agent was paused"));
    }
    let unsent = || Code::DraftPresent.because("unsent text stood in the agent's input box");
    if pane.returned_reply.is_some() {
        return Err(unsent());
    }
    let text = due.text.clone();
    let sent = reply::send(lock, &Reply { text, enter: true, draft: None, force: false }).await;
    sent.map_err(|refusal| match refusal.code {
        Code::DraftPresent => unsent(),
        _ => refusal,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_and_the_time_have_limits() {
        let (now, day) = (1_000_000, 86_400_000);
        for (text, at, refused) in [
            ("go", Some(now - 60_000), None),
            ("go", Some(now - 60_001), Some(Code::BadRequest)),
            ("go", Some(now + 14 * day), None),
            ("go", Some(now + 14 * day + 1), Some(Code::BadRequest)),
            (" \n", None, Some(Code::BadRequest)),
            (&"a".repeat(limits::SCHEDULED_BYTES), None, None),
            (&"a".repeat(limits::SCHEDULED_BYTES + 1), None, Some(Code::TooLarge)),
        ] {
            let reply =
                ReplyToSchedule { text: text.into(), at: at.map(Timestamp), conversation: None };
            let result = check_limits(&reply, Timestamp(now));
            assert_eq!(
                result.err().map(|refusal| refusal.code),
                refused,
                "{at:?}, {} bytes",
                text.len()
            );
        }
    }
}

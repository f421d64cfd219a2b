//! Schedules a reply, cancels one, and sends one that is due.

use std::time::Duration;

use model::{
    Action, ActionKind, Caller, Code, CurrentConversation, DueReply, PaneId, Query, Refusal, Reply,
    ReplyToSchedule, Timestamp, limits,
};

use super::{checks, context::ActionContext, lock::PaneLock, reply};
use crate::{Monitor, query, scheduler};

/// A time this far in the past is taken to mean now, since the sender's clock is not ours.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(60);

/// Whether a hub deals with it itself. It keeps the replies that its own devices schedule, because
/// only it knows when one of them is revoked.
pub fn stays_here(monitor: &Monitor, kind: &ActionKind) -> bool {
    match kind {
        ActionKind::Schedule(..) => true,
        ActionKind::Unschedule(_, id) => scheduler::has(monitor, id),
        _ => false,
    }
}

pub async fn add(
    monitor: &Monitor,
    caller: &Caller,
    action: &Action,
    id: &PaneId,
    reply: &ReplyToSchedule,
    context: &ActionContext,
) -> Result<(), Refusal> {
    check_limits(reply, Timestamp::now())?;
    let query = Query::CurrentConversation(id.clone());
    let conversation: CurrentConversation = monitor.query(caller, query).await?.try_into()?;
    let pane = monitor.follow(id, &[], Duration::ZERO).await?;
    context.set_target(&pane.target);
    checks::preconditions_hold(action, &pane)?;
    if pane.agent.is_none() || pane.dead {
        return Err(Code::BadRequest
            .because("no agent is running in this pane, and only an agent takes a reply later"));
    }
    if reply.conversation.is_some() && reply.conversation != conversation.0 {
        return Err(Code::Stale.because("the agent is in another conversation now; look again"));
    }
    scheduler::add(monitor, caller, &pane, reply, conversation)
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
        Some(at) if at.since(now) > scheduler::LONGEST_WAIT => {
            Err(Code::BadRequest.because(format!("a reply can wait for at most {days} days")))
        }
        _ => Ok(()),
    }
}

pub fn remove(
    monitor: &Monitor,
    pane: &PaneId,
    id: &str,
    context: &ActionContext,
) -> Result<(), Refusal> {
    scheduler::remove(monitor, pane, id)?;
    monitor.pane(pane).inspect(|pane| context.set_target(&pane.target));
    Ok(())
}

/// No one is watching, so this is stricter than a reply: only the same conversation will do, and
/// only an empty input box. Each refusal is worded to be shown as the reason.
pub async fn send(lock: &mut PaneLock<'_>, due: &DueReply) -> Result<(), Refusal> {
    let job = lock.snapshot.pane.job.clone();
    if query::current_conversation(lock.monitor, lock.snapshot.clone()).await? != due.conversation {
        return Err(Code::Stale.because("the agent was in another conversation"));
    }
    // Finding the transcript can take seconds, in which a dialog may have opened.
    let pane = &lock.refresh().await?.pane;
    if pane.agent.is_none() || pane.job != job {
        return Err(Code::Stale.because(scheduler::AGENT_ENDED));
    }
    if pane.prompt.is_some() {
        return Err(Code::DialogOpen.because("a dialog was open"));
    }
    let text = due.text.clone();
    let sent = reply::send(lock, &Reply { text, enter: true, draft: None, force: false }).await;
    sent.map_err(|refusal| match refusal.code {
        Code::DraftPresent => refusal.code.because("unsent text stood in the agent's input box"),
        Code::DialogOpen => refusal.code.because("the agent showed no input box"),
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
            assert_eq!(result.err().map(|it| it.code), refused, "{at:?}, {} bytes", text.len());
        }
    }
}

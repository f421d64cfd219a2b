//! A new session's first message: a reply that waits until its agent shows an empty input box. A
//! person may have to answer a trust dialog first.

use std::time::Duration;

use model::{
    Action, ActionKind, Caller, Code, CurrentConversation, FirstMessage, Pane, PaneId,
    Preconditions, Refusal, Reply, Status, Timestamp,
};
use tokio::time::timeout;

use super::{
    decide::{
        ABSENCE_TIME, Decision, Observation, PANE_CLOSED, PaneCondition, not_sent, reason_in,
    },
    file::{FirstTarget, Progress, Record},
    masked, records,
};
use crate::{Monitor, no_pane};

/// After this long, a message would come as a surprise.
const READY_TIMEOUT: Duration = Duration::from_secs(600);

/// An agent may draw its input box for a moment before a dialog covers it.
const SETTLE_TIME: Duration = Duration::from_millis(1500);

/// How long an agent that has taken the message gets to begin on it.
pub const START_TIMEOUT: Duration = Duration::from_secs(30);

/// A member's answer may be here before the news of its pane.
const NEW_PANE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct NewFirstMessage {
    pub text: String,
    pub launcher: String,
}

/// Unless its launcher starts only a shell, the text goes only to an agent.
pub async fn add_first_message(
    monitor: &Monitor,
    caller: &Caller,
    id: &PaneId,
    NewFirstMessage { text, launcher }: NewFirstMessage,
) -> Result<(), Refusal> {
    let mut state = monitor.subscribe();
    _ = timeout(NEW_PANE_TIMEOUT, state.wait_for(|state| state.pane(id).is_some())).await;
    let pane = monitor.pane(id).ok_or_else(|| no_pane(id))?;
    let is_shell = match monitor.0.config.launchers.get(&launcher) {
        Ok(own) if id.split_machine().is_none() => own.command(&[]).is_empty(),
        _ => launcher == "shell",
    };
    let first = Some(if is_shell { FirstTarget::Shell } else { FirstTarget::AwaitedAgent });
    let record = super::new_record(monitor, caller, &pane, text, CurrentConversation(None))?;
    monitor.0.scheduler.update(|records| super::insert(records, Record { first, ..record }))?
}

/// One that failed stays, so that its text is not lost, until the next reply.
pub fn first_message(monitor: &Monitor, id: &PaneId) -> Option<FirstMessage> {
    let reply = masked(monitor, &find(monitor, id)?).reply;
    Some(FirstMessage { text: reply.text, failure: reply.failure.as_deref().map(reason_in) })
}

/// A reply takes the place of a first message that is not on its way.
pub fn drop_first_message(monitor: &Monitor, id: &PaneId) {
    if let Some(old) =
        find(monitor, id).filter(|it| !matches!(it.progress, Progress::Sending { .. }))
    {
        let is_dropped =
            |it: &Record| it.id == old.id && !matches!(it.progress, Progress::Sending { .. });
        _ = monitor.0.scheduler.update(|records| records.retain(|it| !is_dropped(it)));
    }
}

fn find(monitor: &Monitor, id: &PaneId) -> Option<Record> {
    let mut first = records(monitor).ok()?.into_iter().filter(|record| record.first.is_some());
    first.find(|record| monitor.pane(id).is_some_and(|pane| pane.uid == record.recipient.uid))
}

fn awaits_text(pane: &Pane) -> bool {
    pane.status == Status::Idle && pane.accepts_text
}

/// The record, if its pane shows more of the agent that it is for than it has noted.
pub fn with_agent(record: &Record, pane: &Pane) -> Option<Record> {
    let has_drawn = awaits_text(pane) || pane.prompt.is_some();
    let target = match record.first.filter(|_| pane.agent.is_some())? {
        FirstTarget::AwaitedAgent | FirstTarget::StartingAgent if has_drawn => FirstTarget::Agent,
        FirstTarget::AwaitedAgent => FirstTarget::StartingAgent,
        _ => return None,
    };
    let mut changed = Record { first: Some(target), ..record.clone() };
    changed.recipient.job = pane.job.clone();
    Some(changed)
}

pub fn condition(target: FirstTarget, record: &Record, pane: &Pane) -> PaneCondition {
    let (has_ended, is_there) = match target {
        FirstTarget::Shell => (false, pane.agent.is_none()),
        FirstTarget::AwaitedAgent => (false, false),
        FirstTarget::StartingAgent => (pane.agent.is_none(), false),
        FirstTarget::Agent => (pane.job != record.recipient.job, true),
    };
    match () {
        () if has_ended || pane.status == Status::Failed => PaneCondition::Replaced,
        () if is_there && awaits_text(pane) => PaneCondition::Resting,
        () => PaneCondition::Working,
    }
}

/// For one that is waiting.
pub fn decide(record: &Record, pane: Option<&Pane>, seen: Observation, now: Timestamp) -> Decision {
    Decision::Fail(not_sent(match seen.condition {
        PaneCondition::Missing if seen.lasted >= ABSENCE_TIME => PANE_CLOSED,
        PaneCondition::Replaced => "the program ended or failed before it was ready",
        _ if pane.is_some_and(|pane| pane.status == Status::Done) => {
            "something else was run in the pane first"
        }
        _ if now.since(record.scheduled_at) > READY_TIMEOUT => {
            "no agent was ready for it within ten minutes"
        }
        PaneCondition::Resting if seen.lasted >= SETTLE_TIME => return Decision::Send,
        _ => return Decision::Wait,
    }))
}

/// Sends it as any reply. A refusal that may pass is given as `rate_limited`.
pub async fn send(
    monitor: &Monitor,
    caller: &Caller,
    record: &Record,
    pane: &Pane,
) -> Result<(), Refusal> {
    let reply = Reply { text: record.text.clone(), enter: true, draft: None, force: false };
    let (kind, preconditions) = (ActionKind::Send(pane.id.clone(), reply), Preconditions::of(pane));
    let Err(refusal) = monitor.act(caller, Action { kind, preconditions, request_id: None }).await
    else {
        return Ok(());
    };
    match refusal.code {
        Code::Stale | Code::DialogOpen => Err(Code::RateLimited.because(refusal.error)),
        // A Codex that is still starting takes Enter, and submits when it has started.
        Code::Unconfirmed if pane.agent.is_some() => {
            let busy = |it: &Pane| it.uid == pane.uid && it.status != Status::Idle;
            let mut state = monitor.subscribe();
            let began = timeout(START_TIMEOUT, state.wait_for(|state| state.all().any(busy))).await;
            began.map(drop).map_err(|_| refusal)
        }
        _ => Err(refusal),
    }
}

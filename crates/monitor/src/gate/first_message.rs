//! Holds a new session's first message until its agent is ready, and then sends it as any reply.
//!
//! A person may have to answer a trust dialog first, so this outlasts the action that asked for it.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use model::{
    Action, ActionKind, Caller, Code, FirstMessage, Pane, PaneId, PaneUid, Preconditions, Refusal,
    Reply, Status,
};
use tokio::time::{sleep, timeout};

use crate::{Monitor, no_pane};

/// After this long, a message would come as a surprise.
const READY_TIMEOUT: Duration = Duration::from_secs(600);

/// An agent may draw its input box for a moment before a dialog covers it.
const SETTLE_TIME: Duration = Duration::from_millis(1500);

/// How long an agent that has taken the message gets to begin on it.
const START_TIMEOUT: Duration = Duration::from_secs(30);

/// One that failed stays, so that its text is not lost, until the next reply.
#[derive(Default)]
pub struct FirstMessages(Mutex<HashMap<PaneUid, FirstMessage>>);

impl FirstMessages {
    pub fn of(&self, pane: &Pane) -> Option<FirstMessage> {
        self.all().get(&pane.uid).cloned()
    }

    /// A reply takes the place of a first message that still waits.
    pub fn forget(&self, pane: &Pane) {
        self.all().remove(&pane.uid);
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PaneUid, FirstMessage>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Unless the launcher is a `plain_shell`, the text goes only to an agent.
pub fn queue(
    monitor: &Monitor,
    caller: &Caller,
    id: &PaneId,
    text: String,
    plain_shell: bool,
) -> Result<(), Refusal> {
    let pane = monitor.pane(id).ok_or_else(|| no_pane(id))?;
    let mut all = monitor.0.gate.first_messages.all();
    monitor.retain_open_panes(&mut all);
    all.insert(pane.uid.clone(), FirstMessage { text, failure: None });
    tokio::spawn(deliver_or_record_failure(monitor.clone(), caller.clone(), pane, plain_shell));
    Ok(())
}

/// Boxed, because the gate calls this and this calls the gate.
fn deliver_or_record_failure(
    monitor: Monitor,
    caller: Caller,
    pane: Pane,
    shell: bool,
) -> BoxFuture<'static, ()> {
    async move {
        let late = |_| Err("no agent was ready for it within ten minutes".to_owned());
        let sent = timeout(READY_TIMEOUT, deliver(&monitor, &caller, &pane, shell)).await;
        if let Err(failure) = sent.unwrap_or_else(late)
            && let Some(message) = monitor.0.gate.first_messages.all().get_mut(&pane.uid)
        {
            tracing::warn!(on = ?pane.target, "a first message was not sent: {failure}");
            message.failure = Some(failure);
        }
    }
    .boxed()
}

async fn deliver(
    monitor: &Monitor,
    caller: &Caller,
    new: &Pane,
    shell: bool,
) -> Result<(), String> {
    let mut state = monitor.subscribe();
    let (mut had_agent, mut agent_job, mut was_ready) = (false, None, false);
    loop {
        state.mark_unchanged();
        let pane = monitor.pane(&new.id).filter(|pane| pane.uid == new.uid);
        let pane = pane.ok_or("the pane has closed")?;
        let Some(FirstMessage { text, .. }) = monitor.0.gate.first_messages.of(&pane) else {
            return Ok(());
        };
        had_agent |= pane.agent.is_some();
        let awaits_text = pane.status == Status::Idle && pane.accepts_text;
        // Until it has drawn its screen, a starting agent changes its job with each `exec`.
        if had_agent && (awaits_text || pane.prompt.is_some()) {
            agent_job.get_or_insert_with(|| pane.job.clone());
        }
        let has_ended = had_agent && pane.agent.is_none()
            || agent_job.as_ref().is_some_and(|job| *job != pane.job);
        if has_ended || pane.status == Status::Failed {
            return Err("the program ended or failed before it was ready".to_owned());
        }
        if pane.status == Status::Done {
            return Err("something else was run in the pane first".to_owned());
        }
        let ready = pane.agent.is_some() != shell && awaits_text;
        if ready && was_ready {
            let reply = Reply { text, enter: true, draft: None, force: false };
            let (kind, preconditions) =
                (ActionKind::Send(pane.id.clone(), reply), Preconditions::of(&pane));
            match monitor.act(caller, Action { kind, preconditions, request_id: None }).await {
                Ok(_) => return Ok(()),
                Err(refusal) if matches!(refusal.code, Code::Stale | Code::DialogOpen) => {}
                // A Codex that is still starting takes Enter, and submits when it has started.
                Err(refusal) if refusal.code == Code::Unconfirmed && !shell => {
                    let busy = |it: &Pane| it.uid == new.uid && it.status != Status::Idle;
                    let began = state.wait_for(|state| state.all().any(busy));
                    timeout(START_TIMEOUT, began).await.map(drop).map_err(|_| refusal.error)?;
                    monitor.0.gate.first_messages.forget(new);
                    return Ok(());
                }
                Err(refusal) => return Err(refusal.error),
            }
        }
        was_ready = ready;
        if ready {
            sleep(SETTLE_TIME).await;
        } else {
            state.changed().await.map_err(|_| "the server has stopped")?;
        }
    }
}

//! Hands one message to the gate, and records the result.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use model::{
    Action, ActionKind, Caller, Code, DueReply, Pane, PaneId, Preconditions, Query, QueryResult,
    Refusal, Reply, Status, Timestamp,
};
use tokio::time::timeout;

use crate::{
    decide::{START_TIMEOUT, failure_of},
    file::{Progress, Record},
    queue::{Hooks, Queue},
};

/// The gate, which checks rights and passes a request on to the machine that has the pane.
pub trait Dispatcher: Send + Sync {
    fn act(&self, caller: Caller, action: Action)
    -> BoxFuture<'_, Result<Option<PaneId>, Refusal>>;

    fn query(&self, caller: Caller, query: Query) -> BoxFuture<'_, Result<QueryResult, Refusal>>;
}

#[derive(Clone)]
pub struct Sender {
    pub queue: Arc<Queue>,
    pub hooks: Arc<dyn Hooks>,
    pub dispatcher: Arc<dyn Dispatcher>,
}

impl Sender {
    /// Marks a message as being sent, and only then starts to send it. Returns the marked record.
    pub fn begin(&self, record: &Record, pane: &Pane, now: Timestamp) -> Option<Record> {
        let record = self.set_progress(record, Progress::Sending { since: now })?;
        tokio::spawn(self.clone().send(record.clone(), pane.clone()));
        Some(record)
    }

    /// Gives up on a message, and tells the person. The text is kept until the person dismisses the
    /// message.
    pub fn fail(&self, record: &Record, reason: String) {
        let failed = Progress::Failed { at: Timestamp::now(), reason: reason.clone() };
        if let Some(record) = self.set_progress(record, failed) {
            tracing::warn!(on = ?record.recipient.session, "a scheduled reply failed. {reason}");
            self.hooks.report_failure(self.queue.masked(&record));
        }
    }

    async fn send(self, record: Record, pane: Pane) {
        let sent = match record.first {
            Some(_) => self.send_first_message(&record, &pane).await,
            None => self.send_reply(&record, &pane).await,
        };
        match sent.map_err(|refusal| failure_of(&refusal)) {
            Ok(()) => {
                let sent =
                    |records: &mut Vec<Record>| records.retain(|other| other.id != record.id);
                if let Err(error) = self.queue.update(sent) {
                    tracing::warn!(
                        "a scheduled reply was sent, but that can't be recorded: {error}"
                    );
                }
            }
            Err(Some(reason)) => self.fail(&record, reason),
            Err(None) => _ = self.set_progress(&record, Progress::Waiting),
        }
    }

    async fn send_reply(&self, record: &Record, pane: &Pane) -> Result<(), Refusal> {
        let (text, recipient) = (record.text.clone(), record.recipient.clone());
        let due = DueReply { text, conversation: recipient.conversation };
        let (uid, job) = (Some(recipient.uid), recipient.job);
        let preconditions = Preconditions { uid, job, ..Preconditions::default() };
        self.act(record, ActionKind::SendScheduled(pane.id.clone(), due), preconditions).await
    }

    async fn send_first_message(&self, record: &Record, pane: &Pane) -> Result<(), Refusal> {
        let reply = Reply { text: record.text.clone(), enter: true, draft: None, force: false };
        let kind = ActionKind::Send(pane.id.clone(), reply);
        let Err(refusal) = self.act(record, kind, Preconditions::of(pane)).await else {
            return Ok(());
        };
        match refusal.code {
            // The pane changed while its program was starting. Reporting an open dialog makes the
            // queue try again.
            Code::Stale => Err(Code::DialogOpen.because(refusal.error)),
            // A Codex that is still starting accepts Enter, but submits the message only once it
            // has started.
            Code::Unconfirmed if pane.agent.is_some() => {
                let has_begun = |now: &Pane| now.uid == pane.uid && now.status != Status::Idle;
                let mut events = self.queue.watcher.events();
                let began = timeout(START_TIMEOUT, events.wait_for(|event| has_begun(&event.pane)));
                began.await.map_err(|_| refusal)
            }
            _ => Err(refusal),
        }
    }

    async fn act(
        &self,
        record: &Record,
        kind: ActionKind,
        preconditions: Preconditions,
    ) -> Result<(), Refusal> {
        let action = Action { kind, preconditions, request_id: None };
        self.dispatcher.act(record.caller(), action).await.map(drop)
    }

    fn set_progress(&self, record: &Record, progress: Progress) -> Option<Record> {
        self.queue.replace(record, Record { progress, ..record.clone() })
    }
}

//! Reads and changes the file of messages, and shows the messages on their panes.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::{Arc, OnceLock},
    time::Duration,
};

use model::{
    AddressedReply, Caller, Code, CurrentConversation, FirstMessage, Pane, PaneId, PaneUid,
    Refusal, Timestamp,
};
use parking_lot::Mutex;
use store::Store;
use tokio::{
    sync::{
        Notify,
        watch::{Receiver, Sender as WatchSender},
    },
    time::{Instant, timeout},
};
use watch::{Watcher, no_pane, redact};

use crate::{
    decide::reason_in,
    file::{FirstTarget, Progress, Recipient, Record, ScheduleFile, Sender, insert, socket_name},
    owner::Owner,
};

/// How often a hub that keeps a message for a member tells that member, so that the member stays
/// awake.
pub const REMINDER_INTERVAL: Duration = Duration::from_secs(30);

/// A member's answer to New task may arrive before the report of the new pane.
const NEW_PANE_TIMEOUT: Duration = Duration::from_secs(2);

/// What the queue needs from the parts of the server that are above the monitor.
pub trait Hooks: Send + Sync {
    /// Names the credential behind a caller, or gives `None` if that no longer has full rights.
    fn credential(&self, caller: &Caller) -> Result<Option<String>, Refusal>;

    /// Tells the person that a message was not sent.
    fn report_failure(&self, failed: AddressedReply);
}

pub struct Queue {
    pub(crate) watcher: Watcher,
    pub(crate) store: Store<ScheduleFile>,
    pub(crate) hooks: OnceLock<Arc<dyn Hooks>>,
    /// Wakes the task when this server has written the file.
    pub(crate) written: Notify,
    owner: Owner,
    /// The panes that were last shown with messages. The lock also keeps an older reading of the
    /// file from being shown after a newer one.
    shown: Mutex<HashSet<PaneUid>>,
    /// When a hub last said that it keeps a message for this machine.
    reminded_at: Mutex<Option<Instant>>,
    is_pending: WatchSender<bool>,
}

impl Queue {
    pub fn new(watcher: Watcher) -> Self {
        let store = Store::new(&watcher.config().state_folder);
        let (hooks, written, owner, shown, reminded_at, is_pending) = Default::default();
        Self { watcher, store, hooks, written, owner, shown, reminded_at, is_pending }
    }

    /// The scheduled replies, including replies whose panes have closed.
    pub fn replies(&self) -> Result<Vec<AddressedReply>, Refusal> {
        let mut records = self.records()?;
        // A first message is shown on its pane's page, so it is listed here only if it has failed
        // and the pane has closed.
        records.retain(|record| {
            record.first.is_none()
                || !record.is_open() && !self.watcher.has_pane(&record.recipient.uid)
        });
        Ok(records.iter().map(|record| self.masked(record)).collect())
    }

    pub fn has(&self, id: &str) -> bool {
        self.records().is_ok_and(|records| records.iter().any(|record| record.id == id))
    }

    /// Whether any message is still to be sent, either by this machine or by a hub to this machine.
    pub fn is_pending(&self) -> Receiver<bool> {
        self.is_pending.subscribe()
    }

    /// Notes that a hub keeps a message for this machine.
    pub fn note_reminder(&self) {
        *self.reminded_at.lock() = Some(Instant::now());
        self.show();
    }

    /// Queues a new session's first message. The message is typed only into an agent, unless
    /// `launcher` starts nothing but a shell.
    pub async fn add_first_message(
        &self,
        caller: &Caller,
        id: &PaneId,
        launcher: &str,
        text: String,
    ) -> Result<(), Refusal> {
        let mut state = self.watcher.subscribe();
        _ = timeout(NEW_PANE_TIMEOUT, state.wait_for(|state| state.pane(id).is_some())).await;
        let pane = self.watcher.pane(id).ok_or_else(|| no_pane(id))?;
        let is_shell = match self.watcher.config().launchers.get(launcher) {
            Ok(own) if id.split_machine().is_none() => own.command(&[]).is_empty(),
            _ => launcher == "shell",
        };
        let first = Some(if is_shell { FirstTarget::Shell } else { FirstTarget::AwaitedAgent });
        self.add(Record {
            first,
            ..self.new_record(caller, &pane, text, CurrentConversation(None))?
        })
    }

    /// The pane's first message, if it has not been sent. A failed message stays until the pane's
    /// next reply, so that its text is not lost.
    pub fn first_message(&self, id: &PaneId) -> Option<FirstMessage> {
        let reply = self.masked(&self.find_first_message(id)?).reply;
        Some(FirstMessage { text: reply.text, failure: reply.failure.as_deref().map(reason_in) })
    }

    /// Removes the pane's first message because a reply has replaced it, unless the message is
    /// being sent.
    pub fn drop_first_message(&self, id: &PaneId) {
        if let Some(old) = self.find_first_message(id).filter(|record| !record.is_being_sent()) {
            let stays = |record: &Record| record.id != old.id || record.is_being_sent();
            _ = self.update(|records| records.retain(stays));
        }
    }

    fn find_first_message(&self, id: &PaneId) -> Option<Record> {
        let mut first = self.records().ok()?.into_iter().filter(|record| record.first.is_some());
        first.find(|record| {
            self.watcher.pane(id).is_some_and(|pane| pane.uid == record.recipient.uid)
        })
    }

    pub(crate) fn new_record(
        &self,
        caller: &Caller,
        pane: &Pane,
        text: String,
        conversation: CurrentConversation,
    ) -> Result<Record, Refusal> {
        let no_server = || Code::BadRequest.because("only a running server can send a reply later");
        let credential = self.hooks.get().ok_or_else(no_server)?.credential(caller)?;
        let credential =
            credential.ok_or_else(|| Code::Unauthorized.because("this device is signed out"))?;
        let engine = self.watcher.engine(&pane.id).ok();
        Ok(Record {
            id: format!("{:016x}", RandomState::new().hash_one(&pane.uid)),
            text,
            at: None,
            scheduled_at: Timestamp::now(),
            recipient: Recipient {
                pane: pane.id.clone(),
                uid: pane.uid.clone(),
                job: Some(pane.job.clone()),
                conversation,
                machine: pane.machine.clone(),
                session: pane.session.clone(),
                socket: engine.map(|engine| socket_name(engine.tmux.socket())),
            },
            sender: Sender { name: caller.name.clone(), device: caller.device.clone(), credential },
            progress: Progress::Waiting,
            first: None,
            owner: Some(self.owner.name(self.watcher.config())?),
        })
    }

    pub(crate) fn add(&self, record: Record) -> Result<(), Refusal> {
        self.update(|records| insert(records, record))?
    }

    /// Cancels a reply, or dismisses a failed reply. Success means that the reply will never be
    /// sent.
    pub(crate) fn remove(&self, pane: &PaneId, id: &str) -> Result<(), Refusal> {
        let missing = || Code::NotFound.because("that reply has been sent or cancelled already");
        let now = self.watcher.pane(pane);
        let is_meant = |record: &Record| {
            let Recipient { pane: then, uid, .. } = &record.recipient;
            record.id == id && (then == pane || now.as_ref().is_some_and(|now| now.uid == *uid))
        };
        self.records()?.into_iter().find(is_meant).ok_or_else(missing)?;
        self.update(|records| {
            let index = records.iter().position(is_meant).ok_or_else(missing)?;
            if records[index].is_being_sent() {
                return Err(
                    Code::Stale.because("it is too late to cancel: that reply is being sent")
                );
            }
            records.remove(index);
            Ok(())
        })?
    }

    /// The records that this server may show. Another server may share the state folder, and watch
    /// other tmux servers or show other sessions.
    pub(crate) fn records(&self) -> Result<Vec<Record>, Refusal> {
        let is_watched = |name: &String| {
            self.watcher.config().sockets.iter().any(|socket| socket_name(socket) == *name)
        };
        let is_visible = |Record { recipient, .. }: &&Record| {
            self.watcher.shows_session(&recipient.session)
                && recipient.socket.as_ref().is_none_or(is_watched)
        };
        Ok(self.store.read()?.replies.iter().filter(is_visible).cloned().collect())
    }

    /// Whether another server accepted this message, and is still running to send it.
    pub(crate) fn is_another_servers(&self, record: &Record) -> bool {
        let owner = record.owner.as_ref();
        owner.is_some_and(|name| self.owner.is_another_running(self.watcher.config(), name))
    }

    pub(crate) fn update<R>(
        &self,
        change: impl FnOnce(&mut Vec<Record>) -> R,
    ) -> Result<R, Refusal> {
        let result = self.store.update(|file| change(&mut file.replies))?;
        self.show();
        self.written.notify_one();
        Ok(result)
    }

    /// Changes a record, unless the record was cancelled or changed by another server since it was
    /// read. Returns the new record only once the change is on disk.
    pub(crate) fn replace(&self, record: &Record, new: Record) -> Option<Record> {
        let changed = self.update(|records| {
            records.iter_mut().find(|stored| *stored == record)?.clone_from(&new);
            Some(new)
        });
        changed.inspect_err(|error| tracing::warn!("a scheduled reply is held up: {error}")).ok()?
    }

    /// Brings the panes' annotations and [`Self::is_pending`] up to date with the file.
    pub(crate) fn show(&self) {
        let mut shown = self.shown.lock();
        let records = self.records().unwrap_or_default();
        let is_reminded =
            self.reminded_at.lock().is_some_and(|at| at.elapsed() < 3 * REMINDER_INTERVAL);
        let is_pending = is_reminded || records.iter().any(Record::is_open);
        self.is_pending.send_if_modified(|old| std::mem::replace(old, is_pending) != is_pending);

        let replies = || records.iter().filter(|record| record.first.is_none());
        let uids = replies().map(|record| record.recipient.uid.clone()).collect();
        let before = std::mem::replace(&mut *shown, uids);
        if shown.is_empty() && before.is_empty() {
            return;
        }
        let state = self.watcher.state().clone();
        for pane in
            state.all().filter(|pane| shown.contains(&pane.uid) || before.contains(&pane.uid))
        {
            let own = replies().filter(|record| record.recipient.uid == pane.uid);
            let own = own.map(|record| self.masked(record).reply).collect();
            self.watcher.annotate(pane, |annotations| annotations.scheduled = own);
        }
    }

    pub(crate) fn masked(&self, record: &Record) -> AddressedReply {
        let mut addressed = record.addressed();
        redact::prose(&mut addressed.reply.text, &self.watcher.secrets());
        addressed
    }
}

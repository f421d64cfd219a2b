//! Keeps scheduled replies and first messages in `scheduled.json`, and hands each to the gate when it is due.
//!
//! The file is the only record. A reply changes state under the file's lock, so it is sent at most
//! once, whichever server stops when.

mod decide;
mod file;
mod first;
mod task;

use std::{
    hash::{BuildHasher, RandomState},
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use model::{
    AddressedReply, Caller, Code, CurrentConversation, Pane, PaneId, Refusal, ReplyToSchedule,
    Timestamp, limits,
};
use store::Store;
use tmux::Socket;
use tokio::{sync::watch, time::Instant};

use self::file::{Progress, Recipient, Record, ScheduleFile, Sender};
pub use self::{
    decide::AGENT_ENDED,
    first::{NewFirstMessage, add_first_message, drop_first_message, first_message},
};
use crate::{Monitor, redact, supervise};

pub const LONGEST_WAIT: Duration = Duration::from_secs(limits::SCHEDULE_DAYS * 24 * 60 * 60);

/// How often a hub reminds a member of a reply that it keeps, so that the member stays awake.
const REMINDER_INTERVAL: Duration = Duration::from_secs(30);

/// Keeps the file small, since all of it is written at each change.
const MAX_REPLIES: usize = 200;

/// What the scheduler needs from the parts of the server that the monitor does not know.
pub trait Hooks: Send + Sync {
    /// Names the credential behind a caller, or gives `None` if that no longer has full rights.
    fn credential(&self, caller: &Caller) -> Result<Option<String>, Refusal>;

    /// Tells the person that a reply was not sent.
    fn report_failure(&self, failed: AddressedReply);
}

pub struct Scheduler {
    store: Store<ScheduleFile>,
    hooks: OnceLock<Arc<dyn Hooks>>,
    /// Marked as changed whenever this server has written the file, or has been reminded.
    written: watch::Sender<()>,
    /// When a hub last said that it keeps a reply for this machine.
    reminded_at: Mutex<Option<Instant>>,
}

impl Scheduler {
    pub fn new(folder: &Path) -> Self {
        let (hooks, written, reminded_at) = Default::default();
        Self { store: Store::new(folder), hooks, written, reminded_at }
    }

    pub fn note_reminder(&self) {
        *self.reminded_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        self.written.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.written.subscribe()
    }

    fn update<R>(&self, change: impl FnOnce(&mut Vec<Record>) -> R) -> Result<R, Refusal> {
        let result = self.store.update(|file| change(&mut file.replies))?;
        self.written.send_replace(());
        Ok(result)
    }
}

impl Monitor {
    /// Starts sending scheduled replies. Until then, none can be scheduled.
    pub fn start_scheduler(&self, hooks: Arc<dyn Hooks>) {
        if self.0.scheduler.hooks.set(hooks.clone()).is_ok() {
            let mut task = task::Task::new(self.clone(), hooks);
            task.show();
            supervise(task);
        }
    }

    /// The replies that this server keeps, also those whose panes have closed.
    pub fn scheduled_replies(&self) -> Result<Vec<AddressedReply>, Refusal> {
        let mut records = records(self)?;
        // A first message is shown on its pane's page, for as long as there is one.
        let has_pane =
            |it: &Record| self.0.state.borrow().all().any(|pane| pane.uid == it.recipient.uid);
        records.retain(|record| record.first.is_none() || !record.is_open() && !has_pane(record));
        Ok(records.iter().map(|record| masked(self, record)).collect())
    }
}

/// The records that are this server's business. Another server may share the state folder, and
/// watch other tmux servers or show other sessions.
fn records(monitor: &Monitor) -> Result<Vec<Record>, Refusal> {
    let is_ours = |record: &&Record| {
        let Recipient { socket, session, .. } = &record.recipient;
        let is_watched =
            |name: String| monitor.0.config.sockets.iter().any(|it| socket_name(it) == name);
        monitor.shows_session(session) && socket.clone().is_none_or(is_watched)
    };
    let file = monitor.0.scheduler.store.read()?;
    Ok(file.replies.iter().filter(is_ours).cloned().collect())
}

/// Unlike a pane's scope, this does not depend on the order of the `sockets` setting.
fn socket_name(socket: &Socket) -> String {
    match socket {
        Socket::Path(path) => path.display().to_string(),
        _ => socket.label(),
    }
}

fn masked(monitor: &Monitor, record: &Record) -> AddressedReply {
    let mut addressed = record.addressed();
    redact::prose(&mut addressed.reply.text, &(monitor.0.config.secrets)());
    addressed
}

pub fn has(monitor: &Monitor, id: &str) -> bool {
    records(monitor).is_ok_and(|records| records.iter().any(|record| record.id == id))
}

/// Whether any reply is still to be sent, by this server or to it by a hub.
pub fn any_open(monitor: &Monitor) -> bool {
    let reminded_at =
        *monitor.0.scheduler.reminded_at.lock().unwrap_or_else(PoisonError::into_inner);
    reminded_at.is_some_and(|at| at.elapsed() < 3 * REMINDER_INTERVAL)
        || records(monitor).is_ok_and(|records| records.iter().any(Record::is_open))
}

/// Keeps a reply. The same text for the same time is kept once, so a second tap adds nothing.
pub fn add(
    monitor: &Monitor,
    caller: &Caller,
    pane: &Pane,
    reply: &ReplyToSchedule,
    conversation: CurrentConversation,
) -> Result<(), Refusal> {
    let record = new_record(monitor, caller, pane, reply.text.clone(), conversation)?;
    monitor.0.scheduler.update(|records| insert(records, Record { at: reply.at, ..record }))??;
    task::show(monitor, pane);
    Ok(())
}

fn new_record(
    monitor: &Monitor,
    caller: &Caller,
    pane: &Pane,
    text: String,
    conversation: CurrentConversation,
) -> Result<Record, Refusal> {
    let scheduler = &monitor.0.scheduler;
    let no_server = || Code::BadRequest.because("only a running server can send a reply later");
    let credential = scheduler.hooks.get().ok_or_else(no_server)?.credential(caller)?;
    let signed_out = || Code::Unauthorized.because("this device is signed out");
    let mut sockets = monitor.0.config.scoped_sockets().into_iter();
    let socket = sockets.find(|(scope, _)| scope == pane.id.scope());
    Ok(Record {
        id: format!("{:016x}", RandomState::new().hash_one(&pane.uid)),
        text,
        at: None,
        scheduled_at: Timestamp::now(),
        recipient: Recipient {
            pane: pane.id.clone(),
            uid: pane.uid.clone(),
            job: pane.job.clone(),
            conversation,
            machine: pane.machine.clone(),
            session: pane.session.clone(),
            socket: socket.map(|(_, socket)| socket_name(&socket)),
        },
        sender: Sender {
            name: caller.name.clone(),
            device: caller.device.clone(),
            credential: credential.ok_or_else(signed_out)?,
        },
        progress: Progress::Waiting,
        first: None,
    })
}

fn insert(records: &mut Vec<Record>, new: Record) -> Result<(), Refusal> {
    let is_same = |old: &Record| {
        old.is_open() && old.recipient == new.recipient && old.text == new.text && old.at == new.at
    };
    if records.iter().any(is_same) {
        return Ok(());
    }
    let of_pane = records.iter().filter(|old| old.recipient.uid == new.recipient.uid).count();
    let (whose, limit) = match of_pane {
        limits::SCHEDULED_PER_PANE.. => ("a pane", limits::SCHEDULED_PER_PANE),
        _ if records.len() >= MAX_REPLIES => ("a server", MAX_REPLIES),
        _ => {
            records.push(new);
            return Ok(());
        }
    };
    Err(Code::TooLarge
        .because(format!("{whose} can have {limit} scheduled replies; cancel or dismiss one")))
}

/// Cancels a reply, or dismisses one that failed. Success means that it will never be sent.
pub fn remove(monitor: &Monitor, pane: &PaneId, id: &str) -> Result<(), Refusal> {
    let missing = || Code::NotFound.because("that reply has been sent or cancelled already");
    let now = monitor.pane(pane);
    let is_it = |record: &Record| {
        let Recipient { pane: then, uid, .. } = &record.recipient;
        record.id == id && (then == pane || now.as_ref().is_some_and(|now| now.uid == *uid))
    };
    records(monitor)?.into_iter().find(is_it).ok_or_else(missing)?;
    monitor.0.scheduler.update(|records| {
        let index = records.iter().position(is_it).ok_or_else(missing)?;
        if matches!(records[index].progress, Progress::Sending { .. }) {
            return Err(Code::Stale.because("it is too late to cancel: that reply is being sent"));
        }
        records.remove(index);
        Ok(())
    })??;
    now.inspect(|pane| task::show(monitor, pane));
    Ok(())
}

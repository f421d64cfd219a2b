//! Takes a snapshot when a turn starts and when it ends.
//!
//! One task reads the events, and tells each pane's recorder of the boundaries of that pane's
//! turns. Each recorder is a task of its own, so a large checkout delays only its own turns.

mod boundaries;
mod end;
mod late_start;
mod pane;
mod start;

use std::{sync::Arc, time::Duration};

use model::{Pane, PaneId, Timestamp, TurnOutcome};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

pub use self::boundaries::Boundaries;
use crate::Turns;

/// How long a reply waits for the snapshot that starts its turn. After that the reply goes ahead,
/// and the start is judged as for a turn from the desk.
const REPLY_WAIT: Duration = Duration::from_millis(1500);

pub type Mailbox = mpsc::UnboundedSender<Message>;

/// What a recorder is told. The pane is as it was at that time.
pub enum Message {
    /// An agent is seen for the first time, or a pane that an earlier server left in a turn.
    Found(Arc<Pane>),
    /// Someone is typing a request at the desk.
    Typing,
    /// A reply is about to be sent. The recorder answers once it has the snapshot.
    Replying(oneshot::Sender<()>),
    /// The reply has gone out, or has surely not.
    Replied {
        was_sent: bool,
    },
    /// A turn has started, at `earliest` or later.
    Started {
        pane: Arc<Pane>,
        earliest: Timestamp,
    },
    /// The transcript's last turn is another.
    Transcript,
    Ended {
        pane: Arc<Pane>,
        earliest: Timestamp,
        at: Timestamp,
        outcome: TurnOutcome,
    },
    /// The work tree may have changed.
    Look,
    /// Another pane's recorder has written the records.
    Reread,
    /// The recorder answers once it has dealt with all earlier messages.
    Settle(oneshot::Sender<()>),
}

/// A reply on its way to an agent. Dropping this says that the reply may have gone out.
pub struct Request {
    mailbox: Mailbox,
    was_sent: bool,
}

impl Request {
    pub fn was_refused(mut self) {
        self.was_sent = false;
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        _ = self.mailbox.send(Message::Replied { was_sent: self.was_sent });
    }
}

impl Turns {
    /// Takes the snapshot that a turn starts from, before a reply starts that turn. So even an
    /// agent that edits at once has an exact start.
    pub async fn before_reply(&self, id: &PaneId) -> Option<Request> {
        let (mailbox, (done, is_done)) = (self.mailbox(id)?, oneshot::channel());
        mailbox.send(Message::Replying(done)).ok()?;
        let request = Request { mailbox, was_sent: true };
        _ = timeout(REPLY_WAIT, is_done).await;
        Some(request)
    }

    /// Waits, within `limit`, until the pane's receipt is up to date.
    pub async fn settle(&self, id: &PaneId, limit: Duration) {
        let (Some(mailbox), (done, is_done)) = (self.mailbox(id), oneshot::channel()) else {
            return;
        };
        for message in [Message::Transcript, Message::Settle(done), Message::Look] {
            _ = mailbox.send(message);
        }
        _ = timeout(limit, is_done).await;
    }

    fn mailbox(&self, id: &PaneId) -> Option<Mailbox> {
        self.recorders.lock().get(id).cloned()
    }

    /// Has every recorder show what the records say now, and the snapshots' size checked.
    pub(crate) fn note_change(&self) {
        self.has_grown.notify_one();
        self.recorders.lock().values().for_each(|mailbox| _ = mailbox.send(Message::Reread));
    }
}

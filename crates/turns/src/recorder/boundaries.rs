//! Turns the watcher's events into messages for the recorders, and says how early a turn can have
//! begun.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use model::{Pane, PaneId, PaneUid, Timestamp, TurnOutcome};
use tokio::sync::mpsc;
use watch::{Event, EventKind, Supervised};

use super::{Mailbox, Message, pane::Recorder};
use crate::{Turns, checkout::Checkout};

/// How many milliseconds a change to a screen can go unseen, with inotify and with polling.
const UNSEEN: [u64; 2] = [300, 1100];

/// A screen that has stood still for this many milliseconds has not shown the start of a turn.
const STILL: u64 = 2500;

/// A turn's status follows its start within this many milliseconds.
const STATUS_LAG: u64 = 5000;

/// An event is dated up to this many milliseconds after its capture.
const CAPTURE_AGE: u64 = 100;

pub struct Boundaries {
    turns: Turns,
    panes: HashMap<PaneId, Followed>,
    /// The panes in which an earlier server has left a turn open. Their agent may have exited.
    left_open: HashSet<PaneUid>,
}

/// What has been seen of a pane that has had an agent.
struct Followed {
    mailbox: Mailbox,
    pane: Arc<Pane>,
    /// The next turn has not begun before this time.
    not_before: Timestamp,
    screen_changed_at: Timestamp,
    /// The start of the transcript's last turn.
    requested_at: Option<Timestamp>,
}

impl Boundaries {
    pub fn new(turns: Turns) -> Self {
        let records = Checkout::all(turns.watcher.config()).flat_map(|checkout| checkout.records());
        let open = records.flat_map(|records| records.open.clone());
        let left_open = open.map(|open| open.began.pane).collect();
        Self { turns, panes: HashMap::new(), left_open }
    }

    fn apply(&mut self, Event { pane, kind, at, .. }: Event) {
        let Ok(engine) = self.turns.watcher.engine(&pane.id) else { return };
        if kind == EventKind::Gone {
            // With its mailbox closed, the recorder finishes its work and ends.
            self.panes.remove(&pane.id);
            self.turns.recorders.lock().remove(&pane.id);
            return;
        }
        let has_exited = self.left_open.remove(&pane.uid) && pane.agent.is_none();
        if (pane.agent.is_some() || has_exited)
            && self.panes.get(&pane.id).is_none_or(|known| known.mailbox.is_closed())
        {
            let (mailbox, messages) = mpsc::unbounded_channel();
            tokio::spawn(Recorder::new(self.turns.clone(), pane.clone()).run(messages));
            self.turns.recorders.lock().insert(pane.id.clone(), mailbox.clone());
            let (not_before, screen_changed_at, requested_at) = Default::default();
            let unknown = Arc::default();
            let new =
                Followed { mailbox, pane: unknown, not_before, screen_changed_at, requested_at };
            self.panes.insert(pane.id.clone(), new);
        }
        let Some(followed) = self.panes.get_mut(&pane.id) else { return };
        if has_exited {
            _ = followed.mailbox.send(Message::Found(pane.clone()));
        }
        let state = self.turns.watcher.state();
        let requested_at = state.work(&pane).and_then(|work| work.turn.as_ref()?.started_at);
        drop(state);
        for message in followed.advance(pane, kind, at, requested_at, engine.polling) {
            _ = followed.mailbox.send(message);
        }
    }
}

impl Supervised for Boundaries {
    const NAME: &str = "the task that finds the start and end of turns";

    async fn run(&mut self) {
        let mut events = self.turns.watcher.events();
        loop {
            events.next().await.into_iter().for_each(|event| self.apply(event));
        }
    }
}

impl Followed {
    fn advance(
        &mut self,
        pane: Arc<Pane>,
        kind: EventKind,
        at: Timestamp,
        requested_at: Option<Timestamp>,
        is_polled: bool,
    ) -> Vec<Message> {
        let old = std::mem::replace(&mut self.pane, pane.clone());
        let ago = |milliseconds: u64| Timestamp(at.0.saturating_sub(milliseconds));
        if old.updated_at != pane.updated_at {
            if self.screen_changed_at < ago(STILL) {
                self.not_before = self.not_before.max(ago(UNSEEN[usize::from(is_polled)]));
            }
            self.screen_changed_at = at;
        }
        let (earliest, mut messages) = (self.not_before.max(ago(STATUS_LAG)), Vec::new());
        let is_other_agent = (&old.job, &old.agent) != (&pane.job, &pane.agent);
        if is_other_agent && old.agent.is_some() && old.status.is_at_work() {
            let outcome = TurnOutcome::Interrupted;
            messages.push(Message::Ended { pane: old.clone(), earliest, at, outcome });
        }
        if pane.agent.is_none() {
            return messages;
        }
        let is_new_draft = pane.draft.is_some() && pane.draft != old.draft;
        match kind {
            _ if is_other_agent || kind == EventKind::Appeared => {
                messages.push(Message::Found(pane))
            }
            EventKind::TurnStarted => messages.push(Message::Started { pane, earliest }),
            EventKind::TurnEnded { outcome, started_at } => {
                // A turn that only the transcript has shown comes with its own start.
                let earliest = started_at.filter(|_| !old.status.is_at_work()).unwrap_or(earliest);
                messages.push(Message::Ended { pane, earliest, at, outcome });
                self.not_before = at;
            }
            // The request is still in the input box.
            _ if is_new_draft && !pane.status.is_at_work() => {
                self.not_before = self.not_before.max(ago(CAPTURE_AGE));
                messages.push(Message::Typing);
            }
            _ if old.path != pane.path => messages.push(Message::Typing),
            _ => {}
        }
        if std::mem::replace(&mut self.requested_at, requested_at) != requested_at {
            messages.push(Message::Transcript);
        }
        messages
    }
}

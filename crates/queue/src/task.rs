//! The task that follows each message's pane, and sends the message when it is due.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use model::{Pane, PaneUid, Query, Timestamp};
use tokio::time::{Instant, sleep_until};
use watch::{Event, EventKind, Events, Supervised};

use crate::{
    decide::{Decision, Observation, PaneCondition, decide, not_sent},
    file::{LONGEST_WAIT, Progress, Record},
    observe,
    queue::REMINDER_INTERVAL,
    send::Sender,
};

/// Timers stand still while a machine sleeps, so the clock is read this often while a message
/// waits.
const TICK: Duration = Duration::from_millis(500);

/// While no message waits, the file is checked this often for another server's messages. Each check
/// is one `stat`.
const SLOW_TICK: Duration = Duration::from_secs(2);

pub struct Task {
    sender: Sender,
    /// What has been seen of each message's pane, and when that last changed. Keyed by the
    /// message's id.
    observations: HashMap<String, (Observation, Instant)>,
    /// When each member was last reminded of a message. Keyed by the member's name.
    reminded: HashMap<String, Instant>,
    /// The last problem with the file, so that it is logged once.
    problem: Option<String>,
}

impl Supervised for Task {
    const NAME: &str = "the task that sends scheduled replies";

    async fn run(&mut self) {
        let queue = self.sender.queue.clone();
        let mut events = queue.watcher.events();
        loop {
            let records = queue.records();
            let problem = records.as_ref().err().map(|refusal| refusal.error.clone());
            if let Some(problem) = problem.as_ref().filter(|_| problem != self.problem) {
                tracing::warn!("no scheduled reply can be sent: {problem}");
            }
            self.problem = problem;
            let records = records.unwrap_or_default();
            self.apply(&events.take(), &records);
            self.advance(&records).await;
            self.delete_old();
            queue.show();
            self.wait(&mut events, &records).await;
        }
    }
}

impl Task {
    pub fn new(sender: Sender) -> Self {
        Self { sender, observations: HashMap::new(), reminded: HashMap::new(), problem: None }
    }

    /// Waits for the next tick, a change to the file, or an event in the pane of a message.
    async fn wait(&mut self, events: &mut Events, records: &[Record]) {
        let tick = if records.iter().any(Record::is_open) { TICK } else { SLOW_TICK };
        let (queue, next_tick) = (self.sender.queue.clone(), Instant::now() + tick);
        loop {
            tokio::select! {
                () = queue.written.notified() => return,
                () = sleep_until(next_tick) => return,
                batch = events.next() => if self.apply(&batch, records) { return },
            }
        }
    }

    /// Notes the turns in the messages' panes. Returns whether any event concerns a message.
    fn apply(&mut self, events: &[Event], records: &[Record]) -> bool {
        let mut concerns_any = false;
        for event in events.iter().filter(|event| event.kind != EventKind::ScreenChanged) {
            for record in records.iter().filter(|record| record.recipient.uid == event.pane.uid) {
                concerns_any = true;
                if let EventKind::TurnStarted | EventKind::TurnEnded { started_at: Some(_), .. } =
                    event.kind
                    && let Some((seen, since)) = self.observations.get_mut(&record.id)
                {
                    (seen.active_at, *since) = (Some(event.at), Instant::now());
                }
            }
        }
        concerns_any
    }

    async fn advance(&mut self, records: &[Record]) {
        let queue = self.sender.queue.clone();
        let open = || records.iter().filter(|record| record.is_open());
        self.observations.retain(|id, _| open().any(|record| record.id == *id));
        let mut own: Vec<&Record> =
            open().filter(|record| !queue.is_another_servers(record)).collect();
        if own.is_empty() {
            return;
        }
        let (state, now) = (queue.watcher.state().clone(), Timestamp::now());
        // A pane takes one message at a time. The next message waits for the turn that the previous
        // message starts.
        let sending = open().filter(|record| record.is_being_sent());
        let mut busy: HashSet<&PaneUid> = sending.map(|record| &record.recipient.uid).collect();

        own.sort_by_key(|record| record.at.unwrap_or(now));
        for record in own {
            let uid = &record.recipient.uid;
            let pane = state.all().find(|pane| pane.uid == *uid);
            if !record.is_being_sent()
                && let Some(new) = observe::readdressed(&queue.watcher, &state, record, pane).await
                && queue.replace(record, new).is_some()
            {
                // The next round reads the new record. Later messages must not overtake this
                // message meanwhile.
                busy.insert(uid);
                continue;
            }
            let condition = observe::condition(&queue.watcher, &state, record, pane);
            let pane = pane.filter(|_| condition != PaneCondition::Unreachable);
            if let Some(pane) = pane.filter(|_| record.recipient.socket.is_none()) {
                self.remind(record, pane);
            }
            let seen = self.note(record, pane, condition, busy.contains(uid), now);
            // While the credentials can't be read, no message is sent, and none fails for its
            // credential.
            let credential = self.sender.hooks.credential(&record.caller()).ok();
            let is_allowed = credential.map(|now| now.as_ref() == Some(&record.sender.credential));
            match (decide(record, pane, seen, now), pane) {
                (Decision::Fail(reason), _) => self.sender.fail(record, reason),
                _ if is_allowed == Some(false) && !record.is_being_sent() => {
                    let reason = match record.sender.device {
                        Some(_) => "the device that scheduled it was revoked or signed out",
                        None => "the token that scheduled it was replaced",
                    };
                    self.sender.fail(record, not_sent(reason));
                }
                (Decision::Pause, _) => _ = busy.insert(uid),
                (Decision::Send, Some(pane)) if is_allowed == Some(true) && busy.insert(uid) => {
                    tracing::debug!(id = record.id, pane = %pane.id, "a queued message is due");
                    if let Some(record) = self.sender.begin(record, pane, now) {
                        self.note(&record, Some(pane), condition, true, now);
                    }
                }
                _ => {}
            }
        }
    }

    fn remind(&mut self, record: &Record, pane: &Pane) {
        self.reminded.retain(|_, at| at.elapsed() < REMINDER_INTERVAL);
        self.reminded.entry(record.recipient.machine.clone()).or_insert_with(|| {
            let (dispatcher, caller) = (self.sender.dispatcher.clone(), record.caller());
            let query = Query::ReplyExpected(pane.id.clone());
            tokio::spawn(async move { dispatcher.query(caller, query).await });
            Instant::now()
        });
    }

    /// Updates what has been seen of a message's pane. `is_busy` says whether any message is being
    /// sent to the pane.
    fn note(
        &mut self,
        record: &Record,
        pane: Option<&Pane>,
        condition: PaneCondition,
        is_busy: bool,
        now: Timestamp,
    ) -> Observation {
        let first = || (Observation::new(condition), Instant::now());
        let (seen, since) = self.observations.entry(record.id.clone()).or_insert_with(first);
        if seen.condition != condition {
            tracing::debug!(id = record.id, ?condition, "a queued message's pane has changed");
        }
        if is_busy || seen.condition != condition {
            *since = Instant::now();
        }
        if condition == PaneCondition::Working || is_busy && !record.is_being_sent() {
            seen.active_at = Some(now);
        }
        if pane.is_some_and(|pane| pane.prompt.is_some() || !pane.accepts_text) {
            seen.dialog_seen_at = Some(now);
        }
        seen.was_refused |= record.is_being_sent();
        seen.was_lost |= condition == PaneCondition::Lost;
        (seen.condition, seen.lasted) = (condition, since.elapsed());
        *seen
    }

    /// Deletes old messages, so that no text is kept for ever, even if no one dismisses a message
    /// or its server is never started again.
    fn delete_old(&self) {
        let (queue, now) = (&self.sender.queue, Timestamp::now());
        let is_old = |record: &Record| match record.progress {
            Progress::Failed { at, .. } => now.since(at) > LONGEST_WAIT,
            _ => now.since(record.scheduled_at) > 2 * LONGEST_WAIT,
        };
        if queue.store.read().is_ok_and(|file| file.replies.iter().any(is_old)) {
            _ = queue.update(|records| records.retain(|record| !is_old(record)));
        }
    }
}

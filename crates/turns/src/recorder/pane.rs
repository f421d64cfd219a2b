//! Records the turns of one pane.

use std::{sync::Arc, time::Duration};

use git::snapshot::Taken;
use model::{Pane, Refusal, Timestamp, Turn, TurnOutcome};
use tokio::{
    sync::{mpsc::UnboundedReceiver, oneshot},
    time::{Instant, sleep_until},
};

use super::{
    Message,
    start::{self, Start},
};
use crate::{
    Turns,
    checkout::{Checkout, Locked},
    receipt::{Subject, no_snapshot},
    record::{Beginning, Ended, Open},
    sweep,
};

/// A reply that has started no turn within this time has started none that can be seen.
const START_TIME: Duration = Duration::from_secs(3);

/// The least time between two snapshots that are taken only in case they are needed. In a large
/// checkout, it is this many times as long as a snapshot takes.
const LOOK_GAP: Duration = Duration::from_secs(2);
const LOOK_GAP_FACTOR: u32 = 20;

/// While a receipt says that tests have passed, the work tree is looked at this often at the least.
const LONGEST_TEST_GAP: Duration = Duration::from_secs(120);

/// After a snapshot has failed, none is tried for this many times as long as it took.
const FAILURE_GAP_FACTOR: u32 = 50;

/// A transcript's times are this close to ours, in milliseconds.
const TRANSCRIPT_SLACK: u64 = 2000;

const UNWATCHED: &str = "Agent Monitor was not watching during part of this turn.";
const MISSED: &str = "Files had changed before the turn's start could be recorded.";
const UNSEEN: &str = "Files changed just after a reply, but the agent was not seen working.";

pub struct Recorder {
    turns: Turns,
    /// The pane as it was when it last had an agent.
    pane: Arc<Pane>,
    /// The pane as it was when the open turn began, which says where that turn is recorded.
    open_in: Option<Arc<Pane>>,
    /// Set while the open turn is only expected, because of a reply. Once the reply has gone out,
    /// this has the time by which the turn must be seen.
    expected: Option<Option<Instant>>,
    /// Before this time, no snapshot is taken in case it is needed.
    next_look: Instant,
    /// When to look whether passed tests are out of date, and how long the wait before that was.
    test_look: Option<(Instant, Duration)>,
    /// Why the last snapshot failed, and until when no other is tried.
    failure: Option<(Refusal, Instant)>,
}

impl Recorder {
    pub fn new(turns: Turns, pane: Arc<Pane>) -> Self {
        let (open_in, expected, test_look, failure) = (None, None, None, None);
        Self { turns, pane, open_in, expected, next_look: Instant::now(), test_look, failure }
    }

    pub async fn run(mut self, mut messages: UnboundedReceiver<Message>) {
        loop {
            let (expiry, test_look) = (self.expected.flatten(), self.test_look.map(|(at, _)| at));
            let or_now = |at: Option<Instant>| at.unwrap_or_else(Instant::now);
            let done = tokio::select! {
                biased;
                message = messages.recv() => match message {
                    Some(message) => self.handle(message).await,
                    None => break,
                },
                () = sleep_until(or_now(expiry)), if expiry.is_some() => {
                    self.end(Timestamp::now(), TurnOutcome::Interrupted).await
                }
                () = sleep_until(or_now(test_look)), if test_look.is_some() => {
                    let gap = self.test_look.map_or(LOOK_GAP, |(_, gap)| LONGEST_TEST_GAP.min(gap * 2));
                    self.test_look = Some((Instant::now() + gap, gap));
                    self.look().await
                }
            };
            if let Err(refusal) = done {
                tracing::warn!(pane = %self.pane.id, "can't record a turn: {}", refusal.error);
            }
        }
        // The pane may have been hidden, so no further snapshot is taken.
        _ = self.abandon().await;
    }

    async fn handle(&mut self, message: Message) -> Result<(), Refusal> {
        let current = self.turns.watcher.pane(&self.pane.id);
        if let Some(pane) =
            current.filter(|now| (&now.uid, &now.job) == (&self.pane.uid, &self.pane.job))
        {
            self.pane = Arc::new(pane);
        }
        match message {
            Message::Found(pane) => {
                self.pane = pane;
                self.find().await
            }
            Message::Typing => self.look().await,
            Message::Look if self.test_look.is_some() => self.look().await,
            Message::Replying(done) => self.expect(done).await,
            Message::Replied { was_sent: true } if self.expected.is_some() => {
                self.expected = Some(Some(Instant::now() + START_TIME));
                Ok(())
            }
            Message::Replied { was_sent: false } if self.expected == Some(None) => {
                self.abandon().await
            }
            Message::Started { pane, earliest } => {
                (self.pane, self.expected) = (pane, None);
                self.begin(earliest).await
            }
            Message::Transcript => self.follow_transcript().await,
            Message::Ended { pane, earliest, at, outcome } => {
                self.pane = pane;
                self.read_transcript().await;
                self.begin(earliest).await?;
                self.follow_transcript().await?;
                // The end of the turn before may be noticed after a reply has opened the next.
                if self.open().await?.is_none_or(|(_, open)| open.began.at <= at) {
                    self.expected = None;
                    self.end(at, outcome).await?;
                }
                Ok(())
            }
            Message::Reread => self.publish().await,
            Message::Settle(done) => Ok(_ = done.send(())),
            Message::Look | Message::Replied { .. } => Ok(()),
        }
    }

    async fn checkout(&self, pane: &Pane) -> Result<Option<Locked>, Refusal> {
        match Checkout::of(self.turns.watcher.config(), pane).await {
            Some(checkout) => checkout.lock().await.map(Some),
            None => Ok(None),
        }
    }

    /// The open turn, and its checkout.
    async fn open(&self) -> Result<Option<(Checkout, Open)>, Refusal> {
        let Some(pane) = &self.open_in else { return Ok(None) };
        let config = self.turns.watcher.config();
        let Some(checkout) = Checkout::of(config, pane).await else { return Ok(None) };
        let open = checkout.records()?.open_in(pane).cloned();
        Ok(open.map(|open| (checkout, open)))
    }

    async fn take(&mut self, checkout: &Locked) -> Result<Taken, Refusal> {
        let started = Instant::now();
        if let Some((refusal, _)) = self.failure.as_ref().filter(|(_, until)| started < *until) {
            return Err(refusal.clone());
        }
        let taken = checkout.take().await.map(|(_, taken)| taken);
        let (now, took) = (Instant::now(), started.elapsed());
        tracing::debug!(pane = %self.pane.id, ?took, ok = taken.is_ok(), "took a snapshot");
        self.next_look = now + LOOK_GAP.max(took * LOOK_GAP_FACTOR).min(LONGEST_TEST_GAP);
        self.failure =
            taken.clone().err().map(|refusal| (refusal, now + took * FAILURE_GAP_FACTOR));
        taken
    }

    async fn read_transcript(&self) {
        _ = self.turns.transcripts.catch_up(&self.pane.id, Duration::MAX).await;
    }

    /// The last turn in the agent's transcript.
    fn transcripts_turn(&self) -> Option<Turn> {
        self.turns.watcher.state().work(&self.pane)?.turn.clone()
    }

    /// Takes a snapshot at rest, unless one has just been taken.
    async fn look(&mut self) -> Result<(), Refusal> {
        if Instant::now() >= self.next_look
            && self.open_in.is_none()
            && let Some(checkout) = self.checkout(&self.pane).await?
            && self.take(&checkout).await.is_ok()
        {
            self.turns.reread_all();
        }
        Ok(())
    }

    /// Takes up an agent that is new to this recorder.
    async fn find(&mut self) -> Result<(), Refusal> {
        self.open_in = Some(self.pane.clone());
        if let Some((checkout, open)) = self.open().await? {
            // An earlier server has left the turn open. Only a transcript shows that it is still
            // the same turn.
            self.read_transcript().await;
            let turn =
                self.transcripts_turn().filter(|turn| turn.started_at == open.began.requested_at);
            if turn.is_none() {
                self.change_open(checkout, |open| open.doubts.push(UNWATCHED.into())).await?;
            }
            self.follow_transcript().await?;
            if !self.pane.status.is_at_work() {
                let end = self.transcripts_turn().and_then(|turn| turn.ended_at);
                self.end(end.unwrap_or_else(Timestamp::now), TurnOutcome::Done).await?;
            }
            return Ok(());
        }
        self.open_in = None;
        if !self.pane.status.is_at_work() {
            self.next_look = Instant::now();
            return self.look().await;
        }
        let (config, snapshot) =
            (self.turns.watcher.config().clone(), self.turns.watcher.snapshot(&self.pane.id));
        let started = disk::look("an agent's process", move || {
            agents::identify::started_at(&config, &*snapshot?)
        });
        self.begin(started.await?.unwrap_or_default()).await
    }

    /// Opens a turn for a reply that is about to be sent.
    async fn expect(&mut self, done: oneshot::Sender<()>) -> Result<(), Refusal> {
        let is_ready = self.open_in.is_none() && !self.pane.status.is_at_work();
        let has_agent =
            self.turns.watcher.pane(&self.pane.id).is_some_and(|now| now.agent.is_some());
        if is_ready
            && has_agent
            && let Some(checkout) = self.checkout(&self.pane).await?
            && let Ok(start) = self.take(&checkout).await
            // If the reply has not waited, the snapshot may already have the turn's edits.
            && done.send(()).is_ok()
        {
            self.expected = Some(None);
            self.add_open(&checkout, start.at, Some(start), Vec::new())?;
        }
        Ok(())
    }

    /// Opens a turn that began at `earliest` or later, unless it is on record already.
    async fn begin(&mut self, mut earliest: Timestamp) -> Result<(), Refusal> {
        if self.open_in.is_some() {
            return Ok(());
        }
        let Some(checkout) = self.checkout(&self.pane).await? else { return Ok(()) };
        // Another server that shares the state folder may have been first.
        let records = checkout.records()?;
        if records.open_in(&self.pane).is_some() {
            self.open_in = Some(self.pane.clone());
            return Ok(());
        }
        let last = records.ended.iter().rfind(|ended| ended.began.pane == self.pane.uid);
        let last_end = last.map(|ended| ended.ended_at).unwrap_or_default();
        if last_end > earliest && !self.pane.status.is_at_work() {
            return Ok(());
        }
        earliest = earliest.max(last_end);
        let (start, doubt) = match self.take(&checkout).await {
            Err(refusal) => (None, Some(no_snapshot(&refusal))),
            Ok(now) => {
                earliest = self.exact_start(earliest, last_end, &now).await;
                match start::find(&checkout, now, earliest).await? {
                    Start::Exact(start) => (Some(start), None),
                    Start::Inexact(start, doubt) => (Some(start), Some(doubt)),
                    // The transcript knows more of what has been missed.
                    Start::Missed(_) if self.transcripts_turn().is_some() => {
                        (None, Some(MISSED.into()))
                    }
                    Start::Missed(start) => (Some(start), Some(MISSED.into())),
                }
            }
        };
        self.add_open(&checkout, earliest, start, Vec::from_iter(doubt))?;
        drop(checkout);
        self.publish().await
    }

    /// If files have changed lately, asks the agent when its turn began.
    async fn exact_start(
        &self,
        earliest: Timestamp,
        last_end: Timestamp,
        now: &Taken,
    ) -> Timestamp {
        let window = last_end.max(Timestamp(earliest.0.saturating_sub(TRANSCRIPT_SLACK)));
        if now.changed_at.latest < window {
            return earliest;
        }
        self.read_transcript().await;
        let session = self
            .turns
            .watcher
            .snapshot(&self.pane.id)
            .and_then(|now| now.evidence.agent_session.clone());
        let times = [
            session.and_then(|session| session.prompted_at),
            self.transcripts_turn().and_then(|turn| turn.started_at),
        ];
        times.into_iter().flatten().filter(|at| *at >= window).min().unwrap_or(earliest)
    }

    fn add_open(
        &mut self,
        checkout: &Locked,
        at: Timestamp,
        start: Option<Taken>,
        doubts: Vec<String>,
    ) -> Result<(), Refusal> {
        let pane = &self.pane;
        let began = Beginning {
            pane: pane.uid.clone(),
            job: pane.job.clone(),
            conversation: pane.conversation.clone(),
            agent: format!("{} in {}", pane.agent_name().unwrap_or(&pane.command), pane.session),
            at,
            requested_at: None,
        };
        checkout.update(|records| {
            records.open.retain(|open| open.began.pane != pane.uid);
            records.open.push(Open { began, start, doubts });
        })?;
        self.open_in = Some(pane.clone());
        Ok(())
    }

    async fn change_open(
        &self,
        checkout: Checkout,
        change: impl FnOnce(&mut Open),
    ) -> Result<(), Refusal> {
        let is_ours = |open: &&mut Open| open.began.pane == self.pane.uid;
        checkout
            .lock()
            .await?
            .update(|records| _ = records.open.iter_mut().find(is_ours).map(change))
    }

    /// Ties the open turn to its request in the transcript. A further request starts a new turn,
    /// although the agent was not seen at rest.
    async fn follow_transcript(&mut self) -> Result<(), Refusal> {
        let requested_at = self.transcripts_turn().and_then(|turn| turn.started_at);
        if let Some(at) = requested_at
            && let Some((checkout, open)) = self.open().await?
        {
            let is_new = checkout.records()?.requested(&self.pane, at).is_none();
            match open.began.requested_at {
                Some(known) if at > known => {
                    self.end(at, TurnOutcome::Done).await?;
                    self.begin(at).await?;
                    return Box::pin(self.follow_transcript()).await;
                }
                None if is_new && at.0 + TRANSCRIPT_SLACK >= open.began.at.0 => {
                    self.change_open(checkout, |open| open.began.requested_at = Some(at)).await?;
                    self.expected = self.expected.filter(|_| !self.pane.status.is_at_work());
                }
                _ => {}
            }
        }
        self.publish().await
    }

    /// Closes the open turn, which ended `at` that time.
    async fn end(&mut self, at: Timestamp, outcome: TurnOutcome) -> Result<(), Refusal> {
        let was_only_expected = self.expected.take().is_some();
        let Some(began_in) = self.open_in.take() else { return Ok(()) };
        let Some(checkout) = self.checkout(&began_in).await? else { return self.publish().await };
        let Some(mut open) = checkout.records()?.open_in(&began_in).cloned() else {
            // Another server has closed the turn.
            return self.publish().await;
        };
        let (pane, records, turn) = (&*self.pane, checkout.records()?, self.transcripts_turn());
        if git::root(pane.path.as_ref()).await?.as_ref() != Some(&checkout.root) {
            // The agent has moved to another checkout, so the snapshot says nothing of its work.
            checkout.update(|records| records.open.retain(|open| open.began.pane != pane.uid))?;
            drop(checkout);
            self.next_look = Instant::now();
            return self.look().await;
        }
        // An agent goes on with its last request when a task in the background has ended.
        let goes_on = |turn: &&Turn| {
            open.began.requested_at.is_none()
                && turn.ended_at.is_none_or(|end| end >= open.began.at)
        };
        let continues = turn
            .as_ref()
            .filter(goes_on)
            .and_then(|turn| records.requested(pane, turn.started_at?));
        let continues = continues.filter(|earlier| earlier.trees.is_some() && open.start.is_some());
        let is_request = open.began.requested_at.is_some() || continues.is_some();
        if was_only_expected && !is_request {
            open.doubts.push(UNSEEN.into());
        }
        let watcher = &self.turns.watcher;
        let subject = Subject {
            watcher,
            checkout: &checkout,
            pane,
            open: &open,
            ended_at: Some(at),
            continues,
        };
        let (mut receipt, trees) = subject.receipt().await;

        let has_changes = trees.as_ref().is_some_and(|trees| trees.before != trees.after);
        // An agent also counts as working while it starts, or shows a menu.
        let is_turn = is_request || turn.is_none() && outcome != TurnOutcome::Interrupted;
        let mut began = continues.map_or(&open.began, |earlier| &earlier.began).clone();
        began.conversation = began
            .conversation
            .filter(|_| pane.conversation.is_none())
            .or(pane.conversation.clone());
        let id = continues
            .map_or_else(|| git::digest((&began.pane, began.at, at)), |earlier| earlier.id.clone());
        let ended = (has_changes || is_turn).then_some(Ended {
            id,
            began,
            ended_at: at,
            used_at: at,
            trees,
            has_changes,
        });
        if let Some(ended) = &ended {
            let request = turn
                .filter(|turn| turn.started_at == ended.began.requested_at)
                .map(|turn| turn.request);
            receipt.turn.request = request.unwrap_or_default();
            receipt.turn.id = ended.trees.as_ref().map(|_| ended.id.clone());
            (receipt.turn.started_at, receipt.turn.ended_at) = (Some(ended.began.at), Some(at));
            checkout.receipt(&ended.id).update(|stored| *stored = receipt)?;
        }
        checkout.update(|records| {
            records.open.retain(|open| open.began.pane != pane.uid);
            records.ended.retain(|old| ended.as_ref().is_none_or(|new| new.id != old.id));
            records.ended.extend(ended);
        })?;
        drop(checkout);
        let published = self.publish().await;
        self.turns.reread_all();
        if has_changes {
            tokio::spawn(sweep::keep_within_size(self.turns.watcher.clone()));
        }
        published
    }

    /// Forgets the open turn, without another snapshot.
    async fn abandon(&mut self) -> Result<(), Refusal> {
        let open = self.open().await;
        (self.open_in, self.expected) = (None, None);
        let Some((checkout, _)) = open? else { return Ok(()) };
        checkout
            .lock()
            .await?
            .update(|records| records.open.retain(|open| open.began.pane != self.pane.uid))
    }

    /// Lays the last turn's receipt over the pane.
    async fn publish(&mut self) -> Result<(), Refusal> {
        let is_in_turn = self.open_in.is_some() && self.expected.is_none();
        let recorded = self.turns.recorded(&self.pane, is_in_turn).await?;
        self.turns.watcher.annotate(&self.pane, |annotations| annotations.recorded = recorded);
        let shown = self.turns.watcher.pane(&self.pane.id).and_then(|pane| pane.last_turn);
        let mut tests = shown.iter().flat_map(|turn| &turn.tests);
        let has_passed = !is_in_turn && tests.any(|run| run.passed == Some(true) && !run.outdated);
        let first = (Instant::now() + LOOK_GAP, LOOK_GAP);
        self.test_look = has_passed.then(|| self.test_look.unwrap_or(first));
        Ok(())
    }
}

//! Records the turns of one pane.

use std::{path::PathBuf, sync::Arc, time::Duration};

use git::snapshot::Taken;
use model::{JobId, Pane, Refusal, Timestamp, Turn, TurnOutcome};
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep_until},
};

use super::Message;
use crate::{
    Turns,
    checkout::{Checkout, Locked},
    record::Open,
};

/// A reply that has started no turn within this time has started none that can be seen.
const START_TIME: Duration = Duration::from_secs(3);

/// An agent that is started with a request takes it up within this time.
const START_UP_TIME: Duration = Duration::from_secs(5);

/// The least time between two snapshots that are taken only in case they are needed. In a large
/// checkout, it is this many times as long as a snapshot takes.
const LOOK_GAP: Duration = Duration::from_secs(2);
const LOOK_GAP_FACTOR: u32 = 20;

/// While a receipt says that tests have passed, the work tree is looked at this often at the least.
const LONGEST_TEST_GAP: Duration = Duration::from_secs(120);

/// After a snapshot has failed, none is tried for this many times as long as it took.
const FAILURE_GAP_FACTOR: u32 = 50;

const PANE_GONE: &str = "The pane closed during this turn.";

/// A transcript's times are this close to ours, in milliseconds.
pub const TRANSCRIPT_SLACK: u64 = 2000;

pub struct Recorder {
    pub(super) turns: Turns,
    /// The pane as it was when it last had an agent.
    pub(super) pane: Arc<Pane>,
    pub(super) open_in: Option<OpenIn>,
    /// Set while the open turn goes on although the agent is not seen working.
    pub(super) wait: Option<Wait>,
    /// Whether the open turn may be only the agent's start-up, which counts as working.
    pub(super) may_be_start_up: bool,
    /// Before this time, no snapshot is taken in case it is needed.
    next_look: Instant,
    /// When to look whether passed tests are out of date, and how long the wait before that was.
    test_look: Option<(Instant, Duration)>,
    /// Why the last snapshot failed, and until when no other is tried.
    failure: Option<(Refusal, Instant)>,
}

/// Where the open turn is recorded. The pane's folder may have changed since, or lost its `.git`.
pub struct OpenIn {
    pub root: PathBuf,
    pub job: JobId,
}

/// What an open turn waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// The reply that is to start the turn is being typed.
    Reply,
    /// The reply has gone out, and the turn must be seen by this time.
    Start(Instant),
    /// The agent has come to rest, and its subagents work on.
    Subagents { since: Instant, next_check: Instant },
}

impl Recorder {
    pub fn new(turns: Turns, pane: Arc<Pane>) -> Self {
        let (open_in, wait, test_look, failure) = (None, None, None, None);
        Self {
            turns,
            pane,
            open_in,
            wait,
            may_be_start_up: false,
            next_look: Instant::now(),
            test_look,
            failure,
        }
    }

    pub async fn run(mut self, mut messages: UnboundedReceiver<Message>) {
        loop {
            let expiry = self.wait.and_then(|wait| match wait {
                Wait::Reply => None,
                Wait::Start(at) | Wait::Subagents { next_check: at, .. } => Some(at),
            });
            let test_look = self.test_look.map(|(at, _)| at);
            let or_now = |at: Option<Instant>| at.unwrap_or_else(Instant::now);
            let done = tokio::select! {
                biased;
                message = messages.recv() => match message {
                    Some(message) => self.handle(message).await,
                    None => break,
                },
                () = sleep_until(or_now(expiry)), if expiry.is_some() => {
                    self.read_transcript().await;
                    self.come_to_rest(Timestamp::now(), TurnOutcome::Interrupted).await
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
        _ = self.give_up(PANE_GONE.into()).await;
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
            Message::Replied { was_sent: true } if self.wait == Some(Wait::Reply) => {
                self.wait = Some(Wait::Start(Instant::now() + START_TIME));
                Ok(())
            }
            Message::Replied { was_sent: false } if self.wait == Some(Wait::Reply) => {
                self.abandon().await
            }
            Message::Started { pane, earliest } => {
                (self.pane, self.wait) = (pane, None);
                self.begin(earliest).await
            }
            Message::Transcript => self.follow_transcript().await,
            Message::Ended { pane, earliest, at, outcome } => {
                self.pane = pane;
                self.read_transcript().await;
                self.begin(earliest).await?;
                self.follow_transcript().await?;
                // The end of the turn before may be noticed after a reply has opened the next.
                if self.open()?.is_none_or(|(_, open)| open.began.at <= at) {
                    self.wait = None;
                    self.come_to_rest(at, outcome).await?;
                }
                Ok(())
            }
            Message::Reread => self.publish().await,
            Message::Settle(done) => Ok(_ = done.send(())),
            Message::Look | Message::Replied { .. } => Ok(()),
        }
    }

    pub(super) async fn checkout(&self) -> Result<Option<Locked>, Refusal> {
        match Checkout::of(self.turns.watcher.config(), &self.pane).await {
            Some(checkout) => checkout.lock().await.map(Some),
            None => Ok(None),
        }
    }

    /// The open turn, and its checkout.
    pub(super) fn open(&self) -> Result<Option<(Checkout, Open)>, Refusal> {
        let Some(OpenIn { root, job }) = &self.open_in else { return Ok(None) };
        let checkout = Checkout::at(self.turns.watcher.config(), root);
        let is_ours = |open: &&Open| open.began.pane == self.pane.uid && open.began.job == *job;
        let open = checkout.records()?.open.iter().find(is_ours).cloned();
        Ok(open.map(|open| (checkout, open)))
    }

    pub(super) async fn take(&mut self, checkout: &Locked) -> Result<Taken, Refusal> {
        let started = Instant::now();
        if let Some((refusal, _)) = self.failure.as_ref().filter(|(_, until)| started < *until) {
            return Err(refusal.clone());
        }
        let taken = checkout.take().await.map(|(_, taken)| taken);
        let (now, took) = (Instant::now(), started.elapsed());
        self.next_look = now + LOOK_GAP.max(took * LOOK_GAP_FACTOR).min(LONGEST_TEST_GAP);
        self.failure =
            taken.clone().err().map(|refusal| (refusal, now + took * FAILURE_GAP_FACTOR));
        taken
    }

    pub(super) async fn read_transcript(&self) {
        _ = self.turns.transcripts.catch_up(&self.pane.id, Duration::MAX).await;
    }

    /// The last turn in the agent's transcript.
    pub(super) fn transcripts_turn(&self) -> Option<Turn> {
        self.turns.watcher.state().work(&self.pane)?.turn.clone()
    }

    /// Whether the open turn has only been asked for, and has not been seen.
    pub(super) fn is_only_expected(&self) -> bool {
        matches!(self.wait, Some(Wait::Reply | Wait::Start(_)))
    }

    /// Takes a snapshot at rest, however recent the last one is.
    pub(super) async fn look_now(&mut self) -> Result<(), Refusal> {
        self.next_look = Instant::now();
        self.look().await
    }

    /// Takes a snapshot at rest, unless one has just been taken.
    async fn look(&mut self) -> Result<(), Refusal> {
        if Instant::now() >= self.next_look
            && self.open_in.is_none()
            && let Some(checkout) = self.checkout().await?
            && self.take(&checkout).await.is_ok()
        {
            self.turns.note_change();
        }
        Ok(())
    }

    pub(super) async fn change_open(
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
    pub(super) async fn follow_transcript(&mut self) -> Result<(), Refusal> {
        let requested_at = self.transcripts_turn().and_then(|turn| turn.started_at);
        if let Some(at) = requested_at
            && let Some((checkout, open)) = self.open()?
        {
            let is_new = checkout.records()?.requested(&self.pane, at).is_none();
            match open.began.requested_at {
                Some(known) if at > known => {
                    self.end(at, TurnOutcome::Done).await?;
                    self.begin(at).await?;
                    return Box::pin(self.follow_transcript()).await;
                }
                // A dialog has held the agent up, and files may have changed meanwhile.
                None if is_new
                    && self.may_be_start_up
                    && at.since(open.began.at) > START_UP_TIME =>
                {
                    self.abandon().await?;
                    self.begin(at).await?;
                    return Box::pin(self.follow_transcript()).await;
                }
                None if is_new && at.0 + TRANSCRIPT_SLACK >= open.began.at.0 => {
                    self.change_open(checkout, |open| open.began.requested_at = Some(at)).await?;
                    self.may_be_start_up = false;
                    self.wait.take_if(|_| self.pane.status.is_at_work());
                }
                _ => {}
            }
        }
        self.publish().await
    }

    /// Lays the last turn's receipt over the pane.
    pub(super) async fn publish(&mut self) -> Result<(), Refusal> {
        let is_in_turn = self.open_in.is_some() && !self.is_only_expected();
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

//! Opens a turn: before a reply, once the agent is seen working, or when the agent is first found.

use git::snapshot::Taken;
use model::{Refusal, Status, Timestamp, TurnOutcome};
use tokio::sync::oneshot;

use super::{
    late_start::{self, Start},
    pane::{OpenIn, Recorder, TRANSCRIPT_SLACK, Wait},
};
use crate::{
    checkout::{Checkout, Locked},
    receipt::no_snapshot,
    record::{Beginning, Open},
};

const UNWATCHED: &str = "Agent Monitor was not watching during part of this turn.";
const MISSED: &str = "Files had changed before the turn's start could be recorded.";

/// A process's start time is given this many milliseconds early, or rounded down to them.
const START_ROUNDING: u64 = 1000;

impl Recorder {
    /// Takes up an agent that is new to this recorder.
    pub(super) async fn find(&mut self) -> Result<(), Refusal> {
        let checkout = Checkout::of(self.turns.watcher.config(), &self.pane).await;
        let records = checkout.as_ref().map(Checkout::records).transpose()?.unwrap_or_default();
        let open = records.open.iter().find(|open| open.began.pane == self.pane.uid);
        if let Some((checkout, open)) = checkout.zip(open) {
            self.open_in =
                Some(OpenIn { root: checkout.root.clone(), job: open.began.job.clone() });
            // An earlier server has left the turn open. Only a transcript shows that it is still
            // the same turn.
            self.read_transcript().await;
            let turn =
                self.transcripts_turn().filter(|turn| turn.started_at == open.began.requested_at);
            let has_exited = open.began.job != self.pane.job;
            if turn.is_none() || has_exited {
                self.change_open(checkout, |open| open.doubts.push(UNWATCHED.into())).await?;
            }
            if has_exited {
                self.end(Timestamp::now(), TurnOutcome::Interrupted).await?;
                return Box::pin(self.find()).await;
            }
            self.follow_transcript().await?;
            if !self.pane.status.is_at_work() {
                let end = self.transcripts_turn().and_then(|turn| turn.ended_at);
                self.come_to_rest(end.unwrap_or_else(Timestamp::now), TurnOutcome::Done).await?;
            }
            return Ok(());
        }
        if self.pane.agent.is_none() || !self.pane.status.is_at_work() {
            return self.look_now().await;
        }
        let may_be_start_up = self.is_starting() || self.pane.status == Status::Waiting;
        let (config, snapshot) =
            (self.turns.watcher.config().clone(), self.turns.watcher.snapshot(&self.pane.id));
        let started = disk::look("an agent's process", move || {
            agents::identify::started_at(&config, &*snapshot?)
        });
        let started =
            started.await?.map(|at| Timestamp(at.0 + START_ROUNDING).min(Timestamp::now()));
        self.begin(started.unwrap_or_default()).await?;
        self.may_be_start_up = may_be_start_up && self.open_in.is_some();
        Ok(())
    }

    /// Whether the agent is running, but neither its screen nor its reports show any work.
    fn is_starting(&self) -> bool {
        let now = self.turns.watcher.snapshot(&self.pane.id);
        now.is_some_and(|now| now.pane.status == Status::Running && now.verdict.is_unrecognized)
    }

    /// Opens a turn for a reply that is about to be sent.
    pub(super) async fn expect(&mut self, done: oneshot::Sender<()>) -> Result<(), Refusal> {
        let is_starting = self.may_be_start_up && self.is_starting();
        let is_at_rest = is_starting || !self.pane.status.is_at_work();
        if is_starting || is_at_rest && self.wait.is_some_and(|wait| wait != Wait::Reply) {
            self.read_transcript().await;
            self.follow_transcript().await?;
            self.end(Timestamp::now(), TurnOutcome::Interrupted).await?;
        }
        let is_ready = self.open_in.is_none() && is_at_rest;
        let has_agent =
            self.turns.watcher.pane(&self.pane.id).is_some_and(|now| now.agent.is_some());
        if is_ready
            && has_agent
            && let Some(checkout) = self.checkout().await?
            && let Ok(start) = self.take(&checkout).await
            // If the reply has not waited, the snapshot may already have the turn's edits.
            && done.send(()).is_ok()
        {
            self.wait = Some(Wait::Reply);
            self.add_open(&checkout, start.at, Some(start), Vec::new())?;
        }
        Ok(())
    }

    /// Opens a turn that began at `earliest` or later, unless it is on record already.
    pub(super) async fn begin(&mut self, mut earliest: Timestamp) -> Result<(), Refusal> {
        if self.open_in.is_some() {
            return Ok(());
        }
        let Some(checkout) = self.checkout().await? else { return Ok(()) };
        // Another server that shares the state folder may have been first.
        let records = checkout.records()?;
        if records.open_in(&self.pane).is_some() {
            self.open_in = Some(OpenIn { root: checkout.root.clone(), job: self.pane.job.clone() });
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
                match late_start::find(&checkout, now, earliest).await? {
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
        let state = self.turns.watcher.state().clone();
        checkout.update(|records| {
            records.open.retain(|open| open.began.pane != pane.uid);
            for other in &mut records.open {
                let is_gone = !state.all().any(|pane| other.began.is_of_job(pane));
                other.gone_by = other.gone_by.or(Some(at)).filter(|_| is_gone);
            }
            records.open.push(Open { began, start, doubts, gone_by: None });
        })?;
        self.open_in = Some(OpenIn { root: checkout.root.clone(), job: pane.job.clone() });
        Ok(())
    }
}

//! Closes a turn, and stores its receipt.

use std::{path::Path, time::Duration};

use model::{Refusal, SubagentStatus, Timestamp, Turn, TurnOutcome};
use tokio::time::Instant;

use super::pane::{Recorder, Wait};
use crate::{
    receipt::{Subject, no_snapshot},
    record::{Ended, Open},
};

/// A subagent's end shows on no screen, so the transcripts are read this often.
const SUBAGENT_CHECK: Duration = Duration::from_millis(700);

/// How long a turn stays open for its subagents.
const SUBAGENT_TIME: Duration = Duration::from_secs(3600);

const UNSEEN: &str = "Files changed just after a reply, but the agent was not seen working.";
const STARTING: &str = "These files changed while the agent was starting, perhaps in no turn.";
const MOVED: &str = "The agent left this checkout during the turn.";
const CUT_SHORT: &str = "A subagent was still working when this turn was recorded.";

impl Recorder {
    /// Ends the open turn, unless a subagent is still at work on it.
    pub(super) async fn come_to_rest(
        &mut self,
        at: Timestamp,
        outcome: TurnOutcome,
    ) -> Result<(), Refusal> {
        let since = match self.wait {
            Some(Wait::Subagents { since, .. }) => since,
            _ => Instant::now(),
        };
        if self.open_in.is_some() && self.has_running_subagent() && since.elapsed() < SUBAGENT_TIME
        {
            self.wait =
                Some(Wait::Subagents { since, next_check: Instant::now() + SUBAGENT_CHECK });
            return Ok(());
        }
        self.end(at, outcome).await
    }

    fn has_running_subagent(&self) -> bool {
        let state = self.turns.watcher.state();
        let now = state.pane(&self.pane.id).filter(|now| now.job == self.pane.job);
        let mut subagents =
            now.and_then(|now| state.work(now)).into_iter().flat_map(|work| &work.inside.subagents);
        subagents.any(|subagent| subagent.status == SubagentStatus::Running)
    }

    /// Closes the open turn, which ended `at` that time.
    pub(super) async fn end(&mut self, at: Timestamp, outcome: TurnOutcome) -> Result<(), Refusal> {
        let was_open = self.open_in.is_some();
        if let Err(refusal) = self.record(at, outcome).await {
            self.give_up(no_snapshot(&refusal)).await?;
        }
        self.abandon().await?;
        if was_open {
            self.turns.note_change();
            self.publish().await?;
        }
        Ok(())
    }

    /// Puts the open turn among the ended ones, if it was a turn.
    async fn record(&mut self, at: Timestamp, outcome: TurnOutcome) -> Result<(), Refusal> {
        let (was_only_expected, may_be_start_up) = (self.is_only_expected(), self.may_be_start_up);
        let Some((checkout, _)) = self.open()? else { return Ok(()) };
        let checkout = checkout.lock().await?;
        // Another server may have closed the turn.
        let Some((_, mut open)) = self.open()? else { return Ok(()) };
        let (pane, records, turn) = (&*self.pane, checkout.records()?, self.transcripts_turn());
        let is_still_here =
            self.turns.watcher.pane(&pane.id).is_some_and(|now| now.job == pane.job);
        let was_start_up = may_be_start_up && is_still_here && outcome == TurnOutcome::Interrupted;
        // If the agent has moved to another checkout, the snapshot says nothing of its work.
        let folder = Path::new(&pane.path);
        let root = git::root(folder).await?;
        let has_moved =
            root.map_or(!folder.starts_with(&checkout.root), |root| root != checkout.root);
        // A transcript would have shown a request.
        if has_moved || was_start_up && pane.conversation.is_some() {
            drop(checkout);
            self.give_up(MOVED.into()).await?;
            return self.look_now().await;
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
        open.doubts.extend(was_start_up.then(|| STARTING.into()));
        open.doubts.extend(self.has_running_subagent().then(|| CUT_SHORT.into()));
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
            self.turns.requests.add(&ended.id, request.unwrap_or_default());
            receipt.turn.id = ended.trees.as_ref().map(|_| ended.id.clone());
            (receipt.turn.started_at, receipt.turn.ended_at) = (Some(ended.began.at), Some(at));
            checkout.receipt(&ended.id).update(|stored| *stored = receipt)?;
        }
        checkout.update(|records| {
            records.open.retain(|open| open.began.pane != pane.uid);
            records.ended.retain(|old| ended.as_ref().is_none_or(|new| new.id != old.id));
            records.ended.extend(ended);
        })
    }

    /// Closes the open turn without another snapshot. It stays on record, because its edits may be
    /// among the files of another agent's turn.
    pub(super) async fn give_up(&mut self, why: String) -> Result<(), Refusal> {
        let was_seen = !self.is_only_expected() && !self.may_be_start_up;
        if let Some((checkout, Open { began, .. })) = self.open()?.filter(|_| was_seen) {
            let (checkout, at) = (checkout.lock().await?, Timestamp::now());
            let id = git::digest((&began.pane, began.at, at));
            checkout.receipt(&id).update(|receipt| receipt.turn.notes = vec![why])?;
            let ended =
                Ended { id, began, ended_at: at, used_at: at, trees: None, has_changes: false };
            checkout.update(|records| records.ended.push(ended))?;
        }
        self.abandon().await
    }

    /// Forgets the open turn, which was none or is on record.
    pub(super) async fn abandon(&mut self) -> Result<(), Refusal> {
        let open = self.open();
        (self.open_in, self.wait, self.may_be_start_up) = (None, None, false);
        let Some((checkout, _)) = open? else { return Ok(()) };
        checkout
            .lock()
            .await?
            .update(|records| records.open.retain(|open| open.began.pane != self.pane.uid))
    }
}

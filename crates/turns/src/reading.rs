//! Finds the record of a turn, for its receipt and its list of changes.

use git::changes::{Guess, Turn as GitTurn};
use model::{
    Accuracy, Changes, Code, Direction, ListedTurn, Message, Pane, Refusal, Timestamp, TurnHeading,
};
use watch::{RecordedTurn, redact};

use crate::{
    Turns,
    checkout::Checkout,
    receipt::Subject,
    record::{Ended, Records},
    wording::names,
};

const LISTED_TURNS: usize = 50;

/// For a larger turn, both Undo and Redo are offered without a look at its files.
const SURVEYED_FILES: usize = 500;

const PARTIAL: &str = "This turn has no snapshots. The files are those that its transcript \
    names, compared with the last commit before the turn.";

/// A turn whose changes can be listed.
#[derive(Default)]
pub struct FoundTurn {
    /// `None` if nothing is known of the turn.
    pub changes: Option<GitTurn>,
    pub listed: Option<ListedTurn>,
}

impl Turns {
    /// What the records say of the last turn of the agent in `pane`.
    pub(crate) async fn recorded(
        &self,
        pane: &Pane,
        is_in_turn: bool,
    ) -> Result<Option<RecordedTurn>, Refusal> {
        let Some(checkout) = Checkout::of(self.watcher.config(), pane).await else {
            return Ok(None);
        };
        let records = checkout.records()?;
        let last =
            self.last(&records, pane).filter(|last| last.began.is_of_agent(pane) && !is_in_turn);
        let changed_at = records.recent.last().map(|taken| taken.changed_at.earliest);
        let mut recorded = match last {
            Some(last) => self.receipt_of(&checkout, last)?,
            None => RecordedTurn::default(),
        };
        (recorded.job, recorded.requested_at) = (pane.job.clone(), self.requested_at(pane));
        Ok(Some(RecordedTurn { changed_at: changed_at.unwrap_or_default(), ..recorded }))
    }

    fn receipt_of(&self, checkout: &Checkout, ended: &Ended) -> Result<RecordedTurn, Refusal> {
        let receipt = checkout.receipt(&ended.id).read()?;
        let (mut turn, secrets) = (receipt.turn.clone(), self.watcher.secrets());
        turn.notes.iter_mut().for_each(|text| redact::text(text, &secrets));
        Ok(RecordedTurn {
            turn: Some(turn),
            changed_at: receipt.changed_at,
            ..RecordedTurn::default()
        })
    }

    /// The start of the last turn in the agent's transcript.
    fn requested_at(&self, pane: &Pane) -> Option<Timestamp> {
        self.watcher.state().work(pane)?.turn.as_ref()?.started_at
    }

    /// The record of the pane's last turn, if that turn has one.
    pub(crate) fn last<'a>(&self, records: &'a Records, pane: &Pane) -> Option<&'a Ended> {
        match self.requested_at(pane) {
            Some(requested_at) => records.requested(pane, requested_at),
            // After `/clear`, the pane has no last turn.
            None => records.ended_of(pane).next_back().filter(|last| {
                pane.agent.is_none() || last.began.conversation == pane.conversation
            }),
        }
    }

    /// Lays each turn's record over the receipt that the transcript gives it.
    pub async fn complete_receipts(&self, pane: &Pane, messages: &mut [Message]) {
        let Some(checkout) = Checkout::of(self.watcher.config(), pane).await else { return };
        let records = checkout.records().unwrap_or_default();
        for turn in messages.iter_mut().flat_map(|message| &mut message.previous_turn) {
            let ended = turn.started_at.and_then(|at| records.requested(pane, at));
            if let Some(Ok(recorded)) = ended.map(|ended| self.receipt_of(&checkout, ended)) {
                recorded.complete(turn);
            }
        }
    }

    /// The turn with this `id`, or else the pane's last turn, which may be under way.
    pub async fn find(&self, pane: &Pane, id: Option<&str>) -> Result<FoundTurn, Refusal> {
        let Some(checkout) = Checkout::of(self.watcher.config(), pane).await else {
            return id.map_or(Ok(self.guess(pane)), |_| Err(no_such_turn()));
        };
        let records = checkout.records()?;
        if id.is_none() && records.open_in(pane).is_some() {
            return self.under_way(checkout, pane).await;
        }
        let ended = match id {
            Some(id) => {
                Some(records.ended_of(pane).find(|ended| ended.id == id).ok_or_else(no_such_turn)?)
            }
            None => self.last(&records, pane),
        };
        let Some((ended, trees)) = ended.and_then(|ended| Some((ended, ended.trees.clone()?)))
        else {
            return Ok(self.guess(pane));
        };
        let turn = self.receipt_of(&checkout, ended)?.turn.unwrap_or_default();
        let later = records.ended_of(pane).skip_while(|other| other.id != ended.id).skip(1);
        let listed = ListedTurn {
            later_turns: later.filter(|later| later.has_changes).count(),
            can_undo: ended.has_changes,
            can_redo: ended.has_changes,
            ..ListedTurn::of(&turn)
        };
        Ok(FoundTurn {
            changes: Some(GitTurn::Recorded(checkout.snapshots, trees.into())),
            listed: Some(listed),
        })
    }

    async fn under_way(&self, checkout: Checkout, pane: &Pane) -> Result<FoundTurn, Refusal> {
        let checkout = checkout.lock().await?;
        let Some(open) = checkout.records()?.open_in(pane).cloned() else {
            drop(checkout);
            return Box::pin(self.find(pane, None)).await;
        };
        let subject = Subject {
            watcher: &self.watcher,
            checkout: &checkout,
            pane,
            open: &open,
            ended_at: None,
            continues: None,
        };
        let (mut receipt, Some(trees)) = subject.receipt().await else {
            return Ok(self.guess(pane));
        };
        self.has_grown.notify_one();
        receipt.turn.notes.iter_mut().for_each(|note| redact::text(note, &self.watcher.secrets()));
        Ok(FoundTurn {
            changes: Some(GitTurn::Recorded(checkout.snapshots.clone(), trees.into())),
            listed: Some(ListedTurn { is_under_way: true, ..ListedTurn::of(&receipt.turn) }),
        })
    }

    /// What the transcript says of the last turn.
    fn guess(&self, pane: &Pane) -> FoundTurn {
        let Some(turn) = self.watcher.pane(&pane.id).and_then(|pane| pane.last_turn) else {
            return FoundTurn::default();
        };
        let guess = Guess {
            started_at: turn.started_at.unwrap_or_else(Timestamp::now),
            files: turn.files.iter().map(|file| file.path.clone().into()).collect(),
            committed: turn.committed,
        };
        let listed = ListedTurn {
            accuracy: Accuracy::Partial,
            notes: turn.notes.into_iter().chain([PARTIAL.to_owned()]).collect(),
            is_under_way: pane.status.is_at_work(),
            ..ListedTurn::default()
        };
        FoundTurn { changes: Some(GitTurn::Guessed(guess)), listed: Some(listed) }
    }

    /// Completes the list of the turn that was `found`: its version, what can be undone, and the
    /// pane's other turns.
    pub async fn describe(
        &self,
        pane: &Pane,
        found: FoundTurn,
        changes: &mut Changes,
    ) -> Result<(), Refusal> {
        changes.turn = found.listed;
        let Some(checkout) = Checkout::of(self.watcher.config(), pane).await else { return Ok(()) };
        let records = checkout.records()?;
        for ended in
            records.ended_of(pane).rev().filter(|ended| ended.has_changes).take(LISTED_TURNS)
        {
            let turn = self.receipt_of(&checkout, ended)?.turn.unwrap_or_default();
            let (id, summary) = (ended.id.clone(), turn.summary());
            let files = turn.files.iter().filter_map(|file| file.path.rsplit('/').next());
            let title = self.requests.of(&id).unwrap_or_else(|| names(files));
            changes.turns.push(TurnHeading { id, title, summary, ended_at: ended.ended_at });
        }
        let (Some(listed), Some(GitTurn::Recorded(snapshots, trees))) =
            (&mut changes.turn, found.changes)
        else {
            return Ok(());
        };
        if let Some(id) = &listed.id {
            changes.version += &format!(".{id}.{}", crate::undo::turns_version(&records, pane));
        }
        if listed.can_undo && changes.total <= SURVEYED_FILES {
            let survey = snapshots.survey(&[&trees], None).await?;
            listed.can_redo = !survey.plan(Direction::Redo).await?.steps.is_empty();
            listed.can_undo = !survey.plan(Direction::Undo).await?.steps.is_empty();
        }
        Ok(())
    }
}

pub fn no_such_turn() -> Refusal {
    Code::NotFound.because("this pane has no snapshots of that turn; they may have expired")
}

//! Works out what a turn changed, between its start and a snapshot of now.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use git::{
    changes::{Turn as GitTurn, within},
    snapshot::{Differences, FileState, Omission, TurnTrees, chained},
};
use model::{Accuracy, ChangedFile, EditedFile, Pane, Refusal, Timestamp, Turn};
use serde::{Deserialize, Serialize};
use store::Stored;
use watch::{State, Watcher};

use crate::{
    checkout::Locked,
    record::{Ended, Open, Records},
    wording::{names, omissions},
};

/// A receipt is sent along with its pane, so its list is bounded.
const LISTED_FILES: usize = 500;

/// What a turn changed, in words and numbers.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// Has only the fields that come from snapshots.
    pub turn: Turn,
    /// When the work tree last changed before the turn's end.
    pub changed_at: Timestamp,
    /// The files that the agent's edit tools changed, relative to the checkout.
    pub edited: BTreeSet<PathBuf>,
    /// The files outside the checkout that its edit tools changed.
    pub outside: BTreeSet<PathBuf>,
}

impl Stored for Receipt {
    const FILE: &str = "receipt.json";
    const VERSION: u32 = 1;
}

/// The turn whose changes are wanted.
pub struct Subject<'a> {
    pub watcher: &'a Watcher,
    pub checkout: &'a Locked,
    pub pane: &'a Pane,
    pub open: &'a Open,
    /// `None` while the turn is under way.
    pub ended_at: Option<Timestamp>,
    /// The earlier part of the same turn, if the agent has come to rest in between.
    pub continues: Option<&'a Ended>,
}

impl Subject<'_> {
    /// Takes a snapshot, and compares it with the turn's start. There are no trees if either
    /// snapshot is missing, and the receipt then says why.
    pub async fn receipt(&self) -> (Receipt, Option<TurnTrees>) {
        let state = self.watcher.state().clone();
        let (edited, outside) = self.edited_by(&state, self.pane).await;
        let mut receipt = Receipt { edited, outside, ..Receipt::default() };
        receipt.turn.notes.clone_from(&self.open.doubts);
        let trees = self.compare(&state, &mut receipt).await.unwrap_or_else(|refusal| {
            receipt.turn.notes = vec![no_snapshot(&refusal)];
            None
        });
        (receipt, trees)
    }

    async fn compare(
        &self,
        state: &State,
        receipt: &mut Receipt,
    ) -> Result<Option<TurnTrees>, Refusal> {
        let (Some(start), snapshots) = (&self.open.start, &self.checkout.snapshots) else {
            return Ok(None);
        };
        let (repository, end) = self.checkout.take().await?;
        let mut changes = snapshots.changes_between(&repository, start, &end).await?;
        let mut doubts = std::mem::take(&mut receipt.turn.notes);
        if let Some(ended_at) = self.ended_at {
            doubts.extend(self.drop_later_changes(&mut changes, ended_at, &receipt.edited).await?);
        }
        let mut remarks = Vec::new();
        if let Some((others, theirs)) = self.others(state, &*self.checkout.records()?).await {
            let (sentence, is_clear) = share_out(&mut changes, &others, &receipt.edited, &theirs);
            if is_clear { &mut remarks } else { &mut doubts }.push(sentence);
        }
        if let Some((earlier, trees)) =
            self.continues.and_then(|one| Some((one, one.trees.as_ref()?)))
        {
            let first = self.checkout.receipt(&earlier.id).read()?;
            let has_gap;
            (changes, has_gap) =
                chained(snapshots.differences(&trees.before, &trees.after).await?, changes);
            doubts
                .extend(has_gap.then(|| "A file was changed during a pause in this turn.".into()));
            let is_exact = first.turn.accuracy == Accuracy::Exact;
            if is_exact { &mut remarks } else { &mut doubts }.extend_from_slice(&first.turn.notes);
            receipt.edited.extend(first.edited.iter().cloned());
        }
        // Only the transcript shows that a file in a submodule has changed.
        for inner in snapshots.inner_repositories(&end.snapshot)? {
            if receipt.edited.iter().any(|path| path.starts_with(&inner)) {
                changes.insert(
                    inner,
                    [0, 1].map(|side| FileState::Omitted(Omission::Repository, side)),
                );
            }
        }

        let earlier = self.continues.and_then(|earlier| earlier.trees.as_ref());
        let trees = snapshots.keep(&mut changes, [start, &end], earlier).await?;
        let committed = trees.heads[0] != trees.heads[1];
        let files = match changes.is_empty() {
            true => Vec::new(),
            false => {
                repository
                    .files_of(GitTurn::Recorded(snapshots.clone(), trees.clone().into()))
                    .await?
            }
        };
        let accuracy = if doubts.is_empty() { Accuracy::Exact } else { Accuracy::Inexact };
        let notes = model::distinct(doubts.into_iter().chain(remarks).chain(omissions(&changes)));
        receipt.turn = Turn { accuracy, notes, committed, ..listing(&self.checkout.root, files) };
        receipt.changed_at = end.changed_at.earliest.min(self.ended_at.unwrap_or(end.at));
        Ok(Some(trees))
    }

    /// Takes out the files that were written after the turn had ended, unless the agent has edited
    /// them too. A deleted file stays, since its time is not known.
    async fn drop_later_changes(
        &self,
        changes: &mut Differences,
        ended_at: Timestamp,
        edited: &BTreeSet<PathBuf>,
    ) -> Result<Option<String>, Refusal> {
        let snapshots = &self.checkout.snapshots;
        let later = snapshots.split_off_late(changes, |time| time.earliest > ended_at).await?;
        let doubt = (!later.is_empty()).then(|| {
            format!("Changed before the turn's end could be recorded: {}.", names(later.keys()))
        });
        let stays = |(path, [_, after]): &(PathBuf, [FileState; 2])| {
            *after == FileState::Missing || edited.contains(path)
        };
        changes.extend(later.into_iter().filter(stays));
        Ok(doubt)
    }

    /// The files that the agent in `pane` has edited during this turn, by its transcript: those in
    /// the checkout, and those outside.
    async fn edited_by(
        &self,
        state: &State,
        pane: &Pane,
    ) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
        let (mut inside, mut outside) = Default::default();
        let Some(work) = state.work(pane) else { return (inside, outside) };
        let (began, end) = (&self.open.began, self.ended_at.unwrap_or_else(Timestamp::now));
        let start = began.requested_at.unwrap_or(began.at);
        let timed = work.recent_edits.iter().filter(|(_, at)| *at >= start).map(|(path, _)| path);
        // Only the latest edits have a time.
        let is_within = |turn: &&Turn| turn.started_at.is_some_and(|at| (start..end).contains(&at));
        let of_turn = work.turn.iter().filter(is_within).flat_map(|turn| &turn.files);
        for path in timed.chain(of_turn.map(|file| &file.path)).map(PathBuf::from) {
            match within(&self.checkout.root, path.clone()).await {
                Some(relative) => BTreeSet::insert(&mut inside, relative),
                None => BTreeSet::insert(&mut outside, path),
            };
        }
        (inside, outside)
    }

    /// The other agents that have worked in the checkout during this turn, and the files that their
    /// transcripts name.
    async fn others(
        &self,
        state: &State,
        records: &Records,
    ) -> Option<(String, BTreeSet<PathBuf>)> {
        let (own, mut agents, mut edited) = (&self.open.began, BTreeSet::new(), BTreeSet::new());
        let overlaps = |ended: &&Ended| ended.began.pane != own.pane && ended.ended_at > own.at;
        for ended in records.ended.iter().filter(overlaps) {
            // A turn that is known to have changed nothing has changed none of our files.
            if ended.has_changes || ended.trees.is_none() {
                agents.insert(&ended.began.agent);
                let receipt = self.checkout.receipt(&ended.id).read().unwrap_or_default();
                edited.extend(receipt.edited.iter().cloned());
            }
        }
        let overlaps = |open: &&Open| {
            open.began.pane != own.pane
                && self.ended_at.is_none_or(|end| open.began.at < end)
                && open.gone_by.is_none_or(|gone| gone > own.at)
        };
        for open in records.open.iter().filter(overlaps) {
            agents.insert(&open.began.agent);
            if let Some(pane) = state.all().find(|pane| open.began.is_of_job(pane)) {
                edited.extend(self.edited_by(state, pane).await.0);
            }
        }
        (!agents.is_empty()).then(|| (names(agents), edited))
    }
}

/// Takes out the files that only the `others` have edited. Returns a sentence about that, and
/// whether all the remaining files are surely the agent's own.
fn share_out(
    changes: &mut Differences,
    others: &str,
    own: &BTreeSet<PathBuf>,
    theirs: &BTreeSet<PathBuf>,
) -> (String, bool) {
    let is_theirs = |path: &PathBuf| theirs.contains(path) && !own.contains(path);
    let taken: Differences = changes.extract_if(.., |path, _| is_theirs(path)).collect();
    let shared = names(changes.keys().filter(|path| theirs.contains(*path)));
    let unknown = names(changes.keys().filter(|path| !own.contains(*path)));
    let mut sentence = format!("{others} worked in this checkout at the same time.");
    let lists = [
        ("Left out as theirs", &names(taken.keys())),
        ("Edited by both", &shared),
        ("Not known whose", &unknown),
    ];
    for (label, files) in lists.iter().filter(|(_, files)| !files.is_empty()) {
        sentence += &format!(" {label}: {files}.");
    }
    (sentence, shared.is_empty() && unknown.is_empty())
}

pub fn no_snapshot(refusal: &Refusal) -> String {
    format!("This checkout has no snapshot: {}.", refusal.error)
}

/// A turn that has only these files.
fn listing(root: &Path, files: Vec<ChangedFile>) -> Turn {
    let absolute = |path: String| root.join(path).display().to_string();
    let files = files.into_iter().map(|file| EditedFile {
        path: absolute(file.path),
        added: file.added.unwrap_or(0),
        removed: file.removed.unwrap_or(0),
        change: file.change,
        from: file.from.map(absolute),
    });
    let mut turn = Turn { files: files.collect(), ..Turn::default() };
    let rest = turn.files.split_off(turn.files.len().min(LISTED_FILES));
    Turn { unlisted: Turn { files: rest, ..Turn::default() }.totals(), ..turn }
}

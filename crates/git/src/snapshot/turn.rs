//! Keeps what one turn changed: two small trees that have only the changed files, and need nothing
//! from the repository.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use model::Refusal;
use serde::{Deserialize, Serialize};

use super::{
    Differences, FileState, Omission, Snapshot, Snapshots, Taken, compare::read_entries,
    notes::Notes,
};
use crate::{command::Git, output::text};

/// Up to this many paths are named to git. For more, reading the whole list is quicker.
const NAMED_PATHS: usize = 200;

/// The files that a turn changed, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnTrees {
    pub before: Snapshot,
    pub after: Snapshot,
    /// The name of the list of the files that git did not track.
    pub(super) untracked: String,
    /// The repository's last commit before the turn, and after it.
    pub heads: [Option<String>; 2],
}

impl Snapshots {
    /// Stores `changes` for as long as [`Self::prune`] is told to keep the result. A file whose
    /// earlier contents are lost is marked as omitted in `changes`. `earlier` is the first part of
    /// the turn, if `changes` includes one.
    pub async fn keep(
        &self,
        changes: &mut Differences,
        [start, end]: [&Taken; 2],
        earlier: Option<&TurnTrees>,
    ) -> Result<TurnTrees, Refusal> {
        let first_head = earlier.map_or(&start.head, |earlier| &earlier.heads[0]);
        let mut heads = [first_head.clone(), end.head.clone()];
        if heads[0] != heads[1] {
            // The turn may have replaced the whole repository.
            let cat_file = Git::new(&self.root, "cat-file");
            let (lost, _) = missing(cat_file, first_head.as_deref().into_iter()).await?;
            heads[0].take_if(|_| !lost.is_empty());
        }
        let objects = changes.values().flatten().filter_map(FileState::object).collect();
        let lost = self.copy_borrowed(objects).await?;
        for both in changes.values_mut() {
            let is_lost = |state: &FileState| state.object().is_some_and(|id| lost.contains(id));
            let lost = both.iter().any(is_lost).then_some(Omission::Lost);
            // With one side left out, the other would look like an added or a deleted file.
            if let Some(why) = both.iter().find_map(FileState::omission).or(lost) {
                *both = [0, 1].map(|side| FileState::Omitted(why, side));
            }
        }
        let side = |side: usize| {
            self.amend(None, changes.iter().map(move |(path, both)| (path, &both[side])))
        };
        let (before, after) = (side(0).await?, side(1).await?);
        let mut untracked = Notes::listing(self.untracked(changes, heads[0].as_deref()).await?);
        for list in earlier.map(|earlier| &earlier.untracked).into_iter().chain([&start.dropped]) {
            let listed = self.read_notes(list)?.0.into_iter();
            untracked.0.extend(listed.filter(|(path, _)| changes.contains_key(path)));
        }
        Ok(TurnTrees { before, after, untracked: self.write_notes(&untracked)?, heads })
    }

    /// The files of a turn that git did not track, before the turn or after it.
    pub(crate) fn untracked_in(&self, trees: &TurnTrees) -> Result<BTreeSet<PathBuf>, Refusal> {
        Ok(self.read_notes(&trees.untracked)?.0.into_keys().collect())
    }

    async fn untracked(
        &self,
        changes: &Differences,
        head: Option<&str>,
    ) -> Result<Vec<PathBuf>, Refusal> {
        let list = |git: Git, object_field| async move {
            let named = changes.keys().filter(|_| changes.len() <= NAMED_PATHS);
            let git = git.args(["-z", "--"]).args(named.map(|path| Path::new(".").join(path)));
            read_entries(git.start()?, object_field, |path| changes.contains_key(path)).await
        };
        let at_start = async {
            match head {
                Some(head) => list(Git::new(&self.root, "ls-tree").args(["-r", head]), 2).await,
                None => Ok(BTreeMap::new()),
            }
        };
        let at_end = list(Git::new(&self.root, "ls-files").args(["--stage"]), 1);
        let tracked: [_; 2] = tokio::try_join!(at_start, at_end)?.into();
        let is_untracked = |(path, both): &(&PathBuf, &[FileState; 2])| {
            [0, 1]
                .iter()
                .any(|&side| both[side].object().is_some() && !tracked[side].contains_key(*path))
        };
        Ok(changes.iter().filter(is_untracked).map(|(path, _)| path.clone()).collect())
    }

    /// Copies from the repository those `objects` that we lack. Returns those that it lacks too.
    pub(super) async fn copy_borrowed(
        &self,
        objects: BTreeSet<&str>,
    ) -> Result<BTreeSet<String>, Refusal> {
        let (borrowed, _) = missing(self.git("cat-file"), objects.into_iter()).await?;
        let in_repository = |subcommand| Git::new(&self.root, subcommand);
        let (lost, bytes) =
            missing(in_repository("cat-file"), borrowed.iter().map(String::as_str)).await?;
        self.check_size(bytes)?;
        let wanted = lines(borrowed.difference(&lost).map(String::as_str));
        if !wanted.is_empty() {
            let pack = in_repository("pack-objects").args(["-q", "--stdout", "--window=0"]);
            let pack = pack.must_succeed().input(&wanted)?.start()?.into_file().await?;
            self.git("unpack-objects").args(["-q"]).input_file(pack)?.text().await?;
        }
        Ok(lost)
    }
}

/// Returns the `objects` that `cat_file` does not find, and the size of the others.
async fn missing<'a>(
    cat_file: Git,
    objects: impl Iterator<Item = &'a str>,
) -> Result<(BTreeSet<String>, u64), Refusal> {
    let (list, mut missing, mut bytes) = (lines(objects), BTreeSet::new(), 0);
    if !list.is_empty() {
        let git = cat_file.args(["--batch-check=%(objectsize)", "--buffer"]);
        let mut output = git.input(&list)?.start()?;
        while let Some(line) = output.next(b'\n').await? {
            match text(&line).split_once(' ') {
                Some((object, _)) => _ = missing.insert(object.to_owned()),
                None => bytes += text(&line).parse().unwrap_or(0),
            }
        }
    }
    Ok((missing, bytes))
}

pub(super) fn lines<'a>(objects: impl Iterator<Item = &'a str>) -> Vec<u8> {
    objects.flat_map(|object| object.bytes().chain([b'\n'])).collect()
}

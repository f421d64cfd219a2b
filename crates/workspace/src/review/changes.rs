//! The changes in a pane's repository.

use git::Repository;
use model::{
    Area, ChangedFile, Changes, Comparison, Diff, DiffPage, GitCommand, Refusal, RunState, Scope,
};
use turns::FoundTurn;
use watch::redact;

use super::Reader;

impl Reader<'_> {
    pub async fn changes(&self, comparison: &Comparison, from: usize) -> Result<Changes, Refusal> {
        let Some(repository) = Repository::of(&self.snapshot.pane.path).await? else {
            return Ok(Changes::default());
        };
        let turn = self.turn(comparison).await?;
        let mut changes = repository.changes(comparison, turn.changes.clone(), from).await?;
        if comparison.scope == Scope::Turn {
            self.turns.describe(&self.snapshot.pane, turn, &mut changes).await?;
        }
        changes.run = self.git_runs.last(self.watcher, &repository, &self.snapshot.pane.id);
        // A shallow or single-branch clone keeps no record of a push, so only our own record of the
        // run shows the push.
        let last = changes.run.as_ref().map(|run| (run.command, run.state));
        if let (Some((GitCommand::Push, RunState::Done)), Some(push)) = (last, &mut changes.push) {
            (push.exists, push.unpushed) = (true, 0);
            changes.commits.iter_mut().for_each(|commit| commit.pushed = true);
        }
        changes.files.iter_mut().for_each(|file| self.hide_version(file));
        for commit in &mut changes.commits {
            redact::text(&mut commit.subject, self.secrets);
        }
        Ok(changes)
    }

    pub async fn commit_choice(&self, from: usize) -> Result<Changes, Refusal> {
        let repository = Repository::required(&self.snapshot.pane.path).await?;
        let mut changes = repository.commit_choice(from).await?;
        changes.run = self.git_runs.last(self.watcher, &repository, &self.snapshot.pane.id);
        changes.files.iter_mut().for_each(|file| self.hide_version(file));
        Ok(changes)
    }

    pub async fn position(
        &self,
        comparison: &Comparison,
        path: &str,
        area: Option<Area>,
    ) -> Result<Option<usize>, Refusal> {
        let repository = Repository::required(&self.snapshot.pane.path).await?;
        repository.position_of(comparison, self.turn(comparison).await?.changes, path, area).await
    }

    pub async fn diff(&self, comparison: &Comparison, page: &DiffPage) -> Result<Diff, Refusal> {
        let repository = Repository::required(&self.snapshot.pane.path).await?;
        let turn = self.turn(comparison).await?.changes;
        let file = repository.file_to_diff(comparison, turn, page).await?;
        // If the home folder is a repository, its untracked files include private keys.
        let mut diff = match file.area() == Area::Untracked && !self.may_act {
            true => {
                file.summarised("A read-only device is not shown what an untracked file holds.")
            }
            false => file.diff(page).await?,
        };
        diff.file.iter_mut().for_each(|file| self.hide_version(file));
        redact::prose(&mut diff.text, self.secrets);
        Ok(diff)
    }

    /// Whether the last turn has changed a file or made a commit, or is under way and may have.
    pub fn last_turn_has_changes(&self) -> bool {
        let pane = &self.snapshot.pane;
        pane.agent.is_some() && pane.status.is_at_work()
            || pane.last_turn.as_ref().is_some_and(|turn| turn.committed || !turn.files.is_empty())
    }

    pub(super) async fn turn(&self, comparison: &Comparison) -> Result<FoundTurn, Refusal> {
        match comparison.scope {
            Scope::Turn => self.turns.find(&self.snapshot.pane, comparison.turn.as_deref()).await,
            Scope::Uncommitted | Scope::Branch => Ok(FoundTurn::default()),
        }
    }

    /// Hides an untracked file's version from a read-only caller. A version is a hash of the file,
    /// against which guesses at a short secret could be tested.
    fn hide_version(&self, file: &mut ChangedFile) {
        if file.area == Area::Untracked && !self.may_act {
            file.version.clear();
        }
    }
}
